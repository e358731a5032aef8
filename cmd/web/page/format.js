// Numbers, times and foreign text, as people read them.

// visible drops colour codes and shows every other control character, so that nothing hides or changes places.
export function visible(text) {
  return text
    .replace(/\x1b\[[0-9;:]*m|\r(?=\n)/g, '')
    .replace(/[\x00-\x08\x0b-\x1f]/g, (control) => String.fromCharCode(0x2400 + control.charCodeAt(0)))
    .replace(/[\x7f-\x9f\u200b\u{e0000}-\u{e007f}\p{Bidi_Control}]/gu, '\ufffd');
}

export const count = (n, noun) => `${n} ${noun}${n === 1 ? '' : 's'}`;
export const shortID = (id) => id.slice(0, 7);
export const dollars = (cost) => (cost ? `$${cost.toFixed(cost < 0.1 ? 3 : 2)}` : '–');
export const tokensOf = (usage) => usage.input + usage.cached + usage.output;

const compact = new Intl.NumberFormat('en', { notation: 'compact', maximumFractionDigits: 1 });
export const tokens = (n) => (n ? compact.format(n) : '–');

export function elapsed(seconds) {
  if (seconds < 10) return `${Math.max(seconds, 0).toFixed(1)}s`;
  const whole = Math.round(seconds);
  if (whole < 60) return `${whole}s`;
  if (whole < 3600) return `${Math.floor(whole / 60)}m ${whole % 60}s`;
  return `${Math.floor(whole / 3600)}h ${Math.floor((whole % 3600) / 60)}m`;
}

const day = new Intl.DateTimeFormat(undefined, { month: 'short', day: 'numeric' });
const hour = new Intl.DateTimeFormat(undefined, { timeStyle: 'short' });

export function when(time) {
  const date = new Date(time);
  return date.toDateString() === new Date().toDateString() ? hour.format(date) : `${day.format(date)}, ${hour.format(date)}`;
}
