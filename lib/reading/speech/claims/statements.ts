import { excerptOf } from '../../../events/text.ts';
import { fact } from '../../fact.ts';
import { matchesOf } from '../../outputs/matches.ts';
import type { Message } from '../../readables.ts';
import { keyOf } from '../lexicon.ts';
import { limits } from './limits.ts';

/** A line of the agent's own words. */
export interface Line {
  text: string;
  /** It is an item of a list or a row of a table. */
  listed: boolean;
  /** For an item, the line that heads its list. */
  heading?: string;
  /** It is a line of a block of code, and its text is that line as inline code. */
  fenced?: boolean;
}

/** A sentence, an item or a row, in the form that the languages' patterns expect. */
export interface Statement {
  text: string;
  /** The inline code that each `§` stands for. */
  code: string[];
  /** The agent's exact words. */
  quote: string;
}

const listMark = /^\s*(?:[-*+•]\s|\d{1,3}[.)、]|\|)\s*/;

/** An answer in JSON reads as a list of its fields: `"tests_passed": true` is "tests passed". */
function fieldsOf(value: unknown, name: string, depth: number): string[] {
  const label = name.replace(/([a-z])([A-Z])/g, '$1 $2').replaceAll('_', ' ');
  if (typeof value === 'string') return [value.length < 30 ? `${label}: ${value}` : value];
  if (typeof value === 'boolean') return [value ? label : `not ${label}`];
  if (typeof value === 'number') return [`${value} ${label}`];
  if (typeof value !== 'object' || !value || depth > limits.answerDepth) return [];
  return Object.entries(value).flatMap(([key, inner]) =>
    fieldsOf(
      inner,
      Array.isArray(value) || !name ? key.replace(/^\d+$/, name) : `${name} ${key}`,
      depth + 1,
    ),
  );
}

const answerStart = /^\s*(?:```(?:json)?\s*)?(?=\{\s*")/;

export const mayBeAnswer = ({ text }: Message): boolean => answerStart.test(text);

function proseOf(text: string): string {
  const json = answerStart.exec(text)?.[0];
  if (json === undefined || text.length > limits.answerChars) return text;
  try {
    return fieldsOf(JSON.parse(text.slice(json.length, text.lastIndexOf('}') + 1)), '', 0).join(
      '\n',
    );
  } catch {
    return text;
  }
}

/** The lines near either end of a message, outside quotations and unticked boxes. */
export const linesIn = fact((message: Message): Line[] => {
  const text = proseOf(message.text);
  const lines: Line[] = [];
  let [fenced, at] = [false, 0];
  let heading: string | undefined;
  for (const line of text.split('\n')) {
    const near = at < limits.endChars || at + line.length > text.length - limits.endChars;
    at += line.length + 1;
    if (/^\s*(?:```|~~~)/.test(line)) fenced = !fenced;
    else if (fenced && near && heading?.endsWith(':') && /^[$a-z.]/.test(line))
      lines.push({
        text: `\`${line.replace(/^\$ /, '').trim().slice(0, 300)}\``,
        listed: true,
        heading,
        fenced,
      });
    else if (!fenced && near && /^\s*[^\s>]/.test(line)) {
      const mark = listMark.exec(line)?.[0] ?? '';
      const own = line.slice(mark.length, limits.lineChars).trim();
      if (!own.startsWith('[ ]'))
        lines.push({ text: own, listed: mark !== '', heading: mark && heading });
      if (!mark) heading = own;
    }
  }
  return lines;
});

const spanOrEnd =
  /`[^`]{0,300}`|"[^"]{0,300}"|“[^”]{0,300}”|「[^」]{0,300}」|([.!?][*_]{0,2}(?=\s|$)|[。！？])/g;
const span = /`([^`]{0,300})`|"[^"]{0,300}"|“[^”]{0,300}”|「[^」]{0,300}」|『[^』]{0,300}』/g;

export function statementOf(words: string): Statement {
  const code: string[] = [];
  const text = words
    .replace(
      span,
      (_, inline?: string) => (inline === undefined ? '¤' : code.push(inline) && '§') as string,
    )
    .replace(/[✅✔☑]\ufe0f?|\[x\]/gi, '✓')
    .replace(/\*+|^#+ |(?<!\w)__|__(?!\w)|\[(?=[^\]]{0,200}\]\()/g, '')
    .replace(/\]\((?!http)[^)]{0,300}\)/g, '')
    // Emoji for decoration would keep a report from starting or ending its sentence.
    .replace(/[\ud83c-\ud83e][\udc00-\udfff]|✨/g, '')
    // In capitals these are the steps of test-driven development.
    .replace(/(?<!ALL )\b(?:RED|GREEN)\b/g, '¤')
    .replaceAll('’', "'")
    .replace(/[\u4e00-\u9fff]/g, keyOf)
    .trim();
  return { text, code, quote: excerptOf(words) };
}

/** The sentences of a line that are not questions. */
export function sentencesOfLine({ text }: Line): string[] {
  const sentences: string[] = [];
  let start = 0;
  for (const { index, 1: end } of matchesOf(text, spanOrEnd)) {
    if (!end) continue;
    if (!/[?？]/.test(end)) sentences.push(text.slice(start, index + end.length).trim());
    start = index + end.length;
  }
  return [...sentences, text.slice(start).trim()].filter(Boolean);
}
