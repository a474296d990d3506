/**
 * Makes a queue that runs up to `most` pieces of work at once, in the order in which they were handed in.
 * Work that takes longer than `patienceMs` goes on, and gives up its place.
 */
export function queueOf(most: number, patienceMs?: number) {
  const waiting: (() => void)[] = [];
  let free = most;
  return async <T>(work: () => Promise<T>): Promise<T> => {
    if (free > 0) free -= 1;
    else await new Promise<void>((start) => waiting.push(start));
    let hasPlace = true;
    function leave(): void {
      if (!hasPlace) return;
      hasPlace = false;
      clearTimeout(timer);
      const next = waiting.shift();
      if (next) next();
      else free += 1;
    }
    const timer = patienceMs === undefined ? undefined : setTimeout(leave, patienceMs);
    try {
      return await work();
    } finally {
      leave();
    }
  };
}

/**
 * Runs long work after all that was handed in before it. Work that pauses for the event loop would otherwise
 * interleave with every other partition's, and all would wait for the Store at the same moment.
 */
export const inTurn = queueOf(1);
