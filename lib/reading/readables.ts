import type { EventOf } from '../events/events.ts';
import { Readable } from './fact.ts';
import type { ReadingRules } from './rules.ts';

/** What a user or an agent said. */
export class Message extends Readable {
  readonly rules: ReadingRules;
  readonly text: string;

  constructor(rules: ReadingRules, text: string) {
    super();
    this.rules = rules;
    this.text = text;
  }
}

/** What an agent asked of a tool. */
export class Call extends Readable {
  readonly rules: ReadingRules;
  readonly tool: string;
  readonly input: string;

  constructor(rules: ReadingRules, tool: string, input: string) {
    super();
    this.rules = rules;
    this.tool = tool;
    this.input = input;
  }
}

/** What a tool answered to a call. */
export class Result extends Readable {
  readonly call: Call;
  readonly outcome: EventOf<'action.finished'>['outcome'];
  readonly output: string;

  constructor(call: Call, { outcome, output }: Pick<Result, 'outcome' | 'output'>) {
    super();
    this.call = call;
    this.outcome = outcome;
    this.output = output;
  }
}
