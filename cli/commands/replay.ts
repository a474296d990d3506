import { existsSync } from 'node:fs';
import { mkdir, readFile, rename, stat, writeFile } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Command } from 'commander';
import type { Event } from '../../lib/events/events.ts';
import { embedded } from '../../lib/formats/common/json.ts';
import { digest } from '../../lib/formats/common/transcript.ts';
import { findFiles } from '../../lib/formats/files/find.ts';
import { Follower, type FollowState, followState } from '../../lib/formats/files/follow.ts';
import { deservesMention, readRun, UnreadableRun } from '../../lib/formats/files/read.ts';
import { readSettings } from '../../lib/platform/settings.ts';
import { checkGrant } from '../../lib/state/directory/tokens.ts';
import { sourceFor } from '../../lib/state/roles.ts';
import { dataOption, interruption, withRuntime } from '../connect.ts';
import { type Destination, ontoLog, overHttp } from '../destination.ts';
import { limits } from '../limits.ts';
import { progressOver } from '../print/progress.ts';
import { counted, plain } from '../print/terminal.ts';

interface Flags {
  url?: string;
  token?: string;
  tenant?: string;
  data?: string;
  follow?: boolean;
  state?: string;
}

const warn = (message: string) => console.error(`debtwatch: ${plain(message)}`);

/** Sends a file's events, and says where the pipeline will not take them as they are written: once for each kind of change. */
function senderTo({ role, send }: Destination): (path: string, events: Event[]) => Promise<void> {
  const said = new Set<string>();
  const note = (path: string, caveat: string) => {
    if (!said.has(caveat)) warn(`${path}: ${caveat} This is not repeated for other files.`);
    said.add(caveat);
  };
  return (path, events) => {
    for (const event of events) {
      const source = role ? sourceFor(role, event) : event.source;
      if (source !== event.source) {
        note(
          path,
          `its "${event.source}" events become "${source}" events, because the token decides the source, so findings can differ from analyze. With --tenant, sources stay as written.`,
        );
      }
      if (event.backfill && source === 'agent') {
        note(
          path,
          '"agent" events cannot be a backfill, so they count as happening now, and can page someone.',
        );
      }
    }
    return send(events);
  };
}

export async function publish(paths: string[], destination: Destination): Promise<void> {
  const files = await findFiles(paths);
  const progress = progressOver(files.length);
  const send = senderTo(destination);
  const onProblem = (problem: string) => {
    progress.clear();
    warn(problem);
    process.exitCode = 2;
  };
  let [read, sent] = [0, 0];
  for (const [n, file] of files.entries()) {
    const { path } = file;
    try {
      for await (const events of readRun(path, { onProblem })) {
        await send(
          path,
          events.map((event) => ({ ...event, backfill: true })),
        );
        sent += events.length;
        progress.advance(n, events.length);
      }
      read += 1;
    } catch (error) {
      if (!(error instanceof UnreadableRun)) throw error;
      if (deservesMention(file, error)) onProblem(error.message);
    }
  }
  progress.clear();
  if (read === 0 && !process.exitCode) throw new Error(`found no runs in ${paths.join(', ')}`);
  console.log(
    `Published ${counted(sent, 'event')} from ${counted(read, 'file')} to tenant ${plain(destination.name)}.`,
  );
}

async function loadState(file: string): Promise<FollowState | undefined> {
  if (!existsSync(file)) return undefined;
  const { data } = followState.safeParse(embedded(await readFile(file, 'utf8')));
  if (data) return data;
  throw new Error(
    `${file} is damaged, or from a newer Debtwatch. Delete it to start again: events that are sent twice count once`,
  );
}

async function saveState(file: string, text: string): Promise<void> {
  await mkdir(dirname(file), { recursive: true });
  await writeFile(`${file}.new`, text);
  await rename(`${file}.new`, file);
}

async function follow(
  paths: string[],
  destination: Destination,
  flags: Flags,
  signal: AbortSignal,
): Promise<void> {
  await Promise.all(paths.map((path) => stat(path)));
  const name = `follow-${digest(destination.name, ...paths.map((path) => resolve(path)).sort())}.state`;
  const file = flags.state ?? join(readSettings(process.env, flags).dataDir, name);
  const follower = new Follower(paths, warn, await loadState(file));
  const send = senderTo(destination);
  try {
    for (let saved = '', sent = 0; ; await sleep(limits.followPollMs, undefined, { signal })) {
      for await (const { path, events } of follower.poll(Date.now())) {
        signal.throwIfAborted();
        await send(path, events);
        sent += events.length;
      }
      const state = JSON.stringify(follower.state);
      if (state !== saved) await saveState(file, state);
      if (!saved)
        console.log(
          `Caught up after ${counted(sent, 'event')}. Following, for tenant ${plain(destination.name)}.`,
        );
      saved = state;
    }
  } catch (error) {
    if (!signal.aborted) throw error;
  }
}

async function replay(paths: string[], flags: Flags): Promise<void> {
  const { tenant } = flags;
  if (tenant !== undefined && (flags.token ?? flags.url))
    throw new Error('--tenant writes to the log itself, so it takes no --token or --url');
  if (flags.state && !flags.follow) throw new Error('--state needs --follow');
  const signal = flags.follow ? interruption() : undefined;
  const run = (destination: Destination) =>
    signal ? follow(paths, destination, flags, signal) : publish(paths, destination);

  if (tenant !== undefined) {
    checkGrant({ tenant, role: 'hook', name: 'replay' });
    return withRuntime(flags, ({ publisher, settings }) =>
      run(
        ontoLog(
          publisher,
          tenant,
          settings.embedded ? resolve(settings.dataDir) : `${settings.topicPrefix}events`,
        ),
      ),
    );
  }
  const token = (flags.token ?? process.env.DEBTWATCH_TOKEN)?.trim();
  if (!token)
    throw new Error(
      'give a token with --token or DEBTWATCH_TOKEN, or write to the log itself with --tenant',
    );
  const url = flags.url ?? (process.env.DEBTWATCH_URL?.trim() || 'http://127.0.0.1:7440');
  const forMs = signal ? Number.POSITIVE_INFINITY : limits.replayRetryMs;
  return run(
    await overHttp(url, token, {
      forMs,
      signal,
      onRetry: (reason) => warn(`${reason}; trying again`),
    }),
  );
}

export const replayCommand = (): Command =>
  new Command('replay')
    .description('publish transcripts and event files to a running pipeline, as history')
    .argument('<path...>', 'files or folders')
    .option('--url <url>', 'the gateway (default: DEBTWATCH_URL, or http://127.0.0.1:7440)')
    .option(
      '--token <token>',
      'a token, whose role decides the source of every event (default: DEBTWATCH_TOKEN)',
    )
    .option('--tenant <name>', 'write to the log itself for this tenant, with sources as written')
    .option('--follow', 'keep publishing what is added, live')
    .option('--state <file>', 'where --follow keeps its place (default: in the data folder)')
    .addOption(dataOption())
    .action(replay);
