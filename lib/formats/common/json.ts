import { limits as eventLimits } from '../../events/limits.ts';
import { limits } from '../limits.ts';

/** A JSON object of which nothing is known. Transcripts are unversioned, so every field is checked where it is used. */
export type Json = Readonly<Record<string, unknown>>;

const nothing: Json = Object.freeze({});

export const isObject = (value: unknown): value is Json =>
  typeof value === 'object' && value !== null && !Array.isArray(value);
export const object = (value: unknown): Json => (isObject(value) ? value : nothing);
export const objects = (value: unknown): Json[] =>
  Array.isArray(value) ? value.filter(isObject) : [];
/** The value if it is a string with something in it. */
export const string = (value: unknown): string | undefined =>
  typeof value === 'string' && value !== '' ? value : undefined;

const tooDeep = `nested more than ${limits.jsonDepth} levels deep`;

/** The index of the quote that closes the string opened at `open`, or the text's length if none does. */
function closingQuote(text: string, open: number): number {
  const quote = text.charAt(open);
  for (let at = text.indexOf(quote, open + 1); at >= 0; at = text.indexOf(quote, at + 1)) {
    let before = at - 1;
    while (text[before] === '\\') before -= 1;
    if ((at - before) % 2 === 1) return at;
  }
  return text.length;
}

/** `JSON.parse`, except that a long text is first checked for nesting, which could take all the memory there is. */
export function parseJson(text: string, maxContainers = Number.POSITIVE_INFINITY): unknown {
  if (text.length > 4 * eventLimits.textChars) {
    for (let at = 0, depth = 0, containers = 0; at < text.length; at += 1) {
      const char = text[at];
      if (char === '"') at = closingQuote(text, at);
      else if (char === ']' || char === '}') depth -= 1;
      else if (char === '[' || char === '{') {
        if (++depth > limits.jsonDepth) throw new RangeError(tooDeep);
        if (++containers > maxContainers)
          throw new RangeError(`holds more than ${maxContainers} objects and arrays`);
      }
    }
  }
  return JSON.parse(text);
}

/** The object that a value is, or that it spells as JSON. */
export function embedded(value: unknown): Json | undefined {
  if (isObject(value)) return value;
  if (typeof value !== 'string' || !/^\s*\{/.test(value)) return undefined;
  try {
    return object(parseJson(value));
  } catch {
    return undefined;
  }
}

const deeperThan = (value: unknown, depth: number): boolean =>
  typeof value === 'object' &&
  value !== null &&
  (depth === 0 || Object.values(value).some((inner) => deeperThan(inner, depth - 1)));

/** JSON text, or a note in its place if the value is nested too deeply. */
export const compact = (value: unknown): string =>
  deeperThan(value, limits.jsonDepth) ? `[${tooDeep}]` : (JSON.stringify(value) ?? '');

const escapes: Record<string, string> = { n: '\n', t: '\t', r: '\r', b: '\b', f: '\f', '\n': '' };

/** The value of the JSON or JavaScript string that opens at `open`, even if its end was cut off. */
export function stringAt(text: string, open: number): string {
  return text
    .slice(open + 1, closingQuote(text, open))
    .replace(/\\(?:u([\da-f]{4})|(.))/gis, (_, code: string | undefined, char: string) =>
      code ? String.fromCharCode(Number.parseInt(code, 16)) : (escapes[char] ?? char),
    );
}
