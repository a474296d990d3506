/** Stands for each character of a block that the user did not write. */
export const pastedMark = '\0';

const blank = (text: string) => pastedMark.repeat(text.length);

/** Code fences, comments and quoted lines. A quoted line that stops in mid-sentence takes the next line along. */
const blocks =
  /(`{3,20}|~{3,20}|"""|''')[\s\S]*?(?:\1|$(?![\s\S]))|(?:<!--|<<<)[\s\S]*?(?:-->|>>>|$(?![\s\S]))|^[ \t]{0,12}>(?:.*[^\s.!?。！？][ \t]*\r?\n(?=\S))*.*/gm;

/** `<note>` or `[note]`, opening or closing. Tags that only set type stay part of the sentence. */
const tags =
  /<(\/?)(?!(?:[biu]|em|strong|h\d)>)(\p{L}[\p{L}\d_:-]{0,63})(?:\s[^<>]{0,500})?>|\[{1,2}(\/?)(\p{L}[\p{L}\d_-]{0,63})(?:[ :][^[\]\n]{0,200})?\]{1,2}(?!\()/gu;

/** Masks a runtime's tagged notes. One that opens a line and is never closed runs to the end. */
function withoutNotes(text: string): string {
  const found = [...text.matchAll(tags)].map((match) => ({
    name: `${match[0][0]}${match[2] ?? match[4]}`.toLowerCase(),
    closes: Boolean(match[1] || match[3]),
    start: match.index,
    end: match.index + match[0].length,
  }));
  const lastClose = new Map(found.filter((tag) => tag.closes).map((tag) => [tag.name, tag.start]));
  let masked = '';
  let open: { name: string; depth: number } | undefined;
  for (const { name, closes, start, end } of found) {
    if (open) {
      if (name === open.name) open.depth += closes ? -1 : 1;
      if (open.depth > 0) continue;
      masked += blank(text.slice(masked.length, end));
      open = undefined;
    } else if (closes) masked = blank(text.slice(0, end));
    else {
      const opensLine = /(?:^|[\n\0])[ \t]*$/.test(text.slice(Math.max(start - 12, 0), start));
      const fillsLine = opensLine && /^[ \t\r]*\n/.test(text.slice(end, end + 12));
      const isNote =
        (lastClose.get(name) ?? -1) > start || (name[0] === '<' ? opensLine : fillsLine);
      if (!isNote) continue;
      masked += text.slice(masked.length, start);
      open = { name, depth: 1 };
    }
  }
  const rest = text.slice(masked.length);
  return masked + (open ? blank(rest) : rest);
}

const closerOf = new Map(
  '"" \'\' `` “” ”” „“ ‘’ ＂＂ «» »« ‹› 「」 『』 ﹁﹂ ﹃﹄ 《》 〈〉 () （） [] 【】 {}'
    .split(' ')
    .map(([opener = '', closer = '']) => [opener, closer]),
).set('~~', '~~');
const delimiters = /~~|["'`“”„‘’＂«»‹›「」『』﹁﹂﹃﹄《》〈〉()（）[\]【】{}]/g;
/** Italics serve as quotation marks too. */
const italics = /(?<=\s)([*_])\p{L}[^*_\n]{1,500}\1(?![\p{L}\d])/gu;
const flatten = (inside: string) => inside.replace(/[\n.!?:。！？：]/g, '_');
const isLatin = (char: string) => /[\p{sc=Latin}\d]/u.test(char);

function closes(mark: string, before: string, after: string, inside: () => string): boolean {
  // The inner quotation of `said "it is "fine" now"` opens a second one.
  if (mark === '"') return !(/[\s(]/.test(before) && isLatin(after));
  if (mark !== "'" && mark !== '’') return true;
  // An apostrophe closes nothing: "don't", or "the users' table" in the middle of a long quotation.
  return !isLatin(after) && (before !== 's' || !/\s/.test(inside()));
}

function opens(mark: string, before: string, after: string): boolean {
  if (mark === "'") return !isLatin(before) && /\p{L}/u.test(after);
  const isInches = mark === '"' && /\d/.test(before);
  const isFrown = mark === '(' && before === ':';
  return closerOf.has(mark) && !isInches && !isFrown;
}

/** Inside quotation marks and brackets nothing ends a sentence or a line. An unclosed one runs to the end. */
function withoutInnerStops(text: string): string {
  const open: { closer: string; at: number }[] = [];
  let shape = '';
  for (const { 0: mark, index } of text.matchAll(delimiters)) {
    const [before, after] = [text.charAt(index - 1), text.charAt(index + mark.length)];
    const last = open.at(-1);
    const inside = () => text.slice(last?.at, index);
    if (last?.closer === mark && closes(mark, before, after, inside)) {
      open.pop();
      if (open.length === 0) shape += flatten(text.slice(shape.length, index));
    } else if (last?.closer !== '`' && opens(mark, before, after)) {
      if (!last) shape += text.slice(shape.length, index);
      open.push({ closer: closerOf.get(mark) as string, at: index });
    }
  }
  const rest = text.slice(shape.length);
  return shape + (open.length > 0 ? flatten(rest) : rest);
}

/** A text of the message's length in which only the user's own punctuation is left to divide it. */
export const shapeOf = (message: string): string =>
  withoutInnerStops(withoutNotes(message.replace(blocks, blank))).replace(italics, flatten);
