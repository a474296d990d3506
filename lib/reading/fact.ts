/** A message, a call or a result. It holds the facts that have been read from it so far. */
export class Readable {
  readonly facts: unknown[] = [];
}

let defined = 0;

/**
 * Defines a fact. It is read when a rule first asks for it, and at most once for each event, so
 * `read` has to be pure and nobody may change what it returns.
 */
export function fact<From extends Readable, Fact>(read: (from: From) => Fact) {
  const slot = defined++;
  return (from: From): Fact => {
    const known = from.facts[slot];
    if (known !== undefined || slot in from.facts) return known as Fact;
    const found = read(from);
    from.facts[slot] = found;
    return found;
  };
}
