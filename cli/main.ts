#!/usr/bin/env node
import { Command } from 'commander';

/** Each command is loaded only when it is named, so that a hook or an analysis does not pay for Kafka's client. */
const commands: Record<string, () => Promise<Command>> = {
  analyze: async () => (await import('./commands/analyze.ts')).analyzeCommand(),
  view: async () => (await import('./commands/view.ts')).viewCommand(),
  serve: async () => (await import('./commands/serve.ts')).serveCommand(),
  demo: async () => (await import('./commands/demo.ts')).demoCommand(),

  replay: async () => (await import('./commands/replay.ts')).replayCommand(),
  tail: async () => (await import('./commands/tail.ts')).tailCommand(),

  hook: async () => (await import('./commands/hook.ts')).hookCommand(),
  mcp: async () => (await import('./commands/mcp.ts')).mcpCommand(),
  verify: async () => (await import('./commands/verify.ts')).verifyCommand(),

  token: async () => (await import('./commands/credentials.ts')).tokenCommand(),
  key: async () => (await import('./commands/credentials.ts')).keyCommand(),

  sources: async () => (await import('./commands/sources.ts')).sourcesCommand(),

  eval: async () => (await import('./commands/eval.ts')).evalCommand(),
  rules: async () => (await import('./commands/rules.ts')).rulesCommand(),
  alert: async () => (await import('./commands/alert.ts')).alertCommand(),
  setup: async () => (await import('./commands/setup.ts')).setupCommand(),

  'dead-letters': async () => (await import('./commands/dead-letters.ts')).deadLettersCommand(),
  rebuild: async () => (await import('./commands/rebuild.ts')).rebuildCommand(),
  repartition: async () => (await import('./commands/repartition.ts')).repartitionCommand(),
};

const program = new Command('debtwatch').description(
  'Watches AI agents for the gap between what they believe or say and the evidence',
);
const named = Object.entries(commands).filter(([name]) => name === process.argv[2]);
for (const [, load] of named.length > 0 ? named : Object.entries(commands))
  program.addCommand(await load());

// A reader that has seen enough, such as `head`, is no error.
process.stdout.on('error', (error: NodeJS.ErrnoException) =>
  process.exit(error.code === 'EPIPE' ? 0 : 1),
);

try {
  await program.parseAsync();
} catch (error) {
  console.error(`debtwatch: ${error instanceof Error ? error.message : error}`);
  process.exit(1);
}
