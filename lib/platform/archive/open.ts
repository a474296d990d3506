import { join } from 'node:path';
import type { Settings } from '../settings.ts';
import type { Archive } from './archive.ts';
import { folderArchive } from './folder.ts';
import { s3Archive } from './s3.ts';

/** The archive that the settings name. On Redis there is none by default, since replicas share no folder. */
export function archiveOf(settings: Settings): Archive | undefined {
  const { archiveUrl: url, archiveRegion: region, archiveDir } = settings;
  const { archiveAccessKey: accessKeyId = '', archiveSecretKey: secretAccessKey = '' } = settings;
  if (url) return s3Archive({ url, region, accessKeyId, secretAccessKey });
  if (archiveDir) return folderArchive(archiveDir);
  return settings.embedded ? folderArchive(join(settings.dataDir, 'archive')) : undefined;
}
