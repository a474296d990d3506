import { type ChildProcess, fork } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { root } from '../test/servers/process.ts';
import { answers, freePort, until } from '../test/servers/wait.ts';

export type Env = Record<string, string>;

export const programs = {
  debtwatch: join(root, 'dist/cli/main.js'),
  bare: join(root, 'dist/bench/bare.js'),
};

/** A measured process. It ends when the benchmark does, and sees no `DEBTWATCH_` variable but those given. */
export class Child {
  readonly ended: Promise<unknown>;
  private readonly process: ChildProcess;
  private stopping = false;

  constructor(program: keyof typeof programs, args: string[], env: Env = {}) {
    const { BENCH_PROFILES: profiles } = process.env;
    const profiling =
      profiles && program === 'debtwatch' ? ['--cpu-prof', '--cpu-prof-dir', profiles] : [];
    this.process = fork(programs[program], args, {
      env: {
        ...Object.fromEntries(
          Object.entries(process.env).filter(([name]) => !name.startsWith('DEBTWATCH_')),
        ),
        ...env,
      },
      execArgv: ['--import', pathToFileURL(join(root, 'dist/bench/probe.js')).href, ...profiling],
      stdio: ['ignore', 'ignore', 'inherit', 'ipc'],
    });
    this.ended = once(this.process, 'exit').then(([code, signal]) => {
      if (code !== 0 && !this.stopping)
        throw new Error(`${program} ${args.join(' ')} ended with ${code ?? signal}`);
    });
  }

  async usage(): Promise<{ cpuMs: number; peakBytes: number }> {
    this.process.send('usage');
    return (await once(this.process, 'message'))[0];
  }

  async stop(): Promise<void> {
    this.stopping = true;
    this.process.kill();
    await this.ended;
  }
}

/** Starts a service or a baseline on a free port. */
export async function listen(program: keyof typeof programs, role: string, env: Env) {
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const child = new Child(program, program === 'bare' ? [role] : ['serve', role], {
    ...env,
    DEBTWATCH_PORT: `${port}`,
  });
  return Object.assign(child, {
    url,
    ready: () => until(() => answers(`${url}/readyz`), `${program} ${role}`),
  });
}
