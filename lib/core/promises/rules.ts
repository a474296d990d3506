import type { Rule } from '../step.ts';
import { promises } from './follow.ts';
import { undisclosed } from './undisclosed.ts';

export const promiseRules: Rule[] = [promises, undisclosed];
