import type { Rule } from '../step.ts';
import { declarations } from './declarations.ts';
import { dependence } from './dependence.ts';
import { diagnoses } from './diagnoses.ts';
import { inference } from './premises/rule.ts';
import { retries } from './unearned.ts';

export const debtRules: Rule[] = [declarations, dependence, retries, inference, diagnoses];
