let last: Promise<unknown> = Promise.resolve();

/**
 * Runs long work after all that was handed in before it. Work that pauses for the event loop would otherwise
 * interleave with every other partition's, and all would wait for the Store at the same moment.
 */
export function inTurn<T>(work: () => Promise<T>): Promise<T> {
  const result = last.then(work);
  last = result.catch(() => {});
  return result;
}
