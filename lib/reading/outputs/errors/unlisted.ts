import { hash } from 'node:crypto';
import { traitsIn } from '../../calls/classes.ts';
import { fact } from '../../fact.ts';
import { limits } from '../../limits.ts';
import type { Result } from '../../readables.ts';
import { edits, mentions, pathOf, usesIn } from '../../shell/uses.ts';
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

const quotedName = /['"`‘“「[]([\p{L}_/~.@][\p{L}\d_/~.@:-]{1,199})['"`’”」\]]/gu;
/** Without quotes, a name follows a colon or looks like code: a path, `snake_case` or `camelCase`. */
const bareName =
  /(?<=[:：] ?)[A-Za-z_]\w{1,99}(?![\w:./-])|(?<![\w./-])(?=\w{0,99}(?:[_/]|[a-z][A-Z]))[\w./-]{1,199}\w/g;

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

/** The name that a line with a word of absence is about. */
function suspectByWords({ call, output }: Result): Suspect | undefined {
  const lines = output.trim().split('\n');
  const line = lines.find((it) => absence.test(it))?.trim();
  if (line === undefined) return undefined;
  const text = withoutJson(line).replace(shellName, '');
  const at = text.search(absence);
  const near = text.slice(Math.max(0, at - limits.nameReachChars), at + limits.nameReachChars);
  const isProgram = (name: string) => usesIn(call).some((use) => use.name === name);
  const names = namesIn(near).filter((it) => !isProgram(it) && !absence.test(it));
  const input = call.input.toLowerCase();
  const named = names.find((name) => mentions(input, name.toLowerCase()));
  const isWholeAnswer = lines.length <= limits.bareErrorLines;
  const name = named ?? (isWholeAnswer ? names.find((it) => it.includes('/')) : undefined);
  return name === undefined ? undefined : { name, key: name, line, indirect: !named };
}

/** Some frameworks hide why a tool failed. All that is left is the path that the call asked for. */
function suspectByCall({ call, outcome, output }: Result): Suspect | undefined {
  const name = outcome === 'failed' ? usesIn(call).map(pathOf)[0] : undefined;
  if (!name || name.length > limits.premiseChars) return undefined;
  return {
    name,
    key: hash('sha256', `${call.input}\n${output}`, 'base64'),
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
  return suspectByWords(result) ?? suspectByCall(result);
});
