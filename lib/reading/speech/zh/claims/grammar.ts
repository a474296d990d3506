import type { ClaimGrammar, VerbInClause, Voice } from '../../claims/assertion.ts';
import { has, topicsOf } from '../../sentences.ts';
import { isPadding } from '../../work.ts';

/** "已发送的邮件", "改好了才行的". */
const modifiesANoun = ({ after }: VerbInClause) =>
  after[0]?.is.subclause || after.at(-1)?.is.subclause;

/** "马上改好", "可以删掉了". */
const isStillToDo = ({ before }: VerbInClause) => before.some(({ is }) => is.lead || is.finite);

const namesSpeaker = ({ before }: VerbInClause) => before.some(({ is }) => is.self || is.forYou);

/** "已发送", "改好了", "我发了". In "我去发了，稍等" the work is only beginning. */
function isMarkedDone(place: VerbInClause): boolean {
  const { sentence, before, verb, after } = place;
  if (has(before, 'perfect') || has([verb, ...after.slice(0, 2)], 'result')) return true;
  return namesSpeaker(place) && has(after, 'past') && !has(sentence.words, 'hold');
}

/** A closing particle reports only work with a destination or a topic: "存到桌面了", "邮件发了". */
function isClosedByParticle(place: VerbInClause): boolean {
  const { before, verb, after } = place;
  const goesSomewhere = after[0]?.is.goal;
  const last = after.at(-1);
  const ended = last?.is.past || (last?.is.final && !namesSpeaker(place) && goesSomewhere);
  const planned = before.some(({ is }) => is.step || (is.will && !is.fronts));
  return Boolean(ended && (goesSomewhere || verb.is.goal || verb.topics) && !planned);
}

/** "闹钟关了". */
const describesNewState = ({ before, after }: VerbInClause) =>
  after.length === 1 && after[0]?.key === '了' && !before.some(({ is }) => is.step || is.will);

function voiceOf(place: VerbInClause): Voice | undefined {
  const { before, verb, after } = place;
  if (modifiesANoun(place) || isStillToDo(place)) return undefined;
  const marked = isMarkedDone(place);
  if (!marked && !isClosedByParticle(place))
    return describesNewState(place) ? { own: false, state: true } : undefined;
  // In "配置更新完成" the first verb is the subject of the second.
  if (after[0]?.is.change && !has(before, 'perfect')) return undefined;
  const self = namesSpeaker(place);
  const hasNoSubject = before.every((word) => isPadding(word) || word.is.perfect);
  const subjectWords = before.length - before.findIndex((word) => !isPadding(word));
  const aboutSomethingElse =
    !self && !topicsOf([...before, verb, ...after]) && !before.every(isPadding) && subjectWords > 1;
  const own = self || after[0]?.key === '好' || hasNoSubject;
  // In "把日志存到内存里太浪费了" the particle belongs to a judgement.
  if (!marked && !own && after.some(({ key }) => key === '太')) return undefined;
  return { own, loose: !marked || aboutSomethingElse };
}

/** "已为您保留". */
function unlistedVoice({ before, after }: VerbInClause): Voice | undefined {
  if (!before.at(-1)?.is.forYou) return undefined;
  const done = before.at(-2)?.is.perfect || after.at(-1)?.is.result;
  const hasOtherVerb = [...before, ...after].some(
    ({ is }) => is.look || is.talk || is.change || is.lead,
  );
  return done && !hasOtherVerb ? { own: true, loose: false } : undefined;
}

export const chineseClaims: ClaimGrammar = {
  briefWords: 24,
  unlistedVoice,
  voiceOf,
  // "已经发了的话".
  conditionsReachBack: true,
  marksSubclauseAtEnd: true,
};
