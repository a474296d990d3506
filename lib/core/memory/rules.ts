import type { Rule } from '../step.ts';
import { checksRule } from './checks.ts';
import { recalls } from './recalls.ts';
import { userWords } from './said.ts';
import { verdictsRule } from './verdicts.ts';

export const memoryRules: Rule[] = [userWords, checksRule, recalls, verdictsRule];
