import { Fatal, type Topic } from '../../platform/log/log.ts';
import type { Store } from '../../platform/store/store.ts';
import type { Directory } from './directory.ts';

/** In the directory, for every partition count that a topic was consumed under. */
interface Count {
  topic: Topic;
  count: number;
}

/** Work on the Store that no service may run beside, with what it needs to go on after an interruption. */
export interface Unfinished<Plan> {
  command: string;
  plan: Plan;
}

/** How state is spread over shards. It is kept by partition, so under another count a key would find someone else's shard. */
export class Layout {
  private readonly shard;
  private readonly directory;

  constructor({ store, directory }: { store: Store; directory: Directory }) {
    this.shard = store.shard('layout');
    this.directory = directory;
  }

  /** The partition count that the Store is laid out for. */
  async count(topic: Topic): Promise<number | undefined> {
    const [stored] = await this.shard.fields('partitions', [topic]);
    return stored === undefined ? undefined : Number(stored);
  }

  async setCount(topic: Topic, count: number): Promise<void> {
    await this.directory.put('partitions', `${topic}/${count}`, { topic, count } satisfies Count);
    await this.shard.write([['set', 'partitions', topic, `${count}`]]);
  }

  /** Every count that records on the topic may have been partitioned by. */
  async counts(topic: Topic): Promise<number[]> {
    return (await this.directory.all<Count>('partitions'))
      .filter((known) => known.topic === topic)
      .map(({ count }) => count);
  }

  /** For each partition of the event topic, the offset from which all its records are partitioned by this count. */
  boundary(count: number): Promise<number[] | undefined> {
    return this.directory.get('boundary', `${count}`);
  }

  setBoundary(offsets: number[]): Promise<void> {
    return this.directory.put('boundary', `${offsets.length}`, offsets);
  }

  async unfinished<Plan>(): Promise<Unfinished<Plan> | undefined> {
    const [text] = await this.shard.fields('work', ['unfinished']);
    return text === undefined ? undefined : JSON.parse(text);
  }

  setUnfinished(work: Unfinished<unknown> | undefined): Promise<void> {
    return this.shard.write([
      work ? ['set', 'work', 'unfinished', JSON.stringify(work)] : ['drop', 'work'],
    ]);
  }

  /** Throws unless a service may consume the topic, which now has `count` partitions. */
  async check(topic: Topic, count: number): Promise<void> {
    const [stored, unfinished] = await Promise.all([this.count(topic), this.unfinished()]);
    if (unfinished)
      throw new Fatal(
        `"debtwatch ${unfinished.command}" has not finished. Wait for it, or run it again.`,
      );
    if (stored === undefined) return this.setCount(topic, count);
    if (stored !== count) {
      throw new Fatal(
        `The ${topic} topic has ${count} partitions, but its state is laid out for ${stored}. Stop every service and run "debtwatch repartition".`,
      );
    }
    // One node of a cluster can be lost alone, and without its keys every signed record would count as unsigned.
    if (await this.directory.get('partitions', `${topic}/${count}`)) return;
    if ((await this.directory.fromLog()).get('partitions')?.has(`${topic}/${count}`))
      throw new Fatal(
        'The Store has lost its tokens and keys. Stop every service and run "debtwatch rebuild".',
      );
  }
}
