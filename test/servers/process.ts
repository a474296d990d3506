import { type ChildProcess, execFile, spawn } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { until } from './wait.ts';

export const root = resolve(import.meta.dirname, '../..');
export const run = promisify(execFile);

const running = new Set<Server>();
const folders: string[] = [];

/** A folder that is removed after the test file. */
export function tempDir(): string {
  const folder = mkdtempSync(join(tmpdir(), 'debtwatch-'));
  folders.push(folder);
  return folder;
}

/** A child process that a test can kill, freeze and start again, on the same ports and data. */
export class Server {
  /** The latest of what it wrote, on both streams. */
  output = '';
  /** Its exit code, or null if a signal ended it. */
  exited: Promise<number | null> = Promise.resolve(null);
  #child?: ChildProcess;
  #command: string[];
  #ready: () => Promise<unknown>;
  #env: NodeJS.ProcessEnv;

  constructor(command: string[], ready: () => Promise<unknown>, env = process.env) {
    this.#command = command;
    this.#ready = ready;
    this.#env = env;
  }

  get pid(): number | undefined {
    return this.#child?.pid;
  }

  /** Resolves once it serves. */
  async start(): Promise<this> {
    const [program = '', ...args] = this.#command;
    const child = spawn(program, args, { env: this.#env, stdio: ['ignore', 'pipe', 'pipe'] });
    const keep = (text: unknown) => {
      this.output = (this.output + text).slice(-200_000);
    };
    child.on('error', keep);
    for (const stream of [child.stdout, child.stderr]) stream.setEncoding('utf8').on('data', keep);
    this.#child = child;
    running.add(this);
    this.exited = new Promise((done) => child.once('close', done)).then(() => {
      running.delete(this);
      return child.exitCode;
    });
    const settled = await until(
      async () => !running.has(this) || (await this.#ready()),
      program,
      120_000,
    ).catch(() => false);
    if (!settled || !running.has(this))
      throw new Error(`${this.#command.join(' ')} did not start:\n${this.output.slice(-5000)}`);
    return this;
  }

  /** For SIGSTOP and SIGCONT. */
  signal(signal: NodeJS.Signals): void {
    this.#child?.kill(signal);
  }

  kill(): Promise<number | null> {
    this.signal('SIGKILL');
    return this.exited;
  }

  stop(): Promise<number | null> {
    this.signal('SIGTERM');
    this.signal('SIGCONT');
    return this.exited;
  }

  async restart(): Promise<this> {
    await this.kill();
    return this.start();
  }
}

/** Ends every server that this process started, and removes its folders. */
export async function cleanUp(): Promise<void> {
  await Promise.all([...running].map((server) => server.kill()));
  for (const folder of folders.splice(0))
    rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
}
