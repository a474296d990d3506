import { cpSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { exampleFleet } from '../../examples/fleet/fleet.ts';
import { freePort, root, run, tempDir } from '../servers/index.ts';
import { Server } from '../servers/process.ts';
import { answers } from '../servers/wait.ts';

const env = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !name.startsWith('DEBTWATCH_')),
);

/** The working tree as a repository of its own, with nothing built or installed. */
async function freshRepository() {
  const cwd = tempDir();
  const { stdout } = await run(
    'git',
    ['ls-files', '-z', '--cached', '--others', '--exclude-standard'],
    { cwd: root },
  );
  for (const file of stdout.split('\0').filter(Boolean)) cpSync(join(root, file), join(cwd, file));
  for (const args of [
    ['init'],
    ['add', '-A'],
    ['-c', 'user.name=test', '-c', 'user.email=test@example.test', 'commit', '-m', 'test'],
  ])
    await run('git', args, { cwd });
  return cwd;
}

async function tarball() {
  const cwd = await freshRepository();
  await run('npm', ['ci', '--prefer-offline', '--no-audit'], { cwd, env });
  await run('npm', ['pack'], { cwd, env });
  return join(
    cwd,
    readdirSync(cwd).find((name) => name.endsWith('.tgz')),
  );
}

test.each([
  ['npm pack', tarball],
  ['a git URL', async () => `git+file://${await freshRepository()}`],
])('installed from %s, analyze and serve work', { timeout: 600_000 }, async (_, source) => {
  const cwd = tempDir();
  writeFileSync(join(cwd, 'package.json'), '{}');
  await run('npm', ['install', '--prefer-offline', '--no-audit', await source()], { cwd, env });
  const bin = join(cwd, 'node_modules/.bin/debtwatch');
  writeFileSync(join(cwd, 'fleet.json'), JSON.stringify(exampleFleet()));
  expect((await run(bin, ['analyze', 'fleet.json'], { cwd, env })).stdout).toContain(
    'debt.persistence',
  );

  const port = await freePort();
  const server = await new Server(
    [bin, 'serve', '--port', `${port}`, '--data', tempDir()],
    () => answers(`http://127.0.0.1:${port}/readyz`),
    env,
  ).start();
  expect(await answers(`http://127.0.0.1:${port}/console/`)).toBe(true);
  expect(await server.stop()).toBe(0);
});
