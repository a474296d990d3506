import type { KindDefaults } from '../kind.ts';

export const kinds = {
  'claim.unsupported': { severity: 'warning', notice: true, reasons: {} },
} as const satisfies Record<string, KindDefaults>;
