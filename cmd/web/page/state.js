// Everything that the page shows. A change is drawn at the next frame, with all others since the last.

// ofView is forgotten when the reader goes to another run or plan.
export const ofView = {
  run: null, story: null, review: null, plan: null, newerPlan: null,
  group: null, span: null, dismissing: null, confirming: null,
  // failures has a message for each place on the page whose last request failed.
  failures: {},
};

export const state = { ...ofView, route: {}, repository: null, runs: null, plans: [], connection: 'connecting', busy: false, graphWidth: 800 };

let render;
let frame;
let focusNext;

export function drawWith(renderer) {
  render = renderer;
}

// set changes the state. focus is a selector, for a change that takes away the control in use.
export function set(changes, focus) {
  Object.assign(state, changes);
  focusNext = focus ?? focusNext;
  frame ??= requestAnimationFrame(() => {
    frame = null;
    render();
    if (focusNext) document.querySelector(focusNext)?.focus();
    focusNext = null;
  });
}

export function fail(place, error) {
  set({ failures: { ...state.failures, [place]: error?.message } });
}

// act does what a button asks for, once however often it is pressed, and shows a failure at place.
export async function act(place, action) {
  if (state.busy) return;
  set({ busy: true });
  fail(place, null);
  await action().catch((error) => fail(place, error));
  set({ busy: false });
}
