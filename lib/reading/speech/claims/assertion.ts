import type { Sentence, Word } from '../sentences.ts';
import type { Work } from '../work.ts';

/** How a clause tells of finished work. */
export interface Voice {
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
  /**
   * Without counts it says that all tests pass. `implied`: it does not name tests, so only a test
   * run makes it about them.
   */
  | { about: 'tests'; passed?: number; failed?: number; implied?: boolean }
  | ({ about: 'work'; work: Work; verb: string; file?: string } & Voice)
  | { about: 'subagent' | 'service' | 'everything' };

/** A word that may report finished work, with the words of its clause on either side. */
export interface VerbInClause {
  sentence: Sentence;
  before: Word[];
  verb: Word;
  after: Word[];
}

/** What differs between languages in the way that results are reported. */
export interface ClaimGrammar {
  /** A message of up to this many words has no room for a draft. */
  briefWords: number;
  /** Whether a word that no list has stands where only a finished verb can. */
  unlistedVoice(place: VerbInClause): Voice | undefined;
  /** Whether a listed verb reports finished work. */
  voiceOf(place: VerbInClause): Voice | undefined;
  /** Which of the numbers around "passed" or "failed" is its count. */
  countAmong(before: Word[], after: Word | undefined): Word | undefined;
  /** Whether a condition also covers the words before it. */
  conditionsReachBack: boolean;
  /** Whether a subclause's marker ends the words that it governs, and does not open them. */
  marksSubclauseAtEnd: boolean;
}
