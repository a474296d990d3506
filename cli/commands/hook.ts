import { resolve } from 'node:path';
import { text } from 'node:stream/consumers';
import { Command, Option } from 'commander';
import { inputOf } from '../../lib/formats/common/calls.ts';
import { embedded } from '../../lib/formats/common/json.ts';
import { Gateway, messageOf } from '../../lib/sdk/gateway.ts';
import { Hook, type HookOptions } from '../../lib/sdk/hooks/hook.ts';
import { hookSettings, type RuntimeName, runtimes } from '../../lib/sdk/hooks/runtimes.ts';
import { pluginSettings } from '../../lib/sdk/openclaw/settings.ts';
import { type GatewayFlags, gatewayOf, withGatewayOptions } from '../gateway.ts';

type Flags = Omit<HookOptions, 'runtime'> &
  GatewayFlags & { runtime: RuntimeName | 'openclaw'; printSettings?: boolean };

const warn = (error: unknown) => console.error(`debtwatch: ${messageOf(error)}`);

function settingsOf(flags: Flags): object {
  const { runtime, url = process.env.DEBTWATCH_URL, agent, advise, gate, memory } = flags;
  const tokenFile = flags.tokenFile && resolve(flags.tokenFile);
  if (runtime === 'openclaw')
    return pluginSettings({ url, tokenFile, agent, advise, gate, memory });
  const args = [
    ...(runtime === 'claude-code' ? [] : ['--runtime', runtime]),
    ...(url ? ['--url', url] : []),
    ...(tokenFile ? ['--token-file', tokenFile] : []),
    ...(agent ? ['--agent', agent] : []),
    ...(advise ? ['--advise'] : []),
    ...(gate ? [] : ['--no-gate']),
    ...(memory ?? []).flatMap((path) => ['--memory', path]),
  ];
  // This very installation, so that the hook neither depends on PATH nor waits for npx.
  const command = [process.execPath, process.argv[1], 'hook', ...args];
  return hookSettings(runtimes[runtime], inputOf('bash', { command }));
}

/** The agent runs as the same user as its hook, so the token should be one that can only send. */
async function checkToken(flags: Flags): Promise<void> {
  const advice = 'make one with "debtwatch token create --role sender", and pass its --token-file';
  if (!flags.tokenFile) return warn(`the agent's shells would inherit the token; ${advice}`);
  const role = await gatewayOf(flags).role();
  if (role !== 'sender') warn(`this token has the role ${role}, and is not send-only; ${advice}`);
}

/** An exit with an error would let a memory write through. Without a token, the gate denies it. */
function gatewayOrNone(flags: Flags): Gateway {
  try {
    return gatewayOf(flags);
  } catch (error) {
    warn(error);
    return new Gateway({ url: flags.url, token: '' });
  }
}

export const hookCommand = () =>
  withGatewayOptions(new Command('hook'))
    .description(
      'report a hook payload of Claude Code, Codex or Gemini CLI from standard input, and gate writes to memory files',
    )
    .option(
      '--print-settings',
      "print what to add to the runtime's settings to run the hook with these options",
    )
    .addOption(
      new Option('--runtime <name>', 'whose hook this is')
        .choices([...Object.keys(runtimes), 'openclaw'])
        .default('claude-code'),
    )
    .option('--agent <name>', "the kind of agent (default: the runtime's name)")
    .option('--advise', 'tell the agent of its open incidents at the next prompt')
    .option(
      '--memory <path...>',
      "gate these files or folders too, besides the runtime's own memory",
    )
    .option('--no-gate', 'leave memory files alone')
    .action(async (flags: Flags) => {
      if (flags.printSettings) {
        console.log(JSON.stringify(settingsOf(flags), null, 2));
        return checkToken(flags).catch((error) =>
          warn(`the token could not be checked: ${messageOf(error)}`),
        );
      }
      const { runtime } = flags;
      if (runtime === 'openclaw')
        throw new Error(
          'OpenClaw runs a plugin in place of a hook; add --print-settings to set that up',
        );
      const payload = process.stdin.isTTY ? undefined : embedded(await text(process.stdin));
      if (!payload)
        throw new Error(
          'standard input has to be a hook payload; "debtwatch hook --print-settings" sets that up',
        );
      const hook = new Hook(payload, gatewayOrNone(flags), { ...flags, runtime }, warn);
      console.log(JSON.stringify(await hook.reply()));
    });
