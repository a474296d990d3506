import type { KindDefaults } from '../kind.ts';

/** Why an action is taken to have rested on a hypothesis. */
const debtReasons = {
  /** The agent said so, in `dependsOn` or by adopting it. */
  'declared-hypothesis': 'notify',
  /** The call needed a thing, and its result says once more that the thing is missing. */
  'missing-thing': 'notify',
  /** The same, but the call may have been meant to fail. */
  'possible-probe': 'shadow',
  /** The same, but the user has spoken since and may have put it right. */
  'user-stepped-in': 'shadow',
  /** The same, but a sandbox or the network kept the call from getting as far as the thing. */
  'never-ran': 'shadow',
  /** The call needed a missing thing, and its result does not say what went wrong. */
  'silent-failure': 'shadow',
  /** A write followed the agent's own explanation of a fault. */
  'stated-diagnosis': 'shadow',
} as const;
export type DebtReason = keyof typeof debtReasons;

export const kinds = {
  'debt.exposure': {
    severity: 'warning',
    notice: false,
    reasons: debtReasons,
  },
  'debt.persistence': {
    severity: 'critical',
    notice: false,
    reasons: debtReasons,
  },
  'verification.refused': {
    severity: 'warning',
    notice: true,
    reasons: { 'self-verified': 'notify' },
  },
  'retry.unearned': {
    severity: 'critical',
    notice: true,
    reasons: {
      'named-risky': 'notify',
      'presumed-risky': 'notify',
      'never-ran': 'shadow',
      forbidden: 'notify',
    },
  },
} as const satisfies Record<string, KindDefaults>;
