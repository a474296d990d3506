import { english } from './en.ts';
import { type Language, type Role, roles, topicBit, topics } from './roles.ts';
import { simplified } from './zh-hans.ts';
import { characterPairs, traditional } from './zh-hant.ts';

/** What a phrase can be, across all languages. */
export interface Meaning {
  is: Record<Role, boolean>;
  /** Bits of `topics`. */
  topics: number;
  /** It has some role or topic. */
  known: boolean;
}

/** A trie over words and Han characters. Its depth is bounded, so a look-up costs the same in any text. */
export interface Branch {
  meaning?: Meaning;
  next?: Map<string, Branch>;
}

const noRoles = Object.fromEntries(roles.map((role) => [role, false])) as Record<Role, boolean>;
export const unknown: Meaning = { is: noRoles, topics: 0, known: false };

const simplifiedOf = new Map(characterPairs.match(/\S\S/g)?.map(([from, to]) => [from, to]));

/** Scripts without spaces, where each character is looked up alone: kana and Han. */
export const isUnspaced = (code: number): boolean => code >= 0x3041 && code <= 0x9fff;

/** The form in which a word or a Han character is looked up. */
export function keyOf(unit: string): string {
  if (isUnspaced(unit.charCodeAt(0))) return simplifiedOf.get(unit) ?? unit;
  return unit.normalize('NFKC').toLowerCase().replaceAll('’', "'");
}

const unit = /[\u3041-\u9fff]|[^\s\u3041-\u9fff]+/g;

function add(root: Branch, phrase: string): Meaning {
  let branch = root;
  for (const key of phrase.match(unit)?.map(keyOf) ?? []) {
    branch.next ??= new Map();
    const next = branch.next.get(key) ?? {};
    branch.next.set(key, next);
    branch = next;
  }
  branch.meaning ??= { is: { ...noRoles }, topics: 0, known: true };
  return branch.meaning;
}

function build(languages: Language[]): Branch {
  const root: Branch = {};
  for (const language of languages) {
    for (const role of roles) for (const phrase of language[role] ?? []) add(root, phrase).is[role] = true;
    for (const topic of topics) for (const phrase of language[topic] ?? []) add(root, phrase).topics |= topicBit(topic);
  }
  return root;
}

/** All languages are read at once, since agents mix them within a sentence. It is built on first use. */
export class Lexicon {
  private readonly added: Language[];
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
