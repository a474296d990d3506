import { Analysis } from '../../lib/core/analysis.ts';
import { parseRules } from '../../lib/core/rules/file.ts';
import { Rules } from '../../lib/core/rules/rules.ts';
import { parseEvent } from '../../lib/events/events.ts';

/** One session on a manual clock, folded as the projector would fold it. Each event takes a second. */
export class Story {
  logMs = Date.parse('2026-05-04T08:00:00Z');
  count = 0;
  analysis;

  constructor(rules = '') {
    this.analysis = new Analysis(new Rules(parseRules(rules)));
  }

  /** Gives the event's id. */
  send(source, type, fields = {}) {
    this.logMs += 1000;
    const event = parseEvent({
      id: `e${++this.count}`,
      session: 's',
      agent: 'coder',
      source,
      type,
      ...fields,
    });
    this.analysis.add(event, { logMs: this.logMs, by: `the ${source}` });
    return event.id;
  }

  agent = (type, fields = {}) => this.send('agent', type, fields);
  hook = (type, fields = {}) => this.send('hook', type, fields);
  observer = (type, fields = {}) => this.send('observer', type, fields);
  user = (text) => this.hook('user.message', { text });
  say = (text) => this.agent('agent.message', { text });
  end = (how = 'completed') => this.hook('turn.ended', { how });

  /** A whole action. Gives the id of its result, which can be cited. */
  run(input, { output = '', outcome = 'ok', tool = 'bash', ...fields } = {}) {
    const action = `a${this.count + 1}`;
    this.agent('action.started', { action, tool, input, ...fields });
    return this.hook('action.finished', { action, outcome, output });
  }

  wait(minutes) {
    this.logMs += minutes * 60_000;
    this.analysis.advance(this.logMs);
  }

  get report() {
    return this.analysis.reports()[0];
  }

  get signals() {
    return this.analysis.output.signals;
  }

  hypothesis = (id) => this.report.hypotheses.find((hypothesis) => hypothesis.id === id);
  /** The kinds of its incidents, sorted; with a state, only of those in it. */
  kinds = (state = '') =>
    this.report.signals
      .filter((signal) => !state || signal.state === state)
      .map((signal) => signal.kind)
      .sort();
}
