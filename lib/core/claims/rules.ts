import type { Rule } from '../step.ts';
import { outputsRule } from './outputs.ts';
import { receiptsRule } from './receipts.ts';
import { claims } from './unsupported.ts';

export const claimRules: Rule[] = [receiptsRule, outputsRule, claims];
