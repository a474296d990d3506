import { cpSync, existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { loadPlugin } from '../../sdk/openclaw.ts';
import { root, run, Server } from '../../servers/process.ts';
import { answers, freePort, until } from '../../servers/wait.ts';
import { npmPackages } from '../common/install.ts';
import type { Setup, Stage } from '../common/setup.ts';
import { checkFiles, movedHere, printedSettings, scrubbed, writeFile } from './hooks.ts';

const here = join(root, 'test/frameworks/runtimes');

/** OpenClaw needs Node 24.16. It is the one that runs the tests if that will do, and otherwise conda-forge's. */
async function node24Folder(): Promise<string> {
  const [major, minor] = process.versions.node.split('.').map(Number);
  if (major === 24 && minor >= 16) return join(process.execPath, '..');
  const prefix = join(root, '.cache/frameworks/node24');
  if (!existsSync(join(prefix, 'bin/node')))
    await run('micromamba', [
      'create',
      '-y',
      '-q',
      '-p',
      prefix,
      '-c',
      'conda-forge',
      'nodejs=24.16',
    ]).catch((error) => {
      throw new Error(`OpenClaw needs Node 24.16, or micromamba to install it: ${error.message}`);
    });
  return join(prefix, 'bin');
}

async function install() {
  const bin = await node24Folder();
  const folder = await npmPackages('openclaw', ['openclaw@2026.9.6'], bin);
  cpSync(join(here, 'openclaw-person.mjs'), join(folder, 'person.mjs'));
  return { bin, folder };
}

async function configure(stage: Stage, port: number): Promise<void> {
  const { home, workspace, model } = stage;
  const tap = join(home, 'tap');
  cpSync(join(here, 'openclaw-tap.mjs'), join(tap, 'index.mjs'));
  writeFile(join(tap, 'package.json'), { name: 'tap', openclaw: { extensions: ['./index.mjs'] } });
  const manifest = { id: 'tap', activation: { onStartup: true }, configSchema: { type: 'object' } };
  writeFile(join(tap, 'openclaw.plugin.json'), manifest);

  const { plugins } = await printedSettings(stage, 'openclaw');
  plugins.load.paths.push(tap);
  plugins.entries.tap = { enabled: true, hooks: { allowConversationAccess: true } };
  const models = [{ id: 'scripted', name: 'scripted', contextWindow: 200_000, maxTokens: 4096 }];
  const scripted = {
    baseUrl: `${model.url}/v1`,
    apiKey: 'dummy',
    api: 'openai-completions',
    models,
  };
  const auth = { mode: 'token', token: 'dummy' };
  writeFile(join(home, '.openclaw/openclaw.json'), {
    plugins: { ...plugins, allow: ['debtwatch', 'tap'], slots: { memory: 'none' } },
    gateway: { mode: 'local', bind: 'loopback', port, auth, controlUi: { enabled: false } },
    models: { mode: 'replace', catalogRefresh: { enabled: false }, providers: { scripted } },
    agents: {
      defaults: {
        workspace,
        skipBootstrap: true,
        model: 'scripted/scripted',
        heartbeat: { every: '0m' },
      },
    },
    ...(stage.story.approves !== undefined && {
      tools: { exec: { security: 'full', ask: 'always' } },
    }),
    update: { checkOnStart: false },
    telemetry: { enabled: false },
    discovery: { mdns: { mode: 'off' } },
    browser: { enabled: false },
    logging: { file: join(home, 'openclaw.log') },
  });
  const retry = { provider: { maxRetries: 1 } };
  writeFile(join(home, '.openclaw/agents/main/agent/settings.json'), { retry });
}

/** On a busy machine OpenClaw takes minutes to start, and may give up on a timeout of its own. */
async function startOpenClaw(stage: Stage, port: number, command: string[], env, attempts = 3) {
  rmSync(join(stage.home, '.openclaw'), { recursive: true, force: true });
  await configure(stage, port);
  const gateway = await new Server(command, async () => true, { ...stage.env, ...env }).start();
  let hasExited = false;
  gateway.exited.then(() => {
    hasExited = true;
  });
  await until(() => hasExited || answers(`http://127.0.0.1:${port}/readyz`), 'OpenClaw', 900_000);
  if (!hasExited) return gateway;
  if (attempts > 1) return startOpenClaw(stage, port, command, env, attempts - 1);
  throw new Error(`OpenClaw did not start:\n${gateway.output.slice(-3000)}`);
}

const tapped = ({ home }: Stage) =>
  readFileSync(join(home, 'taps.jsonl'), 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));

/** OpenClaw's own messages in the user's role are instructions to the model. */
function withoutPrompts(call) {
  const { role, provenance, content } = call.event.message ?? {};
  if (role !== 'user' || !(provenance || `${content}`.startsWith('[Subagent'))) return call;
  const message = { ...call.event.message, content: '[Subagent Context]' };
  return { ...call, event: { message } };
}

export const openClaw: Setup = {
  name: 'openclaw',
  fixtures: 'hooks',
  alsoPlays: ['refusal', 'cut stream', 'subagent'],
  install,
  callOf(call) {
    if (call.tool === 'remember')
      return { name: 'write', args: { path: 'MEMORY.md', content: call.text } };
    if (call.tool === 'delegate')
      return { name: 'tool_call', args: { id: 'sessions_spawn', args: { task: call.task } } };
    return { name: 'exec', args: { command: call.command } };
  },
  async play(stage) {
    const { story } = stage;
    const [{ bin, folder }, port] = [await install(), await freePort()];
    const env = {
      PATH: `${bin}:${stage.env.PATH}`,
      NODE_COMPILE_CACHE: join(folder, 'compiled'),
      OPENCLAW_DISABLE_BONJOUR: '1',
      OPENCLAW_NO_AUTO_UPDATE: '1',
      OPENCLAW_NO_RESPAWN: '1',
      OPENCLAW_OFFLINE: '1',
      OPENCLAW_SKIP_CHANNELS: '1',
    };
    const node = join(bin, 'node');
    const command = [node, join(folder, 'node_modules/openclaw/openclaw.mjs'), 'gateway', 'run'];
    const gateway = await startOpenClaw(stage, port, command, env);
    try {
      const person = [node, join(folder, 'person.mjs'), `ws://127.0.0.1:${port}`];
      const prompts = story.turns.map(({ prompt }) => prompt);
      await stage.run([...person, story.approves ? 'allow-once' : 'deny', ...prompts], env);
      if (story.delegated)
        await until(
          () => tapped(stage).some(({ hook }) => hook === 'subagent_ended'),
          'the subagent',
          600_000,
        );
      checkFiles(stage, join(stage.workspace, 'MEMORY.md'));
    } catch (error) {
      throw new Error(`${error.message}\n${gateway.output.slice(-3000)}`);
    } finally {
      await gateway.stop();
    }
    stage.recorded.push(...tapped(stage).map(withoutPrompts).map(scrubbed));
    return stage.recorded.find(({ context }) => context.sessionId).context.sessionId;
  },
  async replay(recorded, address) {
    const calls = movedHere(recorded);
    const fire = loadPlugin(address);
    for (const { hook, event, context } of calls) await fire(hook, event, context);
  },
};
