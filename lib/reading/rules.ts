import type { Lexicon } from './speech/lexicon.ts';

export const toolClasses = [
  'read',
  'write',
  'outsideWrite',
  'highRisk',
  'delegation',
  'noop',
] as const;
export type ToolClass = (typeof toolClasses)[number];

/** The part of the rules file that changes how an event is read. */
export interface ReadingRules {
  readonly lexicon: Lexicon;
  /** The user's patterns for each class of tool, most specific level first. */
  readonly levels: { tools?: Partial<Record<ToolClass, string[]>> }[];
}
