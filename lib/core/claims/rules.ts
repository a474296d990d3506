import type { Rule } from '../step.ts';
import { editsRule } from './edits.ts';
import { outputsRule } from './outputs.ts';
import { receiptsRule } from './receipts.ts';
import { claims } from './unsupported.ts';

export const claimRules: Rule[] = [receiptsRule, editsRule, outputsRule, claims];
