// A Story is what a run's events add up to.

// An agent can say more than a page can hold. The run's log files keep the rest.
const maxLines = 2000;

export const noUsage = { input: 0, cached: 0, output: 0, cost: 0 };
export const plus = (a, b = noUsage) => Object.fromEntries(Object.keys(noUsage).map((key) => [key, a[key] + b[key]]));

export class Story {
  groups = new Map();
  // spans are the agent calls and the checks, in the order in which they began.
  spans = [];
  commits = [];
  notes = [];
  screenshots = [];
  began = 0;
  latest = 0;
  #calls = new Map();

  add(event) {
    const time = Date.parse(event.time);
    this.began ||= time;
    this.latest = time;
    switch (event.type) {
      case 'group':
        this.groups.set(event.group.id, { ...event.group, why: event.text });
        break;
      case 'call.started':
        this.#calls.set(event.call.id, this.#begin(event, time, { call: event.call, lines: [], dropped: 0 }));
        break;
      case 'call.text':
      case 'call.activity':
        this.#hear(event);
        break;
      case 'call.finished':
        Object.assign(this.#calls.get(event.call.id) ?? {}, { call: event.call, end: time, state: event.call.failure ? 'failed' : 'done' });
        break;
      case 'check.started':
        this.#begin(event, time, { check: event.check });
        break;
      case 'check.finished':
        Object.assign(this.#runningCheck(event) ?? this.#begin(event, time), { check: event.check, end: time, state: event.check.passed ? 'passed' : 'failed' });
        break;
      case 'landed':
        this.commits.push({ ...event.commit, task: event.task });
        break;
      case 'screenshot':
        this.screenshots.push({ ...event.image, call: event.call });
        break;
      case 'debate.turn':
        this.notes.push({ time, text: `${event.turn.agent} ${event.turn.move}. ${event.text ?? ''}` });
        break;
      case 'note':
      case 'warning':
        this.notes.push({ time, text: event.text, warning: event.type === 'warning' });
        break;
    }
  }

  // stop marks what was still going on when the run ended or died.
  stop() {
    for (const span of this.spans) if (span.state === 'running') Object.assign(span, { state: 'stopped', end: this.latest });
    for (const group of this.groups.values()) if (group.state === 'running') group.state = 'stopped';
  }

  get calls() {
    return [...this.#calls.values()];
  }

  #begin(event, start, details) {
    const span = { key: this.spans.length, task: event.task, start, state: 'running', ...details };
    this.spans.push(span);
    return span;
  }

  #runningCheck({ check, task }) {
    return this.spans.findLast((span) => span.state === 'running' && span.task === task && span.check?.command === check.command && span.check.tree === check.tree);
  }

  #hear(event) {
    const span = this.#calls.get(event.call.id);
    if (!span) return;
    span.lines.push({ key: span.dropped + span.lines.length, text: event.text, tool: event.type === 'call.activity' });
    if (span.lines.length > maxLines) {
      span.lines.shift();
      span.dropped++;
    }
  }
}
