import { describe } from 'vitest';
import { embeddedEnv } from '../servers/index.ts';
import { logContract } from './log-contract.ts';
import { storeContract } from './store-contract.ts';

describe('the embedded Log', () => logContract(embeddedEnv));
describe('the embedded Store', () => storeContract(embeddedEnv));
