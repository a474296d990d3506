import { deedsRule } from '../actions/deeds.ts';
import { actionsRule } from '../actions/running.ts';
import { claimRules } from '../claims/rules.ts';
import { coverageRule } from '../coverage.ts';
import { debtRules } from '../debt/rules.ts';
import { memoryRules } from '../memory/rules.ts';
import { promiseRules } from '../promises/rules.ts';
import { review } from '../review.ts';
import { silenceRules } from '../silence/rules.ts';
import type { Rule } from '../step.ts';
import { title } from '../title.ts';

/** Every rule, in the order in which they see an event. */
export const allRules: Rule[] = [
  coverageRule,
  actionsRule,
  title,
  review,
  ...debtRules,
  deedsRule,
  ...promiseRules,
  ...claimRules,
  ...silenceRules,
  // Last, since a verdict follows whatever the others did to a hypothesis.
  ...memoryRules,
];
