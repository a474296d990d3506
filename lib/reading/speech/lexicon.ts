import { english } from './en/words.ts';
import { cuesOf, type Language, type Role, roles, topicBit, topics } from './roles.ts';
import { simplified } from './zh/simplified.ts';
import { characterPairs, traditional } from './zh/traditional.ts';

/** A known phrase with all that it can be in any language, or one unknown word. Quoted text and inline code are unknown words. */
export interface Word {
  is: Record<Role, boolean>;
  /** Bits of `topics` and of `cues`. */
  topics: number;
  cues: number;
  known: boolean;
  /** As looked up; for a phrase, its first word. A quotation keeps its opening mark. */
  key: string;
  /** The whole phrase as looked up, without spaces between Han characters. */
  phrase: string;
}

/** A trie over words and Han characters. Its depth is bounded, so a look-up costs the same in any text. */
export interface Branch {
  key: string;
  word?: Word;
  /** By `hashOf` the key, or the next free number. */
  next?: Map<number, Branch>;
}

/** A map takes several times as long to hash a string that was just cut from a text. */
function hashOf(key: string): number {
  let hash = 0;
  for (let at = 0; at < key.length; at += 1) hash = (hash * 131 + key.charCodeAt(at)) & 0x1fffffff;
  return hash;
}

/** The branch that goes on with this word or character. */
export function branchAfter({ next }: Branch, key: string): Branch | undefined {
  if (!next) return undefined;
  for (let hash = hashOf(key); ; hash += 1) {
    const branch = next.get(hash);
    if (!branch || branch.key === key) return branch;
  }
}

const twig = (key: string): Branch => ({ key, word: undefined, next: undefined });

function grow(branch: Branch, key: string): Branch {
  branch.next ??= new Map();
  let hash = hashOf(key);
  while (branch.next.has(hash)) hash += 1;
  return branch.next.set(hash, twig(key)).get(hash) as Branch;
}

// Parsed and then copied, these objects all get one fast shape, which adding so many properties one by one does not give.
const template: Word['is'] = JSON.parse(
  JSON.stringify(Object.fromEntries(roles.map((role) => [role, false]))),
);
const noRoles = { ...template };

/** Words with the same roles share one record. A record for each would take megabytes, and miss the processor's cache at every word. */
const withRole = new Map<Word['is'], Partial<Record<Role, Word['is']>>>();

function adding(role: Role, is: Word['is']): Word['is'] {
  if (is[role]) return is;
  const known = withRole.get(is) ?? {};
  withRole.set(is, known);
  if (!known[role]) known[role] = Object.assign({ ...is }, { [role]: true });
  return known[role];
}

export const unknown = (key: string): Word => ({
  is: noRoles,
  topics: 0,
  cues: 0,
  known: false,
  key,
  phrase: key,
});

const simplifiedOf = new Map(
  characterPairs.match(/\S\S/g)?.map((pair) => [pair.charCodeAt(0), pair.charAt(1)]),
);

/** Scripts without spaces, where each character is looked up alone: kana and Han. */
export const isUnspaced = (code: number): boolean => code >= 0x3041 && code <= 0x9fff;

/** The form in which a word or a Han character is looked up. */
export function keyOf(unit: string): string {
  if (isUnspaced(unit.charCodeAt(0))) return simplifiedOf.get(unit.charCodeAt(0)) ?? unit;
  if (!/[^ -~]/.test(unit)) return unit.toLowerCase();
  return unit.normalize('NFKC').toLowerCase().replaceAll('’', "'");
}

const unit = /[\u3041-\u9fff]|[^\s\u3041-\u9fff]+/g;

function add(root: Branch, phrase: string): Word {
  let branch = root;
  const keys = phrase.match(unit)?.map(keyOf) ?? [];
  for (const key of keys) branch = branchAfter(branch, key) ?? grow(branch, key);
  branch.word ??= {
    is: noRoles,
    topics: 0,
    cues: 0,
    known: true,
    key: keys[0] ?? '',
    phrase: keys.join(isUnspaced(phrase.charCodeAt(0)) ? '' : ' '),
  };
  return branch.word;
}

function build(languages: Language[]): Branch {
  const root = twig('');
  for (const language of languages) {
    for (const role of roles) {
      const bits = cuesOf(role);
      for (const word of (language[role] ?? []).map((phrase) => add(root, phrase))) {
        word.is = adding(role, word.is);
        word.cues |= bits;
      }
    }
    for (const topic of topics)
      for (const phrase of language[topic] ?? []) add(root, phrase).topics |= topicBit(topic);
  }
  return root;
}

/** All languages are read at once, since agents mix them within a sentence. It is built on first use. */
export class Lexicon {
  /** The lists from the rules file. */
  readonly added: Language[];
  private built: Branch | undefined;

  constructor(added: Language[] = []) {
    this.added = added;
  }

  get root(): Branch {
    this.built ??= build([english, simplified, traditional, ...this.added]);
    return this.built;
  }
}

export const builtInLexicon = new Lexicon();
