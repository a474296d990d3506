import type { ShardReader, Write } from '../../platform/store/store.ts';
import { compress, expand } from './compression.ts';
import { keys } from './layout.ts';
import { limits } from './limits.ts';

/*
 * A timeline is JSON Lines, one entry a line. New lines go on a short list, the tail. Each time that
 * they fill half a page they leave it: the first half is compressed quickly, and with the second the
 * whole page is compressed again, tightly. A page's field is the number of its first half. Format 2
 * stored each half under its own number.
 */
export const pageEntries = 64;
const halfEntries = pageEntries / 2;

const pageStart = (seq: number) => seq - (seq % pageEntries);
const fieldOf = (seq: number) => `${pageStart(seq) / halfEntries}`;

const linesOf = (values: string[]) => values.flatMap((value) => value.split('\n'));

/** An entry's line begins `{"seq":N,`. */
const seqOf = (line: string) => Number.parseInt(line.slice('{"seq":'.length, 30), 10);

/** A value of the tail is some lines, or if those are long, their compressed form in base64. */
const readTail = async (shard: ShardReader, key: string) =>
  linesOf(
    (await shard.slice(keys.tail(key), 0, halfEntries)).map((value) =>
      value.startsWith('{') ? value : expand(Buffer.from(value, 'base64')),
    ),
  );

const readPages = async (shard: ShardReader, key: string, fields: string[]) =>
  linesOf((await shard.bytes(keys.pages(key), fields)).flatMap((it) => (it ? expand(it) : [])));

export const emptiesTail = (savedEvents: number, added: number): boolean =>
  (savedEvents % halfEntries) + added >= halfEntries;

/** The write for lines that stay in the tail. */
export function appended(key: string, lines: string[]): Write {
  const text = lines.join('\n');
  const isLong = text.length > limits.plainTailChars;
  return ['push', keys.tail(key), isLong ? compress(text, 'quickly').toString('base64') : text];
}

/** The writes for consecutive lines that begin a page, or begin where the entries of format 1 end. */
export function paged(key: string, lines: string[]): Write[] {
  const writes: Write[] = [['drop', keys.tail(key)]];
  for (let at = 0; at < lines.length; ) {
    const seq = seqOf(lines[at] as string);
    const room = pageEntries - (seq % pageEntries);
    const fills = lines.length - at >= room;
    const count = fills ? room : room - halfEntries;
    if (count <= 0 || count > lines.length - at) return [...writes, appended(key, lines.slice(at))];
    const page = compress(lines.slice(at, at + count).join('\n'), fills ? 'tightly' : 'quickly');
    writes.push(['setBytes', keys.pages(key), fieldOf(seq), page]);
    at += count;
  }
  return writes;
}

/** The writes for lines that empty the tail, together with those that their page has so far. */
export async function sealed(shard: ShardReader, key: string, lines: string[]): Promise<Write[]> {
  const seq = seqOf(lines[0] as string);
  const [half, tail] = await Promise.all([
    seq % pageEntries >= halfEntries ? readPages(shard, key, [fieldOf(seq)]) : [],
    seq % halfEntries > 0 ? readTail(shard, key) : [],
  ]);
  return paged(key, [...half, ...tail, ...lines]);
}

/** The lines of up to `count` entries, from position `from`. */
export async function readTimeline(shard: ShardReader, key: string, from: number, count: number) {
  const end = from + count;
  const first = pageStart(from) / halfEntries;
  const length = Math.ceil(end / halfEntries) - first;
  const fields = Array.from({ length }, (_, n) => `${first + n}`);
  // The tail first: lines that leave it in the meantime are then in the pages.
  const tail = await readTail(shard, key);
  const bySeq = new Map<number, string>();
  for (const line of [...(await readPages(shard, key, fields)), ...tail])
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
