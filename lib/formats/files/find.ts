import { readdir, realpath, stat } from 'node:fs/promises';
import { extname, join, resolve } from 'node:path';

/** Packed files and OpenClaw's database count, so that what cannot be read is named. */
const runName = /\.(?:json|jsonl|ndjson)(?:\.(?:zst|gz|xz|bz2|zip))?$|^openclaw-agent\.sqlite$/i;
/** What log rotation, or a reset in OpenClaw, makes of a run's name. */
const retiredName = /\.(?:jsonl|ndjson)(?:[.-]\d[\d-]*|\.(?:reset|deleted)\.\d[\w.-]*)(?:\.gz)?$/i;
const sidecarName =
  /\.(?:trajectory\.jsonl|checkpoint\.[\w-]+\.jsonl|meta\.json$)|^journal\.jsonl$|^\._/i;

const isNamedLikeRun = (name: string) =>
  (runName.test(name) || retiredName.test(name)) && !sidecarName.test(name);

export interface Found {
  path: string;
  /** It was asked for by name, and not come upon in a folder. */
  named: boolean;
}

/** Walks folders through their links, and gives each file once however many ways lead to it. */
class Walk {
  readonly #folders = new Set<string>();
  /** By real path. */
  readonly files = new Map<string, Found>();

  #add(path: string, real: string, named = false): void {
    if (named || !this.files.has(real)) this.files.set(real, { path, named });
  }

  /** What cannot be looked at is passed on, so that reading it names the cause. */
  async visit(path: string, name?: string): Promise<void> {
    const real = await realpath(path).catch(() => resolve(path));
    const target = await stat(path).catch(() => undefined);
    if (target?.isDirectory()) await this.#list(path, real).catch(() => this.#add(path, real));
    else if (name === undefined) this.#add(path, real, true);
    // A broken link with no extension probably led to a folder.
    else if (
      target ? target.isFile() && isNamedLikeRun(name) : isNamedLikeRun(name) || !extname(name)
    )
      this.#add(path, real);
  }

  async #list(folder: string, real: string): Promise<void> {
    if (this.#folders.has(real)) return;
    this.#folders.add(real);
    const entries = await readdir(folder, { withFileTypes: true });
    for (const entry of entries.sort((a, b) => (a.name < b.name ? -1 : 1))) {
      const { name } = entry;
      if (name === 'node_modules' || name === '.git') continue;
      if (entry.isDirectory() || entry.isSymbolicLink()) await this.visit(join(folder, name), name);
      else if (entry.isFile() && isNamedLikeRun(name))
        this.#add(join(folder, name), join(real, name));
    }
  }
}

/** The files among these paths, and those below the folders that are named like runs, in order. */
export async function findFiles(paths: readonly string[]): Promise<Found[]> {
  const walk = new Walk();
  for (const path of paths) await walk.visit(path);
  return [...walk.files.values()];
}
