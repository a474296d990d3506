import type { Rule } from '../step.ts';
import { delegation } from './delegation.ts';
import { silence } from './silence.ts';

export const silenceRules: Rule[] = [delegation, silence];
