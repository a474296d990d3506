import type { CheckKind, DeliveryKind, Kind } from '../../outputs/receipt.ts';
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

/** "All 12 tests pass", "lint is clean", "all green". */
export interface CheckClaim {
  about: CheckKind;
  passed?: number;
  failed?: number;
  /** It does not name the check, so only a run of one makes it a claim. */
  implied?: boolean;
  /** The words that limit it to a part: "the parser tests pass". */
  scope?: string[];
  /** It names the check by its command. */
  command?: boolean;
  /** It says that the check was run, and not how that went. */
  onlyRan?: boolean;
}

/** "Committed as 1a2b3c4", "opened the PR". */
export interface DeliveryClaim {
  about: DeliveryKind;
  /** It says how things stand, which a look can have shown: "the branch is pushed". */
  state?: boolean;
  /** Nothing in its sentence is about version control: "pushed the button down". */
  loose?: boolean;
}

/** "Updated README.md". */
export interface EditClaim {
  about: 'edit';
  /** The files that it says were changed, without their folders. */
  files: string[];
  /** It need not mean an edit, as with a bare "Done". */
  implied?: boolean;
  /** It calls the whole job done. */
  whole?: boolean;
}

/** `run`: "I tried it and it works". `look`: "I queried the database". */
export interface ActionClaim {
  about: 'run' | 'look';
  /** The program and subcommand that it names. */
  program?: string;
  /** It may be the outcome of reading or reasoning, so it needs no action. */
  implied?: boolean;
  onlyRan?: boolean;
}

/** "The refund has been issued": any other finished work, known by its verb. */
export interface WorkClaim extends Voice {
  about: 'work';
  work: Work;
  verb: string;
  file?: string;
  /** Its message says little else. */
  brief?: boolean;
}

/** "The subagent has finished", or with `all`, "both agents are done". */
export interface SubagentClaim {
  about: 'subagent';
  all?: boolean;
}

/** A claim, with where it stands in its message. */
export type Placed<Claim> = Claim & {
  /** It is an item of a list or stands deep in the message, where it may describe a diff or a page. */
  aside?: boolean;
  /** Its sentence goes on to an exception or a failure: "the suite passes, but the probe fails". */
  qualified?: boolean;
};

/** A result that a message reports and that a trace can check. */
export type Assertion = Placed<Reported>;

type Reported =
  | CheckClaim
  | DeliveryClaim
  | EditClaim
  | ActionClaim
  | WorkClaim
  | SubagentClaim
  | { about: 'service' | 'everything' };

/** An assertion with the agent's exact words. */
export interface Said {
  assertion: Assertion;
  quote: string;
}

/** Claims are read group by group, so that a rule pays only for those that it could fault. */
export const groups = ['checks', 'deliveries', 'edits', 'actions'] as const;
export type Group = (typeof groups)[number];

/** A way to claim something other than by a subject and a verdict. */
export interface Phrasing {
  pattern: RegExp;
  claims: Exclude<Reported, WorkClaim | EditClaim> | Omit<EditClaim, 'files'>;
}

/**
 * How one language words claims. The patterns see a sentence without emphasis, in which inline code
 * is `§`, a quotation is `¤` and any tick is `✓`.
 */
export interface Wording {
  subjects: Record<CheckKind, RegExp>;
  /** Part of every claim of each group. Text without it is not read for that group. */
  cues: Record<Group, RegExp>;
  phrasings: Phrasing[];
  /** The words with which a user asks for each kind. */
  requests: Partial<Record<Kind | 'run', RegExp>>;
  words: Record<
    /** Says that a check went well. */
    | 'verdict'
    /** A verdict that can stand with no subject: "All green". */
    | 'bareVerdict'
    /** Says that a named check went badly, and that anything did. */
    | 'failure'
    | 'mishap'
    /** Shows that a failure is the agent's own or still stands, and not one that it describes. */
    | 'owning'
    /** Any word for an error, even one that was meant to happen. */
    | 'errorWord'
    /** Opens an exception to what the sentence has said. */
    | 'exception'
    /** Shows that a commit or a push is that of version control. */
    | 'versioning'
    /** Puts a failure in the past, or outside the agent's work. */
    | 'mended'
    | 'waiver'
    | 'skipping'
    | 'denial'
    /** Keeps the rest of its clause, or of its sentence, from being a claim. */
    | 'doubt'
    | 'condition'
    /** Ends the reach of a doubt, and joins the subjects of one verdict. */
    | 'clauseEnd'
    | 'joint'
    /** Stands around a subject without limiting it to a part. */
    | 'neutral'
    | 'whole'
    /** Shows that a subject is the object of some other verb: "added tests". */
    | 'otherVerb'
    /** The first group that matches is the number. */
    | 'passedCount'
    | 'failedCount'
    /** Heads a list of things still to do, or of commands that were run. */
    | 'planHeading'
    | 'ranHeading'
    /** Shows that a block of commands was run, and is not for the reader to run. */
    | 'pastHeading'
    /** Stands before the file that was changed. */
    | 'beforeFile',
    RegExp
  >;
}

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
  /** Whether a condition also covers the words before it. */
  conditionsReachBack: boolean;
  /** Whether a subclause's marker ends the words that it governs, and does not open them. */
  marksSubclauseAtEnd: boolean;
}
