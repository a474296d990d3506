import { randomUUID } from 'node:crypto';
import { mkdir, open, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import type { Archive } from './archive.ts';

/** A new name only survives a power cut once the folder that lists it is on disk. */
async function flush(folder: string): Promise<void> {
  if (process.platform === 'win32') return;
  const handle = await open(folder);
  await handle.sync().finally(() => handle.close());
}

export function folderArchive(given: string): Archive {
  const root = resolve(given);
  return {
    async put(name, bytes) {
      const path = join(root, name);
      const partial = `${path}.${randomUUID()}`;
      const firstMade = await mkdir(dirname(path), { recursive: true, mode: 0o700 });
      try {
        await writeFile(partial, bytes, { flush: true });
        await rename(partial, path);
      } finally {
        await rm(partial, { force: true });
      }
      for (let entry = path; entry.length >= (firstMade ?? path).length; entry = dirname(entry))
        await flush(dirname(entry));
    },
    get: (name) =>
      readFile(join(root, name)).catch((error: NodeJS.ErrnoException) => {
        if (error.code === 'ENOENT') return undefined;
        throw error;
      }),
    removeFolder: (folder) => rm(join(root, folder), { recursive: true, force: true }),
  };
}
