export const severities = ['info', 'warning', 'critical'] as const;
export type Severity = (typeof severities)[number];

/** The defaults of one kind of signal. */
export interface KindDefaults {
  severity: Severity;
  /** A notice has no resolution: it is sent once, and listed as resolved. */
  notice: boolean;
  /** Every reason that a finding can give, with its mode. One that rests on a guess is `shadow`. */
  reasons: Record<string, 'notify' | 'shadow'>;
}
