import {
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  unlinkSync,
  writeFileSync,
} from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { digest } from '../../formats/common/transcript.ts';
import type { Notes } from '../../formats/hooks/call.ts';

/** Undefined if the file is not there, or another process has just taken it. */
export function ifPresent<T>(use: () => T): T | undefined {
  try {
    return use();
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') return undefined;
    throw error;
  }
}

/** In hex any name is a safe file name, and prefixes and order survive. */
const fileOf = (name: string) => Buffer.from(name).toString('hex');

/** Named texts that processes share without a lock: each is a file, which appears whole. */
export class Folder implements Notes {
  readonly #path: string;

  constructor(path: string) {
    this.#path = path;
  }

  names(prefix = ''): string[] {
    const start = fileOf(prefix);
    return (ifPresent(() => readdirSync(this.#path)) ?? [])
      .filter((file) => file.startsWith(start) && !file.includes('.'))
      .sort()
      .map((file) => Buffer.from(file, 'hex').toString());
  }

  get(name: string): string | undefined {
    return ifPresent(() => readFileSync(join(this.#path, fileOf(name)), 'utf8'));
  }

  put(name: string, text: string): void {
    mkdirSync(this.#path, { recursive: true, mode: 0o700 });
    const draft = join(this.#path, `${process.pid}.draft`);
    writeFileSync(draft, text);
    renameSync(draft, join(this.#path, fileOf(name)));
  }

  /** Whether it was this call that removed it. */
  delete(name: string): boolean {
    return ifPresent(() => unlinkSync(join(this.#path, fileOf(name))) ?? true) ?? false;
  }

  take(prefix: string): string[] {
    return this.names(prefix).flatMap((name) => {
      const text = this.get(name);
      return text !== undefined && this.delete(name) ? [text] : [];
    });
  }
}

/** The last part is the version of what is kept there. */
const stateRoot = () =>
  join(process.env.XDG_STATE_HOME || join(homedir(), '.local', 'state'), 'debtwatch', 'hook-v1');

/** The hook's own folder for one thing of a kind, such as a session. */
export const folderOf = (kind: string, ...identity: string[]): Folder =>
  new Folder(join(stateRoot(), `${kind}-${digest(...identity)}`));

/** Removes the hook's folders in which nothing has changed since then. */
export function sweep(beforeMs: number): void {
  const root = stateRoot();
  for (const name of ifPresent(() => readdirSync(root)) ?? []) {
    const path = join(root, name);
    if ((ifPresent(() => statSync(path).mtimeMs) ?? beforeMs) < beforeMs)
      rmSync(path, { recursive: true, force: true });
  }
}
