// Starts the dashboard, and chooses what it shows.
import { draw, h } from './dom.js';
import { jump } from './keys.js';
import { notice, problem } from './parts.js';
import { planView } from './plan.js';
import { runView } from './run.js';
import { sidebar } from './sidebar.js';
import { drawWith, set, state } from './state.js';
import { start } from './sync.js';

const outages = {
  lost: 'The server does not answer, so this page may be out of date. It keeps trying. If git dex serve has ended, start it and open the address that it prints.',
  refused: 'The server no longer accepts this page. Open the address that git dex serve printed last.',
};

function content() {
  if (state.plan) return planView(state.plan);
  if (state.run) return runView(state.run, state.story);
  if (state.failures.view) return notice('This cannot be shown', h('p', state.failures.view));
  if (state.route.run || state.route.plan || state.runs?.length !== 0) return h('p.empty', 'Loading…');
  return notice('No runs yet', h('p', 'Start one in a terminal, and it appears here as it happens.'), h('pre', 'git dex "Add a --quiet flag"'));
}

function render() {
  const waiting = state.runs?.some((run) => run.waiting);
  document.title = [waiting && 'Waiting for you', state.repository?.name, 'git-dex'].filter(Boolean).join(' · ');
  draw(document.getElementById('app'), sidebar(), h('main', problem(outages[state.connection]), content()));
  const graphWidth = document.querySelector('.canvas')?.clientWidth;
  if (graphWidth && graphWidth !== state.graphWidth) set({ graphWidth });
}

drawWith(render);
addEventListener('keydown', jump);
addEventListener('resize', () => set());
setInterval(() => state.run && !state.run.result && set(), 500);
start();
