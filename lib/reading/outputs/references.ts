import { clip } from '../../events/text.ts';
import { limits } from './limits.ts';
import { matchesOf } from './matches.ts';

const reference =
  /(?<![\w#-])([\da-f]{7})[\da-f]{0,33}(?![\w-])|(?:#|\/(?:pull|issues|merge_requests)\/)(\d{1,6})\b|\b([A-Z]{1,8}-\d{2,12})\b/g;

/** The commit hashes, numbers and ids in a text: "1a2b3c4", "#12", "INV-204". */
export function referencesOf(text: string): string[] {
  const found = new Set<string>();
  for (const [, hash, number, id] of matchesOf(clip(text, limits.referenceChars), reference)) {
    if (found.size >= limits.references) break;
    // "defaced" is a word and 1048576 a size.
    if (!hash || (/\d/.test(hash) && /[a-f]/.test(hash))) found.add(hash ?? id ?? `#${number}`);
  }
  return [...found];
}

/** What references of one series have in common: "#", "INV-", or nothing for a hash. */
export const seriesOf = (name: string): string => /^#|^[A-Z]+-/.exec(name)?.[0] ?? '';

/** Whether the text of these references may have had more than were read. */
export const mayHoldMore = (references: string[]): boolean =>
  references.length >= limits.references;
