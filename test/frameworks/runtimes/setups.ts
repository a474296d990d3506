import type { Setup } from '../common/setup.ts';

export const setups: Setup[] = [];
