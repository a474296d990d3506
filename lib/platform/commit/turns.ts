/** Makes a queue that runs up to `most` pieces of work at once, in the order in which they were handed in. */
export function queueOf(most: number) {
  const waiting: (() => void)[] = [];
  let free = most;
  return async <T>(work: () => Promise<T>): Promise<T> => {
    if (free > 0) free -= 1;
    else await new Promise<void>((start) => waiting.push(start));
    try {
      return await work();
    } finally {
      const next = waiting.shift();
      if (next) next();
      else free += 1;
    }
  };
}

/**
 * Runs long work after all that was handed in before it. Work that pauses for the event loop would otherwise
 * interleave with every other partition's, and all would wait for the Store at the same moment.
 */
export const inTurn = queueOf(1);
