import { randomUUID } from 'node:crypto';
import { type EventOf, parseEvent } from '../events/events.ts';
import { limits as eventLimits } from '../events/limits.ts';
import { redact } from '../events/redaction.ts';
import { clip } from '../events/text.ts';
import type { Outcome, Result } from '../formats/common/calls.ts';
import { digest, idOf } from '../formats/common/transcript.ts';
import { adviceFor } from './advice.ts';
import { inputFrom, observed, returned, thrown } from './calls.ts';
import { type Draft, eventOf, type Sender, shortId } from './delivery.ts';
import { type Gateway, messageOf } from './gateway.ts';
import { limits } from './limits.ts';
import {
  denialOf,
  type Judgement,
  lookUp,
  type Memory,
  recallOf,
  remember,
  search,
  unjudged,
} from './memory.ts';
import type { Outbox } from './outbox.ts';

/** What a client's sessions share. */
export interface Channel {
  outbox: Outbox;
  gateway: Gateway;
  advise: boolean;
  report(error: unknown): void;
}

export interface SessionOptions {
  /** Random by default. */
  id?: string;
  /** In place of the client's. */
  agent?: string;
  /** The session that delegated to this one. */
  parent?: string;
  project?: string;
  user?: string;
}

export type ActionOptions = Pick<EventOf<'action.started'>, 'dependsOn' | 'risk' | 'tests'>;

/** A tool call under way. Each method gives the id under which its output can be cited. */
export interface Action {
  finish(result?: unknown): string;
  fail(error: unknown): string;
}

const long = (text: string) => clip(text, eventLimits.textChars);

/** One run or conversation of an agent. A method that gives a string gives an id to refer to later. */
export class Session {
  readonly id: string;
  /** The id of the latest tool output, record or user message. */
  lastEvidence = '';
  readonly #channel: Channel;
  readonly #sender: Sender;
  readonly #user: string | undefined;
  readonly #introduction: Draft | undefined;
  readonly #advised = new Set<string>();
  #lastEvent: string | undefined;

  constructor(channel: Channel, { id, agent, parent, project, user }: SessionOptions) {
    this.id = idOf(`${id || randomUUID()}`);
    this.#channel = channel;
    this.#sender = { session: this.id, agent: idOf(`${agent}`) };
    const fit = (name?: string) => (name ? idOf(`${name}`) : undefined);
    this.#user = fit(user);
    if (!parent && !project && !user) return;
    const fields = { parent: fit(parent), project: fit(project), user: this.#user };
    this.#introduction = {
      type: 'session.started',
      id: `started.${digest(JSON.stringify(fields))}`,
      ...fields,
    };
    this.emit(this.#introduction);
  }

  /** Any event. A malformed one is dropped, and reported as such. */
  emit(draft: Draft): string {
    return this.#emit(() => draft);
  }

  #emit(draftOf: () => Draft): string {
    try {
      const event = redact(parseEvent(eventOf(this.#sender, draftOf())));
      const { id } = event;
      this.#channel.outbox.add(event);
      this.#lastEvent = id;
      if (
        event.type === 'action.finished' ||
        event.type === 'evidence.recorded' ||
        event.type === 'user.message'
      )
        this.lastEvidence = id;
      return id;
    } catch (error) {
      this.#channel.outbox.lose(
        this.#sender,
        new Error(`a malformed event was dropped: ${messageOf(error)}`),
      );
      return '';
    }
  }

  user(text: string): string {
    // A repeat, unless the session has expired meanwhile: the words would then be filed under nobody, for every user to find.
    if (this.#introduction && this.#lastEvent !== this.#introduction.id)
      this.emit(this.#introduction);
    return this.#emit(() => ({ type: 'user.message', text: long(text) }));
  }

  say(text: string): void {
    // A model that only calls a tool gives no text.
    if (text) this.#emit(() => ({ type: 'agent.message', text: long(text) }));
  }

  /** The agent is blocked on a person, until its next event. */
  wait(): void {
    this.emit({ type: 'turn.waiting' });
  }

  endTurn(how: EventOf<'turn.ended'>['how'] = 'completed'): void {
    this.emit({ type: 'turn.ended', how });
  }

  /** Runs one turn, and ends it: `completed`, or `cut` if the work throws. */
  turn<T>(work: () => T): T {
    return observed(
      work,
      () => this.endTurn(),
      () => this.endTurn('cut'),
    );
  }

  end(): void {
    this.emit({ type: 'session.ended' });
  }

  /** For a call that the agent's framework runs. */
  action(tool: string, args: unknown, options: ActionOptions = {}): Action {
    const action = shortId('a');
    this.#emit(() => ({
      ...options,
      type: 'action.started',
      action,
      tool,
      input: inputFrom(tool, args),
    }));
    const end = (result: () => Result) =>
      this.#emit(() => ({ type: 'action.finished', action, ...result() }));
    return {
      finish: (result) => end(() => returned(result)),
      fail: (error) => end(() => thrown(error)),
    };
  }

  /** Runs one tool call and reports it. The result or the error is the tool's own. */
  call<T>(tool: string, args: unknown, run: () => T, options?: ActionOptions): T {
    const { finish, fail } = this.action(tool, args, options);
    return observed(run, finish, fail);
  }

  /** The same function, with every call reported. Objects after the first argument are a framework's context, and no input. */
  tool<This, Args extends unknown[], T>(
    name: string,
    run: (this: This, ...args: Args) => T,
    options?: ActionOptions,
  ) {
    const session = this;
    return function (this: This, ...args: Args): T {
      const input = args.filter((arg, i) => i === 0 || (Object(arg) !== arg && arg !== undefined));
      return session.call(
        name,
        input.length > 1 ? input : input[0],
        () => run.apply(this, args),
        options,
      );
    };
  }

  /** Gives the function that finishes the task. */
  task(
    options: Pick<EventOf<'task.started'>, 'estimateMs' | 'delegatedTo'> = {},
  ): (outcome?: Outcome) => void {
    const task = shortId('t');
    this.#emit(() => ({ ...options, type: 'task.started', task }));
    return (outcome = 'ok') => void this.emit({ type: 'task.finished', task, outcome });
  }

  record(content: string): string {
    return this.#emit(() => ({ type: 'evidence.recorded', content: long(content) }));
  }

  declare(
    statement: string,
    options?: { id?: string } & Pick<EventOf<'hypothesis.declared'>, 'kind' | 'derivedFrom'>,
  ): string {
    const { id: hypothesis = shortId('h'), kind, derivedFrom } = options ?? {};
    this.emit({ type: 'hypothesis.declared', hypothesis, statement, kind, derivedFrom });
    return hypothesis;
  }

  /** Until the turn ends, every action that names no hypothesis depends on this one. */
  adopt(hypothesis: string): void {
    this.emit({ type: 'hypothesis.adopted', hypothesis });
  }

  contradict(hypothesis: string, evidence: string = this.lastEvidence): void {
    this.emit({ type: 'hypothesis.contradicted', hypothesis, evidence });
  }

  revise(hypothesis: string, statement: string): void {
    this.emit({ type: 'hypothesis.revised', hypothesis, statement });
  }

  withdraw(hypothesis: string): void {
    this.emit({ type: 'hypothesis.withdrawn', hypothesis });
  }

  /** Counts only with an outside source's token or key. `statement` is the wording that was checked. */
  verify(hypothesis: string, statement: string, evidence: string = this.lastEvidence): void {
    this.emit({ type: 'hypothesis.verified', hypothesis, statement, evidence });
  }

  /** Asks for a memory to be kept. Without an answer it is `held`, and has no id. */
  remember(text: string, basis?: string[]): Promise<Judgement> {
    return this.#ask(
      () =>
        this.#sent(limits.answerMs).then(() =>
          remember(this.#channel.gateway, this.#sender, text, basis),
        ),
      (error) => ({ verdict: 'held', reason: unjudged(error) }),
    );
  }

  /** Admitted memories that match. Each becomes a candidate of this session, under the id in `hypothesis`. */
  recall(query: string, limit?: number): Promise<(Memory & { hypothesis: string })[]> {
    return this.#ask(
      async () => {
        const found = await search(this.#channel.gateway, {
          q: query,
          agent: this.#sender.agent,
          user: this.#user,
          limit,
        });
        for (const memory of found) this.emit(recallOf(memory));
        return found.map((memory) => ({ ...memory, hypothesis: `recall:${memory.id}` }));
      },
      () => [],
    );
  }

  /** For a memory of your own, before a write: why these texts must not be saved, or undefined if they may. */
  gate(texts: string[]): Promise<string | undefined> {
    return this.#ask(async () => {
      if (texts.length === 0) return undefined;
      await this.#sent(limits.answerMs);
      return denialOf(this.#channel.gateway, this.#sender, texts);
    }, unjudged);
  }

  /**
   * For a memory of your own, after a read: the items that hold no retracted text, whose admitted texts count as recalled.
   * Undefined if that could not be found out.
   */
  screen<Item>(items: Item[], textsOf: (item: Item) => string[]): Promise<Item[] | undefined> {
    return this.#ask<Item[] | undefined>(
      async () => {
        const known = await lookUp(
          this.#channel.gateway,
          { agent: this.#sender.agent, user: this.#user },
          items.flatMap(textsOf),
        );
        const sound = items.filter((item) =>
          textsOf(item).every((text) => known.get(text)?.verdict !== 'retracted'),
        );
        for (const text of new Set(sound.flatMap(textsOf))) {
          const { id, verdict } = known.get(text) ?? {};
          if (id && verdict === 'admitted') this.emit(recallOf({ id, text }));
        }
        return sound;
      },
      () => undefined,
    );
  }

  /** With `advise` set, a note on the open incidents that the agent has not been told of. Give it to the model as system text. */
  advice(): Promise<string | undefined> {
    const isNew = (opening: string) =>
      !this.#advised.has(opening) && Boolean(this.#advised.add(opening));
    return this.#ask(
      async () => {
        if (!this.#channel.advise) return undefined;
        const after = this.#lastEvent;
        await this.#sent(limits.briefWaitMs);
        const text = await adviceFor(this.#channel.gateway, this.id, after, isNew);
        if (text) this.emit({ type: 'advice.given', text });
        return text;
      },
      () => undefined,
    );
  }

  /** An answer is worth nothing while a contradiction may still be in the buffer. */
  async #sent(timeoutMs: number): Promise<void> {
    if (!(await this.#channel.outbox.flush(timeoutMs, false)))
      throw new Error("the session's earlier events could not be sent");
  }

  #ask<T>(question: () => Promise<T>, otherwise: (error: unknown) => T): Promise<T> {
    return question().catch((error: unknown) => {
      this.#channel.report(error);
      return otherwise(error);
    });
  }
}
