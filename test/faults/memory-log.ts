import { topics } from '../../lib/platform/log/log.ts';
import { byPartition } from '../../lib/platform/log/partition.ts';

/** As much of a Log as an `Owner` uses, in memory and on a manual clock. */
export class MemoryLog {
  clockMs = Date.UTC(2026, 0, 1);

  constructor(count) {
    this.records = Object.fromEntries(
      topics.map((topic) => [topic, Array.from({ length: count }, () => [])]),
    );
    this.offsets = Object.fromEntries(
      topics.map((topic) => [topic, Array.from({ length: count })]),
    );
  }

  partitions = async (topic) => this.records[topic].length;
  bounds = async (topic) => this.records[topic].map(({ length }) => ({ first: 0, end: length }));
  committed = async (topic) => [...this.offsets[topic]];

  append = async (topic, records) => {
    for (const [partition, group] of byPartition(records, this.records[topic].length)) {
      const held = this.records[topic][partition];
      for (const { key, value, headers = {} } of group)
        held.push({
          offset: held.length,
          timeMs: this.clockMs,
          key: Buffer.from(key),
          value,
          headers,
        });
    }
  };

  async *read(topic) {
    for (const [partition, records] of this.records[topic].entries()) yield { partition, records };
  }
}
