import type { ShardReader, Write } from '../../platform/store/store.ts';
import { compress, expand } from './compression.ts';
import { keys } from './layout.ts';

/*
 * A timeline is JSON Lines, one entry a line. New lines go on a short list, and each time that they
 * fill a page it is compressed. The page's size is part of the stored format.
 */
export const pageEntries = 32;

const linesOf = (values: string[]) => values.flatMap((value) => value.split('\n'));

/** An entry's line begins `{"seq":N,`. */
const seqOf = (line: string) => Number.parseInt(line.slice('{"seq":'.length, 30), 10);

const readTail = async (shard: ShardReader, key: string) =>
  linesOf(await shard.slice(keys.tail(key), 0, pageEntries));

export const fillsPage = (savedEvents: number, added: number): boolean =>
  (savedEvents % pageEntries) + added >= pageEntries;

/** The write for lines that fill no page. */
export const appended = (key: string, lines: string[]): Write => [
  'push',
  keys.tail(key),
  lines.join('\n'),
];

/** The writes for consecutive lines that begin a page, or begin where the entries of format 1 end. */
export async function paged(key: string, lines: string[]): Promise<Write[]> {
  const writes: (Write | Promise<Write>)[] = [['drop', keys.tail(key)]];
  for (let at = 0; at < lines.length; ) {
    const seq = seqOf(lines[at] as string);
    const room = pageEntries - (seq % pageEntries);
    const page = lines.slice(at, at + room);
    const number = `${Math.floor(seq / pageEntries)}`;
    const store = (bytes: Buffer): Write => ['setBytes', keys.pages(key), number, bytes];
    writes.push(page.length < room ? appended(key, page) : compress(page.join('\n')).then(store));
    at += room;
  }
  return Promise.all(writes);
}

/** The writes for lines that fill a page, together with those that were waiting for it. */
export async function sealed(shard: ShardReader, key: string, lines: string[]): Promise<Write[]> {
  const beginsPage = seqOf(lines[0] as string) % pageEntries === 0;
  return paged(key, beginsPage ? lines : [...(await readTail(shard, key)), ...lines]);
}

/** The lines of up to `count` entries, from position `from`. */
export async function readTimeline(shard: ShardReader, key: string, from: number, count: number) {
  const end = from + count;
  const first = Math.floor(from / pageEntries);
  const numbers = Array.from({ length: Math.ceil(end / pageEntries) - first }, (_, n) => first + n);
  // The tail first: lines that leave it in the meantime are then in the pages.
  const tail = await readTail(shard, key);
  const pages = await shard.bytes(keys.pages(key), numbers.map(String));
  const bySeq = new Map<number, string>();
  for (const line of [...linesOf(pages.flatMap((page) => (page ? expand(page) : []))), ...tail])
    bySeq.set(seqOf(line), line);
  const lines = bySeq.has(from) ? [] : await shard.slice(keys.oldTimeline(key), from, count);
  for (let seq = from + lines.length; seq < end && bySeq.has(seq); seq++)
    lines.push(bySeq.get(seq) as string);
  return lines;
}

export const timelineErasure = (key: string): Write[] => [
  ['drop', keys.pages(key)],
  ['drop', keys.tail(key)],
  ['drop', keys.oldTimeline(key)],
];
