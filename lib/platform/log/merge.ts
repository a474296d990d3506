import { limits } from '../limits.ts';
import type { Log, LogRecord, Topic } from './log.ts';

export type Placed = LogRecord & { partition: number };

/** The records between two offsets of each partition, as batches in order of log time. Each partition keeps its own order. */
export async function* merged(
  log: Log,
  topic: Topic,
  from: number[],
  to: number[],
): AsyncGenerator<Placed[]> {
  const streams = to.map((end, partition) => ({
    partition,
    batches: log.range(topic, partition, from[partition] ?? end, end)[Symbol.asyncIterator](),
    /** The next record is the last. */
    held: [] as LogRecord[],
  }));
  type Stream = (typeof streams)[number];
  const fill = async (stream: Stream) => {
    stream.held = (await stream.batches.next()).value?.reverse() ?? [];
  };
  const nextMs = ({ held }: Stream) => held.at(-1)?.timeMs ?? Number.POSITIVE_INFINITY;
  try {
    await Promise.all(streams.map(fill));
    let batch: Placed[] = [];
    let bytes = 0;
    for (;;) {
      const earliest = streams.reduce((best, other) =>
        nextMs(other) < nextMs(best) ? other : best,
      );
      const record = earliest.held.pop();
      if (!record) break;
      batch.push({ ...record, partition: earliest.partition });
      bytes += record.value?.length ?? 0;
      if (earliest.held.length === 0) await fill(earliest);
      if (batch.length < limits.batchRecords && bytes < limits.fetchInflatedBytes) continue;
      yield batch;
      [batch, bytes] = [[], 0];
    }
    if (batch.length > 0) yield batch;
  } finally {
    await Promise.all(streams.map(({ batches }) => batches.return?.()));
  }
}
