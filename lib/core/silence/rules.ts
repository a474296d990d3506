import type { Rule } from '../step.ts';
import { chased } from './chased.ts';
import { delegationMissing } from './delegation-missing.ts';
import { overdue } from './overdue.ts';
import { unanswered } from './unanswered.ts';
import { waits } from './waits.ts';
import { openWork } from './work.ts';

/** The first two ask what was open before the event, and the last two what is open after it. */
export const silenceRules: Rule[] = [
  delegationMissing,
  chased,
  openWork,
  waits,
  unanswered,
  overdue,
];
