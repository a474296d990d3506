import { limits } from '../../lib/platform/limits.ts';
import { type DeadLetter, deadLetterHeader } from '../../lib/platform/log/dead-letters.ts';
import { type LogRecord, type NewRecord, topics } from '../../lib/platform/log/log.ts';
import { bytesOf } from '../../lib/platform/log/partition.ts';
import { signatureHeader } from '../../lib/platform/log/signature.ts';
import type { Runtime } from '../../lib/state/runtime.ts';
import { Codec } from '../../lib/state/wire/codec.ts';
import { type ContractTopic, contracts } from '../../lib/state/wire/contracts.ts';
import { fromAvro, sessionKey } from '../../lib/state/wire/messages.ts';

/** On a record of the dead-letter topic that says the letter with its key was sent again. It holds that letter's `at`. */
const resentHeader = 'debtwatch-resent';

export interface Letter extends DeadLetter {
  id: string;
  resentAt?: string;
  /** Where the letter itself is. */
  held: { partition: number; offset: number };
}

function aboutOf({ headers }: LogRecord): DeadLetter | undefined {
  try {
    const about: DeadLetter = JSON.parse(headers[deadLetterHeader] ?? '');
    // Whoever can write a letter could otherwise have a token of their own sent to the directory.
    const isForDirectory = about.topic === 'directory' && !about.unsent;
    return about.version === 1 && topics.includes(about.topic) && !isForDirectory
      ? about
      : undefined;
  } catch {
    return undefined;
  }
}

/** Every dead letter once, although the topic may hold repeats, in the order of the original records. */
export async function lettersOf({ log, logger }: Runtime): Promise<Letter[]> {
  const letters = new Map<string, Letter>();
  const resent = new Map<string, string>();
  for await (const { partition, records } of log.read('dead-letters')) {
    for (const record of records) {
      const [id, { offset, headers, timeMs }, about] = [`${record.key}`, record, aboutOf(record)];
      if (about)
        letters.set(about.unsent ? id : `${id} ${about.at}`, {
          id,
          ...about,
          held: { partition, offset },
        });
      else if (headers[resentHeader])
        resent.set(`${id} ${headers[resentHeader]}`, new Date(timeMs).toISOString());
      else
        logger.warn(
          { partition, offset },
          'skipped a record that is not a dead letter of this release',
        );
    }
  }
  return [...letters]
    .map(([name, letter]) => ({ ...letter, resentAt: resent.get(name) }))
    .sort(
      (a, b) =>
        Date.parse(a.at) - Date.parse(b.at) || a.partition - b.partition || a.offset - b.offset,
    );
}

/** Sends letters to where their records should have gone. */
export class Resender {
  private readonly runtime: Runtime;
  private readonly codecs = new Map<string, Codec>();

  constructor(runtime: Runtime) {
    this.runtime = runtime;
    for (const topic of Object.keys(contracts))
      this.codecs.set(topic, new Codec(runtime.registry, topic as ContractTopic));
  }

  /** Gives the letters that it did not send, each with the reason. */
  async send(letters: Letter[]): Promise<[Letter, string][]> {
    const { log } = this.runtime;
    const held = await this.fetch(letters);
    const ready: [Letter, NewRecord][] = [];
    const left: [Letter, string][] = [];
    for (const letter of letters) {
      if (letter.unsent) {
        left.push([letter, 'it was too large to keep']);
        continue;
      }
      const original = letter.tooLarge ? await this.original(letter) : held.get(letter);
      const record = original
        ? await this.addressed(letter, original)
        : 'the log no longer holds it';
      if (typeof record === 'string') left.push([letter, record]);
      else if (bytesOf(record) > limits.recordBytes)
        left.push([letter, `it is over ${limits.recordBytes} bytes`]);
      else ready.push([letter, record]);
    }
    for (const topic of topics)
      await log.append(
        topic,
        ready.filter(([letter]) => letter.topic === topic).map(([, record]) => record),
      );
    await log.append(
      'dead-letters',
      ready.map(([{ id, at }]) => ({ key: id, value: null, headers: { [resentHeader]: at } })),
    );
    return left;
  }

  private async fetch(letters: Letter[]): Promise<Map<Letter, LogRecord>> {
    const found = new Map<Letter, LogRecord>();
    for (const partition of new Set(letters.map(({ held }) => held.partition))) {
      const wanted = new Map(
        letters
          .filter(({ held }) => held.partition === partition)
          .map((it) => [it.held.offset, it]),
      );
      const [from, to] = [Math.min(...wanted.keys()), Math.max(...wanted.keys()) + 1];
      for await (const records of this.runtime.log.range('dead-letters', partition, from, to))
        for (const record of records)
          if (wanted.has(record.offset)) found.set(wanted.get(record.offset) as Letter, record);
    }
    return found;
  }

  private async original({ topic, partition, offset }: Letter): Promise<LogRecord | undefined> {
    const { first = 0, end = 0 } = (await this.runtime.log.bounds(topic))[partition] ?? {};
    if (offset < first || offset >= end) return undefined;
    for await (const [record] of this.runtime.log.range(topic, partition, offset, offset + 1))
      return record;
    return undefined;
  }

  /** The record with the key that its content calls for, or why it would only come back. */
  private async addressed(
    { topic, partition }: Letter,
    { value, headers }: LogRecord,
  ): Promise<NewRecord | string> {
    const signature = headers[signatureHeader];
    const record = { value, headers: signature ? { [signatureHeader]: signature } : undefined };
    const codec = this.codecs.get(topic);
    if (!codec) return { ...record, key: '', partition };
    await codec.prepare([record]);
    try {
      const decoded = codec.decode(value);
      const { tenant, session } = decoded as { tenant: string; session: string };
      if (topic === 'events' && !('session' in fromAvro(decoded).body))
        return 'it is for no session; apply rules with "debtwatch rules apply"';
      return { ...record, key: topic === 'memory' ? tenant : sessionKey(tenant, session) };
    } catch (error) {
      return `it still cannot be read: ${(error as Error).message}`;
    }
  }
}
