import { readSettings, type Settings } from '../platform/settings.ts';

export interface Connection {
  /** `DEBTWATCH_*` settings for Kafka and the schema registry, which take the place of those in the environment. */
  env?: Record<string, string | undefined>;
}

export function settingsOf({ env }: Connection): Settings {
  const given = { ...process.env, ...env };
  // A service needs Redis along with Kafka, and its settings insist on that. The SDK never opens the Store.
  return readSettings({
    ...given,
    DEBTWATCH_REDIS_URL: given.DEBTWATCH_KAFKA_BROKERS?.trim() && 'rediss://unused',
  });
}
