import type { Rule } from '../step.ts';
import { declarations } from './declarations.ts';
import { dependence } from './dependence.ts';
import { premises } from './premises/rule.ts';
import { retries } from './retries.ts';

export const debtRules: Rule[] = [declarations, dependence, retries, premises];
