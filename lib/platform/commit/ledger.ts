export { FencedShard as Ledger, type Outgoing } from './fenced-shard.ts';
