// One plan, to read and to decide on.
import { path, post } from './api.js';
import { confirmed } from './confirm.js';
import { h, remembered } from './dom.js';
import { count } from './format.js';
import { graph } from './graph.js';
import { markdown } from './markdown.js';
import { badge, button, card, empty, icon, problem } from './parts.js';
import { liveRunOf } from './run.js';
import { act, set, state } from './state.js';
import { go, refresh } from './sync.js';

const text = remembered((plan) => card('text', 'Plan', null, h('div.prose', markdown(plan.text))));

export function planView(plan) {
  const failure = state.failures.action ?? state.failures.view;
  return [
    h('header.head',
      h('div',
        h('div.title', h('h1', { tabindex: -1 }, plan.title || plan.name), h('span', { role: 'status' }, plan.approved ? badge('approved') : badge('waiting', 'draft'))),
        h('p.meta', h('code', plan.name), h('span', count(plan.groups.length, 'group')))),
      h('div.actions', !state.newerPlan && actions(plan))),
    failure && h('div', problem(failure)),
    state.newerPlan && h('div.banner', { key: 'newer', role: 'alert' }, icon('waiting'), h('span', 'This plan has changed since you opened it.'),
      button('Show the new text', () => set({ plan: state.newerPlan, newerPlan: null, failures: {} }, 'h1'))),
    h('div.reading', { key: 'reading' }, text(plan), commands(plan)),
    graph(plan.groups),
  ];
}

function actions(plan) {
  const decide = (verdict) => post(path`plans/${plan.name}/${verdict}`, { revision: plan.revision });
  const approve = async () => {
    const { run } = await decide('approve');
    if (run) return go('run', run);
    await refresh();
    set({}, 'h1');
  };
  const reject = async () => {
    await decide('reject');
    const [latest] = state.runs;
    go('run', latest?.id ?? '');
  };
  const build = async () => go('run', (await post('runs', { plan: plan.name, detach: true })).id);
  const primary = (label, action) => button(label, () => act('action', action), { class: 'primary', 'aria-disabled': state.busy });
  if (!plan.approved) return [confirmed('Reject', 'Reject this draft?', reject), primary('Approve', approve)];
  const live = liveRunOf(plan);
  if (live) return button('Watch the run', () => go('run', live.id));
  return plan.groups.some((group) => group.state !== 'done') && primary('Run', build);
}

// The commands come from the server's reading of the plan, not from the text as it is drawn here.
function commands(plan) {
  const row = (when) => (command) => h('li', h('span', h('code', command)), h('small', when));
  const rows = [...plan.checks.map(row('every group')), ...plan.groups.flatMap((group) => group.checks.map(row(`group ${group.id}`)))];
  return card('commands', 'Commands that this plan runs', null, rows.length
    ? [h('p', "They run beside the repository's own checks."), h('ul.rows', rows)]
    : empty("None but the repository's own checks."));
}
