// Keeps the state in step with the server and with the address bar.
import { follow, get, path } from './api.js';
import { fail, ofView, set, state } from './state.js';
import { Story } from './story.js';

// A plan drafted or a finding dismissed in a terminal makes no event, so those are asked for this often.
const askEvery = 4000;

let stopRun;

export function start() {
  addEventListener('hashchange', () => enter());
  enter();
  follow('events', { message: takeRuns }, (connection) => set({ connection }));
  setInterval(() => !document.hidden && state.connection === 'live' && refresh(), askEvery);
}

export const linkTo = (kind, name) => path`#${kind}=${name}`;

// go is a link that the page follows for the reader.
export function go(kind, name) {
  location.hash = linkTo(kind, name);
  set({}, 'h1');
}

function enter() {
  stopRun?.();
  const route = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  set({ ...ofView, route });
  scrollTo(0, 0);
  if (route.run) followRun(route);
  if (state.runs) refresh();
}

function followRun(route) {
  const story = new Story();
  const load = () => get(path`runs/${route.run}`).then(
    (run) => state.route === route && !state.run?.result && set({ run }),
    (error) => state.route === route && fail('view', error));
  set({ story, run: state.runs?.find((run) => run.id === route.run) });
  if (!state.run) load();
  stopRun = follow(path`runs/${route.run}/events`, {
    message(event) {
      story.add(event);
      set();
    },
    waiting(run) {
      set({ run });
    },
    end(run) {
      stopRun();
      story.stop();
      set({ run });
      refresh();
    },
  });
}

const outline = (runs) => JSON.stringify(runs?.map((run) => [run.id, run.plan, run.result, run.waiting?.plan?.revision]));

function takeRuns(runs) {
  const changed = outline(runs) !== outline(state.runs);
  const listed = runs.find((run) => run.id === state.route.run);
  set({ runs, run: listed && !state.run?.result ? listed : state.run });
  if (changed) refresh();
  if (!state.route.run && !state.route.plan && runs.length) {
    location.replace(linkTo('run', (runs.find((run) => !run.result) ?? runs[0]).id));
  }
}

let refreshing = Promise.resolve();
let queued;

// refresh asks for all that does not stream. Rounds take turns, so an old answer never replaces a newer one.
export function refresh() {
  queued ??= refreshing = refreshing.then(() => {
    queued = null;
    const { route, run, story } = state;
    const reviewed = run?.branch && (run.result || story.calls.some((span) => span.call.role === 'review'));
    return Promise.all([
      !state.repository && load('plans', 'repository', (repository) => set({ repository })),
      load('plans', 'plans', (plans) => set({ plans })),
      route.plan && !state.confirming && load('view', path`plans/${route.plan}`, takePlan),
      reviewed && load('review', path`findings?branch=${run.branch}`, (review) => set({ review })),
    ]);
  });
  return queued;
}

async function load(place, address, take) {
  const { route } = state;
  try {
    const value = await get(address);
    if (state.route !== route) return;
    take(value);
    fail(place, null);
  } catch (error) {
    if (state.route === route) fail(place, error);
  }
}

// A text never changes under its reader, who would then approve what they had not read.
function takePlan(plan) {
  set(state.plan && state.plan.revision !== plan.revision ? { newerPlan: plan } : { plan, newerPlan: null });
}
