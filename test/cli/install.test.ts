import { cpSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { exampleFleet } from '../../examples/fleet/fleet.ts';
import { api, freePort, root, run, tempDir, until } from '../servers/index.ts';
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

/** Loads the plugin in a folder as OpenClaw does, and starts a session. */
const oneOpenClawTurn = `
const [folder, config] = process.argv.slice(1);
const { default: plugin } = await import(folder + '/index.js');
const hooks = {};
plugin.register({
  pluginConfig: JSON.parse(config),
  logger: console,
  on: (name, handler) => (hooks[name] = handler),
  agent: { events: { registerAgentEventSubscription() {} } },
});
hooks.session_start({}, { sessionKey: 'main', sessionId: 'claw' });
hooks.before_message_write({ message: { role: 'user', content: 'Hello.' } }, { sessionKey: 'main' });
await hooks.agent_end();`;

test.each([
  ['npm pack', tarball],
  ['a git URL', async () => `git+file://${await freshRepository()}`],
])(
  'installed from %s, the commands, the hooks and the plugin work',
  { timeout: 600_000 },
  async (_, source) => {
    const cwd = tempDir();
    writeFileSync(join(cwd, 'package.json'), '{}');
    await run('npm', ['install', '--prefer-offline', '--no-audit', await source()], { cwd, env });
    const bin = join(cwd, 'node_modules/.bin/debtwatch');
    writeFileSync(join(cwd, 'fleet.json'), JSON.stringify(exampleFleet()));
    expect((await run(bin, ['analyze', 'fleet.json'], { cwd, env })).stdout).toContain(
      'debt.persistence',
    );

    const [port, data] = [await freePort(), tempDir()];
    const server = await new Server(
      [bin, 'serve', '--port', `${port}`, '--data', data],
      () => answers(`http://127.0.0.1:${port}/readyz`),
      env,
    ).start();
    expect(await answers(`http://127.0.0.1:${port}/console/`)).toBe(true);

    const url = `http://127.0.0.1:${port}`;
    const output = async (...args) => (await run(bin, args, { cwd, env })).stdout;
    const token = await output(
      'token',
      'create',
      '--tenant',
      'acme',
      '--role',
      'sender',
      '--data',
      data,
    );
    writeFileSync(join(cwd, 'sender.token'), token);
    const flags = ['--print-settings', '--url', url, '--token-file', 'sender.token'];
    const settingsOf = async (runtime) =>
      JSON.parse(await output('hook', '--runtime', runtime, ...flags));
    const elsewhere = { cwd: tempDir(), env: { XDG_STATE_HOME: tempDir() } };
    for (const runtime of ['claude-code', 'codex', 'gemini']) {
      const [{ hooks }] = (await settingsOf(runtime)).hooks.SessionStart;
      const running = run('/bin/sh', ['-c', hooks[0].command], elsewhere);
      running.child.stdin.end(
        JSON.stringify({ hook_event_name: 'SessionStart', session_id: runtime }),
      );
      await running;
      expect((await api(url, token.trim()).report(runtime)).agent).toContain(runtime);
    }

    const { load, entries } = (await settingsOf('openclaw')).plugins;
    const plugin = [
      '--input-type=module',
      '-e',
      oneOpenClawTurn,
      load.paths[0],
      JSON.stringify(entries.debtwatch.config),
    ];
    // The plugin waits only briefly for a busy machine, and sends the rest on its next run.
    const reported = async () => {
      const { stderr } = await run(process.execPath, plugin, elsewhere);
      const { body } = await api(url, token.trim()).get('/v1/sessions/claw');
      expect(body, stderr).toMatchObject({ agent: 'openclaw' });
      return true;
    };
    await until(reported);
    expect(readdirSync(load.paths[0])).toContain('openclaw.plugin.json');
    expect(await server.stop()).toBe(0);
  },
);
