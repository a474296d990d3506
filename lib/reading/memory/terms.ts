import { keyOf } from '../speech/lexicon.ts';

const stopWords = new Set(
  (
    'a an the is are was were be been am do does did of to in on at for from by with and or as it its this that i my me we our you your ' +
    'what when where which who how why about should can s 的 了 是 在 吗 呢 我 你 和 什么 怎么 哪 哪里 哪个 几 多少 时候'
  ).split(' '),
);

const unspaced = /^[\u3041-\u9fff]/;
const runs = /[\u3041-\u9fff]+|(?:(?![\u3041-\u9fff])[\p{L}\p{M}\p{N}])+/gu;
let segmenter: Intl.Segmenter | undefined;

/** Joins the plain inflections of an English word: "deploys", "deployed" and "deploying". */
const stem = (word: string) =>
  word.length < 4
    ? word
    : word
        .replace(/ie[sd]$/, 'y')
        .replace(/(?<=..[^su])s$/, '')
        .replace(/(?<=...)(?:ing|ed|e)$/, '')
        .replace(/(?<=..)([b-df-hj-np-tv-z])\1$/, '$1');

/** Words, and runs of Han characters in their simplified form. */
const runsOf = (text: string): string[] =>
  (text.normalize('NFKC').toLowerCase().match(runs) ?? []).map((run) =>
    unspaced.test(run) ? [...run].map(keyOf).join('') : run,
  );

const pairsOf = (run: string): string[] =>
  Array.from({ length: run.length - 1 }, (_, i) => run.slice(i, i + 2));

/** What a text is indexed under. Chinese goes by characters and their pairs, so no dictionary has to agree on its words. */
export const termsOf = (text: string): Set<string> =>
  new Set(
    runsOf(text).flatMap((run) => (unspaced.test(run) ? [...run, ...pairsOf(run)] : stem(run))),
  );

/** The words of a query that carry its meaning, each as the terms that a text with that word has. */
export function wordsOf(query: string): string[][] {
  segmenter ??= new Intl.Segmenter('zh', { granularity: 'word' });
  const split = (run: string) =>
    unspaced.test(run) ? [...(segmenter?.segment(run) ?? [])].map(({ segment }) => segment) : run;
  const words = [...new Set(runsOf(query).flatMap(split))];
  const telling = words.filter((word) => !stopWords.has(word));
  return (telling.length > 0 ? telling : words).map((word) => {
    if (!unspaced.test(word)) return [stem(word)];
    return word.length > 1 ? pairsOf(word) : [word];
  });
}

/** Words that a rewording adds or drops freely: "I'm vegetarian" becomes "The user is vegetarian". */
const framing = new Set(
  'user m re ve ll d he she they his her their has have please remember note 用 户 们 他 她 请 记 住 这 那 个 有'.split(
    ' ',
  ),
);

/** What a text is about: its telling words, and its Han characters one by one. */
export const topicOf = (text: string): Set<string> =>
  new Set(
    runsOf(text)
      .flatMap((run) => (unspaced.test(run) ? [...run] : run))
      .filter((word) => !stopWords.has(word) && !framing.has(word))
      .map(stem),
  );

/** From 0 to 1. It is 0 unless the two share at least half of the smaller topic, and a quarter overall. */
export function nearness(a: Set<string>, b: Set<string>): number {
  const [smaller, larger] = a.size <= b.size ? [a, b] : [b, a];
  let shared = 0;
  for (const word of smaller) if (larger.has(word)) shared += 1;
  const cosine = shared / Math.sqrt(a.size * b.size);
  return 2 * shared >= smaller.size && cosine >= 0.25 ? cosine : 0;
}
