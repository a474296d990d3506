import { waits } from '../calls/code.ts';
import { edits, handsOver, isSpeech, mentions, runsCode, textOf, type Use } from '../shell/uses.ts';
import type { Kind } from './kind.ts';

/** It edits, creates, installs or waits, so what was missing before may be there now. */
export const mayChangeAnything = (use: Use): boolean =>
  edits(use) ||
  waits(use) ||
  handsOver(use) ||
  /\b(?:create|alter|add|install|register|mkdir|export)/i.test(
    `${use.name.replaceAll('_', ' ')} ${use.args.slice(0, 4).join(' ')}`,
  );

/** Something of no known kind, which errors keep calling missing. Not knowing what would repair it, much excuses another try. */
export const thing: Kind = {
  statement: '% can be used',
  changesOutside: true,
  needs: (use, name) =>
    (use.fields !== undefined || runsCode(use)) && !isSpeech(use) && mentions(textOf(use), name),
  asks: (use) => use.fields !== undefined && /exist|check|status|poll|wait/i.test(use.name),
  excuses: (use) => mayChangeAnything(use) || (!use.fields && runsCode(use)),
};
