// The piece of the diff that a finding is about.
import { h } from './dom.js';
import { empty } from './parts.js';

const kinds = { '+': 'added', '-': 'removed' };

function parse(hunk) {
  const [header, ...lines] = hunk.replace(/\n$/, '').split('\n');
  let next = Number(/\+(\d+)/.exec(header)?.[1]);
  return lines.filter((line) => line[0] !== '\\').map((line) => ({ sign: line[0], text: line.slice(1), number: line[0] === '-' ? null : next++ }));
}

function diff(finding) {
  return parse(finding.hunk).map(({ sign, text, number }) =>
    h('div', { class: number === finding.line ? 'cited' : kinds[sign] }, h('span.number', number), h('span', sign), h('span', text)));
}

export function hunk(finding) {
  const place = finding.line ? `${finding.file}:${finding.line}` : finding.file;
  let body = empty(finding.misplaced || 'The reviewed diff does not hold this line.');
  if (finding.hunk) body = h('div.code', diff(finding));
  else if (finding.excerpt) body = h('pre.excerpt', finding.excerpt);
  return h('div.hunk', place && h('code', place), body);
}
