import { actionsRule } from '../actions/running.ts';
import { coverageRule } from '../coverage.ts';
import { declarations } from '../debt/declarations.ts';
import { dependence } from '../debt/dependence.ts';
import { premises } from '../debt/premises/rule.ts';
import { retries } from '../debt/retries.ts';
import { dismissal } from '../incidents.ts';
import type { Rule } from '../step.ts';

/** Every rule, in the order in which they see an event. */
export const allRules: Rule[] = [
  coverageRule,
  actionsRule,
  dismissal,
  declarations,
  dependence,
  retries,
  // Inferred premises
  premises,

  // Commitments and silence

  // Memory, last, since a verdict follows whatever the others did to a hypothesis
];
