import type { Rule } from '../step.ts';
import { proofs } from './proofs.ts';
import { recalls } from './recalls.ts';
import { verdictsRule } from './verdicts.ts';

export const memoryRules: Rule[] = [proofs, recalls, verdictsRule];
