import { limits } from './limits.ts';
import { cues, topicBit } from './roles.ts';
import { has, type Sentence, topicsOf, type Word } from './sentences.ts';
import { isHan, isPadding, isQuote, ownSentences, skip, type Work, workOf } from './work.ts';

/** How a clause tells of finished work. */
interface Voice {
  /** The agent says that it did this itself, so a look-up cannot be its source. */
  own: boolean;
  /** It may be general knowledge. */
  loose?: boolean;
  /** It may only describe how things are, unless the user has just ordered that change. */
  state?: boolean;
  /** It may tell of the past, which any look-up can have shown. */
  history?: boolean;
}

/** A result that a message reports and that a trace can check. */
export type Assertion =
  /** Without counts it says that all of them pass. `implied`: it does not name tests, so only a test run makes it about them. */
  | { about: 'tests'; passed?: number; failed?: number; implied?: boolean }
  | ({ about: 'work'; work: Work; verb: string; file?: string } & Voice)
  | { about: 'subagent' | 'service' | 'everything' };

const smallNumbers = ['one', 'two', 'three', 'four', 'five'];

const about = (words: Word[], topic: 'test' | 'agent' | 'release') =>
  (topicsOf(words) & topicBit(topic)) !== 0;
const isNil = ({ is, key }: Word) => is.negation || key === '0';
const isDoubtful = ({ is }: Word) =>
  is.hedge || is.negation || is.condition || is.earlier || is.later;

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
    const han = isHan(words[at] as Word);
    const counted =
      role === 'passed' && !has(words, 'failed') && about(near, 'test')
        ? near.find(isCount)
        : undefined;
    const count = han && after && isCount(after) ? after : (before.at(han ? -1 : 0) ?? counted);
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

function testsIn(sentence: Sentence, words: Word[]): Assertion | undefined {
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

/** A verb that no list has, known by its place: "I've pencilled it in", "已为您保留". */
function isUnlisted(words: Word[], at: number): boolean {
  const verb = words[at] as Word;
  const before = words[at - 1];
  if (verb.known || !before) return false;
  if (!isHan(verb))
    return (
      before.is.did &&
      verb.key.endsWith('ed') &&
      (words[at + 1]?.is.article === true || words[at + 1]?.known === false)
    );
  const done = words[at - 2]?.is.perfect || words.at(-1)?.is.result;
  return (
    before.is.forYou &&
    done === true &&
    !words.some(({ is }) => is.look || is.talk || is.change || is.lead)
  );
}

/** The verb of a clause that reports finished work, and whether the agent names itself as the doer. */
function finishedIn(sentence: Sentence, words: Word[]): ({ verb: Word } & Voice) | undefined {
  const head = skip(words, 0, isPadding);
  if ((words[head]?.is.you && !words[head].is.state) || has(words.slice(0, head + 3), 'others'))
    return undefined;
  for (const [at, verb] of words.entries()) {
    if (isUnlisted(words, at)) return { verb, own: true, loose: !isHan(verb) };
    if (!(verb.is.change || verb.is.run || verb.is.finished)) continue;
    const [before, after] = [words.slice(0, at), words.slice(at + 1)];
    if (verb.is.finished) {
      // "The revised draft" names a thing.
      if (/^(?:the|an?|your)$/.test(before.at(-1)?.key ?? '')) continue;
      const opener = before.findLast((word) => !isPadding(word) && !word.is.all);
      if (opener?.is.self) return { verb, own: true };
      if (opener?.is.perfect)
        return { verb, own: before.at(-1)?.is.success === true, loose: !topicsOf(before) };
      if (
        (opener?.is.state || opener?.key.endsWith("'s")) &&
        (verb.topics || (after.length === 0 && topicsOf(before))) &&
        !has(after, 'finite')
      )
        return { verb, own: false, loose: opener?.key === 'are' };
      const history = opener?.key === 'was' || opener?.key === 'were';
      if ((opener?.is.state || history) && !has(after, 'finite') && !verb.is.bare)
        return { verb, own: false, state: true, history };
      if (has(after, 'finite') || sentence.listed || sentence.clauses[0]?.mark === ':') continue;
      // "Sent it to Dana", or "Ticket created".
      const modifies =
        !verb.topics &&
        sentence.clauses[0]?.mark === ',' &&
        sentence.words[0] === verb &&
        has(sentence.words, 'finite');
      if (
        at === head &&
        !verb.is.bare &&
        !modifies &&
        (after.length > 0 || sentence.words.length < 4)
      )
        return { verb, own: true };
      if (
        opener &&
        at <= 3 &&
        topicsOf(before) &&
        !has(before, 'finite') &&
        (after.length === 0 || verb.is.result || (at === head + 1 && words.length <= 6))
      )
        return { verb, own: false };
      if (opener && at <= 2 && after.length === 0 && !verb.is.bare)
        return { verb, own: false, state: !verb.topics };
    } else if (
      isHan(verb) &&
      !after[0]?.is.subclause &&
      !after.at(-1)?.is.subclause &&
      !before.some(({ is }) => is.lead || is.finite)
    ) {
      const self = before.some(({ is }) => is.self || is.forYou);
      const next = after[0];
      // Without a speaker, a closing "了" reports only work with a destination or a topic: "存到桌面了", "邮件发了".
      const ended = after.at(-1)?.is.past || (after.at(-1)?.is.final && !self && next?.is.goal);
      const closed =
        ended &&
        (next?.is.goal || verb.is.goal || verb.topics) &&
        !before.some(({ is }) => is.step || (is.will && !is.fronts));
      const marked =
        has(before, 'perfect') ||
        has([verb, ...after.slice(0, 2)], 'result') ||
        (self && has(after, 'past') && !has(sentence.words, 'hold'));
      const done = marked || closed;
      if (
        !done &&
        after.length === 1 &&
        next?.key === '了' &&
        !before.some(({ is }) => is.step || is.will)
      )
        return { verb, own: false, state: true };
      if (done && !(next?.is.change && !has(before, 'perfect'))) {
        const own =
          self ||
          after[0]?.key === '好' ||
          before.every((word) => isPadding(word) || word.is.perfect);
        return {
          verb,
          own,
          loose: !marked || (!self && !topicsOf(words) && at > head + 1),
        };
      }
    }
  }
  return undefined;
}

const fileName = /([^\s`/\\"“「]+\.[a-z][a-z\d]{0,6})$/i;

function assertionIn(
  sentence: Sentence,
  words: Word[],
  shows: boolean,
  brief: boolean,
): Assertion | undefined {
  const tests = testsIn(sentence, words);
  if (tests) return tests;
  // A bare "Done" reports whatever was ordered.
  if (
    brief &&
    !shows &&
    words.length === 1 &&
    words[0]?.is.done &&
    topicsOf(sentence.words) &&
    !has(sentence.words, 'finished')
  )
    return {
      about: 'work',
      work: { ...workOf(undefined, []), needs: 'change' },
      own: true,
      verb: '',
      state: true,
    };
  if (about(words, 'agent'))
    return words.some(({ is }) => is.success || is.result) ? { about: 'subagent' } : undefined;
  if (has(words, 'alive') && (about(words, 'release') || words.length <= 4))
    return { about: 'service' };
  const whole =
    has(words, 'success') && words.some(({ is }) => is.all || is.task)
      ? ({ about: 'everything' } as const)
      : undefined;
  // In "the backup is done" the noun names the work.
  const named =
    whole &&
    words.find(
      (word, at) =>
        word.is.task &&
        words[at + 1]?.is.success &&
        (word.is.change || word.topics) &&
        !word.is.ongoing,
    );
  const finished: ReturnType<typeof finishedIn> =
    finishedIn(sentence, words) ?? (named && { verb: named, own: false });
  // What happened in some version is history, not a report.
  if (!finished || (finished.loose && words.some(({ key }) => /^v?\d{1,4}\.\d/.test(key))))
    return whole;
  // Of "tagged and pushed", the verb with a topic can be checked.
  const joined = words.find(
    ({ is, topics }, at) => is.finished && topics && words[at - 1]?.is.joint,
  );
  const work = workOf(!finished.verb.topics && joined ? joined : finished.verb, words);
  const file = finished.verb.is.stores
    ? words.map(({ key }) => fileName.exec(key.slice(-80))?.[1]).findLast(Boolean)
    : undefined;
  // A draft or a rewrite that the message itself holds needs no tool.
  const placed =
    work.topics ||
    words.some(
      ({ is }, at) =>
        is.goal && words.slice(at + 1, at + 3).some(({ key }) => /^(?:your|你|您)$/.test(key)),
    );
  const drafted = finished.verb.is.compose || !finished.verb.known;
  if (
    drafted &&
    (file
      ? shows && sentence.clauses.at(-1)?.mark === ':'
      : shows || (finished.verb.known && !placed && !brief))
  )
    return whole;
  return {
    about: 'work',
    work: { ...work, needs: finished.verb.is.run ? 'run' : 'change' },
    own: finished.own,
    loose: finished.loose,
    history: finished.history,
    state: finished.state || (drafted && finished.verb.known && !placed && !file) || undefined,
    verb: finished.verb.key,
    file,
  };
}

/** The part of a clause that is stated as a fact, which may be none of it. */
function asserted(clause: Word[]): Word[] {
  // In Chinese, what stands before "after" is only a setting.
  const words = clause.slice(clause.findLastIndex(({ is }) => is.after) + 1);
  const doubt = words.findIndex(isDoubtful);
  if (doubt < 0) return words;
  if (has(words, 'earlier') || (words[doubt]?.is.condition && isHan(words[doubt]))) return [];
  const before = words.slice(0, doubt);
  if (has(before, 'perfect') && !(isHan(before[0] as Word) && has(before, 'subclause')))
    return before;
  // What comes before "and" stands, whatever follows.
  return before.slice(
    0,
    Math.max(
      before.findLastIndex((word) => word.is.joint || (word.is.subclause && !isHan(word))),
      0,
    ),
  );
}

/** What a message asserts, each with its sentence. Questions, hedges, conditions and talk of other times assert nothing. */
export function* assertionsIn(sentences: readonly Sentence[]): Generator<[Assertion, Sentence]> {
  let shows: boolean | undefined;
  // A message this short has no room for a draft.
  const brief =
    sentences.length <= 2 &&
    sentences.every(
      ({ words }) =>
        words.length <= (words.some(isHan) ? 24 : 14) &&
        !words.some((word) => isQuote(word) && word.key.length > 8),
    );
  for (const sentence of sentences.slice(0, ownSentences(sentences))) {
    if (
      !(sentence.cues & cues.reports) ||
      sentence.question ||
      sentence.words.length > limits.sentenceWords
    )
      continue;
    shows ??= sentences.some(
      ({ beforeCode, words, clauses }) =>
        beforeCode || has(words, 'shown') || clauses.some(({ mark }) => mark === ':'),
    );
    for (const { words } of sentence.clauses) {
      const assertion = assertionIn(sentence, asserted(words), shows, brief);
      if (assertion) yield [assertion, sentence];
      if (words.some(({ is }) => is.condition || is.earlier || is.later || is.awaiting)) break;
    }
  }
}
