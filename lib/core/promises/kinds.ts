import type { KindDefaults } from '../kind.ts';

export const kinds = {
  'promise.unkept': {
    severity: 'warning',
    notice: false,
    reasons: {
      'no-call': 'notify',
      'cut-stream': 'notify',
      stalled: 'notify',
      'only-read': 'notify',
      'no-op': 'notify',
      unrelated: 'notify',
      unfinished: 'notify',
      'failure-unsaid': 'notify',
    },
  },
  'promise.undisclosed': { severity: 'warning', notice: true, reasons: {} },
} as const satisfies Record<string, KindDefaults>;
