// Where the groups of a plan go: in columns by their depth, which wrap like lines of text.

const cards = { min: 136, max: 250, height: 58, across: 34, down: 12, rows: 6 };
const chips = { min: 62, max: 62, height: 28, across: 22, down: 8, rows: 8 };
const mostCards = 20;
const margin = 16;
const gutter = 32;

// trace finds each group's depth and ancestors, and leaves out the dependencies that others imply.
function trace(groups) {
  const byID = new Map(groups.map((group) => [group.id, group]));
  const nodes = new Map();
  const visit = (group) => {
    if (nodes.has(group.id)) return nodes.get(group.id);
    const node = { group, depth: 0, parents: [], ancestors: new Set() };
    nodes.set(group.id, node);
    const all = (group.depends ?? []).filter((id) => byID.has(id)).map((id) => visit(byID.get(id)));
    for (const parent of all.sort((a, b) => b.depth - a.depth)) {
      if (node.ancestors.has(parent)) continue;
      node.parents.push(parent);
      node.depth = Math.max(node.depth, parent.depth + 1);
      for (const ancestor of [parent, ...parent.ancestors]) node.ancestors.add(ancestor);
    }
    return node;
  };
  return groups.map(visit);
}

function chunks(items, size) {
  return Array.from({ length: Math.ceil(items.length / size) }, (_, i) => items.slice(i * size, (i + 1) * size));
}

function columnsOf(nodes, rows) {
  const layers = [];
  for (const node of nodes) (layers[node.depth] ??= []).push(node);
  const pull = (node) => node.parents.reduce((sum, parent) => sum + parent.rank, 0) / (node.parents.length || 1);
  return layers.flatMap((layer) => {
    layer.sort((a, b) => pull(a) - pull(b)).forEach((node, rank) => (node.rank = rank));
    return chunks(layer, Math.ceil(layer.length / Math.ceil(layer.length / rows)));
  });
}

// route joins neighbours with a curve. Any other line goes through the gutter, so that it never seems to touch a third group.
function route(from, to, width, size) {
  const [x1, y1, x2, y2] = [from.x + width, from.y + size.height / 2, to.x, to.y + size.height / 2];
  const middle = (x1 + x2) / 2;
  const tip = `M${x2 - 5} ${y2 - 3.5}l4 3.5l-4 3.5`;
  if (from.floor === to.floor && to.column === from.column + 1) return `M${x1} ${y1}C${middle} ${y1} ${middle} ${y2} ${x2 - 6} ${y2}h5${tip}`;
  return `M${x1} ${y1}h8V${from.floor + gutter / 2}H${x2 - 10}V${y2}h9${tip}`;
}

export function arrange(groups, room) {
  const size = groups.length > mostCards ? chips : cards;
  const nodes = trace(groups);
  const columns = columnsOf(nodes, size.rows);
  const usable = room - 2 * margin + size.across;
  const perBand = Math.max(1, Math.min(columns.length, Math.floor(usable / (size.min + size.across))));
  const width = Math.min(size.max, usable / perBand - size.across);
  const left = (room - perBand * (width + size.across) + size.across) / 2;
  const pitch = size.height + size.down;
  let top = 4;
  for (const band of chunks(columns, perBand)) {
    const rows = Math.max(...band.map((column) => column.length));
    const floor = top + rows * pitch - size.down;
    band.forEach((members, column) => members.forEach((node, row) => {
      Object.assign(node, { column, floor, x: left + column * (width + size.across), y: top + (row + (rows - members.length) / 2) * pitch });
    }));
    top = floor + gutter;
  }
  const edges = nodes.flatMap((to) => to.parents.map((from) => ({ from: from.group, to: to.group, path: route(from, to, width, size) })));
  return { nodes, edges, compact: size === chips, nodeWidth: width, nodeHeight: size.height, height: top - gutter / 2 + 2 };
}
