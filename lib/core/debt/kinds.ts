import type { KindDefaults } from '../kind.ts';

export const kinds = {
  'debt.exposure': { severity: 'warning', notice: false, reasons: {} },
  'debt.persistence': { severity: 'critical', notice: false, reasons: {} },
  'verification.refused': { severity: 'warning', notice: true, reasons: {} },
  'retry.unearned': { severity: 'critical', notice: true, reasons: {} },
} as const satisfies Record<string, KindDefaults>;
