// The small pieces that every view is built from.
import { h } from './dom.js';

// Each tone has a shape of its own, so that no state is told by colour alone.
const ring = 'M8 1.75a6.25 6.25 0 1 0 0 12.5a6.25 6.25 0 0 0 0-12.5';
const shapes = {
  idle: ring,
  busy: 'M8 1.75a6.25 6.25 0 1 1-6.25 6.25',
  good: 'M2.75 8.5l3.5 3.5l7-7.5',
  bad: 'M3.5 3.5l9 9M12.5 3.5l-9 9',
  held: 'M8 2l6.5 11.5h-13zM8 6.75v2.5M8 11.4v.1',
  off: `${ring}M5.25 8h5.5`,
};

const tones = {
  running: 'busy',
  done: 'good', complete: 'good', passed: 'good', fixed: 'good', approved: 'good',
  failed: 'bad', needs_fixes: 'bad', critical: 'bad',
  blocked: 'held', incomplete: 'held', waiting: 'held', major: 'held', warning: 'held',
  interrupted: 'off', stopped: 'off', dismissed: 'off', rejected: 'off',
};

export const toneOf = (state) => tones[state.toLowerCase()] ?? 'idle';
export const wordsFor = (state) => state.toLowerCase().replace('_', ' ');

export function icon(state) {
  const tone = toneOf(state);
  return h(`svg.icon.${tone}`, { viewBox: '0 0 16 16', role: 'img', 'aria-label': wordsFor(state) }, h('path', { d: shapes[tone] }));
}

export function badge(state, words = wordsFor(state)) {
  return h(`span.badge.${toneOf(state)}`, h('span', { 'aria-hidden': true }, icon(state)), words);
}

export function card(id, title, aside, ...body) {
  return h('section.card', { key: id, id, 'aria-labelledby': `${id}-title` },
    h('header', h('h2', { id: `${id}-title`, tabindex: -1 }, title), h('div.aside', aside)), body);
}

export const empty = (...text) => h('p.empty', text);
export const problem = (text) => text && h('p.problem', { key: 'problem', role: 'alert' }, text);
export const button = (label, onclick, props) => h('button.button', { key: label, type: 'button', onclick, ...props }, label);

export function notice(title, ...body) {
  return h('div.notice', h('img', { src: 'icon.svg', alt: '', width: 44, height: 44 }), h('h1', { tabindex: -1 }, title), body);
}
