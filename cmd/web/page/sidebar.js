// The repository's runs and plans.
import { h } from './dom.js';
import { count, when } from './format.js';
import { arrows } from './keys.js';
import { badge, icon, problem, wordsFor } from './parts.js';
import { liveRunOf, standingOf, titleOf } from './run.js';
import { state } from './state.js';
import { linkTo } from './sync.js';

const connections = { live: ['done', 'live'], connecting: ['running', 'connecting'], lost: ['failed', 'offline'], refused: ['failed', 'offline'] };
const shortcuts = { r: 'runs', g: 'groups', t: 'timeline', o: 'output', f: 'findings' };

const runEntry = (run) => ({ kind: 'run', name: run.id, title: titleOf(run), standing: standingOf(run), note: `${wordsFor(standingOf(run))} · ${run.command} · ${when(run.started)}` });

function planEntry(plan) {
  const done = plan.groups.filter((group) => group.state === 'done').length;
  const entry = { kind: 'plan', name: plan.name, title: plan.title || plan.name };
  if (!plan.approved) return { ...entry, standing: 'waiting', note: `draft · ${count(plan.groups.length, 'group')}` };
  if (liveRunOf(plan)) return { ...entry, standing: 'running', note: count(plan.groups.length, 'group') };
  return { ...entry, standing: done === plan.groups.length ? 'done' : 'open', note: `${done} of ${plan.groups.length} done` };
}

export function sidebar() {
  const sections = [
    ['To approve', state.plans.filter((plan) => !plan.approved).map(planEntry)],
    ['Runs', (state.runs ?? []).map(runEntry)],
    ['Plans', state.plans.filter((plan) => plan.approved).map(planEntry)],
  ].filter(([, entries]) => entries.length);
  const all = sections.flatMap(([, entries]) => entries);
  const current = all.find((entry) => state.route[entry.kind] === entry.name);
  const link = (entry) => h('a', {
    key: linkTo(entry.kind, entry.name), href: linkTo(entry.kind, entry.name), title: entry.title,
    'aria-current': entry === current ? 'page' : null, tabindex: entry === (current ?? all[0]) ? 0 : -1,
  }, icon(entry.standing), h('span', h('b', entry.title), h('small', entry.note)));
  return h('nav', { 'aria-label': 'Runs and plans' },
    h('div.brand', h('img', { src: 'icon.svg', alt: '', width: 24, height: 24 }),
      h('b', { title: state.repository?.root }, state.repository?.name ?? 'git-dex'), badge(...connections[state.connection])),
    h('div.lists', { onkeydown: arrows },
      sections.map(([title, entries]) => [h('h2', { key: title }, title), entries.map(link)]),
      state.connection === 'live' && problem(state.failures.plans)),
    h('p.keys', Object.entries(shortcuts).map(([key, place]) => h('span', h('kbd', key), ` ${place}`))));
}
