// Markdown for reading a plan. Whatever an agent will be told is shown: HTML, comments and the
// addresses of links and images stay as text, and so does any syntax that is not known here.
import { h } from './dom.js';

const fence = /^\s*(`{3,}(?=[^`]*$)|~{3,})\s*(.*)$/;
const heading = /^ {0,3}(#{1,6})\s+(.*)$/;
const item = /^(\s*)([-*+]|\d{1,9}[.)])\s+(?:\[([ xX])\]\s+)?(.*)$/;
const quote = /^ {0,3}> ?/;
const tableRow = /^\s*\|/;
const spans = /(?<!`)(`+)(?!`)(.+?)(?<!`)\1(?!`)|\*\*(?=\S)([^*]+)\*\*/g;

function inline(text) {
  const parts = [];
  let from = 0;
  for (const match of text.matchAll(spans)) {
    parts.push(text.slice(from, match.index), match[1] ? h('code', match[2]) : h('strong', inline(match[3])));
    from = match.index + match[0].length;
  }
  return [...parts, text.slice(from)];
}

export function markdown(text) {
  const lines = text.split(/\r?\n/);
  const blocks = [];
  let at = 0;
  const take = (belongs) => {
    const from = at;
    while (at < lines.length && belongs(lines[at])) at++;
    return lines.slice(from, at);
  };
  while (at < lines.length) blocks.push(block(lines[at++], take, () => at++));
  return blocks;
}

// block reads the block that starts with first. take and skip consume the lines after it.
function block(first, take, skip) {
  const plain = (line) => line.trim() && ![fence, heading, item, quote, tableRow].some((start) => start.test(line));
  let match;
  if (!first.trim()) return null;
  if ((match = fence.exec(first))) {
    const closing = new RegExp(`^\\s*${match[1]}+\\s*$`);
    const code = take((line) => !closing.test(line));
    skip();
    return h('pre', match[2] && h('small', match[2]), code.join('\n'));
  }
  if ((match = heading.exec(first))) return h(`h${Math.min(match[1].length + 2, 6)}`, inline(match[2]));
  if ((match = item.exec(first))) return listItem(match, take(plain));
  if (quote.test(first)) return h('blockquote', inline([first, ...take((line) => quote.test(line))].map((line) => line.replace(quote, '')).join('\n')));
  if (tableRow.test(first)) return table([first, ...take((line) => tableRow.test(line))]);
  return h('p', inline([first, ...take(plain)].join('\n')));
}

function listItem([, indent, bullet, box, text], more) {
  const mark = box
    ? h('span.box', { role: 'img', 'aria-label': box === ' ' ? 'to do' : 'done' }, box !== ' ' && '✓')
    : h('span.bullet', /\d/.test(bullet) ? bullet : '•');
  return h('div.item', { style: { marginLeft: `${Math.min(indent.length, 16) * 0.7}em` } },
    mark, h('span', inline([text, ...more.map((line) => line.trim())].join('\n'))));
}

function table(lines) {
  const rows = lines.filter((line) => !/^[\s|:-]+$/.test(line)).map((line) => line.trim().replace(/^\||\|$/g, '').split(/(?<!\\)\|/));
  return h('table', rows.map((cells, i) => h('tr', cells.map((cell) => h(i ? 'td' : 'th', inline(cell.trim()))))));
}
