import type { Write } from './store.ts';

/** Throws for what the type of a write cannot rule out. */
export function checkWrite(write: Write): void {
  if (write[0] === 'rank' && Number.isNaN(write[2]))
    throw new RangeError('A score must be a number');
  if (write[0] === 'set' && write.length % 2 === 1) throw new RangeError('A field has no value');
}
