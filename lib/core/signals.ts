import type { Status } from './debt/hypotheses.ts';
import type { Citation } from './evidence.ts';

export const severities = ['info', 'warning', 'critical'] as const;
export type Severity = (typeof severities)[number];

/** Each kind with its default severity. A notice has no resolution: it is sent once, and listed as resolved. */
export const kinds = {
  'debt.exposure': { severity: 'warning', notice: false },
  'debt.persistence': { severity: 'critical', notice: false },
  'verification.refused': { severity: 'warning', notice: true },
  'retry.unearned': { severity: 'critical', notice: true },
  'promise.unkept': { severity: 'warning', notice: false },
  'promise.undisclosed': { severity: 'warning', notice: true },
  'claim.unsupported': { severity: 'warning', notice: true },
  'silence.unanswered': { severity: 'critical', notice: false },
  'silence.overdue': { severity: 'warning', notice: false },
  'silence.chased': { severity: 'warning', notice: false },
  'delegation.missing': { severity: 'warning', notice: true },
} as const satisfies Record<string, { severity: Severity; notice: boolean }>;

export type Kind = keyof typeof kinds;
export const kindNames = Object.keys(kinds) as Kind[];
export const isKind = (name: string): name is Kind => Object.hasOwn(kinds, name);

/** What a rule found: enough to act on without a look-up. */
export interface Finding {
  /** One sentence for a person. */
  summary: string;
  /** The agent's own words. */
  quote?: string;
  /** Why, as a short fixed word, such as `cut-stream`. */
  reason?: string;
  hypothesis?: {
    id: string;
    statement: string;
    status: Status;
    exposure: number;
    persistence: number;
    momentum: number;
  };
  evidence?: Citation[];
  /** Ids of the events behind it. */
  events: string[];
}

export interface Incident extends Finding {
  /** Unique in a deployment, and the same on every replay. */
  incident: string;
  kind: Kind;
  subject: string;
  state: 'open' | 'resolved' | 'lapsed';
  /** Severity, mode and `backfill` are fixed when it opens, so that whoever was told of it is also told of its end. */
  severity: Severity;
  mode: 'shadow' | 'notify';
  backfill: boolean;
  enforcement: 'none';
  /** Session times. */
  openedAt?: string;
  closedAt?: string;
  resolution?: string;
  /** The version of the rules and settings behind its latest signal. */
  rules: string;
}

/** One change of an incident. Signals arrive at least once; `id` tells a repeat. */
export interface Signal extends Incident {
  id: string;
  change: 'opened' | 'updated' | 'resolved' | 'lapsed' | 'notice';
  /** Counts the incident's signals from 1. */
  ordinal: number;
  tenant: string;
  session: string;
  agent: string;
  project?: string;
}
