import type { Use } from '../shell/uses.ts';

/**
 * The kinds of thing that an action can take for granted. Each is the prefix of its hypotheses' ids.
 * When a line of output fits several, the first whose thing the call needed wins.
 */
export const kindNames = [
  ...(['tool', 'container', 'service', 'resource', 'ref', 'table', 'column', 'database'] as const),
  ...(['package', 'target', 'library', 'module', 'symbol', 'flag'] as const),
  ...(['endpoint', 'path', 'command', 'id', 'thing'] as const),
] as const;
export type KindName = (typeof kindNames)[number];

/** What Debtwatch knows about one kind of thing that an action can take for granted. */
export interface Kind {
  /** The hypothesis's statement, with `%` for the name. */
  statement: string;
  /** Whether the command itself names the thing as something that it uses. */
  needs(use: Use, name: string): boolean;
  /** It only asks whether the thing is there. */
  asks?(use: Use, name: string): boolean;
  /** It is aimed at making the thing exist. */
  repairs?(use: Use, name: string): boolean;
  /** It could bring the thing about without aiming at it, so the next use is a fair test. */
  excuses?(use: Use, name: string): boolean;
  /** It writes code that itself relies on the thing, and so is no edit that could do away with the need. */
  relies?(use: Use, name: string): boolean;
  /** It sets off work after which such things appear by themselves, so uses are polling for a while. */
  starts?(use: Use): boolean;
  /** What a refutation is confined to, such as a directory or an interpreter. A use elsewhere is a repair. */
  scope?(use: Use, name: string): string[];
  /** The same name in another scope is another thing, and a use of it says nothing. */
  confined?: boolean;
  /** A person can put it right between two turns without saying so, such as by saving a file. */
  changesOutside?: boolean;
  /** Code that a command runs can need it, though the line does not name it. */
  indirect?: boolean;
  /** The name as the call has it, given what the error said. Undefined if the error is about nothing in the call. */
  named?(use: Use, said: string | undefined, line: string): string | undefined;
  /** Whether an error about `said` is also one about `name`. By default they have to be equal. */
  covers?(name: string, said: string): boolean;
}
