import type { Logger } from '../logger.ts';
import type { Settings } from '../settings.ts';
import { openFile } from './file.ts';
import { EmbeddedLog } from './log.ts';
import { embeddedRegistry } from './registry.ts';
import { embeddedStore } from './store.ts';

export async function openEmbedded(settings: Settings, logger: Logger) {
  const file = await openFile(settings.dataDir, settings.partitions);
  const log = new EmbeddedLog(file, settings.retentionMs, logger);
  const close = async () => {
    await log.close();
    await file.close();
  };
  return {
    log,
    store: embeddedStore(file),
    registry: embeddedRegistry(file),
    settings,
    logger,
    close,
  };
}
