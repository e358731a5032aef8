// The findings of a branch's last review.
import { path, post } from './api.js';
import { h } from './dom.js';
import { shortID } from './format.js';
import { hunk } from './hunk.js';
import { badge, button, card, empty, problem } from './parts.js';
import { act, set, state } from './state.js';
import { refresh } from './sync.js';

export function findings(branch) {
  const { review } = state;
  if (!branch) return null;
  if (!review?.head) return card('findings', 'Findings', null, empty(state.failures.review ?? 'No review of this branch so far.'));
  const doubts = [
    review.stale && badge('warning', 'the branch has changed since'),
    review.missing?.length > 0 && badge('warning', `no answer from ${review.missing.join(', ')}`),
  ].filter(Boolean);
  const open = review.findings.filter((finding) => finding.status === 'open').length;
  return card('findings', 'Findings', [doubts, `${open} open in the branch's last review, of ${shortID(review.head)}`],
    review.findings.length ? review.findings.map(row) : empty(doubts.length ? 'No findings, but the review does not cover the branch as it is.' : 'The reviewers found nothing.'));
}

function row(finding) {
  return h('article.finding', { key: finding.id },
    h('div.claim',
      h('div.title', badge(finding.severity), badge(finding.status), h('small', [finding.reviewers.join(', '), finding.confirmed && 'confirmed'].filter(Boolean).join(' · '))),
      h('h3', { id: `finding-${finding.id}`, tabindex: -1 }, finding.title),
      h('p', finding.detail),
      finding.reason && h('p.reason', finding.reason),
      finding.status === 'open' && dismissal(finding.id)),
    hunk(finding));
}

function dismissal(id) {
  if (state.dismissing !== id) return button('Dismiss…', () => set({ dismissing: id }, '#reason'), { class: 'small' });
  const close = () => set({ dismissing: null }, `#finding-${CSS.escape(id)}`);
  const onsubmit = (event) => {
    event.preventDefault();
    const reason = new FormData(event.target).get('reason');
    act(id, async () => {
      await post(path`findings/${id}/dismiss`, { reason });
      await refresh();
      close();
    });
  };
  return h('form', { onsubmit, onkeydown: (event) => void (event.key === 'Escape' && close()) },
    h('input', { id: 'reason', name: 'reason', required: true, autocomplete: 'off', 'aria-label': 'Why it needs no fix', placeholder: 'Why it needs no fix' }),
    h('button.button.small.primary', { 'aria-disabled': state.busy }, 'Dismiss'), button('Keep open', close, { class: 'small' }),
    problem(state.failures[id]));
}
