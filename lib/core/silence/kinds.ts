import type { KindDefaults } from '../kind.ts';

export const kinds = {
  'silence.unanswered': {
    severity: 'critical',
    notice: false,
    reasons: { 'no-reply': 'notify', 'maybe-permission': 'shadow', 'awaits-subagent': 'shadow' },
  },
  'silence.overdue': {
    severity: 'warning',
    notice: false,
    reasons: {
      'mid-turn': 'notify',
      'unkept-promise': 'notify',
      'open-task': 'notify',
      'unreported-result': 'notify',
      'maybe-permission': 'shadow',
      'awaits-subagent': 'shadow',
      'awaits-job': 'shadow',
    },
  },
  'silence.chased': {
    severity: 'warning',
    notice: false,
    reasons: {
      'mid-turn': 'notify',
      'unkept-promise': 'notify',
      'open-task': 'notify',
      'unreported-result': 'notify',
      'awaits-subagent': 'notify',
      'awaits-job': 'notify',
    },
  },
  'delegation.missing': {
    severity: 'warning',
    notice: true,
    reasons: { 'long-task': 'notify', 'many-writes': 'notify' },
  },
} as const satisfies Record<string, KindDefaults>;
