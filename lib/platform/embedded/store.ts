import type { Ranked, RankQuery, Shard, Store, Write } from '../store/store.ts';
import { checkWrite } from '../store/write.ts';
import type { DataFile } from './file.ts';
import { bounded, inlineBytes, keyOf, prefixOf, sortable, tags, under } from './keys.ts';

const numberBytes = (number: number) => Buffer.from(String(number));
const numberOf = (bytes: Buffer | undefined) => Number(bytes?.toString() ?? 0);

/** A field too long for its LMDB key is kept with its value. */
const isLong = (field: Buffer) => field.length > inlineBytes;
const longEntry = (stored: Buffer) =>
  JSON.parse(stored.toString()) as [field: string, value: string];

class EmbeddedShard implements Shard {
  #file: DataFile;
  #state: DataFile['state'];
  /** Starts every key of the shard, and is itself the key of the revision. */
  #name: Buffer;

  constructor(file: DataFile, name: string) {
    this.#file = file;
    this.#state = file.state;
    this.#name = Buffer.from(`${name}/`);
  }

  async maps(keys: string[]): Promise<Map<string, string>[]> {
    this.#refresh();
    return keys.map((key) => {
      const start = keyOf(prefixOf(this.#name, key), tags.field);
      const entries = this.#state.getRange(under(start)).map((entry): [string, string] => {
        const field = entry.key.subarray(start.length);
        return isLong(field) ? longEntry(entry.value) : [field.toString(), entry.value.toString()];
      });
      return new Map(entries);
    });
  }

  async fields(key: string, fields: string[]): Promise<(string | undefined)[]> {
    this.#refresh();
    const prefix = prefixOf(this.#name, key);
    return fields.map(bounded).map((field) => {
      const stored = this.#state.get(keyOf(prefix, tags.field, field));
      return stored && (isLong(field) ? longEntry(stored)[1] : stored.toString());
    });
  }

  async bytes(key: string, fields: string[]): Promise<(Buffer | undefined)[]> {
    this.#refresh();
    const prefix = prefixOf(this.#name, key);
    return fields.map((field) => this.#state.get(keyOf(prefix, tags.field, bounded(field))));
  }

  async slice(key: string, start: number, count: number): Promise<string[]> {
    const prefix = prefixOf(this.#name, key);
    const range = {
      start: keyOf(prefix, tags.item, sortable(start)),
      end: keyOf(prefix, tags.item, sortable(start + count)),
    };
    return [...this.#state.getRange(range).map(({ value }) => value.toString())];
  }

  async ranking(key: string, query: RankQuery): Promise<Ranked[]> {
    const {
      min = Number.NEGATIVE_INFINITY,
      max = Number.POSITIVE_INFINITY,
      descending = false,
      skip = 0,
      limit,
    } = query;
    if (min > max) return [];
    const prefix = prefixOf(this.#name, key);
    const low = keyOf(prefix, tags.ranked, sortable(min));
    const high = under(keyOf(prefix, tags.ranked, sortable(max))).end;
    const range = descending
      ? { start: high, end: low, reverse: true, inclusiveEnd: true }
      : { start: low, end: high };
    const members: { head: Buffer; member: Buffer }[] = [];
    // Long members with one score and one start lie in the order of their hashes: read all such, then sort.
    for (const entry of this.#state.getRange(range)) {
      const head = entry.key.subarray(0, low.length + inlineBytes);
      if (members.length >= skip + limit && !members.at(-1)?.head.equals(head)) break;
      members.push({ head, member: entry.value });
    }
    members.sort(
      (a, b) => (a.head.compare(b.head) || a.member.compare(b.member)) * (descending ? -1 : 1),
    );
    return members.slice(skip, skip + limit).map(({ member: bytes }) => {
      const member = bytes.toString();
      return {
        member,
        score: numberOf(this.#state.get(keyOf(prefix, tags.member, bounded(member)))),
      };
    });
  }

  async count(key: string): Promise<number> {
    return this.#state.getKeysCount(under(keyOf(prefixOf(this.#name, key), tags.member)));
  }

  write(writes: Write[]): Promise<void> {
    return this.#file.write(() => {
      for (const write of writes) this.#apply(write);
    });
  }

  async claim(revision: string): Promise<void> {
    await this.#file.write(() => this.#state.putSync(this.#name, Buffer.from(revision)));
  }

  async commit(from: string, to: string, writes: Write[]): Promise<boolean> {
    // Then nothing can be written, so there is no need to wait for a transaction.
    if (from === to) return this.#state.get(this.#name)?.toString() === to;
    return this.#file.write(() => {
      const revision = this.#state.get(this.#name)?.toString();
      if (revision === to) return true;
      if (revision !== from) return false;
      for (const write of writes) this.#apply(write);
      this.#state.putSync(this.#name, Buffer.from(to));
      return true;
    });
  }

  clear(): Promise<void> {
    return this.#file.write(() => this.#remove(this.#name));
  }

  /** A snapshot lasts until a timer fires, and may predate a token or a key that another process has just made. */
  #refresh(): void {
    this.#file.root.resetReadTxn();
  }

  #apply(write: Write): void {
    checkWrite(write);
    const prefix = prefixOf(this.#name, write[1]);
    switch (write[0]) {
      case 'set':
        for (let at = 2; at < write.length; at += 2)
          this.#set(prefix, write[at] as string, write[at + 1] as string);
        break;
      case 'setBytes':
        this.#state.putSync(keyOf(prefix, tags.field, bounded(write[2])), Buffer.from(write[3]));
        break;
      case 'unset':
        for (const field of write.slice(2))
          this.#state.removeSync(keyOf(prefix, tags.field, bounded(field)));
        break;
      case 'push':
        this.#push(prefix, write.slice(2));
        break;
      case 'rank':
        this.#rank(prefix, write[3], write[2]);
        break;
      case 'unrank':
        this.#rank(prefix, write[2], undefined);
        break;
      case 'drop':
        this.#remove(prefix);
    }
  }

  #set(prefix: Buffer, field: string, value: string): void {
    const name = bounded(field);
    this.#state.putSync(
      keyOf(prefix, tags.field, name),
      Buffer.from(isLong(name) ? JSON.stringify([field, value]) : value),
    );
  }

  #push(prefix: Buffer, values: string[]): void {
    let length = numberOf(this.#state.get(keyOf(prefix, tags.length)));
    for (const value of values)
      this.#state.putSync(keyOf(prefix, tags.item, sortable(length++)), Buffer.from(value));
    this.#state.putSync(keyOf(prefix, tags.length), numberBytes(length));
  }

  /** Gives a member a new score, or none. */
  #rank(prefix: Buffer, member: string, score: number | undefined): void {
    const name = bounded(member);
    const scoreKey = keyOf(prefix, tags.member, name);
    const old = this.#state.get(scoreKey);
    if (old) this.#state.removeSync(keyOf(prefix, tags.ranked, sortable(numberOf(old)), name));
    if (score === undefined) {
      this.#state.removeSync(scoreKey);
    } else {
      this.#state.putSync(scoreKey, numberBytes(score));
      this.#state.putSync(keyOf(prefix, tags.ranked, sortable(score), name), Buffer.from(member));
    }
  }

  #remove(prefix: Buffer): void {
    for (const key of [...this.#state.getKeys(under(prefix))]) this.#state.removeSync(key);
  }
}

export function embeddedStore(file: DataFile): Store {
  return {
    shard: (name) => new EmbeddedShard(file, name),
    ping: async () => void file.state.doesExist(Buffer.of(0)),
    // The file is closed by whoever opened it.
    close: async () => {},
  };
}
