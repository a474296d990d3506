import { describe } from 'vitest';
import { kafkaEnv } from '../servers/index.ts';
import { logContract } from './log-contract.ts';
import { storeContract } from './store-contract.ts';

describe('the Kafka Log', () => logContract(kafkaEnv));
describe('the Redis Store', () => storeContract(kafkaEnv));
