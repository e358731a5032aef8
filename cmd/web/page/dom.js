// The only code that writes to the document. Strings become text nodes, never markup, and
// elements are changed in place, so focus, scroll and half-typed input survive an update.
import { visible } from './format.js';

const drawings = new Set(['svg', 'path']);
const drawnFrom = new WeakMap();

// h describes an element, as in h('p.note', { key: 1 }, 'text'). Besides attributes, the props are
// key, on… handlers, style (an object), and pinned, which keeps a box at its end until the reader scrolls up.
export function h(selector, ...rest) {
  const [tag, ...classes] = selector.split('.');
  const props = rest[0]?.constructor === Object ? rest.shift() : {};
  return new View(tag, { ...props, class: [...classes, props.class].filter(Boolean).join(' ') || null }, flatten(rest));
}

class View {
  constructor(tag, props, children) {
    Object.assign(this, { tag, props, children, identity: `${tag} ${props.key ?? ''}` });
  }
}

function flatten(children) {
  return children.flat(Infinity).filter((child) => child || child === 0).map((child) => (child instanceof View ? child : String(child)));
}

// remembered makes a view of an object once, so that drawing it again costs nothing.
export function remembered(view) {
  const made = new WeakMap();
  return (subject) => made.get(subject) ?? made.set(subject, view(subject)).get(subject);
}

export function draw(parent, ...views) {
  drawChildren(parent, flatten(views));
}

const identityOf = (view) => view.identity ?? 'text';

function drawChildren(parent, views) {
  const spare = Map.groupBy([...parent.childNodes].reverse(), (node) => identityOf(drawnFrom.get(node)));
  const nodes = views.map((view) => spare.get(identityOf(view))?.pop() ?? create(view));
  for (const node of [...spare.values()].flat()) node.remove();
  let next = parent.firstChild;
  nodes.forEach((node, i) => {
    // Moving an element would take the focus from it, so its neighbours move instead.
    if (node === next || node.contains(document.activeElement)) next = node.nextSibling;
    else parent.insertBefore(node, next);
    update(node, views[i]);
  });
}

function create({ tag }) {
  if (!tag) return document.createTextNode('');
  return drawings.has(tag) ? document.createElementNS('http://www.w3.org/2000/svg', tag) : document.createElement(tag);
}

function update(node, view) {
  const before = drawnFrom.get(node);
  if (before === view) return;
  drawnFrom.set(node, view);
  if (!view.tag) {
    node.data = visible(view);
    return;
  }
  const atEnd = view.props.pinned && node.scrollHeight - node.scrollTop - node.clientHeight < 8;
  for (const name in { ...before?.props, ...view.props }) {
    if (before?.props[name] !== view.props[name]) setProp(node, name, view.props[name]);
  }
  drawChildren(node, view.children);
  if (atEnd) node.scrollTop = node.scrollHeight;
}

function setProp(node, name, value) {
  if (name === 'key' || name === 'pinned') return;
  if (name.startsWith('on')) node[name] = value;
  else if (name === 'style') Object.assign(node.style, value);
  else if (value == null || (value === false && !name.startsWith('aria-'))) node.removeAttribute(name);
  else node.setAttribute(name, visible(String(value)));
}
