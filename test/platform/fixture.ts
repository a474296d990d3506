import { onTestFinished } from 'vitest';
import { createLogger } from '../../lib/platform/logger.ts';
import { openPlatform } from '../../lib/platform/open.ts';
import { readSettings } from '../../lib/platform/settings.ts';

/** A platform that is closed when the test ends. */
export async function open(env) {
  const platform = await openPlatform(
    readSettings(env),
    createLogger(process.env.TEST_LOG_LEVEL ?? 'silent'),
  );
  onTestFinished(() => platform.close());
  return platform;
}

export const record = (text, partition = undefined, key = 'k') => ({
  key,
  value: Buffer.from(text),
  partition,
});

export async function readAll(log, topic = 'events') {
  const all = [];
  for await (const { partition, records } of log.read(topic))
    all.push(...records.map((found) => ({ ...found, partition })));
  return all;
}

export const texts = (records) => records.map(({ value }) => value.toString());

/** A claimant that notes what it is given. */
export function witness(overrides = {}) {
  const seen = { records: [], owned: new Set(), claims: [], idled: new Set() };
  const claimant = {
    async claim(partition) {
      seen.owned.add(partition);
      seen.claims.push(partition);
      return overrides.claim?.(partition);
    },
    async handle(partition, records, end) {
      await overrides.handle?.(partition, records, end);
      seen.records.push(...records);
    },
    async idle(partition) {
      await overrides.idle?.(partition);
      seen.idled.add(partition);
    },
    release: (partition) => seen.owned.delete(partition),
  };
  return { seen, claimant };
}
