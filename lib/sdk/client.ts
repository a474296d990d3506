import { idOf } from '../formats/common/transcript.ts';
import type { Send } from './delivery.ts';
import { type Address, Gateway, messageOf } from './gateway.ts';
import type { KafkaOptions, KafkaSender } from './kafka.ts';
import { limits } from './limits.ts';
import { Outbox } from './outbox.ts';
import { type Channel, Session, type SessionOptions } from './session.ts';

export interface Options extends Address {
  /** The kind of agent, such as `support-bot`. It becomes a metric label, so it must not name an instance. */
  agent: string;
  /** Sends events straight to Kafka. Memory and advice still go through the gateway. */
  kafka?: KafkaOptions;
  /** Lets `session.advice()` answer. */
  advise?: boolean;
  /** Events held while they cannot be sent. */
  bufferedEvents?: number;
  /** Hears of every failure. By default each new kind of failure is a process warning. */
  onError?(error: Error): void;
}

function warnOfChanges(): (error: Error) => void {
  const recent: string[] = [];
  return ({ message }) => {
    if (recent.includes(message)) return;
    recent.unshift(message);
    recent.length = Math.min(recent.length, limits.recentWarnings);
    process.emitWarning(message, 'DebtwatchWarning');
  };
}

/** An agent's connection to Debtwatch. Nothing in it throws, and nothing waits unless it is awaited. */
export class Debtwatch {
  readonly #agent: string;
  readonly #channel: Channel;
  #kafka: Promise<KafkaSender> | undefined;

  constructor(options: Options) {
    const {
      agent,
      kafka,
      advise = false,
      bufferedEvents = limits.bufferedEvents,
      onError = warnOfChanges(),
    } = options;
    const gateway = new Gateway(options);
    const report = (error: unknown) => {
      // A handler that throws or rejects has nobody left to tell.
      void (async () =>
        onError(error instanceof Error ? error : new Error(messageOf(error))))().catch(() => {});
    };
    const send: Send = async (events) => {
      if (!kafka) return gateway.send(events, { background: true });
      this.#kafka ??= import('./kafka.ts').then(({ KafkaSender }) => new KafkaSender(kafka));
      return (await this.#kafka).send(events);
    };
    this.#agent = idOf(`${agent || 'agent'}`);
    this.#channel = { gateway, advise, report, outbox: new Outbox(send, bufferedEvents, report) };
  }

  /** A new session, or with the `id` of an earlier one, more of that. */
  session(options: SessionOptions = {}): Session {
    return new Session(this.#channel, { ...options, agent: options.agent || this.#agent });
  }

  /** Events that wait to be sent, and events that never will be. */
  get stats(): { buffered: number; dropped: number } {
    const { buffered, dropped } = this.#channel.outbox;
    return { buffered, dropped };
  }

  /** Whether all events so far were sent within the time. */
  flush(timeoutMs: number = limits.answerMs): Promise<boolean> {
    return this.#channel.outbox.flush(timeoutMs, true);
  }

  /** Flushes, and then drops whatever is left or comes later. */
  async close(timeoutMs?: number): Promise<boolean> {
    const sent = await this.flush(timeoutMs);
    this.#channel.outbox.close();
    await this.#kafka?.then((sender) => sender.close()).catch(() => {});
    return sent;
  }
}
