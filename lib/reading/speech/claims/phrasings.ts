import { fileNamesOf } from '../../outputs/edits.ts';
import { matchesOf } from '../../outputs/matches.ts';
import type { Assertion, Group, Phrasing } from './assertion.ts';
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

function claimsOf(
  { pattern, claims }: Phrasing,
  match: RegExpExecArray,
  statement: Statement,
  patterns: Patterns,
): Assertion[] {
  const { text, code } = statement;
  // A phrasing that starts the sentence has its doubts inside.
  const before = text.slice(0, match.index + (pattern.source.includes('^.') ? match[0].length : 0));
  if (isDoubted(before, patterns) || isDenied(before, patterns)) return [];
  if (claims.about === 'edit') return [{ ...claims, files: filesOf(statement, patterns) }];
  if (claims.about === 'commit' || claims.about === 'push')
    return [{ ...claims, loose: !holds(text, patterns.versioning) }];
  if (claims.about === 'tests' && claims.implied)
    return [{ ...claims, ...countsOf(text, patterns) }];
  if (claims.about !== 'run' || claims.implied) return [claims];
  const commands = code.slice(text.slice(0, match.index).split('§').length - 1);
  return commands.flatMap(claimsOfCommand).map((claim) => ({ ...claim, onlyRan: claims.onlyRan }));
}

/** What a statement claims in the set ways of its language. */
export function phrasedIn(statement: Statement, group: Group, patterns: Patterns): Assertion[] {
  const found: Assertion[] = [];
  for (const phrasing of patterns.phrasings[group]) {
    const match = phrasing.pattern.exec(statement.text);
    if (match) found.push(...claimsOf(phrasing, match, statement, patterns));
  }
  return found;
}
