// The piece of the diff that a finding is about.
import { h } from './dom.js';
import { empty } from './parts.js';

// A hunk can be a whole new file, so only this many lines on each side of the finding's are shown.
const around = 6;
const kinds = { '+': 'added', '-': 'removed' };

function parse(hunk) {
  const [header, ...lines] = hunk.replace(/\n$/, '').split('\n');
  let next = Number(/\+(\d+)/.exec(header)?.[1]);
  return lines.filter((line) => line[0] !== '\\').map((line) => ({ sign: line[0], text: line.slice(1), number: line[0] === '-' ? null : next++ }));
}

function diff(finding) {
  const lines = parse(finding.hunk);
  const cited = Math.max(lines.findIndex((line) => line.number === finding.line), 0);
  return lines.slice(Math.max(cited - around, 0), cited + around + 1).map(({ sign, text, number }) =>
    h('div', { class: number === finding.line ? 'cited' : kinds[sign] }, h('span.number', number), h('span', sign), h('span', text)));
}

export function hunk(finding) {
  const place = finding.line ? `${finding.file}:${finding.line}` : finding.file;
  let body = empty(finding.misplaced || 'The reviewed diff does not hold this line.');
  if (finding.hunk) body = h('div.code', diff(finding));
  else if (finding.excerpt) body = h('pre.excerpt', finding.excerpt);
  return h('div.hunk', place && h('code', place), body);
}
