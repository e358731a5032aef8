// One run.
import { path, post } from './api.js';
import { confirmed } from './confirm.js';
import { h } from './dom.js';
import { findings } from './findings.js';
import { when } from './format.js';
import { graph } from './graph.js';
import { badge, card, empty, icon, problem } from './parts.js';
import { screenshots } from './screenshots.js';
import { act, state } from './state.js';
import { linkTo } from './sync.js';
import { activity } from './timeline.js';
import { commits, figures, notes, spending } from './totals.js';

export const standingOf = (run) => run.result ?? (run.waiting ? 'waiting' : 'running');
export const liveRunOf = (plan) => state.runs?.find((run) => run.plan === plan.name && !run.result);
export const titleOf = (run) => state.plans.find((plan) => plan.name === run.plan)?.title || run.plan || run.branch || `git dex ${run.command}`;

export function runView(run, story) {
  const logged = story.began > 0;
  const now = run.result ? story.latest : Date.now();
  const groups = [...story.groups.values()];
  const calls = logged ? story.calls.map((span) => span.call) : (run.callList ?? []);
  const commitList = logged ? story.commits : (run.commits ?? []);
  return [
    head(run),
    state.failures.action && h('div', problem(state.failures.action)),
    waiting(run),
    problems(run.summary),
    figures({ groups, calls, commitList, seconds: run.result ? run.seconds : (now - Date.parse(run.started)) / 1000 }),
    graph(groups),
    logged || !run.callList ? activity(story, now) : card('timeline', 'Timeline', null, empty('The log of this run is not on this machine.')),
    screenshots(run, story),
    findings(run.branch),
    h('div.pair', { key: 'totals' }, commits(commitList), spending(calls)),
    notes(story),
  ];
}

function head(run) {
  const stopping = run.cancellable
    ? confirmed('Cancel run', 'Stop it? What has landed stays.', () => post(path`runs/${run.id}/cancel`))
    : h('small', 'Ctrl-C in its terminal stops it');
  return h('header.head',
    h('div',
      h('div.title', h('h1', { tabindex: -1 }, titleOf(run)), h('span', { role: 'status' }, badge(standingOf(run)))),
      h('p.meta', run.branch && h('code', run.branch), h('span', `${run.command}, started ${when(run.started)}`), h('code', run.id))),
    h('div.actions', !run.result && stopping,
      state.plans.some((plan) => plan.name === run.plan) && !run.waiting && h('a.button', { href: linkTo('plan', run.plan) }, 'Read the plan')));
}

function waiting({ id, waiting: need }) {
  if (!need) return null;
  if (need.for === 'approval') {
    return h('div.banner', { key: 'waiting' }, icon('waiting'), h('span', 'This run waits for you to approve its plan.'),
      h('a.button.primary', { href: linkTo('plan', need.plan.name) }, 'Read the plan'));
  }
  const onsubmit = (event) => {
    event.preventDefault();
    const answers = new FormData(event.target).getAll('answer');
    act('action', () => post(path`runs/${id}/answers`, { answers }));
  };
  return card('questions', 'The planner has questions', 'Leave one empty to let it decide',
    h('form.questions', { onsubmit },
      need.questions.map((question) => h('label', { key: question }, question, h('input', { name: 'answer', autocomplete: 'off' }))),
      h('button.button.primary', { 'aria-disabled': state.busy }, 'Answer')));
}

function problems(summary) {
  const row = ({ result, text, output }) => h('div.details', h('p', badge(result), text), output && h('pre', output));
  return summary?.problems?.length > 0 && card('problems', 'What is left', summary.next && ['Next:', h('code', summary.next)], summary.problems.map(row));
}
