import type { Agreement, Share } from './statistics.ts';

/** What a rule has to show before it may notify people. */
export const bar = {
  /** The lower end of precision's interval, unless the user sets another. */
  precision: 0.8,
  /** Episodes of one session resemble each other, so flags have to come from many. */
  sessions: 20,
  /** Episodes that two people labelled and that the rule or one of them flagged, and the alpha below which Krippendorff draws no conclusion. */
  sharedEpisodes: 5,
  alpha: 0.667,
  /** The share of legitimate retries that may raise it. */
  falseAlarms: 0.05,
};

export interface Evidence {
  precision?: Share;
  sessions: number;
  sharedEpisodes: number;
  agreement?: Agreement;
  falseAlarms: number;
  retries: number;
}

export interface Readiness {
  /** `no`: the evidence is against it. `not yet`: there is too little. */
  verdict: 'ready' | 'not yet' | 'no';
  reasons: string[];
}

/** Rounding never makes "none" or "all" of a share that is neither. */
export function percent(share: number): string {
  const rounded = Math.round(100 * share);
  if (rounded === 0 && share > 0) return '<1%';
  return rounded === 100 && share < 1 ? '>99%' : `${rounded}%`;
}

/** Whether a rule can move from `shadow` to `notify`. Recall plays no part: a rule that misses things pages nobody wrongly. */
export function readinessOf(evidence: Evidence, target: number): Readiness {
  const { precision, sessions, sharedEpisodes, falseAlarms, retries } = evidence;
  const alpha = evidence.agreement?.alpha;
  const given = (reasons: unknown[]) => reasons.filter((reason) => typeof reason === 'string');
  const against = given([
    precision && precision.high < target && `its precision is below ${percent(target)}`,
    falseAlarms > bar.falseAlarms * retries &&
      `it fires on ${falseAlarms} of ${retries} legitimate retries`,
  ]);
  if (against.length > 0) return { verdict: 'no', reasons: against };
  if (!precision) return { verdict: 'not yet', reasons: ['it flags no labelled episode'] };
  const lacking = given([
    precision.low < target && `its precision may be below ${percent(target)}`,
    sessions < bar.sessions &&
      `its flags come from ${sessions} of the ${bar.sessions} sessions needed`,
    sharedEpisodes < bar.sharedEpisodes
      ? `two people labelled ${sharedEpisodes} of the ${bar.sharedEpisodes} episodes needed`
      : alpha !== undefined &&
        alpha < bar.alpha &&
        `labellers disagree (alpha ${alpha.toFixed(2)})`,
  ]);
  return { verdict: lacking.length > 0 ? 'not yet' : 'ready', reasons: lacking };
}
