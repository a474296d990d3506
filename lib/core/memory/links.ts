/** For each key, a set of values in the order in which they were added. */
export class Links<Value = string> {
  private readonly sets = new Map<string, Set<Value>>();

  add(key: string, value: Value): void {
    this.sets.set(key, (this.sets.get(key) ?? new Set<Value>()).add(value));
  }

  of(key: string): Iterable<Value> {
    return this.sets.get(key) ?? [];
  }
}
