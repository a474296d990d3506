import type { KindDefaults } from '../kind.ts';

export const kinds = {
  'silence.unanswered': { severity: 'critical', notice: false, reasons: {} },
  'silence.overdue': { severity: 'warning', notice: false, reasons: {} },
  'silence.chased': { severity: 'warning', notice: false, reasons: {} },
  'delegation.missing': { severity: 'warning', notice: true, reasons: {} },
} as const satisfies Record<string, KindDefaults>;
