import { setups as runtimes } from '../runtimes/setups.ts';
import { setups as telemetry } from '../telemetry/setups.ts';
import type { Setup } from './setup.ts';

export const setups: Setup[] = [...runtimes, ...telemetry];

/** What `debtwatch serve` needs for all of them. */
export const settings = Object.assign({}, ...setups.map((setup) => setup.settings));
