import { counted } from './terminal.ts';

/** A count on a line of a terminal that rewrites itself. Elsewhere, a line now and then. */
export function counter(describe: (count: number) => string) {
  const { isTTY } = process.stderr;
  const everyMs = isTTY ? 200 : 10_000;
  let shownMs = performance.now();
  let count = 0;
  return {
    add(more: number) {
      count += more;
      if (performance.now() - shownMs < everyMs) return;
      shownMs = performance.now();
      process.stderr.write(isTTY ? `\r${describe(count)}\x1b[K` : `${describe(count)}\n`);
    },
    count: () => count,
    clear: () => isTTY && process.stderr.write('\r\x1b[K'),
  };
}

export function progressOver(files: number) {
  let current = 0;
  const { add, clear } = counter(
    (events) => `file ${current + 1} of ${files}, ${counted(events, 'event')}`,
  );
  return {
    advance(file: number, more: number) {
      current = file;
      add(more);
    },
    clear,
  };
}
