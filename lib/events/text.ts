import { limits } from './limits.ts';

/** The form in which two statements are compared. */
export function normalise(statement: string): string {
  // Upper case first, so that "ß" and "SS" meet.
  const folded = statement.normalize('NFKC').toUpperCase().toLowerCase().replace(/\s+/g, ' ');
  let end = folded.length;
  while (end > 0 && ' .!?,;:。、…'.includes(folded.charAt(end - 1))) end -= 1;
  return folded.slice(0, end).trimStart();
}

/** A copy of a piece of text, to keep. V8's own slice would keep the whole text alive. */
export const copyOf = (piece: string): string => [piece.slice(0, 1), piece.slice(1)].join('');

/** The start of what somebody said, short enough for a signal. */
export const excerptOf = (text: string): string =>
  copyOf(text.slice(0, limits.excerptChars).replace(/[\ud800-\udbff]$/, ''));

export const withoutColours = (text: string): string =>
  // biome-ignore lint/suspicious/noControlCharactersInRegex: a terminal's control sequences start with the escape character
  text.includes('\x1b') ? text.replace(/\x1b\[[\d;?]{0,40}[A-Za-z]/g, '') : text;

const cut = '\n[…]\n';

/** Whether `clip` has taken the middle out of the text. */
export const isClipped = (text: string): boolean =>
  text.includes(cut) &&
  Math.abs(text.indexOf(cut, text.length / 2 - cut.length) - text.length / 2) < cut.length;

/** At most `maxChars` of the text. Both ends stay, because errors tend to come last. */
export function clip(text: string, maxChars: number): string {
  if (text.length <= maxChars) return text;
  const half = Math.floor((maxChars - cut.length) / 2);
  const start = text.slice(0, half).replace(/[\ud800-\udbff]$/, '');
  const end = text.slice(-half).replace(/^[\udc00-\udfff]/, '');
  // Joining copies, where a slice or a concatenation would keep the whole text alive.
  return [start, end].join(cut);
}
