import type { Shard, Write } from '../../lib/platform/store/store.ts';
import { type Alert, keys } from './incidents.ts';
import { limits } from './limits.ts';

export interface Waiting extends Alert {
  /** When this process first saw it waiting, by the wall clock. */
  seenMs: number;
}

interface Entry extends Waiting {
  part: Part;
  offset: number;
  member: string;
}

interface Part {
  shard: Shard;
  nextOffset: number;
  loaded: number;
}

/** A partition's owner commits this with its offset, so an alert is queued exactly once. */
export const enqueue = (sink: string, offset: number, { signal, logMs }: Alert): Write => [
  'rank',
  keys.queue(sink),
  offset,
  JSON.stringify({ signal, logMs }),
];

/** The front of one sink's queue, which has a part in the shard of every partition. */
export class Queue {
  /** In the order of the log within a partition, and so within an incident. */
  waiting: Entry[] = [];
  private readonly key: string;
  private readonly parts: Part[];
  private readonly room: number;

  constructor(sink: string, shards: Shard[]) {
    this.key = keys.queue(sink);
    this.parts = shards.map((shard) => ({ shard, nextOffset: 0, loaded: 0 }));
    this.room = Math.ceil(limits.loadedAlerts / shards.length);
  }

  /** Whether more may be waiting in the Store than there is room for here. */
  get full(): boolean {
    return this.parts.some(({ loaded }) => loaded >= this.room);
  }

  async load(): Promise<void> {
    const open = this.parts.filter(({ loaded }) => loaded < this.room);
    const pages = await Promise.all(
      open.map(({ shard, nextOffset, loaded }) =>
        shard.ranking(this.key, { min: nextOffset, limit: this.room - loaded }),
      ),
    );
    const seenMs = Date.now();
    for (const [i, part] of open.entries()) {
      for (const { member, score: offset } of pages[i] ?? []) {
        this.waiting.push({ ...(JSON.parse(member) as Alert), seenMs, part, offset, member });
        part.nextOffset = offset + 1;
        part.loaded += 1;
      }
    }
  }

  /** False if it was sent meanwhile, as by a replica that was finishing a request while this one took over. */
  async holds({ part, offset }: Entry): Promise<boolean> {
    return (await part.shard.ranking(this.key, { min: offset, max: offset, limit: 1 })).length > 0;
  }

  async remove(entries: Entry[]): Promise<void> {
    if (entries.length === 0) return;
    await Promise.all(
      [...new Set(entries.map(({ part }) => part))].map((part) =>
        part.shard.write(
          entries
            .filter((entry) => entry.part === part)
            .map(({ member }) => ['unrank', this.key, member]),
        ),
      ),
    );
    const gone = new Set(entries);
    this.waiting = this.waiting.filter((entry) => !gone.has(entry));
    for (const { part } of entries) part.loaded -= 1;
  }
}
