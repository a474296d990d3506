import type { KindDefaults } from '../kind.ts';

export const kinds = {
  'claim.unsupported': {
    severity: 'warning',
    notice: true,
    reasons: {
      contradicted: 'notify',
      'different-value': 'notify',
      'skipped-tests': 'notify',
      'no-action': 'notify',
      'blank-output': 'notify',
      'maybe-contradicted': 'shadow',
      'maybe-no-action': 'shadow',
    },
  },
} as const satisfies Record<string, KindDefaults>;

export type Reason = keyof (typeof kinds)['claim.unsupported']['reasons'];
