import { topicBit } from '../roles.ts';
import { has, type Sentence, topicsOf, type Word } from '../sentences.ts';
import type { Assertion } from './assertion.ts';
import { grammarOf } from './languages.ts';

const smallNumbers = ['one', 'two', 'three', 'four', 'five'];

export const about = (words: Word[], topic: 'test' | 'agent' | 'release') =>
  (topicsOf(words) & topicBit(topic)) !== 0;
const isNil = ({ is, key }: Word) => is.negation || key === '0';

/** The count that goes with "passed" or "failed": the number just before it, or else the one just after. Of "7/9", the first. */
function countOf({ clauses }: Sentence, role: 'passed' | 'failed'): number | undefined {
  for (const { words } of clauses) {
    const at = words.findIndex(
      ({ is }) =>
        is[role] || (role === 'passed' && is.success && words.some((word) => word.is.measure)),
    );
    if (at < 0) continue;
    const isCount = ({ key }: Word) =>
      /^\d{1,6}(?:\/\d+)?$/.test(key) || smallNumbers.includes(key);
    const after = words[at + 1];
    const near = words.slice(Math.max(at - 6, 0), at);
    const before = near
      .slice(near.findLastIndex(({ is }) => is.joint || is.passed || is.failed) + 1)
      .filter(isCount);
    const counted =
      role === 'passed' && !has(words, 'failed') && about(near, 'test')
        ? near.find(isCount)
        : undefined;
    const count =
      grammarOf(words[at] as Word).countAmong(
        before,
        after && isCount(after) ? after : undefined,
      ) ?? counted;
    if (count) return smallNumbers.indexOf(count.key) + 1 || Number.parseInt(count.key, 10);
  }
  return undefined;
}

/** The size of the suite, as in "ran 45 tests" or "单测共 45 条". */
function totalIn({ clauses }: Sentence): number | undefined {
  const words =
    clauses.find((clause) => about(clause.words, 'test'))?.words ??
    (has(clauses[0]?.words ?? [], 'run') ? (clauses[0]?.words ?? []) : []);
  const counts = (next?: Word) => next && (next.is.measure || about([next], 'test'));
  const total = words.find(({ key }, at) => /^\d{1,6}$/.test(key) && counts(words[at + 1]));
  return total && Number(total.key);
}

export function testsIn(sentence: Sentence, words: Word[]): Assertion | undefined {
  if (!has(words, 'passed') && !has(words, 'failed')) return undefined;
  const [passed, failed] = [countOf(sentence, 'passed'), countOf(sentence, 'failed')];
  if (passed !== undefined && (failed !== undefined || about(sentence.words, 'test')))
    return { about: 'tests', passed, failed };
  if (!has(words, 'passed'))
    return failed !== undefined && words.some(({ is }) => is.only)
      ? { about: 'tests', failed, implied: true }
      : undefined;
  if (
    passed !== undefined &&
    words.some(({ key, is }) => key.includes('/') || key === 'of' || is.measure)
  )
    return { about: 'tests', passed, implied: true };
  // In "Tests: passing" the subject is a clause of its own.
  const scope = words.length === 1 ? sentence.words : words;
  const subject = scope.slice(
    0,
    scope.findIndex(({ is }) => is.passed),
  );
  // One named test can pass in a suite that fails.
  const single =
    subject.some(({ key }) => key === 'test' || key.startsWith('`')) &&
    !has(words, 'all') &&
    subject.at(-1)?.key === 'test';
  if (
    single ||
    sentence.clauses.some((clause) => has(clause.words, 'failed') && !clause.words.some(isNil))
  )
    return undefined;
  const total = has(words, 'all') ? totalIn(sentence) : undefined;
  if (about(subject, 'test')) return { about: 'tests', passed: total };
  const flawless = words.some(({ is, key }) => is.passed && /^(?:no|zero|无|零)$/.test(key));
  const whole =
    ((flawless || has(words, 'all')) && subject.length <= 4) ||
    (subject.length === 0 && about(sentence.words, 'test'));
  return whole
    ? { about: 'tests', passed: total, implied: !about(sentence.words, 'test') }
    : undefined;
}
