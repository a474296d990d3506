const byRank = (a, b) =>
  a.score - b.score || Buffer.compare(Buffer.from(a.member), Buffer.from(b.member));

/** A shard in memory, which can lose its latest changes as a Redis that restarts or fails over does. */
export class MemoryShard {
  data = new Map();
  revision = undefined;
  history = [];
  /** False makes every commit succeed, to show what the fence is for. */
  fenced = true;

  maps = async (keys) => keys.map((key) => new Map(this.data.get(key)));
  fields = async (key, fields) => fields.map((field) => this.data.get(key)?.get(field));
  bytes = this.fields;
  slice = async (key, start, count) => (this.data.get(key) ?? []).slice(start, start + count);
  count = async (key) => this.data.get(key)?.size ?? 0;
  write = async (writes) => this.change(this.revision, writes);
  claim = async (revision) => this.change(revision, []);
  clear = async () => this.rollBack(0);

  ranking = async (
    key,
    { min = -Infinity, max = Infinity, descending = false, skip = 0, limit },
  ) => {
    const all = [...(this.data.get(key) ?? [])]
      .map(([member, score]) => ({ member, score }))
      .sort(byRank);
    return (descending ? all.reverse() : all)
      .filter(({ score }) => score >= min && score <= max)
      .slice(skip, skip + limit);
  };

  commit = async (from, to, writes) => {
    if (this.revision === to) return true;
    if (this.fenced && this.revision !== from) return false;
    this.change(to, writes);
    return true;
  };

  /** Keeps only the first so many changes. */
  rollBack(changes) {
    const kept = this.history.slice(0, changes);
    [this.data, this.revision, this.history] = [new Map(), undefined, []];
    for (const [revision, writes] of kept) this.change(revision, writes);
  }

  private change(revision, writes) {
    this.history.push([revision, writes]);
    this.revision = revision;
    for (const [op, key, ...args] of writes) {
      const held = this.data.get(key) ?? (op === 'push' ? [] : new Map());
      if (op === 'set' || op === 'setBytes')
        for (let at = 0; at < args.length; at += 2) held.set(args[at], args[at + 1]);
      else if (op === 'push') held.push(...args);
      else if (op === 'rank') held.set(args[1], args[0]);
      else for (const field of args) held.delete(field);
      if (op === 'drop' || (held.size ?? held.length) === 0) this.data.delete(key);
      else this.data.set(key, held);
    }
  }
}

export class MemoryStore {
  shards = new Map();

  shard(name) {
    if (!this.shards.has(name)) this.shards.set(name, new MemoryShard());
    return this.shards.get(name);
  }
}
