// What a run made and what it spent.
import { h } from './dom.js';
import { dollars, elapsed, shortID, tokens, tokensOf } from './format.js';
import { card, empty, icon } from './parts.js';
import { noUsage, plus } from './story.js';

const usageOf = (calls) => calls.reduce((sum, call) => plus(sum, call.usage), noUsage);

export function figures({ groups, calls, commitList, seconds }) {
  const usage = usageOf(calls);
  const figure = (name, value, note) => h('div', h('dt', name), h('dd', value, note && h('small', ` ${note}`)));
  const unreported = (amount) => !amount && 'none reported';
  return h('dl.figures', { key: 'figures' },
    groups.length > 0 && figure('Groups done', groups.filter((group) => group.state === 'done').length, `of ${groups.length}`),
    figure('Commits', commitList.length),
    figure('Agent calls', calls.length),
    figure('Time', elapsed(seconds)),
    figure('Tokens', tokens(tokensOf(usage)), unreported(tokensOf(usage))),
    figure('Cost', dollars(usage.cost), unreported(usage.cost)));
}

export function commits(list) {
  const row = (commit) => h('li', h('code', { title: commit.id }, shortID(commit.id)), h('span', commit.subject), commit.task && h('small', `group ${commit.task}`));
  return card('commits', 'Commits', null, list.length ? h('ol.rows', list.map(row)) : empty('Nothing has landed.'));
}

export function spending(calls) {
  const row = ([name, own]) => {
    const usage = usageOf(own);
    return h('tr', h('th', { scope: 'row' }, name),
      [own.length, tokens(usage.input), tokens(usage.cached), tokens(usage.output), dollars(usage.cost)].map((cell) => h('td', cell)));
  };
  return card('spending', 'Tokens and cost', null, !calls.length ? empty('No agent was called.') : h('table.sums',
    h('thead', h('tr', ['Role and agent', 'Calls', 'Input', 'Cached', 'Output', 'Cost'].map((name) => h('th', { scope: 'col' }, name)))),
    h('tbody', [...Map.groupBy(calls, (call) => `${call.role} · ${call.agent}`)].map(row))));
}

export function notes({ notes: list, began }) {
  const row = (note) => h('li', h('small', elapsed((note.time - began) / 1000)), note.warning && icon('warning'), h('span', note.text));
  return list.length > 0 && card('notes', 'Messages', null, h('ol.rows', { pinned: true }, list.map(row)));
}
