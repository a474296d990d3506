import { parseJson } from '../../lib/formats/common/json.ts';
import { type Export, readExport } from '../../lib/formats/otlp/export.ts';
import { fromJson } from '../../lib/formats/otlp/json.ts';
import { limits as otlpLimits } from '../../lib/formats/otlp/limits.ts';
import { fromProtobuf } from '../../lib/formats/otlp/protobuf.ts';
import type { Signal } from '../../lib/formats/otlp/schema.ts';
import { limits as platformLimits } from '../../lib/platform/limits.ts';
import { bytesOf } from '../../lib/platform/log/partition.ts';
import type { Token } from '../../lib/state/directory/tokens.ts';
import { callerOf, HttpError } from '../../lib/state/requests.ts';
import { senders, sourceOf } from '../../lib/state/roles.ts';
import type { Runtime } from '../../lib/state/runtime.ts';
import { StagedTraces } from '../../lib/state/traces/staged.ts';
import { parcelsOf } from './record.ts';

export type Encoding = 'protobuf' | 'json';

function decoded(signal: Signal, encoding: Encoding, bytes: Uint8Array): Export {
  try {
    const request =
      encoding === 'protobuf'
        ? fromProtobuf(bytes, signal)
        : fromJson(parseJson(new TextDecoder().decode(bytes), otlpLimits.traceContainers), signal);
    return readExport(signal, request);
  } catch (error) {
    const what = `an OTLP ${signal.slice(0, -1)} request`;
    throw new HttpError(
      400,
      `the body is not ${what} that can be read: ${(error as Error).message}`,
    );
  }
}

/** Takes OTLP exports, whether they came over HTTP or gRPC. Whatever it refuses, it refuses with an `HttpError`. */
export class Receiver {
  private readonly runtime: Runtime;
  private readonly staged: StagedTraces;
  private readonly accepted;
  /** Of spans that the log has yet to take. */
  private waitingBytes = 0;

  constructor(runtime: Runtime) {
    this.runtime = runtime;
    this.staged = new StagedTraces(runtime);
    this.accepted = runtime.metrics.counter(
      'spans_accepted_total',
      'Spans that the log has taken from this replica.',
    );
  }

  /** The token behind an `authorization` header. */
  callerOf(authorization: string | undefined): Promise<Token> {
    // Some exporters leave a header's escapes as they were written in its variable.
    const headers = { authorization: authorization?.replace('%20', ' ') };
    return callerOf(this.runtime.tokens, { headers }, ...senders);
  }

  /** Turns a tenant that is over its rate away before the body is read, and everyone while the log is not keeping up. */
  admit(tenant: string): void {
    if (this.waitingBytes > platformLimits.waitingBytes)
      throw new HttpError(503, 'too many spans are waiting for the log; try again');
    this.runtime.intake.throttle(tenant, 0);
  }

  noteRefusal(caller: Token, signal: Signal, reason: string): void {
    this.runtime.sources.note(caller, { ignored: { [`${signal} refused: ${reason}`]: 1 } });
  }

  /** Resolves once the log has the spans. */
  async take(caller: Token, tenant: string, signal: Signal, encoding: Encoding, bytes: Uint8Array) {
    const { intake, keys, log, sources } = this.runtime;
    const { spans, size, rejected, warning, delivery } = decoded(signal, encoding, bytes);
    intake.throttle(tenant, size);
    const sender = { tenant, source: sourceOf(caller.role), by: caller.name, agent: caller.agent };
    if (spans.length > 0) {
      const records = parcelsOf(sender, spans, await keys.own());
      const total = records.reduce((sum, record) => sum + bytesOf(record), 0);
      this.waitingBytes += total;
      const appended = log.append('traces', records).finally(() => {
        this.waitingBytes -= total;
      });
      await Promise.all([appended, this.staged.noteSender(sender)]);
    }
    if (signal === 'traces') this.accepted.inc(size);
    sources.note(caller, delivery);
    return { rejected, warning };
  }
}
