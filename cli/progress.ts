import { counted } from './terminal.ts';

/** A line on a terminal that rewrites itself. Elsewhere, a line now and then. */
export function progressOver(files: number) {
  const { isTTY } = process.stderr;
  const everyMs = isTTY ? 200 : 10_000;
  let shownMs = performance.now();
  let events = 0;
  return {
    advance(file: number, more: number) {
      events += more;
      if (performance.now() - shownMs < everyMs) return;
      shownMs = performance.now();
      const line = `file ${file + 1} of ${files}, ${counted(events, 'event')}`;
      process.stderr.write(isTTY ? `\r${line}\x1b[K` : `${line}\n`);
    },
    clear: () => isTTY && process.stderr.write('\r\x1b[K'),
  };
}
