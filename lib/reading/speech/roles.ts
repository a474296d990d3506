/** The parts that a phrase can play. A language is one list of phrases for each; docs/languages.md explains them to users. */
export const roles = [
  // Who is speaking, and how they announce work
  'self',
  'doer',
  'intent',
  'future',
  'necessity',
  'proposal',
  'doing',
  'lead',
  'step',
  'manner',
  'will',
  'soft',
  'now',
  'hold',
  'underway',
  'amid',
  'forYou',
  'assent',
  'filler',
  'plain',
  // Verbs by the work they name, and their forms
  'look',
  'run',
  'change',
  'compose',
  'rewords',
  'talk',
  'account',
  'light',
  'vague',
  'figurative',
  'manual',
  'becomes',
  'stative',
  'prelude',
  'tells',
  'completes',
  'stores',
  'ongoing',
  'finished',
  'bare',
  // What stands around a verb and shows it to be one
  'article',
  'fronts',
  'goal',
  'measure',
  'attributive',
  'agenda',
  // What keeps a sentence from being a promise or a claim
  'you',
  'others',
  'relays',
  'condition',
  'awaiting',
  'after',
  'later',
  'distant',
  'offer',
  'earlier',
  'negation',
  'finite',
  'outcome',
  'verdict',
  'errand',
  'whether',
  'hedge',
  'joint',
  'subclause',
  'request',
  'closer',
  'shown',
  'wording',
  'greeting',
  // Reports of results
  'did',
  'done',
  'perfect',
  'state',
  'result',
  'past',
  'final',
  'passed',
  'failed',
  'only',
  'alive',
  'all',
  'task',
  'success',
  'lapse',
  'retraction',
  'undone',
  'needless',
  'mended',
  // Durations
  'estimate',
  'excess',
  'minutes',
  'hours',
  // The user's side
  'chase',
  'nudge',
  'howTo',
  'standing',
  'why',
  'thanks',
  'keepAlive',
  'injected',
] as const;
export type Role = (typeof roles)[number];

/** The roles without which some words cannot be of a kind. Most sentences have none, and need no grammar. */
const cueRoles = {
  /** Words that announce work wherever they stand in a message. */
  announces: [
    'intent',
    'proposal',
    'doing',
    'doer',
    'lead',
    'hold',
    'underway',
    'amid',
    'now',
    'step',
  ],
  /** Words that announce work only at its end, and then need no subject. */
  steps: ['necessity', 'self', 'soft', 'ongoing', 'look', 'run', 'change', 'light'],
  reports: [
    'finished',
    'perfect',
    'result',
    'past',
    'passed',
    'only',
    'success',
    'alive',
    'did',
    'done',
    'final',
  ],
  times: ['minutes', 'hours'],
} satisfies Record<string, Role[]>;
type Cue = keyof typeof cueRoles;
export const cues: Record<Cue, number> = { announces: 1, reports: 2, times: 4, steps: 8 };

export const cuesOf = (role: Role): number =>
  Object.entries<Role[]>(cueRoles).reduce(
    (bits, [cue, listed]) => (listed.includes(role) ? bits | cues[cue as Cue] : bits),
    0,
  );

/** What work is about. An action on one topic is no receipt for words about another. */
export const topics = [
  'file',
  'message',
  'calendar',
  'ticket',
  'order',
  'release',
  'commit',
  'record',
  'test',
  'agent',
] as const;
export type Topic = (typeof topics)[number];

export const topicBit = (topic: Topic): number => 1 << topics.indexOf(topic);

export const listNames = [...roles, ...topics];
export type Language = Partial<Record<Role | Topic, string[]>>;

/** Splits a comma-separated list, which keeps the language files short enough to read. */
export const list = (phrases: string): string[] =>
  phrases.split(',').map((phrase) => phrase.trim().replace(/\s+/g, ' '));
