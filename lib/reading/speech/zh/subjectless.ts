import { isAside } from '../clauses.ts';
import type { Opening, Place } from '../grammar.ts';
import { limits } from '../limits.ts';
import { type Clause, has, type Sentence, type Word } from '../sentences.ts';
import { isCommand, isHan, isPadding, isWork, skip } from '../work.ts';
import { isAdverb, isReported, isSoftened, judges, predicateOf, verbAt } from './verbs.ts';

// Chinese drops its subject. "跑一下测试" is the agent's next step, advice to the user or a line of a
// summary, and only what surrounds it tells which.

/** "你先停掉服务", "可以先重启": the clause tells the user what to do. */
function addresses(words: Word[]): boolean {
  const head = words[skip(words, 0, isAdverb)];
  return (head?.is.you === true || /^可以?$/.test(head?.phrase ?? '')) && !has(words, 'hold');
}

/** A warning such as "千万别充电" makes the steps before it the user's. */
const counsels = ({ words }: Clause) =>
  words[0]?.phrase === '别' || (addresses(words) && !/^[你您请]/.test(words[0]?.key ?? ''));

/** A fallback with no speaker in it, such as "还不行就联系售后", shows the steps before it to be the user's. */
const advises = (next?: Sentence) =>
  next?.words[0]?.is.condition === true &&
  !has(next.clauses[0]?.words ?? [], 'success') &&
  !next.words.some(({ is }) => is.self || is.request || is.closer);

const isAssent = ({ clauses }: Sentence) => clauses[0]?.words.every(({ is }) => is.assent) === true;

/** "重启即可", "清一下缓存，就能恢复" and "现在改用队列，不会再丢" say what comes of the work. */
const foretells = ({ clauses }: Sentence, from: number) =>
  clauses.slice(from).some(({ words }) => {
    const asked = words.findIndex(({ is }) => is.whether);
    const stated = asked < 0 ? words : words.slice(0, asked);
    return stated.some(({ is }) => is.outcome) && !has(words, 'self');
  });

/** Whether the clauses before this one leave its subject open, as "构建成功，" does and "这个函数收到路径，" does not. */
function leavesSubjectOpen({ sentence, index }: Place): boolean {
  const reports = ({ words }: Clause) =>
    isAside(words) || words.some((word) => judges(word) || word.is.past || word.is.negation);
  const before = sentence.clauses.slice(0, index);
  return index <= 2 && (before.at(-1)?.mark === '-' || before.every(reports));
}

/** "马上处理", "正在导出", "这就给你订". */
function urgent(place: Place, at: number): Opening | undefined {
  const { words, sentence, index, remark } = place;
  const head = words[at] as Word;
  const first = skip(words, at + 1, isAdverb);
  // "马上就是月底", "正在跑的任务", "现在去掉了".
  if (words[first]?.is.finite || words[at + 1]?.is.attributive || words[at + 1]?.is.result)
    return undefined;
  // "已经在跑了" is under way, and "已经在文档里补上" is done.
  if (head.key === '已' && !(words[first] && isWork(words[first]))) return undefined;
  const isOwn = head.is.underway || has(words, 'forYou');
  if (!isOwn && (foretells(sentence, index) || sentence.clauses.slice(index + 1).some(counsels)))
    return undefined;
  const found = verbAt(words, at + 1);
  const earlier = sentence.clauses.slice(Math.max(index - 2, 0), index).map(({ words }) => words);
  // After an order, whatever follows "这就" is the work, known or not.
  const takesAnyVerb =
    found === -1 &&
    (remark === 'other' || remark === 'rule') &&
    earlier.every(isAside) &&
    !words.some((word) => judges(word) || word.is.past);
  const verb = words[found] ?? (head.is.light ? head : takesAnyVerb ? words[first] : undefined);
  if (!verb || found === -2 || words[found + 1]?.is.attributive) return undefined;
  // "现在开始预售了" answers a question.
  if (remark === 'question' && !isOwn && words.at(-1)?.is.past) return undefined;
  if (remark === 'how-to' && !isOwn && !verb.is.look) return undefined;
  // In "订单已发出，正在配送" the subject is that of the clause before.
  const borrowsSubject = earlier.some(
    (clause) => !clause.every((word) => isPadding(word) || word.is.hold),
  );
  const impersonal = head.is.underway && (borrowsSubject || head.key === '已');
  return {
    verb,
    begun: head.is.underway,
    impersonal,
    tone: isOwn && !impersonal ? 'firm' : 'future',
  };
}

/** The verb of a clause that is no more than a next step, with nothing before it but adverbs or a phrase such as "把配置". */
function stepVerbAt(words: Word[], first: number, isLed: boolean): number {
  const head = words[first];
  const found = verbAt(words, first);
  if (!head || found < 0) return found;
  // "现在在首页加一个开关" is a step, and "现在在首页加载" how things work.
  const isRoomy = isLed || (first > 0 && words[found + 1]?.phrase === '一个');
  const isPhrase = isRoomy ? head.is.will && !head.is.hedge : /^(?:使?用|给)$/.test(head.phrase);
  if (found === first || head.is.fronts || isPhrase) return found;
  // After 先 or 接下来 there is room for an adverb that no list has, as in "先并行跑".
  return isLed && found - first <= 3 && !words.slice(first, found).some(judges) ? found : -2;
}

/** Whatever makes a step more likely the user's, or part of a description. */
const doubts: Record<string, (place: Place, verb: Word, isLed: boolean) => boolean> = {
  // "刷新页面试试" is something that only the user can do. In "先实现登录" it is a feature.
  isManual: ({ sentence }, verb, isLed) =>
    has(sentence.words, 'manual') && !(isLed && verb.is.compose),
  // "再跑一次看看" and "编译一下" hand the check back to the user, who knows what to run.
  invitesARetry: ({ words }, verb) => {
    const rest = words.slice(words.indexOf(verb) + 1);
    return verb.is.run && rest.length > 0 && rest.every(({ is }) => is.soft || is.filler);
  },
  // "下一步写训练脚本" is what a closing message recommends.
  recommends: ({ sentence }) => sentence.words[0]?.phrase === '下一步',
  // In "现在导出包含图片" and "现在复制按钮在右上角" the verb names a feature.
  namesAFeature: ({ words }, verb, isLed) => {
    const rest = words.slice(words.indexOf(verb) + 1);
    return (
      !isLed &&
      (rest[0]?.is.stative || (verb.is.change && rest.some(({ phrase }) => phrase === '在')))
    );
  },
  // An agent spells out a command, as in "现在运行 `make dev`", for someone else to type.
  givesACommand: ({ words }, verb, isLed) => !isLed && !verb.is.compose && words.some(isCommand),
  // "跑一下你的脚本".
  namesTheUser: ({ sentence }) => sentence.words.some(({ is }) => is.you && !is.filler),
  // After a question, "先扩容" is the answer more often than the next step.
  answers: ({ remark }, verb) => (remark === 'how-to' || remark === 'question') && !verb.is.look,
  // "现在改为异步" and "现在用 Redis 存会话" are how things have become.
  describesNewState: ({ words, signsOff }, verb, isLed) =>
    verb.is.becomes
      ? !isLed || signsOff
      : verb.is.change &&
        words.some(({ is }, at) => is.now && words[at + 1]?.phrase.endsWith('用')),
  // "保存后清空草稿" and "读取 → 校验 → 写入" tell how something works.
  describesAFlow: ({ words, sentence }) =>
    words.some(
      ({ is, phrase }, at) =>
        (is.after || phrase === '时' || (/^[前完]$/.test(phrase) && words[at - 1]?.is.change)) &&
        !words[at + 1]?.is.attributive,
    ) || sentence.text.includes('→'),
  // "改好了，重启一下服务".
  followsASignOff: ({ signsOff, words }, verb, isLed) =>
    signsOff && !isLed && (verb.is.run || !has(words, 'now')),
  // What follows a colon spells out what came before it.
  spellsOut: ({ sentence, index }) =>
    sentence.clauses.slice(0, index).some(({ mark }) => mark === ':'),
};

/** The same for a verb that has no 先, 现在 or 一下 to show that it is a step at all. */
const doubtsOfAVerbAlone: Record<string, (place: Place, verb: Word, after?: Word) => boolean> = {
  // An answer to a question often opens with a noun that can be a verb: "搜索框用防抖".
  answers: ({ remark }) => remark === 'question' || remark === 'how-to',
  isNotLast: ({ next }) => next !== undefined,
  hasASubject: (place) => !leavesSubjectOpen(place),
  // "修复：".
  isALabel: ({ words, sentence, index }) =>
    sentence.clauses[index]?.mark === ':' && words.length <= 3,
  // "修改 3 个文件" and "提交 `a1b2c3d`" are lines of a summary.
  givesFigures: (_, verb, after) => verb.is.change && /^`?[\da-f]*\d/.test(after?.key ?? ''),
  // In "部署脚本在根目录" and "测试覆盖率 90%" it is a noun, and something is said of it.
  isATopic: ({ words }, verb) =>
    words
      .slice(words.indexOf(verb) + 2)
      .some(({ phrase }) => /^(?:[在为见约从走]|\d[\d.]*)$/.test(phrase)),
  // In "导出格式改成 CSV" it is a noun too, and the clause has a verb of its own.
  hasAnotherVerb: ({ words }, verb, after) =>
    verb.phrase.length > 1 &&
    after !== undefined &&
    isHan(after) &&
    !words.some(({ is }) => is.joint || is.fronts) &&
    words.some(
      ({ is }, at) => at > words.indexOf(verb) + 1 && is.change && !words[at + 1]?.is.attributive,
    ),
  // A step is a few words. "移除旧接口以及所有仍然引用它的页面和文档" is a line of a summary.
  isLong: ({ words }) =>
    !words.some(({ is, topics }) => is.look && !topics) && words.length > limits.loneStepWords,
  // "补充两个用例，均已通过".
  goesOnToReport: ({ sentence, index }) =>
    sentence.clauses
      .slice(index + 1)
      .some(({ words }) => has(words, 'perfect') || has(words, 'passed')),
  // The 编 of "编辑器" and the 调 of "调用方" only begin a word that no list has.
  beginsAWord: (_, verb, after) =>
    verb.is.change &&
    verb.phrase.length === 1 &&
    after !== undefined &&
    !after.known &&
    isHan(after),
};

/** "先跑测试", "现在更新文档", "看一下日志", and after a finding also a verb alone: "验证结果". */
function nextStep(place: Place): Opening | undefined {
  const { words, sentence, index } = place;
  if (!place.closing || advises(place.next)) return undefined;
  const head = skip(words, 0, isAdverb);
  // "需要改配置" is a finding, unless a call follows it.
  const isNeed = words[head]?.is.necessity === true;
  const first = isNeed ? skip(words, head + 1, isAdverb) : head;
  const leads = words.slice(0, first).filter(({ is }) => is.step);
  // 现在 also opens a description, and 重新 or 直接 advice, so they do not lead as 先 does.
  const isLed = leads.some(({ is }) => !is.now && !is.manner);
  const found = stepVerbAt(words, first, isLed);
  // "继续第二批" names its work by the object alone.
  const light =
    found === -1 && first < words.length && words.length < 8
      ? leads.findLast(({ is }) => is.light)
      : undefined;
  const at = light ? words.indexOf(light) : found;
  const verb = words[at];
  if (!verb || verb.is.finished || verb.is.ongoing) return undefined;
  const predicate = predicateOf(words, at, isLed);
  const isStatement =
    isReported(words, 0, at, isLed) ||
    predicate.some(
      (word) => judges(word) || word.is.negation || word.is.outcome || /^[要就]$/.test(word.phrase),
    ) ||
    // "test pass".
    (!isHan(verb) && words.slice(at + 1, at + 3).some(judges));
  const advice = foretells(sentence, index + 1) || sentence.clauses.slice(index + 1).some(counsels);
  if (isStatement || advice) return undefined;
  const isMarked =
    leads.some(({ is }) => !is.manner) ||
    isSoftened(words, at) ||
    (index > 0 && isAssent(sentence));
  const isDoubtful =
    isNeed ||
    Object.values(doubts).some((holds) => holds(place, verb, isLed)) ||
    (!isMarked &&
      Object.values(doubtsOfAVerbAlone).some((holds) => holds(place, verb, words[at + 1])));
  return { verb, tone: isDoubtful ? 'faint' : isMarked ? 'bare' : 'lone' };
}

/** The work that a clause without a subject announces. */
export function subjectless(place: Place): Opening | undefined {
  const { words, sentence, index } = place;
  const earlier = sentence.clauses.slice(Math.max(index - 2, 0), index);
  if (earlier.some(({ words }) => addresses(words) || has(words, 'others'))) return undefined;
  const at = skip(words, 0, (word) => isAdverb(word) && !word.is.lead);
  return words[at]?.is.lead ? urgent(place, at) : nextStep(place);
}
