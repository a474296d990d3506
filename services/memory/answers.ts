import type { Log } from '../../lib/platform/log/log.ts';
import type { Codec } from '../../lib/state/wire/codec.ts';
import { type Answer, saysHeader } from '../../lib/state/wire/memory.ts';
import { limits } from './limits.ts';

/** Follows the memory topic, so that any replica hears the answer to its request as soon as the Store has the verdict. */
export class Answers {
  /** Rejects when the topic cannot be followed. */
  readonly done: Promise<void>;
  private readonly waiting = new Map<string, (answer: Answer) => void>();
  private readonly stopping = new AbortController();

  constructor(log: Log, codec: Codec) {
    this.done = this.follow(log, codec);
    // The process looks at `done` only once all its services have started.
    this.done.catch(() => {});
  }

  /** Sends the requests and gives their answers, with undefined for each that does not come in time. */
  async to(requests: string[], send: () => Promise<void>): Promise<(Answer | undefined)[]> {
    const answers = new Map<string, Answer>();
    let timer: NodeJS.Timeout | undefined;
    const heard = new Promise<void>((resolve) => {
      timer = setTimeout(resolve, limits.verdictMs);
      for (const request of requests) {
        this.waiting.set(request, (answer) => {
          // A decision that reached the log twice is carried out by its first copy.
          this.waiting.delete(request);
          if (answers.set(request, answer).size === requests.length) resolve();
        });
      }
    });
    try {
      if (requests.length > 0) await Promise.all([send(), heard]);
      return requests.map((request) => answers.get(request));
    } finally {
      clearTimeout(timer);
      for (const request of requests) this.waiting.delete(request);
    }
  }

  async stop(): Promise<void> {
    this.stopping.abort();
    await this.done.catch(() => {});
  }

  private async follow(log: Log, codec: Codec): Promise<void> {
    for await (const { records } of log.read('memory', { signal: this.stopping.signal })) {
      for (const record of records) {
        const hear = this.waiting.get(record.headers[saysHeader] ?? '');
        if (!hear) continue;
        // An answer that cannot be read is one that did not come.
        await codec
          .prepare([record])
          .then(() => {
            const { id, verdict, reason, text } = codec.decodePlain<Answer>(record.value);
            hear({ id, verdict, reason, text });
          })
          .catch(() => {});
      }
    }
  }
}
