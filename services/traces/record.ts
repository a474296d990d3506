import { limits } from '../../lib/formats/otlp/limits.ts';
import type { Span } from '../../lib/formats/otlp/span.ts';
import type { NewRecord } from '../../lib/platform/log/log.ts';
import { sign, signatureHeader } from '../../lib/platform/log/signature.ts';
import { type Sender, senderKey, traceFormat } from '../../lib/state/traces/layout.ts';

/** One record of the `traces` topic. */
export interface Parcel {
  version: number;
  sender: Sender;
  spans: [trace: string, span: Span][];
}

/** Signed, because the spans come out as events of the sender's source. */
export function parcelsOf(
  sender: Sender,
  spans: Parcel['spans'],
  key: { id: string; secret: string },
): NewRecord[] {
  const parcels: string[][] = [];
  let bytes = Number.POSITIVE_INFINITY;
  for (const span of spans) {
    const text = JSON.stringify(span);
    const size = Buffer.byteLength(text) + 1;
    if (bytes + size > limits.spanBytes) {
      parcels.push([]);
      bytes = 0;
    }
    parcels.at(-1)?.push(text);
    bytes += size;
  }
  return parcels.map((texts) => {
    const value = Buffer.from(
      `{"version":${traceFormat},"sender":${JSON.stringify(sender)},"spans":[${texts}]}`,
    );
    return {
      key: senderKey(sender),
      value,
      headers: { [signatureHeader]: sign(key, value) },
    };
  });
}
