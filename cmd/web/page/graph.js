// The plan as a dependency graph.
import { arrange } from './arrange.js';
import { h } from './dom.js';
import { shortID } from './format.js';
import { arrows } from './keys.js';
import { badge, card, icon, toneOf } from './parts.js';
import { set, state } from './state.js';

const px = (n) => `${n}px`;

export function graph(groups) {
  if (!groups.length) return null;
  const chosen = groups.find((group) => group.id === state.group);
  const layout = arrange(groups, state.graphWidth);
  const touches = (edge) => edge.from === chosen || edge.to === chosen;
  const lines = (edges, kind) => h('path', { class: kind, d: edges.map((edge) => edge.path).join('') });
  const legend = [...Map.groupBy(groups, (group) => group.state)].sort(([a], [b]) => a.localeCompare(b)).map(([name, members]) => badge(name, `${members.length} ${name}`));
  return card('graph', 'Groups', legend,
    h('div.canvas', { class: layout.compact && 'compact', style: { height: px(layout.height) }, onkeydown: arrows },
      h('svg.edges', { 'aria-hidden': true }, lines(layout.edges), lines(layout.edges.filter(touches), 'lit')),
      layout.nodes.map((node) => groupButton(node, layout, chosen, node.group === (chosen ?? groups[0])))),
    groups.filter((group) => group === chosen || group.reason).map(details));
}

function groupButton({ group, x, y }, layout, chosen, tabStop) {
  const after = group.depends?.length ? `, after ${group.depends.join(', ')}` : '';
  const label = `${group.id}: ${group.title}, ${group.state}${after}`;
  return h(`button.node.${toneOf(group.state)}`, {
    key: group.id, title: label, 'aria-label': label, 'aria-pressed': group === chosen, tabindex: tabStop ? 0 : -1,
    style: { left: px(x), top: px(y), width: px(layout.nodeWidth), height: px(layout.nodeHeight) },
    onclick: () => set({ group: group === chosen ? null : group.id, span: null }),
  }, icon(group.state), layout.compact ? h('b', group.id) : h('span',
    h('b', group.title),
    h('small', [group.id, group.state, group.commit ? shortID(group.commit) : group.why || group.agent].filter(Boolean).join(' · '))));
}

function details(group) {
  const facts = [
    ['After', group.depends?.join(', ')],
    ['Agent', group.agent],
    ['Checks', group.checks?.length && group.checks.map((check) => h('code', check))],
    ['Commit', group.commit && h('code', shortID(group.commit))],
    ['Work kept at', group.ref && h('code', group.ref)],
  ];
  return h('div.details', { key: group.id },
    h('p', badge(group.state), h('b', `${group.id}: ${group.title}`)),
    group.reason && h('pre', group.reason),
    h('dl', facts.filter(([, value]) => value).map(([name, value]) => h('div', h('dt', name), h('dd', value)))));
}
