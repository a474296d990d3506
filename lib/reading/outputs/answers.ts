import { limits } from './limits.ts';
import { lineAt } from './lines.ts';

type Fields = Record<string, unknown>;

const isFields = (value: unknown): value is Fields => typeof value === 'object' && value !== null;
const isFilled = (value: unknown) =>
  isFields(value) ? Object.keys(value).length > 0 : Boolean(value);
const isFailedStatus = (value: unknown) =>
  /^(?:fail(?:ed|ure)?|error|rejected|declined|denied|[45]\d\d)$/i.test(
    `${isFields(value) ? '' : value}`,
  );

/** The fields by which business tools refuse a request, and the values that do so. */
const refusing: [RegExp, (value: unknown) => boolean][] = [
  [/^(?:errors?|error_?(?:message|code)|exception|is_?error)$/i, isFilled],
  [/^(?:ok|success|succeeded|successful)$/i, (value) => value === false],
  [/^(?:status|state|result|code|status_?code)$/i, isFailedStatus],
  [/^err_?(?:code|no)$/i, (value) => Number(value) !== 0],
];
const envelope = /^(?:result|response|data|body|output)$/;
const mayRefuse = /"(?:\w*err\w*|exception|ok|succe\w+|stat\w+|result|code)" ?:/i;

function refusingField(fields: Fields, depth: number): string | undefined {
  for (const [name, value] of Object.entries(fields)) {
    if (refusing.some(([pattern, refuses]) => pattern.test(name) && refuses(value)))
      return JSON.stringify({
        [name]: value,
        message: fields.message ?? fields.msg ?? fields.errmsg,
      });
    const inner =
      depth > 0 && envelope.test(name) && isFields(value) && refusingField(value, depth - 1);
    if (inner) return inner;
  }
  return undefined;
}

/** The part of a tool's answer that refuses the request, though the call itself went through. */
export function refusalOf(output: string): string | undefined {
  if (!/^\s{0,8}\{/.test(output))
    return /^\W{0,3}error\b/i.test(output) ? lineAt(output, output.search(/\w/)) : undefined;
  if (output.length > limits.answerChars || !mayRefuse.test(output)) return undefined;
  try {
    const field = refusingField(JSON.parse(output), 2);
    return field && lineAt(field, 0);
  } catch {
    // Several lines of JSON are a log, not one answer.
    return undefined;
  }
}
