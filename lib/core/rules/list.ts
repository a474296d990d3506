import { deedsRule } from '../actions/deeds.ts';
import { actionsRule } from '../actions/running.ts';
import { outputsRule } from '../claims/outputs.ts';
import { claims } from '../claims/unsupported.ts';
import { coverageRule } from '../coverage.ts';
import { declarations } from '../debt/declarations.ts';
import { dependence } from '../debt/dependence.ts';
import { premises } from '../debt/premises/rule.ts';
import { retries } from '../debt/retries.ts';
import { dismissal } from '../incidents.ts';
import { proofs } from '../memory/proofs.ts';
import { recalls } from '../memory/recalls.ts';
import { verdictsRule } from '../memory/verdicts.ts';
import { promises } from '../promises/unkept.ts';
import { delegation } from '../silence/delegation.ts';
import { silence } from '../silence/silence.ts';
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
  deedsRule,
  outputsRule,
  promises,
  claims,
  delegation,
  silence,

  // Memory, last, since a verdict follows whatever the others did to a hypothesis
  proofs,
  recalls,
  verdictsRule,
];
