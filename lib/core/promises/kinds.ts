import type { KindDefaults } from '../kind.ts';

export const kinds = {
  'promise.unkept': { severity: 'warning', notice: false, reasons: {} },
  'promise.undisclosed': { severity: 'warning', notice: true, reasons: {} },
} as const satisfies Record<string, KindDefaults>;
