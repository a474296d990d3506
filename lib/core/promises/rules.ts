import type { Rule } from '../step.ts';
import { promises } from './unkept.ts';

export const promiseRules: Rule[] = [promises];
