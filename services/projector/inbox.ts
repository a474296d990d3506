import { parseRules } from '../../lib/core/rules/file.ts';
import { Rules } from '../../lib/core/rules/rules.ts';
import type { Event } from '../../lib/events/events.ts';
import type { LogRecord } from '../../lib/platform/log/log.ts';
import { partitionOf } from '../../lib/platform/log/partition.ts';
import { isSignedBy, keyIdOf, signatureHeader } from '../../lib/platform/log/signature.ts';
import type { SigningKey } from '../../lib/state/directory/keys.ts';
import type { Runtime } from '../../lib/state/runtime.ts';
import { Codec } from '../../lib/state/wire/codec.ts';
import { fromAvro, type Message, sessionKey } from '../../lib/state/wire/messages.ts';
import { limits } from './limits.ts';

/** What a record asks of the projector, once it is read and its sender is known. */
export type Reading =
  | { kind: 'event'; key: string; tenant: string; event: Event; by?: string }
  | { kind: 'deletion' | 'keeping'; key: string; tenant: string; session: string }
  | { kind: 'rules'; rules: Rules }
  | { kind: 'tick' }
  | { kind: 'unreadable'; reason: string };

/** Turns records into readings. This is where a record's word for its tenant and source is believed, or not. */
export class Inbox {
  private readonly runtime: Runtime;
  private readonly codec: Codec;
  private readonly demoted;

  constructor(runtime: Runtime) {
    this.runtime = runtime;
    this.codec = new Codec(runtime.registry, 'events');
    this.demoted = runtime.metrics.counter(
      'events_demoted_total',
      'Records that claimed an external source without a valid signature.',
    );
  }

  /** Rejects only when the registry or the Store is out of reach. A record has to be where one of `counts` puts it. */
  async read(records: LogRecord[], partition: number, ...counts: number[]): Promise<Reading[]> {
    await this.codec.prepare(records);
    const keys = await this.runtime.keys.all(
      new Set(
        records
          .map(({ headers }) => headers[signatureHeader])
          .filter(Boolean)
          .map((signature) => keyIdOf(signature as string)),
      ),
    );
    return records.map((record) => {
      try {
        const message = fromAvro(this.codec.decode(record.value));
        const reading = this.trusted(message, record, signerOf(record, message, keys));
        if (
          !('key' in reading) ||
          counts.some((count) => partitionOf(reading.key, count) === partition)
        )
          return reading;
        const home = partitionOf(reading.key, counts[0] as number);
        throw new Error(
          `the session belongs on partition ${home}: the key must be tenant/session, and the partitioner murmur2`,
        );
      } catch (error) {
        return { kind: 'unreadable', reason: (error as Error).message };
      }
    });
  }

  private trusted(
    { tenant, by, body }: Message,
    record: LogRecord,
    signer: SigningKey | undefined,
  ): Reading {
    if (body.type === 'clock.ticked') return { kind: 'tick' };
    if (
      body.type === 'rules.applied' ||
      body.type === 'session.deleted' ||
      body.type === 'session.kept'
    ) {
      if (!signer || signer.scope)
        throw new Error(`${body.type} needs the signature of Debtwatch's own key`);
      if (!(record.timeMs - Date.parse(body.at) < limits.commandAgeMs))
        throw new Error(`${body.type} was issued too long ago`);
      if (body.type === 'rules.applied')
        return { kind: 'rules', rules: new Rules(parseRules(body.rules)) };
      const { session } = body;
      return {
        kind: body.type === 'session.kept' ? 'keeping' : 'deletion',
        key: sessionKey(tenant, session),
        tenant,
        session,
      };
    }
    if (!signer && this.runtime.settings.requireSigned)
      throw new Error('the record has no valid signature, and one is required');
    if (!signer && body.source !== 'agent') this.demoted.inc();
    if (!signer || signer.scope) body.source = signer?.scope?.source ?? 'agent';
    return {
      kind: 'event',
      key: sessionKey(tenant, body.session),
      tenant,
      event: body,
      by: signer?.scope ? signer.name : signer && by,
    };
  }
}

function signerOf(
  { headers, value, timeMs }: LogRecord,
  { tenant }: Message,
  keys: Map<string, SigningKey>,
): SigningKey | undefined {
  const signature = headers[signatureHeader];
  const key = signature ? keys.get(keyIdOf(signature)) : undefined;
  if (!signature || !key || !value || timeMs >= (key.retiredMs ?? Number.POSITIVE_INFINITY))
    return undefined;
  return (!key.scope || key.scope.tenant === tenant) && isSignedBy(key, value, signature)
    ? key
    : undefined;
}
