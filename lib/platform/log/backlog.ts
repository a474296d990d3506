import { limits } from '../limits.ts';
import type { LogRecord } from './log.ts';
import type { Fetched } from './reader.ts';

/** One partition's records that are fetched and not yet handled. Those that arrive during a batch make up the next. */
export class Backlog {
  /** Where the next fetch starts. */
  next: number;
  private records: LogRecord[] = [];
  private bytes = 0;
  private end = 0;
  /** The offset after the last batch that was taken. */
  private taken: number;

  constructor(offset: number) {
    this.next = offset;
    this.taken = offset;
  }

  get isEmpty(): boolean {
    return this.taken === this.next;
  }

  /** It has enough for the next batch, so no more is fetched for now. */
  get isFull(): boolean {
    return this.records.length >= limits.batchRecords || this.bytes >= limits.backlogBytes;
  }

  add({ records, next, end }: Fetched): void {
    this.records = this.records.concat(records);
    this.bytes += bytesIn(records);
    this.next = next;
    this.end = end;
  }

  /** The next batch, and the offset after it. It has no records where the offsets held nothing that a consumer gets to see. */
  take(): { records: LogRecord[]; offset: number; end: number } {
    const records = this.records.splice(0, limits.batchRecords);
    this.bytes -= bytesIn(records);
    this.taken = this.records[0]?.offset ?? this.next;
    return { records, offset: this.taken, end: this.end };
  }
}

const bytesIn = (records: LogRecord[]) =>
  records.reduce((sum, { value }) => sum + (value?.length ?? 0), 0);
