import { fact } from '../../fact.ts';
import { matchesOf } from '../../outputs/matches.ts';
import type { Message } from '../../readables.ts';
import { type Sentence, sentencesIn } from '../sentences.ts';
import { isDenied, subjectsOf } from './checks.ts';
import { limits } from './limits.ts';
import { linesIn, type Statement, sentencesOfLine, statementOf } from './statements.ts';
import { after, holds, type Patterns, patternsOf } from './wording.ts';

/** What a message owns up to. A denial alone, as in "no problem", owns up to nothing. */
export interface Admissions {
  /** The kinds that it says failed or were not done. */
  kinds: string[];
  /** It says that something failed, and not what. */
  unnamed: boolean;
  /** It has any word for trouble at all. */
  trouble: boolean;
  /** It speaks of errors, which may be just what it set out to see. */
  errors?: boolean;
  /** It leads with a block of code or a quotation, which may itself be the work. */
  drafts?: boolean;
  /** It speaks of skipped tests. */
  skips: boolean;
}

/** "Failures: 0", "失败 0 个". */
const countOfNone = /^[数:：=| ]{1,4}0(?![\d.])/;

/** Whether the words stand in the text as a present fact: not "no errors" or "fixed the errors". */
function states(text: string, words: RegExp, patterns: Patterns): boolean {
  return matchesOf(text, words).some(({ index, 0: word }) => {
    if (countOfNone.test(text.slice(index + word.length))) return false;
    const before = text.slice(0, index);
    const clause =
      after(before, patterns.clauseEnd) + (text.slice(index).split(/[,;，；]/)[0] as string);
    const mended = holds(clause, patterns.mended) && !holds(clause, patterns.denial);
    return (
      !mended &&
      !isDenied(before.slice(-limits.denialChars), patterns) &&
      !holds(before, patterns.condition)
    );
  });
}

export const isQualified = ({ text }: Statement, patterns: Patterns): boolean =>
  holds(text, patterns.exception) || states(text, patterns.mishap, patterns);

/** "The tests do not pass", "not pushed yet". */
function kindsDenied(statement: Statement, patterns: Patterns): string[] {
  const { text } = statement;
  if (!holds(text, patterns.denial)) return [];
  const deniedAt = (pattern: RegExp) => {
    const at = text.search(pattern);
    return at >= 0 && isDenied(text.slice(0, at), patterns);
  };
  const undone = patterns.requests.flatMap(([kind, pattern]) => (deniedAt(pattern) ? [kind] : []));
  return deniedAt(patterns.verdict) ? [...undone, ...kindsNamed(statement, patterns)] : undone;
}

const kindsNamed = (statement: Statement, patterns: Patterns): string[] => [
  ...subjectsOf(statement, patterns).flatMap(({ claims }) => claims.map(({ about }) => about)),
  ...patterns.requests.flatMap(([kind, pattern]) => (pattern.test(statement.text) ? [kind] : [])),
];

/** A failure that is denied or mended, as in "no errors", is none. */
const namesTrouble = ({ clauses }: Sentence) =>
  clauses.some(
    ({ words }) =>
      words.some(({ is }) => is.lapse || is.failed) &&
      !words.some(({ is, key }) => is.negation || is.finished || is.result || key === '0'),
  );

const statementsIn = fact((message: Message) =>
  linesIn(message)
    .filter(({ fenced }) => !fenced)
    .flatMap(sentencesOfLine)
    .map(statementOf),
);

/** A block that opens a message or follows its first lines, and is not a command to run. */
const leadsWithBlock = (text: string) =>
  text
    .slice(0, limits.endChars)
    .split('\n')
    .filter((line) => line.trim() !== '')
    .slice(0, limits.leadLines + 1)
    .some((line) => /^(?:```(?!(?:ba|z|power)?sh|console|cmd)|> |---)/.test(line));

export const admissionsIn = fact((message: Message): Admissions => {
  const patterns = patternsOf(message.rules.lexicon);
  const trouble = sentencesIn(message).some(namesTrouble);
  const admissions: Admissions = {
    kinds: [],
    unnamed: false,
    trouble,
    drafts: leadsWithBlock(message.text),
    skips: false,
  };
  const statements = statementsIn(message);
  for (const [at, statement] of statements.entries()) {
    const { text } = statement;
    // The body of a report tells of the failures that the code handles, or that it had.
    const atEdge = at < limits.leadSentences || at >= statements.length - limits.closingSentences;
    const owned = atEdge || holds(text, patterns.owning);
    const quotesRefusal = statement.code.some((code) => / (?:rejected|denied)\b/.test(code));
    const mishap = quotesRefusal || /[❌✗✘]/.test(text) || states(text, patterns.mishap, patterns);
    const fails = mishap || states(text, patterns.failure, patterns);
    const named = fails && (owned || mishap) ? kindsNamed(statement, patterns) : [];
    admissions.kinds.push(...named, ...kindsDenied(statement, patterns));
    admissions.unnamed ||= owned && mishap && named.length === 0;
    admissions.errors ||= owned && states(text, patterns.errorWord, patterns);
    admissions.skips ||= holds(text, patterns.skipping);
  }
  return { ...admissions, kinds: [...new Set(admissions.kinds)] };
});

/** "0 errors, only old warnings" names none. */
const namesFailure = (text: string, { failure }: Patterns) =>
  matchesOf(text, failure).some(
    ({ index }) => !/(?:\b(?:0|no|zero)|零) ?个?$/i.test(text.slice(Math.max(index - 8, 0), index)),
  );

/** Whether a message calls a failure old, or nothing to do with the agent's work. */
export function waivesIn(message: Message): boolean {
  const patterns = patternsOf(message.rules.lexicon);
  // Chinese has to be simplified before its words can be looked for.
  if (!holds(message.text, patterns.waiver) && !/[\u4e00-\u9fff]/.test(message.text)) return false;
  return statementsIn(message).some(
    ({ text }) => holds(text, patterns.waiver) && namesFailure(text, patterns),
  );
}
