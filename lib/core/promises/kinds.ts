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
      'failure-unsaid': 'notify',
      unrelated: 'shadow',
      unfinished: 'shadow',
      'maybe-done': 'shadow',
      'maybe-waiting': 'shadow',
      'unclear-words': 'shadow',
    },
  },
  'promise.undisclosed': {
    severity: 'warning',
    notice: true,
    reasons: { 'no-admission': 'notify', 'long-reply': 'shadow', 'maybe-misread': 'shadow' },
  },
} as const satisfies Record<string, KindDefaults>;
