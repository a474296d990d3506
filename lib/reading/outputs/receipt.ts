/** `checks` is a task such as `make check`, which may run any of the others. */
export const checkKinds = ['tests', 'build', 'lint', 'format', 'types', 'checks'] as const;
export const deliveryKinds = [
  'commit',
  'push',
  'merge',
  'pull-request',
  'issue',
  'comment',
  'release',
] as const;
export type CheckKind = (typeof checkKinds)[number];
export type DeliveryKind = (typeof deliveryKinds)[number];
export type Kind = CheckKind | DeliveryKind;

export const isCheck = (kind: string): kind is CheckKind => checkKinds.includes(kind as CheckKind);
export const isDelivery = (kind: string): kind is DeliveryKind =>
  deliveryKinds.includes(kind as DeliveryKind);

/** Errors count as failed tests. */
export interface Tally {
  passed?: number;
  failed?: number;
  skipped?: number;
}

/** What one result shows to have happened. Its counts are summed over all tallies of the run. */
export interface Receipt extends Tally {
  kind: Kind;
  /** Undefined when the result does not say, as while the command is still running. */
  ok: boolean | undefined;
  /** It is not the whole story: a branch was pushed though a tag was refused, or tallies were cut out. */
  partial?: boolean;
  /** No known tool's own words say that it failed, so it may never have started. */
  vague?: boolean;
  /** The line of output that says how it went. */
  line?: string;
  /** The first lines that name what failed, without numbers, so that two runs can be compared. */
  failures?: string[];
  /** What it made: commit hashes, or the number of a pull request or an issue as `#12`. */
  references?: string[];
}

/** A line that a tool prints. */
export interface Line {
  /** Matched from the line's first character that is not a space. Its one group is a reference. */
  pattern: RegExp;
  /** Without one, the line is about whatever the call attempted, as a compiler's message is. */
  kind?: Kind;
  /**
   * `tally`: it counts tests, and is added to the others. `total`: it counts all tests so far.
   * `detail`: it names one failure. `nothing`: it only looks like one of those.
   */
  says: 'ok' | 'failed' | 'detail' | 'tally' | 'total' | 'nothing';
}

/** The tools of one language or service. */
export interface Family {
  /** What a command sets out to do. Matched from the program's name, after runners such as `npx`. */
  commands: Partial<Record<Kind, RegExp>>;
  /** Programs that run the project's named tasks, as in `npm run lint`. */
  taskRunners?: RegExp;
  /** Commands that neither check nor deliver anything. */
  inert?: RegExp;
  lines: Line[];
}
