import type { Rule } from '../step.ts';
import { outputsRule } from './outputs.ts';
import { claims } from './unsupported.ts';

export const claimRules: Rule[] = [outputsRule, claims];
