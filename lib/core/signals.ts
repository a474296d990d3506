import type { Citation } from './citation.ts';
import { kinds as claimKinds } from './claims/kinds.ts';
import { kinds as debtKinds } from './debt/kinds.ts';
import type { Status } from './debt/status.ts';
import type { Severity } from './kind.ts';
import { kinds as promiseKinds } from './promises/kinds.ts';
import { kinds as silenceKinds } from './silence/kinds.ts';

export const kinds = { ...debtKinds, ...promiseKinds, ...claimKinds, ...silenceKinds };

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
