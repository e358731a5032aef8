// Agent calls and checks against the clock, and the output of one of them.
import { h, remembered } from './dom.js';
import { count, dollars, elapsed, shortID, tokens, tokensOf } from './format.js';
import { arrows } from './keys.js';
import { badge, button, card, empty, icon, toneOf } from './parts.js';
import { set, state } from './state.js';

const percent = (share) => `${(100 * share).toFixed(2)}%`;

function nameOf({ call, check, task }) {
  const owner = call?.reviewer ?? task ?? '';
  return call ? [h('b', call.role), ` ${owner}`] : [`check ${owner} `, h('code', check.command)];
}

// Until the reader chooses, the output is that of the oldest call at work, which changes least often.
function followed(spans) {
  const calls = spans.filter((span) => span.call);
  return calls.find((span) => span.state === 'running') ?? calls.at(-1);
}

export function activity(story, now) {
  const spans = story.spans.filter((span) => !state.group || span.task === state.group);
  const shown = spans.find((span) => span.key === state.span) ?? followed(spans);
  return h('div.pair', { key: 'activity' }, timeline(spans, shown, story.began, now), output(shown));
}

function timeline(spans, shown, began, now) {
  const length = Math.max(now - began, 1);
  const row = (span) => {
    const took = (span.end ?? now) - span.start;
    return h(`button.span.${toneOf(span.state)}`, {
      key: span.key, class: span.check && 'check', 'aria-pressed': span === shown, tabindex: span === (shown ?? spans[0]) ? 0 : -1,
      onclick: () => set({ span: span.key }),
    }, icon(span.state), h('span.name', nameOf(span)),
    h('span.track', h('i', { style: { left: percent((span.start - began) / length), width: percent(took / length) } })),
    h('span.took', span.check?.remembered ? 'known' : elapsed(took / 1000)));
  };
  const calls = spans.filter((span) => span.call).length;
  const aside = state.group
    ? button(`Only group ${state.group}: show all`, () => set({ group: null }, '#timeline-title'), { class: 'small' })
    : `${count(calls, 'call')} · ${count(spans.length - calls, 'check')}`;
  if (!spans.length) return card('timeline', 'Timeline', aside, empty('No agent call or check so far.'));
  return card('timeline', 'Timeline', aside,
    h('div.axis', { 'aria-hidden': true }, h('div', ['0', elapsed(length / 2000), elapsed(length / 1000)].map((mark) => h('span', mark)))),
    h('div.spans', { pinned: true, onkeydown: arrows }, spans.map(row)));
}

const line = remembered(({ key, text, tool }) => h('div', { key, class: tool && 'tool' }, text));

function output(span) {
  if (!span) return card('output', 'Output', null, empty('What an agent says appears here.'));
  const { call, check } = span;
  const spent = call?.usage ? [`${tokens(tokensOf(call.usage))} tokens`, call.usage.cost && dollars(call.usage.cost)] : [];
  const facts = call ? [call.agent, call.failure, ...spent] : [`tree ${shortID(check.tree)}`];
  return card('output', 'Output',
    [state.span !== null && button('Follow the run', () => set({ span: null }, '#output-title'), { class: 'small' }), badge(span.state)],
    h('p.about', h('span', nameOf(span)), h('span', facts.filter(Boolean).join(' · '))),
    // Taking the focus chooses the call, so that the text does not change to another's under its reader.
    h('div.lines', { key: span.key, pinned: true, tabindex: 0, role: 'region', 'aria-label': 'Output text', onfocus: () => set({ span: span.key }) },
      call ? said(span) : [h('div', `$ ${check.command}`), check.remembered && h('div.tool', 'It passed on this tree before, so it did not run.')]));
}

function said({ lines, dropped, state: standing }) {
  if (!lines.length) return h('div.quiet', standing === 'running' ? 'The agent has said nothing yet.' : 'The agent said nothing.');
  return [dropped > 0 && h('div.quiet', `${count(dropped, 'earlier line')} left out. The run's log files have them.`), lines.map(line)];
}
