// Moving about with the keyboard.

const steps = { ArrowDown: 1, ArrowRight: 1, j: 1, ArrowUp: -1, ArrowLeft: -1, k: -1, Home: -Infinity, End: Infinity };
const modified = (event) => event.altKey || event.ctrlKey || event.metaKey;

// arrows is the key handler of a list that is one stop for Tab, however long it is.
export function arrows(event) {
  if (!(event.key in steps) || modified(event)) return;
  const items = [...event.currentTarget.querySelectorAll('a, button')];
  const to = items.indexOf(document.activeElement) + steps[event.key];
  items[Math.min(Math.max(to, 0), items.length - 1)]?.focus();
  event.preventDefault();
}

const places = {
  r: 'nav a[tabindex="0"]',
  g: '#graph .node[tabindex="0"]',
  t: '#timeline .span[tabindex="0"]',
  o: '#output .lines',
  f: '#findings-title',
};

export function jump(event) {
  if (!(event.key in places) || modified(event) || event.target.matches('input')) return;
  document.querySelector(places[event.key])?.focus();
}
