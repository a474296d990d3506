import type { Event } from '../events/events.ts';
import { redact } from '../events/redaction.ts';
import { limits } from '../platform/limits.ts';
import type { Log, NewRecord } from '../platform/log/log.ts';
import { bytesOf } from '../platform/log/partition.ts';
import { sign, signatureHeader } from '../platform/log/signature.ts';
import type { Registry } from '../platform/registry/registry.ts';
import type { Keys } from './directory/keys.ts';
import { HttpError } from './requests.ts';
import { Codec } from './wire/codec.ts';
import { type Command, type Message, sessionKey, toAvro } from './wire/messages.ts';

/** Debtwatch's own way onto the event topic. It signs what it is given, so the caller has to have checked tenant and source. */
export class Publisher {
  private readonly log: Log;
  private readonly keys: Keys;
  private readonly codec: Codec;
  /** Of published events that the log has yet to take. */
  private waitingBytes = 0;

  constructor(log: Log, registry: Registry, keys: Keys) {
    this.log = log;
    this.keys = keys;
    this.codec = new Codec(registry, 'events');
  }

  /** Signed records with secrets redacted, for a service that sends them through its outbox. */
  records(tenant: string, events: Event[], by?: string): Promise<NewRecord[]> {
    return this.signed(events.map((event) => ({ tenant, by, body: redact(event) })));
  }

  /** Throws while the log is not keeping up. */
  checkRoom(): void {
    if (this.waitingBytes > limits.waitingBytes)
      throw new HttpError(503, 'too many events are waiting for the log; try again');
  }

  /** Resolves once the log has them. Publishes none if one is too large, or if the log is not keeping up. */
  async publish(tenant: string, events: Event[], by?: string): Promise<void> {
    this.checkRoom();
    const records = await this.records(tenant, events, by);
    let total = 0;
    for (const [index, record] of records.entries()) {
      const bytes = bytesOf(record);
      if (bytes > limits.recordBytes) {
        const problem = `it takes ${bytes} bytes, and the limit is ${limits.recordBytes}`;
        throw new HttpError(413, `event ${index + 1}: ${problem}`, { index });
      }
      total += bytes;
    }
    this.waitingBytes += total;
    await this.log.append('events', records).finally(() => {
      this.waitingBytes -= total;
    });
  }

  /** To the partition of the session that it names, or else to the given ones. */
  async command(tenant: string, body: Command, partitions?: number[]): Promise<void> {
    const [record] = (await this.signed([{ tenant, body }])) as [NewRecord];
    await this.log.append(
      'events',
      partitions?.map((partition) => ({ ...record, partition })) ?? [record],
    );
  }

  private async signed(messages: Message[]): Promise<NewRecord[]> {
    await this.codec.register();
    const key = await this.keys.own();
    return messages.map((message) => {
      const value = this.codec.encode(toAvro(message));
      const session = 'session' in message.body ? message.body.session : '';
      return {
        key: sessionKey(message.tenant, session),
        value,
        headers: { [signatureHeader]: sign(key, value) },
      };
    });
  }
}
