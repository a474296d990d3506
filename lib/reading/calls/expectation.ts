import { mark } from '../../events/redaction.ts';
import type { Result } from '../readables.ts';

/** Whether the result surely lacks the expected text, which could also be among what was redacted. */
export const lacks = ({ output }: Result, expected: string): boolean =>
  !output.includes(expected) && !output.includes(mark);
