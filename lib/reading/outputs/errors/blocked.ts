import { fact } from '../../fact.ts';
import { limits } from '../../limits.ts';
import type { Result } from '../../readables.ts';

const blocked =
  /sandbox|operation not permitted|(?:requires|needs) approval|tool use was rejected|network is unreachable|error connecting to|temporary failure in name resolution|failed to establish a new connection: \[Errno (?:-\d|8)\]|could not resolve host(?:name)?:? (?:\w+\.)?(?:github|gitlab)\./i;

/**
 * Whether a sandbox, a permission prompt or the lack of a network stopped the call. Agents then ask
 * for leave and send the very same call again, which is how their runtimes are meant to be used.
 */
export const wasBlockedIn = fact(({ output }: Result) =>
  blocked.test(output.slice(0, limits.shortErrorChars)),
);
