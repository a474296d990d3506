import { fact } from '../fact.ts';
import type { Result } from '../readables.ts';
import { refusalOf } from './answers.ts';
import { limits } from './limits.ts';
import { lineAt } from './lines.ts';
import { matchesOf } from './matches.ts';

/** How programs say that they stopped. */
const errorLine =
  /^[ \t]{0,8}(?:[\w.]{0,60}(?:Error|Exception)\b:|(?:error|fatal|panic)\b(?![ \t]+\w)|Traceback \(most|[⨯✗✘] )|: (?:No such file or directory|Permission denied|command not found|no such host)|\bexit(?: code)?[:=] ?[1-9]\d{0,2}\r?$/gim;
const troubleWord =
  /error|exception|fail|fatal|denied|refused|rejected|not (?:found|permitted)|no such|cannot|could not|unable|timed? ?out|abort|[错錯][误誤]|失[败敗]|找不到|[无無]法/gi;

function lastLineWith(pattern: RegExp, text: string): string | undefined {
  const match = matchesOf(text, pattern).at(-1);
  return match && lineAt(text, match.index);
}

export const refusalIn = fact(({ output }: Result) => refusalOf(output));

/**
 * The line in which a result says that something went wrong. Words such as "failed" count only
 * with a failing exit code; without one, the line has to have the form of an error.
 */
export const troubleIn = fact((result: Result): string | undefined => {
  const { outcome, output } = result;
  const end = output.slice(-limits.endChars);
  const line = refusalIn(result) ?? lastLineWith(errorLine, end);
  return line ?? (outcome === 'failed' ? lastLineWith(troubleWord, end) : undefined);
});
