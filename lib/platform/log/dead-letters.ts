import { hash } from 'node:crypto';
import { limits } from '../limits.ts';
import type { LogRecord, NewRecord, Topic } from './log.ts';
import { bytesOf } from './partition.ts';
import { signatureHeader } from './signature.ts';

/** The header that says what a dead letter is, as JSON. */
export const deadLetterHeader = 'debtwatch-dead-letter';

export interface DeadLetter {
  version: 1;
  topic: Topic;
  partition: number;
  offset: number;
  at: string;
  reason: string;
  /** The value did not fit. It is still at that offset, for as long as the topic keeps it. */
  tooLarge?: true;
  /** A service made the record, and the log could never take it. Its partition and offset are -1. */
  unsent?: true;
}

const clip = (text: string, chars: number) =>
  text.length > chars ? `${text.slice(0, chars - 1)}…` : text;

/** A dead letter keeps the record's value and signature as they were, so that it can be sent again. */
export function deadLetter(
  topic: Topic,
  partition: number,
  record: LogRecord,
  reason: string,
): NewRecord {
  const { offset, timeMs, value, headers } = record;
  const about: DeadLetter = {
    version: 1,
    topic,
    partition,
    offset,
    at: new Date(timeMs).toISOString(),
    reason: clip(record.problem ?? reason, limits.reasonChars),
  };
  const signature = headers[signatureHeader]?.slice(0, limits.signatureChars);
  const letter = (kept: Buffer | null, note: DeadLetter) => ({
    key: `${topic}/${partition}/${offset}`,
    value: kept,
    headers: {
      [deadLetterHeader]: JSON.stringify(note),
      ...(signature && { [signatureHeader]: signature }),
    },
  });
  const whole = letter(value, about);
  return bytesOf(whole) <= limits.recordBytes ? whole : letter(null, { ...about, tooLarge: true });
}

/** The dead letter that goes out in place of a service's own record, if that is more than the log can ever take. */
export function letterIfTooLarge(topic: Topic, record: NewRecord): NewRecord | undefined {
  const bytes = bytesOf(record);
  if (bytes <= limits.recordBytes) return undefined;
  const reason = `its ${bytes} bytes are over the limit of ${limits.recordBytes}; its key was ${record.key}`;
  const about: DeadLetter = {
    version: 1,
    topic,
    partition: -1,
    offset: -1,
    at: new Date().toISOString(),
    reason: clip(reason, limits.reasonChars),
    tooLarge: true,
    unsent: true,
  };
  return {
    key: `${topic}/unsent/${hash('sha256', record.value ?? record.key).slice(0, 16)}`,
    value: null,
    headers: { [deadLetterHeader]: JSON.stringify(about) },
  };
}
