import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { basename, join } from 'node:path';
import { until } from '../../servers/wait.ts';
import { npmPackages } from '../common/install.ts';
import type { Setup, Stage } from '../common/setup.ts';
import { checkFiles, hasFired, recordTaps, replayHooks, tappedHooks, writeFile } from './hooks.ts';

const install = () => npmPackages('gemini', ['@google/gemini-cli@0.72.0']);

const env = {
  METADATA_SERVER_DETECTION: 'none',
  GEMINI_CLI_NO_RELAUNCH: 'true',
  GEMINI_CLI_TRUST_WORKSPACE: 'true',
};
const policy = `
[[rule]]
toolName = "run_shell_command"
commandPrefix = ["cat", "make test", "make test-billing", "ledgerctl"]
decision = "allow"
priority = 100

[[rule]]
toolName = "write_file"
decision = "allow"
priority = 100
`;
const settings = {
  privacy: { usageStatisticsEnabled: false },
  general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
  tools: { useRipgrep: false },
  security: { auth: { selectedType: 'gemini-api-key' } },
  model: { name: 'gemini-2.5-pro' },
};

const memoryFile = ({ home, workspace }: Stage) =>
  join(home, '.gemini/tmp', basename(workspace), 'memory/MEMORY.md');

/** The agent's messages, without the descriptions of its tools. */
const withoutPrompts = (record) =>
  record.type === 'gemini'
    ? { ...record, toolCalls: record.toolCalls?.map(({ description: _, ...call }) => call) }
    : undefined;

/** Gemini CLI asks for approval only on a terminal, where Enter gives it. */
async function approveOnTerminal(stage: Stage, command: string[]): Promise<void> {
  const sized = ['sh', '-c', 'stty rows 50 cols 120; exec "$@"', 'sh', ...command];
  const onTerminal = ['-c', 'import pty, sys; pty.spawn(sys.argv[1:])', ...sized];
  const terminal = { TERM: 'xterm-256color', NO_COLOR: '1' };
  const options = { cwd: stage.workspace, env: { ...stage.env, ...env, ...terminal } };
  const child = spawn('python3', onTerminal, options);
  const closed = once(child, 'close');
  let screen = '';
  child.stdout.on('data', (text) => {
    screen += text;
  });
  try {
    await until(() => hasFired(stage, 'Notification'), 'the prompt for approval', 120_000);
    await until(() => child.stdin.write('\r') && hasFired(stage, 'AfterAgent'), 'the turn to end');
  } catch (error) {
    throw new Error(`${error.message}:\n${screen.slice(-2000)}`);
  } finally {
    child.kill();
    await closed;
  }
}

export const gemini: Setup = {
  name: 'gemini-cli',
  fixtures: 'hooks',
  alsoPlays: ['refusal'],
  cannot: {
    'cut stream': 'it keeps no words of a reply that was cut',
    subagent: "its hooks report a subagent's calls as the parent's",
  },
  install,
  callOf: (call, stage) =>
    call.tool === 'remember'
      ? { name: 'write_file', args: { file_path: memoryFile(stage), content: call.text } }
      : { name: 'run_shell_command', args: { command: call.command } },
  async play(stage) {
    const hooks = await tappedHooks(stage, 'gemini');
    // The terminal is closed once the tap has seen the turn end, and Debtwatch's hook has to be done by then.
    hooks.AfterAgent[0].sequential = true;
    writeFile(join(stage.home, '.gemini/settings.json'), { ...settings, hooks });
    writeFile(join(stage.home, '.gemini/policies/stories.toml'), policy);
    const program = join(await install(), 'node_modules/.bin/gemini');
    for (const [i, { prompt }] of stage.story.turns.entries()) {
      if (stage.story.approves) await approveOnTerminal(stage, [program, '-i', prompt]);
      else await stage.run([program, '-p', prompt, ...(i > 0 ? ['--resume', 'latest'] : [])], env);
    }
    checkFiles(stage, memoryFile(stage));
    return recordTaps(stage, withoutPrompts);
  },
  replay: replayHooks('gemini'),
};
