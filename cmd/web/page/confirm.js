// A button for what cannot be taken back: it asks first, in place.
import { h } from './dom.js';
import { button } from './parts.js';
import { act, set, state } from './state.js';

export function confirmed(label, question, action) {
  if (state.confirming !== label) return button(label, () => set({ confirming: label }, '#keep'), { class: 'danger', id: 'ask' });
  const keep = () => set({ confirming: null }, '#ask');
  const proceed = () => act('action', () => action().finally(() => set({ confirming: null }, 'h1')));
  return h('span.actions', { role: 'group', 'aria-label': question, onkeydown: (event) => void (event.key === 'Escape' && keep()) },
    question, button('No', keep, { id: 'keep' }), button('Yes', proceed, { class: 'danger', 'aria-disabled': state.busy }));
}
