import { resolve } from 'node:path';
import { text } from 'node:stream/consumers';
import { Command } from 'commander';
import { embedded } from '../../lib/formats/common/json.ts';
import { Hook, type HookOptions } from '../../lib/sdk/claude-code/hook.ts';
import { hookSettings } from '../../lib/sdk/claude-code/settings.ts';
import { Gateway, messageOf } from '../../lib/sdk/gateway.ts';
import { type GatewayFlags, gatewayOf, withGatewayOptions } from '../gateway.ts';

type Flags = HookOptions & GatewayFlags & { printSettings?: boolean };

const warn = (error: unknown) => console.error(`debtwatch: ${messageOf(error)}`);

function printSettings({
  url = process.env.DEBTWATCH_URL,
  tokenFile,
  agent,
  advise,
  gate,
  memory = [],
}: Flags): void {
  const args = [
    ...(url ? ['--url', url] : []),
    ...(tokenFile ? ['--token-file', resolve(tokenFile)] : []),
    ...(agent === 'claude-code' ? [] : ['--agent', agent]),
    ...(advise ? ['--advise'] : []),
    ...(gate ? [] : ['--no-gate']),
    ...memory.flatMap((path) => ['--memory', path]),
  ];
  // This very installation, so that the hook neither depends on PATH nor waits for npx.
  console.log(
    JSON.stringify(
      hookSettings([process.execPath, process.argv[1] as string, 'hook', ...args]),
      null,
      2,
    ),
  );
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
      'report a Claude Code hook payload from standard input, and gate writes to memory files',
    )
    .option(
      '--print-settings',
      "print what to add to Claude Code's settings.json to run the hook with these options",
    )
    .option('--agent <name>', 'the kind of agent', 'claude-code')
    .option('--advise', 'tell the agent of its open incidents at the next prompt')
    .option(
      '--memory <path...>',
      "gate these files or folders too, besides Claude Code's own memory",
    )
    .option('--no-gate', 'leave memory files alone')
    .action(async (flags: Flags) => {
      if (flags.printSettings) return printSettings(flags);
      const payload = process.stdin.isTTY ? undefined : embedded(await text(process.stdin));
      if (!payload)
        throw new Error(
          'standard input has to be a hook payload; "debtwatch hook --print-settings" sets that up',
        );
      console.log(
        JSON.stringify(await new Hook(payload, gatewayOrNone(flags), flags, warn).reply()),
      );
    });
