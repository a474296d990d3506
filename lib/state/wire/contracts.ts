import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import type { Registry } from '../../platform/registry/registry.ts';

const read = (name: string): object =>
  JSON.parse(
    readFileSync(createRequire(import.meta.url).resolve(`debtwatch/schemas/${name}.avsc`), 'utf8'),
  );

/** The Avro schema of each topic that has one. */
export const contracts = {
  events: read('event'),
  signals: read('signal'),
  memory: read('memory'),
};

export type ContractTopic = keyof typeof contracts;

export async function registerSchemas(registry: Registry): Promise<void> {
  for (const [topic, schema] of Object.entries(contracts))
    await registry.register(topic as ContractTopic, schema);
}
