/** One piece of a pattern's source: an escape, a class, a group's opening, a quantifier or a letter. */
const piece =
  /NAME|\\.|\[(?:\\.|[^\]\\])*\]|\((?:\?(?:<?[=!]|:|<\w+>))?|(?:[?*+]|\{[\d,]+\})\??|./gu;

/** Whatever fits a part of a pattern holds one of `phrases`. If `whole`, it is one of them. */
interface Required {
  phrases: string[];
  whole: boolean;
}

const anything: Required = { phrases: [''], whole: false };

/** The length of the shortest phrase in bytes, since a Chinese character is as rare as a short word. */
const rarityOf = (phrases: string[]) => Math.min(...phrases.map((it) => Buffer.byteLength(it)));

/** Consumes one letter, class or group, with its quantifier. */
function takeAtom(tokens: string[]): Required {
  const token = tokens.shift() as string;
  let atom = anything;
  if (token.startsWith('(')) {
    const group = takeBranches(tokens);
    const looksAround = /[=!]$/.test(token);
    if (!looksAround) atom = group;
  } else if (/^\[\w+\]$/.test(token)) atom = { phrases: [...token.slice(1, -1)], whole: true };
  else if (/^(?:\\\W|[^\\.^$])$/u.test(token)) atom = { phrases: [token.slice(-1)], whole: true };
  if (!/^[?*+{]/.test(tokens[0] ?? '')) return atom;
  const isOptional = tokens.shift() === '?';
  return isOptional && atom.whole ? { phrases: ['', ...atom.phrases], whole: true } : anything;
}

/** Consumes one branch, and gives the rarest of its stretches of fixed text. */
function takeBranch(tokens: string[]): Required {
  const earlier: string[][] = [];
  let stretch = [''];
  while (tokens[0] !== undefined && tokens[0] !== '|' && tokens[0] !== ')') {
    const { phrases, whole } = takeAtom(tokens);
    if (whole) stretch = stretch.flatMap((start) => phrases.map((end) => start + end));
    else {
      earlier.push(stretch, phrases);
      stretch = [''];
    }
  }
  const phrases = earlier.reduce((a, b) => (rarityOf(b) > rarityOf(a) ? b : a), stretch);
  return { phrases, whole: earlier.length === 0 };
}

/** Consumes a group up to its closing bracket, or a whole pattern. */
function takeBranches(tokens: string[]): Required {
  const branches = [takeBranch(tokens)];
  while (tokens.shift() === '|') branches.push(takeBranch(tokens));
  return {
    phrases: branches.flatMap(({ phrases }) => phrases),
    whole: branches.every(({ whole }) => whole),
  };
}

/** Phrases are looked up by a hash of their first three letters, five bits of each. */
const roll = (hash: number, letter: number) => ((hash << 5) ^ letter) & 0x7fff;

/**
 * A search for the fixed phrases that these patterns require. It gives the end of the next one, or
 * -1. Text without any fits none of the patterns, so nearly all output is dismissed in one pass.
 */
export function searchForPhrasesOf(sources: string[]): (text: string, from: number) => number {
  const byStart: (string[] | undefined)[] = new Array(0x8000).fill(undefined);
  const phrases = sources.flatMap((source) => takeBranches(source.match(piece) ?? []).phrases);
  for (const phrase of new Set(phrases)) {
    if (phrase.length < 3) throw new Error('Each wording needs three fixed letters in a row.');
    const hash = [0, 1, 2].map((at) => phrase.charCodeAt(at)).reduce(roll, 0);
    byStart[hash] = [...(byStart[hash] ?? []), phrase];
  }
  return (text, from) => {
    let hash = 0;
    for (let at = from; at < text.length; at += 1) {
      hash = roll(hash, text.charCodeAt(at));
      const candidates = byStart[hash];
      if (!candidates) continue;
      for (const phrase of candidates)
        if (text.startsWith(phrase, at - 2)) return at - 2 + phrase.length;
    }
    return -1;
  };
}
