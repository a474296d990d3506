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
 * The fixed phrases that some patterns require. Text without any fits none of the patterns, so nearly
 * all output is dismissed in one pass, and a line is tried only against the few that it may fit.
 */
export class Phrases {
  private readonly byStart: ({ phrase: string; pattern: number }[] | undefined)[] = new Array(
    0x8000,
  ).fill(undefined);

  constructor(sources: string[]) {
    for (const [pattern, source] of sources.entries()) {
      for (const phrase of new Set(takeBranches(source.match(piece) ?? []).phrases)) {
        if (phrase.length < 3) throw new Error('Each wording needs three fixed letters in a row.');
        const hash = [0, 1, 2].map((at) => phrase.charCodeAt(at)).reduce(roll, 0);
        this.byStart[hash] = [...(this.byStart[hash] ?? []), { phrase, pattern }];
      }
    }
  }

  /** The end of the next phrase, or -1. Given a list, it goes on, and adds the pattern of each phrase. */
  find(text: string, from: number, patterns?: number[]): number {
    const { byStart } = this;
    let hash = 0;
    for (let at = from; at < text.length; at += 1) {
      hash = roll(hash, text.charCodeAt(at));
      const candidates = byStart[hash];
      if (!candidates) continue;
      for (const { phrase, pattern } of candidates) {
        // Testing the fourth letter here spares most of the calls.
        if (phrase.length > 3 && text.charCodeAt(at + 1) !== phrase.charCodeAt(3)) continue;
        if (!text.startsWith(phrase, at - 2)) continue;
        if (!patterns) return at - 2 + phrase.length;
        patterns.push(pattern);
      }
    }
    return -1;
  }

  /** The positions of the patterns that the text may fit, in their order. */
  patternsFor(text: string): number[] {
    const patterns: number[] = [];
    this.find(text, 0, patterns);
    return [...new Set(patterns)].sort((a, b) => a - b);
  }
}
