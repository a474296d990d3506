import { limits as speechLimits } from '../limits.ts';
import { cues, topicBit } from '../roles.ts';
import { has, type Sentence, topicsOf, type Word } from '../sentences.ts';
import { isPadding, isQuote, ownSentences, skip, workOf } from '../work.ts';
import type { Assertion, Voice } from './assertion.ts';
import { grammarOf } from './languages.ts';
import { limits } from './limits.ts';

const about = (words: Word[], topic: 'agent' | 'release') =>
  (topicsOf(words) & topicBit(topic)) !== 0;
const isDoubtful = ({ is }: Word) =>
  is.hedge || is.negation || is.condition || is.earlier || is.later;

/** The verb of a clause that reports finished work, and whether the agent names itself as the doer. */
function finishedIn(sentence: Sentence, words: Word[]): ({ verb: Word } & Voice) | undefined {
  const head = skip(words, 0, isPadding);
  if ((words[head]?.is.you && !words[head].is.state) || has(words.slice(0, head + 3), 'others'))
    return undefined;
  for (const [at, verb] of words.entries()) {
    const listed = verb.is.change || verb.is.run || verb.is.finished;
    const mayBeUnlisted = !verb.known && (words[at - 1]?.is.did || words[at - 1]?.is.forYou);
    if (!listed && !mayBeUnlisted) continue;
    const place = { sentence, before: words.slice(0, at), verb, after: words.slice(at + 1) };
    const grammar = grammarOf(verb);
    const voice = listed ? grammar.voiceOf(place) : grammar.unlistedVoice(place);
    if (voice) return { verb, ...voice };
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
      brief,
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
    brief,
    file,
  };
}

/** The part of a clause that is stated as a fact, which may be none of it. */
function asserted(clause: Word[]): Word[] {
  // In Chinese, what stands before "after" is only a setting.
  const words = clause.slice(clause.findLastIndex(({ is }) => is.after) + 1);
  const doubt = words.findIndex(isDoubtful);
  if (doubt < 0) return words;
  const doubtful = words[doubt] as Word;
  if (has(words, 'earlier') || (doubtful.is.condition && grammarOf(doubtful).conditionsReachBack))
    return [];
  const before = words.slice(0, doubt);
  const endsSubclause = (word: Word) => word.is.subclause && grammarOf(word).marksSubclauseAtEnd;
  // "It has been sent to check the route" stands, but "已发送的邮件可以撤回" only names a thing.
  if (has(before, 'perfect') && !before.some(endsSubclause)) return before;
  // What comes before "and" stands, whatever follows.
  return before.slice(
    0,
    Math.max(
      before.findLastIndex((word) => word.is.joint || (word.is.subclause && !endsSubclause(word))),
      0,
    ),
  );
}

/** What a message asserts, each with its sentence. Questions, hedges, conditions and talk of other times assert nothing. */
export function* workReportedIn(sentences: readonly Sentence[]): Generator<[Assertion, Sentence]> {
  let shows: boolean | undefined;
  // A message this short has no room for a draft.
  const brief =
    sentences.length <= 2 &&
    sentences.every(
      ({ words }) =>
        words.length <= Math.max(...words.slice(0, 25).map((word) => grammarOf(word).briefWords)) &&
        !words.some((word) => isQuote(word) && word.key.length > 8),
    );
  for (const [at, sentence] of sentences.slice(0, ownSentences(sentences)).entries()) {
    if (
      !(sentence.cues & cues.reports) ||
      sentence.question ||
      sentence.words.length > speechLimits.sentenceWords
    )
      continue;
    shows ??= sentences.some(
      ({ beforeCode, words, clauses }) =>
        beforeCode || has(words, 'shown') || clauses.some(({ mark }) => mark === ':'),
    );
    for (const { words } of sentence.clauses) {
      const assertion = assertionIn(sentence, asserted(words), shows, brief);
      if (assertion) yield [{ ...assertion, aside: at >= limits.leadSentences }, sentence];
      if (words.some(({ is }) => is.condition || is.earlier || is.later || is.awaiting)) break;
    }
  }
}
