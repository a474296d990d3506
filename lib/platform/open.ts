import { archiveOf } from './archive/open.ts';
import type { Log } from './log/log.ts';
import type { Logger } from './logger.ts';
import type { Registry } from './registry/registry.ts';
import type { Settings } from './settings.ts';
import type { Store } from './store/store.ts';

/** All that a service runs on. */
export interface Platform {
  log: Log;
  store: Store;
  registry: Registry;
  settings: Settings;
  logger: Logger;
  /** Stops any consumer that still runs, then lets go of the servers or the file. */
  close(): Promise<void>;
}

/** Clients are imported here and not before, so that a command loads only those that it uses. */
async function openServers(settings: Settings, logger: Logger): Promise<Platform> {
  if (settings.embedded) return (await import('./embedded/open.ts')).openEmbedded(settings, logger);
  const registry = (await import('./registry/confluent.ts')).schemaRegistry(settings);
  // The log holds no connection until it is used, so there is nothing to close if Redis then fails.
  const log = await (await import('./kafka/log.ts')).openKafka(settings, logger);
  const store = await (await import('./redis/store.ts')).openRedis(settings, logger);
  const close = async () => {
    await log.close();
    await store.close();
  };
  return { log, store, registry, settings, logger, close };
}

export const openPlatform = async (settings: Settings, logger: Logger) => ({
  ...(await openServers(settings, logger)),
  archive: archiveOf(settings),
});
