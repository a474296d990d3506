import { execFile } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { inject } from 'vitest';
import { root, Server, tempDir } from './process.ts';
import { answers, freePort } from './wait.ts';

export type Env = Record<string, string | undefined>;

/** Settings for the shared servers, under prefixes that no other call gets. Only a `*.kafka.test.ts` file can call it. */
export function kafkaEnv(overrides: Env = {}): Env {
  const servers = inject('servers');
  if (!servers) throw new Error('Only a file named *.kafka.test.ts has the shared servers');
  const prefix = `t${randomBytes(5).toString('hex')}.`;
  return {
    ...Object.fromEntries(
      Object.entries(servers).map(([name, value]) => [`DEBTWATCH_${name}`, value]),
    ),
    DEBTWATCH_TOPIC_PREFIX: prefix,
    DEBTWATCH_GROUP_PREFIX: prefix,
    DEBTWATCH_KEY_PREFIX: prefix,
    DEBTWATCH_PARTITIONS: '4',
    DEBTWATCH_PROJECTOR_THREADS: '1',
    DEBTWATCH_KAFKA_SESSION_TIMEOUT_MS: '6000',
    ...overrides,
  };
}

/** Settings for a fresh embedded platform. */
export const embeddedEnv = (overrides: Env = {}): Env => ({
  DEBTWATCH_DATA_DIR: tempDir(),
  ...overrides,
});

function builtCommand(): string {
  const failure = inject('buildFailure');
  if (failure) throw new Error(`The build failed:\n${failure}`);
  return join(root, 'dist/cli/main.js');
}

/** Settings in the developer's own shell never reach the command, so a test cannot touch a real installation. */
const isolated = (env: Env): Env => ({
  ...Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !name.startsWith('DEBTWATCH_')),
  ),
  DEBTWATCH_DATA_DIR: env.DEBTWATCH_DATA_DIR ?? tempDir(),
  ...env,
});

/** Runs the built command to its end, and resolves whatever its exit code. */
export function debtwatch(
  args: string[],
  env: Env = {},
  { input = '', cwd = root }: { input?: string | Buffer; cwd?: string } = {},
) {
  return new Promise<{ code: number | null; stdout: string; stderr: string }>((resolve) => {
    const options = { env: isolated(env), cwd, maxBuffer: 1 << 28, timeout: 300_000 };
    const child = execFile(
      process.execPath,
      [builtCommand(), ...args],
      options,
      (_, stdout, stderr) => resolve({ code: child.exitCode, stdout, stderr }),
    );
    // The command may end without reading its input.
    child.stdin?.on('error', () => {}).end(input);
  });
}

/** Starts a command that keeps running, such as `tail`. */
export const spawnDebtwatch = (args: string[], env: Env, ready = async () => true) =>
  new Server([process.execPath, builtCommand(), ...args], ready, isolated(env)).start();

/** Runs `debtwatch serve ...args` on a free port, and resolves once it is ready. */
export async function serve(args: string[], env: Env) {
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const server = await spawnDebtwatch(['serve', ...args, '--port', String(port)], env, () =>
    answers(`${url}/readyz`),
  );
  return Object.assign(server, { url, port });
}
