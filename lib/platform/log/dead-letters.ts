import { limits as eventLimits } from '../../events/limits.ts';
import { clip } from '../../events/text.ts';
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
}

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
    reason: clip(record.problem ?? reason, eventLimits.excerptChars),
  };
  const signature = headers[signatureHeader]?.slice(0, eventLimits.idChars);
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
