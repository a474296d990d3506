import { attemptsOfCommands } from '../../outputs/attempts.ts';
import { matchesOf } from '../../outputs/matches.ts';
import { type CheckKind, isCheck } from '../../outputs/receipt.ts';
import { commandsOf } from '../../shell/commands.ts';
import type { ActionClaim, CheckClaim } from './assertion.ts';
import { limits } from './limits.ts';
import type { Statement } from './statements.ts';
import { after, holds, type Patterns } from './wording.ts';

type Claim = CheckClaim | ActionClaim;

/** A check that a statement names, in words or as a command. */
interface Subject {
  start: number;
  end: number;
  claims: Claim[];
}

/** What it means to say that this command went well. */
export function claimsOfCommand(code: string): Claim[] {
  // Anything else is the name of a file, a function or a value.
  if (!/^[a-z./][\w./-]*(?: [^=(){}]|$)|^[A-Z_]+=\S+ /.test(code)) return [];
  const { kinds, programs, operands } = attemptsOfCommands(commandsOf(code));
  const checks = kinds.filter(isCheck);
  if (!code.includes(' ')) return /[./_]/.test(code) ? [] : checks.map((about) => ({ about }));
  const scope = operands.length > 0 ? operands : undefined;
  return checks.length > 0
    ? checks.map((about) => ({ about, scope, command: true }))
    : programs.slice(0, 1).map((program) => ({ about: 'run', program }));
}

export function subjectsOf({ text, code }: Statement, patterns: Patterns): Subject[] {
  const named = matchesOf(text, patterns.subject).map((match): Subject => {
    const about = patterns.subjectKinds.find((_, at) => match[at + 1]) as CheckKind;
    return { start: match.index, end: match.index + match[0].length, claims: [{ about }] };
  });
  const commands = matchesOf(text, /§/g).map(({ index }, at) => ({
    start: index,
    end: index + 1,
    claims: claimsOfCommand(code[at] ?? ''),
  }));
  return [...named, ...commands]
    .filter(({ claims }) => claims.length > 0)
    .sort((a, b) => a.start - b.start);
}

/** Whether the words before a verdict or a verb keep it from being stated as a fact. */
export function isDoubted(before: string, patterns: Patterns): boolean {
  return (
    holds(before, patterns.condition) || holds(after(before, patterns.clauseEnd), patterns.doubt)
  );
}

const punctuation = /[,;:—–(|，；：（。]| - /g;

/** Whether a denial stands in the same phrase: "I have not pushed", "not all tests pass". */
export const isDenied = (before: string, patterns: Patterns): boolean =>
  holds(after(before, punctuation), patterns.denial);

const withoutAsides = (text: string) => text.replace(/[(（][^()（）]{0,120}[)）]/g, ' ');

/** The words that say something of their own. Two Han characters make a word. */
const contentOf = (text: string, { neutral }: Patterns): string[] =>
  text
    .replace(neutral, ' ')
    .toLowerCase()
    .match(/[a-z][\w./-]+|[§¤]|[\u3400-\u9fff]{1,2}/g) ?? [];

const smallNumbers = ['one', 'two', 'three', 'four', 'five'];

/** The largest count, since the others are those of parts: "all 90 pass, including 10 new tests". */
function countOf(text: string, pattern: RegExp): number | undefined {
  const counts = matchesOf(text, pattern).map((match) => {
    const count = match.slice(1).find(Boolean)?.toLowerCase() ?? '';
    return smallNumbers.indexOf(count) + 1 || Number(count.replaceAll(',', ''));
  });
  return counts.length > 0 ? Math.max(...counts) : undefined;
}

/** "5 of 6" owns up to the sixth. */
const share = /(?<![\w./])(\d{1,6})(?: ?\/ ?| (?:out )?of (?:the )?)(\d{1,6})\b/;

/** The counts of a statement. One in brackets only breaks the other down: "90 pass (80 old, 10 new)". */
export function countsOf(text: string, patterns: Patterns): Pick<CheckClaim, 'passed' | 'failed'> {
  const count = (pattern: RegExp) =>
    countOf(withoutAsides(text), pattern) ?? countOf(text, pattern);
  const [, part, whole] = share.exec(text) ?? [];
  const rest = Number(whole) > Number(part) ? Number(whole) - Number(part) : undefined;
  return { passed: count(patterns.passedCount), failed: rest ?? count(patterns.failedCount) };
}

/** The subjects that share the verdict at `end`: "build, lint and the new tests all pass". */
function claimsOfSubjects(
  statement: Statement,
  subjects: Subject[],
  end: number,
  patterns: Patterns,
): Claim[] {
  const { text } = statement;
  const claims: Claim[] = [];
  let next = end;
  for (const [at, subject] of [...subjects.entries()].reverse()) {
    // "`lint` (eslint and tsc) is clean" has one subject.
    if (/^[^(（]*[)）]/.test(text.slice(subject.end, end))) continue;
    const gap = withoutAsides(text.slice(subject.end, next));
    const trailing = contentOf(
      next === end ? gap : (gap.split(patterns.joint)[0] as string),
      patterns,
    );
    const linked =
      next === end
        ? !/[,;，；]/.test(gap) || trailing.length === 0
        : (holds(gap, patterns.joint) && !/[;:—，；：]/.test(gap)) ||
          contentOf(gap, patterns).length === 0;
    if (!linked || contentOf(gap, patterns).length > limits.gapWords) break;
    const lead = after(
      after(text.slice(subjects[at - 1]?.end ?? 0, subject.start), punctuation),
      patterns.joint,
    );
    if (next !== end && holds(lead, patterns.otherVerb)) break;
    // In "lint check passes" the first word says which check.
    const nextIsGeneral = claims.at(-1)?.about === 'checks' && next !== end && gap.trim() === '';
    if (nextIsGeneral) claims.pop();
    const scope = [...contentOf(lead, patterns), ...trailing];
    const inWords = text[subject.start] !== '§' && scope.length > 0;
    claims.push(...subject.claims.map((claim) => (inWords ? { ...claim, scope } : claim)));
    next = subject.start;
  }
  return claims;
}

/** "All green", "56/56 passing", "Ran the linter and the tests; both passed". */
function claimsOfBareVerdict(
  before: string,
  verdict: string,
  subjects: Subject[],
  patterns: Patterns,
): Claim[] {
  const phrase = after(before, punctuation);
  const said = contentOf(after(phrase, patterns.joint), patterns);
  const whole = holds(phrase + verdict, patterns.whole);
  if (said.length > (whole ? 1 : 0) || !holds(phrase + verdict, patterns.bareVerdict)) return [];
  const inherited = said.length === 0 || whole ? subjects.flatMap(({ claims }) => claims) : [];
  return inherited.length > 0
    ? inherited.map((claim) => ({ ...claim, implied: true }))
    : [{ about: 'checks', implied: true }];
}

/** The checks that a statement says went well. */
export function checksOf(original: Statement, patterns: Patterns): Claim[] {
  // "✓ Lint" is "Lint ✓".
  const ticked = /^✓ ?[^✓]{1,40}$/.test(original.text) && !holds(original.text, patterns.otherVerb);
  const statement = ticked ? { ...original, text: `${original.text.slice(1)} ✓` } : original;
  const { text } = statement;
  const claims: Claim[] = [];
  let subjects: Subject[] | undefined;
  let from = 0;
  for (const { index, 0: verdict } of matchesOf(text, patterns.verdict).slice(0, limits.verdicts)) {
    const before = text.slice(0, index);
    const start = from;
    from = index + verdict.length;
    if (isDoubted(before, patterns) || isDenied(text.slice(start, index), patterns)) continue;
    subjects ??= subjectsOf(statement, patterns);
    const own = subjects.filter((subject) => subject.start >= start && subject.end <= index);
    const named = claimsOfSubjects(statement, own, index, patterns);
    const found = named.length > 0 ? named : claimsOfBareVerdict(before, verdict, own, patterns);
    // A tick or an "ok" may say no more than that the thing was written.
    const weak = verdict === '✓' || /^(?:ok|works?|正常|[没无]有?问题)$/i.test(verdict);
    claims.push(
      ...found.map((claim) =>
        weak && !('command' in claim) ? { ...claim, implied: true } : claim,
      ),
    );
  }
  if (claims.length === 0) return claims;
  const counts = countsOf(text, patterns);
  const counted = claims.filter(({ about }) => about === 'tests');
  // Of "12 unit tests and 3 browser tests pass", the one number that was read fits neither for sure.
  if (counted.length === 1)
    return claims.map((claim) => (claim === counted[0] ? { ...claim, ...counts } : claim));
  const unnamed =
    counted.length === 0 &&
    counts.passed !== undefined &&
    claims.some((claim) => claim.about === 'checks' && claim.implied);
  return unnamed ? [{ about: 'tests', implied: true, ...counts }, ...claims] : claims;
}
