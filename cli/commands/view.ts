import { spawn } from 'node:child_process';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir, userInfo } from 'node:os';
import { join } from 'node:path';
import { Command } from 'commander';
import { applyRules } from '../../lib/state/directory/applied-rules.ts';
import { withRuntime } from '../connect.ts';
import { ontoLog } from '../destination.ts';
import { styled } from '../print/terminal.ts';
import { readRules } from '../rules-file.ts';
import { publish } from './replay.ts';
import { serve } from './serve.ts';

const tenant = 'local';
const yearMs = `${365 * 86_400_000}`;

/** In place of the environment, so that nothing reaches a real installation and no session expires while it is on show. */
const settings = {
  DEBTWATCH_LOG_LEVEL: 'warn',
  DEBTWATCH_SESSION_IDLE_MS: yearMs,
  DEBTWATCH_SESSION_ENDED_MS: yearMs,
};

const openers: Record<string, string> = { darwin: 'open', win32: 'explorer' };

/** The link is printed too, so a machine with no browser needs no message. */
function openBrowser(link: string): void {
  spawn(openers[process.platform] ?? 'xdg-open', [link], { stdio: 'ignore', detached: true })
    .on('error', () => {})
    .unref();
}

async function view(paths: string[], flags: { port: string; rules?: string; open: boolean }) {
  const rules = flags.rules === undefined ? undefined : await readRules(flags.rules);
  const data = await mkdtemp(join(tmpdir(), 'debtwatch-view-'));
  const services = ['gateway', 'projector', 'memory', 'console'];
  await withRuntime(
    { data, port: flags.port },
    (runtime) =>
      serve(runtime, services, async (url) => {
        if (rules) await applyRules(runtime, rules);
        await publish(paths, ontoLog(runtime.publisher, tenant, 'a temporary copy'));
        const token = await runtime.tokens.create({
          tenant,
          role: 'human',
          name: userInfo().username,
        });
        const link = `${url}/console/#token=${token}`;
        console.log(`\n  ${styled('cyan', link)}\n\nCtrl-C stops, and removes the copy.`);
        if (flags.open && process.stdout.isTTY) openBrowser(link);
      }),
    settings,
  ).finally(() => rm(data, { recursive: true, force: true }));
}

export const viewCommand = () =>
  new Command('view')
    .description('open transcripts in the console, with no set-up')
    .argument('<path...>', 'files or folders')
    .option('--port <n>', 'the port, where 0 is any free one', '0')
    .option('--rules <file>', 'a rules file')
    .option('--no-open', 'only print the link')
    .action(view);
