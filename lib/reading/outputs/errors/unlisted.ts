import { hash } from 'node:crypto';
import { traitsIn } from '../../calls/classes.ts';
import { fact } from '../../fact.ts';
import { limits } from '../../limits.ts';
import type { Result } from '../../readables.ts';
import { edits, mentions, pathOf, usesIn } from '../../shell/uses.ts';
import { wasBlockedIn } from './blocked.ts';
import { isError } from './complaints.ts';
import { refutationsIn } from './refutations.ts';

/** A name that an error of no known wording may be calling missing. Only a repeat makes it a refutation. */
export interface Suspect {
  name: string;
  /** Two errors repeat each other if they have the same key. */
  key: string;
  line: string;
  /** The call does not name it, so it belongs to where the call ran. */
  indirect: boolean;
}

const absence =
  /\b(?:un(?:known|defined|declared|recogni[sz]ed|resolved|registered)|missing|non-?existent|no such|(?:has|have|is|are|with) no|no \w+ (?:named|called)|no longer|(?:was|been) (?:deleted|removed)|is gone|invalid (?:\w+ )?(?:identifier|name|column|field|key|property)|(?:not|n't|cannot|unable to|failed to)(?: be| an?)? (?:exist|f(?:ou|i)nd|resolve|locate|defined|declared|recogni[sz]e|registered|known|present|member|query field))|不存在|未定义|未知|找不到|未找到|没有名为|无法(?:识别|解析|找到)/i;

/** The error is about the moment or about leave, so the same call may well work next time. */
const passing =
  /time[d ]{0,2}out|rate.?limit|too many|quota|busy|lock|try again|retry|temporar|unavailable|overload|not ready|pending|in progress|(?<!while |error |when )running|interrupt|cancel|denied|permission|approv|\b(?:429|5\d\d)\b|超[时時]|稍[后後]|重[试試]|繁忙|[权權]限/i;

const quotedName = /['"`‘“「[]([\p{L}_/~.@][\p{L}\d_/~.@:-]{1,199})['"`’”」\]]/gu;
/** Without quotes, a name follows a colon or looks like code: a path, `snake_case` or `camelCase`. */
const bareName =
  /(?<=[:：] ?)[A-Za-z_]\w{1,99}(?![\w:./-])|(?<![\w./-])(?=\w{0,99}(?:[_/]|[a-z][A-Z]))[\w./-]{1,199}\w/g;

const likeCode = /[_/]|[a-z][A-Z]/;
const exitCode = /^.{0,20}\b(?:code|status):? \d+\W*$/;

const digest = (text: string) => hash('sha256', text, 'base64');

const shellName = /^\S{0,40}sh: /;

function namesIn(line: string): string[] {
  const quoted = [...line.matchAll(quotedName)].map(([, name]) => name as string);
  return quoted.length > 0 ? quoted : (line.match(bareName) ?? []);
}

/** The message inside an error that came as JSON, where each key would pass for a quoted name. */
const withoutJson = (line: string) =>
  /^\s*[{"]/.test(line)
    ? line.replace(/"\w{1,40}": ?|(?<!\\)"/g, ' ').replaceAll('\\"', '"')
    : line;

/** The name that this line of an error is about: the nearest to its word of absence, if it has one. */
function suspectOf({ call }: Result, line: string, isWholeAnswer: boolean): Suspect | undefined {
  const text = withoutJson(line).replace(shellName, '');
  const at = Math.max(0, text.search(absence));
  const near = text.slice(Math.max(0, at - limits.nameReachChars), at + limits.nameReachChars);
  const isProgram = (name: string) => usesIn(call).some((use) => use.name === name);
  const names = namesIn(near).filter((it) => !isProgram(it) && !absence.test(it));
  const input = call.input.toLowerCase();
  const named = names.find((name) => mentions(input, name.toLowerCase()));
  const name = named ?? (isWholeAnswer ? names.find((it) => it.includes('/')) : undefined);
  return name === undefined ? undefined : { name, key: name, line, indirect: !named };
}

const linesOf = ({ output }: Result) =>
  output
    .trim()
    .split('\n')
    .map((line) => line.trim());

/** The name that a line with a word of absence is about. */
function suspectByWords(result: Result): Suspect | undefined {
  const lines = linesOf(result);
  const line = lines.find((it) => absence.test(it));
  return line === undefined
    ? undefined
    : suspectOf(result, line, lines.length <= limits.bareErrorLines);
}

/** Without such a word, the answer has to be one line that quotes the name or writes it as code. */
function suspectByEcho(result: Result): Suspect | undefined {
  const [line, other] = linesOf(result).filter((it) => !exitCode.test(it));
  const suspect = line && !other ? suspectOf(result, line, false) : undefined;
  if (!suspect || !(suspect.line.search(quotedName) >= 0 || likeCode.test(suspect.name)))
    return undefined;
  // Only the very same error repeats it.
  return { ...suspect, key: digest(suspect.line.replace(/\d+/g, '')) };
}

/** Some frameworks hide why a tool failed. All that is left is the path that the call asked for. */
function suspectByCall({ call, output }: Result): Suspect | undefined {
  const [name] = usesIn(call).map(pathOf);
  if (!name || name.length > limits.premiseChars) return undefined;
  return {
    name,
    key: digest(`${call.input}\n${output}`),
    line: output,
    indirect: false,
  };
}

/** The suspect in a short error that refutes nothing by a known wording. */
export const suspectIn = fact((result: Result): Suspect | undefined => {
  const { call, output } = result;
  if (output.length > limits.shortErrorChars || !isError(result)) return undefined;
  // A failing test speaks of the code under test, and a failed edit of the text that it looked for.
  const isAboutContent = traitsIn(call).effect === 'test' || usesIn(call).some(edits);
  if (isAboutContent || refutationsIn(result).length > 0) return undefined;
  const suspect = suspectByWords(result);
  if (suspect || result.outcome !== 'failed') return suspect;
  if (passing.test(output) || wasBlockedIn(result)) return undefined;
  return suspectByEcho(result) ?? suspectByCall(result);
});
