import { fileNamesOf } from '../../outputs/edits.ts';
import { matchesOf } from '../../outputs/matches.ts';
import type { Assertion } from './assertion.ts';
import { claimsOfCommand, countsOf, isDenied, isDoubted } from './checks.ts';
import type { Statement } from './statements.ts';
import { holds, type Patterns } from './wording.ts';

/** The files that a statement says were changed: "added a note to README.md", but not "as in app.ts". */
function filesOf({ text, code }: Statement, { beforeFile }: Patterns): string[] {
  let spans = 0;
  return matchesOf(text, /§|[\w./\\-]{1,200}/g).flatMap(({ index, 0: word }) => {
    const name = word === '§' ? (code[spans++] ?? '') : word;
    if (!name.includes('.') || name.includes(' ')) return [];
    return holds(text.slice(Math.max(index - 40, 0), index), beforeFile) ? fileNamesOf(name) : [];
  });
}

/** What a statement claims in the set ways of its language. */
export function phrasedIn(statement: Statement, patterns: Patterns): Assertion[] {
  const { text, code } = statement;
  return patterns.phrasings.flatMap(({ pattern, claims }): Assertion[] => {
    const match = pattern.exec(text);
    if (!match) return [];
    const end = match.index + match[0].length;
    // A phrasing that starts the sentence has its doubts inside.
    const before = text.slice(0, pattern.source.includes('^.') ? end : match.index);
    if (isDoubted(before, patterns) || isDenied(before, patterns)) return [];
    if (claims.about === 'edit') return [{ about: 'edit', files: filesOf(statement, patterns) }];
    if (claims.about === 'commit' || claims.about === 'push')
      return [{ ...claims, loose: !holds(text, patterns.versioning) }];
    if (claims.about === 'tests' && claims.implied)
      return [{ ...claims, ...countsOf(text, patterns) }];
    if (claims.about !== 'run' || claims.implied) return [claims];
    const commands = code.slice(text.slice(0, match.index).split('§').length - 1);
    return commands
      .flatMap(claimsOfCommand)
      .map((claim) => ({ ...claim, onlyRan: claims.onlyRan }));
  });
}
