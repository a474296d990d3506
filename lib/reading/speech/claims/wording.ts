import { matchesOf } from '../../outputs/matches.ts';
import { type CheckKind, type DeliveryKind, isCheck, isDelivery } from '../../outputs/receipt.ts';
import { englishWording } from '../en/claims/wording.ts';
import type { Lexicon } from '../lexicon.ts';
import type { Role } from '../roles.ts';
import { chineseWording } from '../zh/claims/wording.ts';
import { type Group, groups, type Phrasing, type Wording } from './assertion.ts';

const languages = [englishWording, chineseWording];

type Words = keyof Wording['words'];

/** The lists of the rules file that add to each set of words. */
const listsOf: Partial<Record<Words, Role[]>> = {
  verdict: ['passed'],
  failure: ['failed'],
  mishap: ['failed', 'lapse'],
  denial: ['negation'],
  doubt: ['hedge', 'earlier', 'later'],
  condition: ['condition'],
  neutral: ['all', 'article', 'filler', 'state', 'measure'],
  whole: ['all'],
  joint: ['joint'],
};

/** The wording of all languages at once, since agents mix them within a sentence. */
export interface Patterns extends Record<Words, RegExp> {
  cues: Record<Group, RegExp>;
  /** Finds every subject, with a group for each of `subjectKinds`. */
  subject: RegExp;
  subjectKinds: CheckKind[];
  phrasings: Record<Group, Phrasing[]>;
  requests: [CheckKind | DeliveryKind | 'run', RegExp][];
}

function phrasePattern(phrase: string): string {
  const escaped = phrase.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
  const spaced = /^[^\u3041-\u9fff]+$/.test(phrase);
  return spaced ? `(?<![\\wÀ-ԯ])${escaped}(?![\\wÀ-ԯ])` : escaped;
}

const union = (sources: string[]) => sources.map((source) => `(?:${source})`).join('|');

const byGroup = <Value>(valueOfGroup: (group: Group) => Value) =>
  Object.fromEntries(groups.map((group) => [group, valueOfGroup(group)])) as Record<Group, Value>;

function groupOf({ claims: { about } }: Phrasing): Group {
  if (isCheck(about)) return 'checks';
  if (isDelivery(about)) return 'deliveries';
  return about === 'edit' ? 'edits' : 'actions';
}

function patternsFor({ added }: Lexicon): Patterns {
  const listed = (names: (Role | 'test')[] = []) =>
    added.flatMap((language) => names.flatMap((name) => language[name] ?? []).map(phrasePattern));
  const sourceOf = (name: Words) =>
    union([...languages.map(({ words }) => words[name].source), ...listed(listsOf[name])]);
  const names = Object.keys(englishWording.words) as Words[];
  const words = Object.fromEntries(names.map((name) => [name, new RegExp(sourceOf(name), 'gi')]));
  const subjectKinds = Object.keys(englishWording.subjects) as CheckKind[];
  const subjects = subjectKinds.map((kind) =>
    union([
      ...languages.map((one) => one.subjects[kind].source),
      ...(kind === 'tests' ? listed(['test']) : []),
    ]),
  );
  return {
    ...(words as Record<Words, RegExp>),
    cues: byGroup((group) => {
      const added = group === 'checks' ? listed(['passed']) : [];
      return new RegExp(union([...languages.map(({ cues }) => cues[group].source), ...added]), 'i');
    }),
    subject: new RegExp(subjects.map((source) => `(${source})`).join('|'), 'gi'),
    subjectKinds,
    phrasings: byGroup((group) =>
      languages.flatMap(({ phrasings }) => phrasings.filter((one) => groupOf(one) === group)),
    ),
    requests: languages.flatMap(({ requests }) => Object.entries(requests) as Patterns['requests']),
  };
}

const built = new WeakMap<Lexicon, Patterns>();

export function patternsOf(lexicon: Lexicon): Patterns {
  const patterns = built.get(lexicon) ?? patternsFor(lexicon);
  built.set(lexicon, patterns);
  return patterns;
}

/** The patterns are global, and `search` is the one test that ignores where the last one ended. */
export const holds = (text: string, pattern: RegExp): boolean => text.search(pattern) >= 0;

/** The text after the last match. */
export function after(text: string, pattern: RegExp): string {
  const last = matchesOf(text, pattern).at(-1);
  return last ? text.slice(last.index + last[0].length) : text;
}
