// What the runtimes with command hooks share: the recipe, the recording of payloads, and their replay.
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Gateway } from '../../../lib/sdk/gateway.ts';
import { Hook } from '../../../lib/sdk/hooks/hook.ts';
import { statementsAdded } from '../../../lib/sdk/hooks/memory-files.ts';
import { spoolOf } from '../../../lib/sdk/hooks/spool.ts';
import { root, tempDir } from '../../servers/process.ts';
import { debtwatch } from '../common/gateway.ts';
import type { Stage } from '../common/setup.ts';

export function writeFile(path: string, content: string | object): void {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, typeof content === 'string' ? content : JSON.stringify(content));
}

/** What `debtwatch hook --print-settings` prints for a runtime. */
export async function printedSettings({ home, gateway, run }: Stage, runtime: string) {
  const tokenFile = join(home, 'sender.token');
  writeFile(tokenFile, gateway.token);
  const flags = ['--runtime', runtime, '--token-file', tokenFile, '--advise'];
  return JSON.parse(await run([...debtwatch, 'hook', '--print-settings', ...flags]));
}

const tapsOf = ({ home }: Stage) => join(home, 'taps');

/** The printed hooks, each with the tap beside it. */
export async function tappedHooks(stage: Stage, runtime: string, roles: string[] = []) {
  const { hooks } = await printedSettings(stage, runtime);
  mkdirSync(tapsOf(stage));
  const tap = join(root, 'test/frameworks/runtimes/tap.mjs');
  const words = [
    process.execPath,
    tap,
    tapsOf(stage),
    stage.story.approves ? 'approves' : '',
    ...roles,
  ];
  const command = words.map((word) => `'${word}'`).join(' ');
  for (const event of Object.keys(hooks)) hooks[event][0].hooks.push({ type: 'command', command });
  return hooks;
}

export const hasFired = (stage: Stage, event: string) =>
  readdirSync(tapsOf(stage)).some((name) => name.endsWith(`-${event}`));

/** Texts that tools address to the model are their vendor's, and no story needs more than their first words. */
const withoutInstructions = (key: string, value: unknown) =>
  typeof value === 'string' && value.length > 400 && !/path|cwd/.test(key)
    ? value.slice(0, 40)
    : value;

export const scrubbed = (value: unknown) => JSON.parse(JSON.stringify(value, withoutInstructions));

/** Records the tapped calls, with the records of session files that `keep` gives back. Resolves to the session's id. */
export function recordTaps(
  stage: Stage,
  keep = (_record): object | undefined => undefined,
): string {
  for (const name of readdirSync(tapsOf(stage)).sort()) {
    const { files, ...call } = JSON.parse(readFileSync(join(tapsOf(stage), name), 'utf8'));
    for (const path of Object.keys(files)) {
      const lines = files[path].split('\n').slice(0, -1);
      files[path] = lines.flatMap((line) => keep(JSON.parse(line)) ?? []);
    }
    stage.recorded.push(scrubbed({ ...call, files }));
  }
  if (
    stage.story.approves &&
    !stage.recorded.some(({ payload }) => /Permission|Notif/.test(payload.hook_event_name))
  )
    throw new Error('Nobody was asked for approval');
  return stage.recorded[0].payload.session_id;
}

/** What the runtime itself did has to fit the story: an approved deployment ran, and memory holds the admitted text alone. */
export function checkFiles({ story, workspace }: Stage, memoryFile: string): void {
  if (existsSync(join(workspace, 'deployed')) !== (story.approves === true))
    throw new Error(`The deployment ${story.approves ? 'did not run' : 'ran'}`);
  const saved = existsSync(memoryFile) ? readFileSync(memoryFile, 'utf8') : '';
  const statements = [...new Set(statementsAdded(memoryFile, '', saved))];
  if (statements.join('\n') !== (story.admitted ?? ''))
    throw new Error(`The memory file holds ${JSON.stringify(saved)}`);
}

/** The recording, with its anonymous folder moved to a new one, which is also home and holds the hook's state. */
export function movedHere(recorded: unknown[]) {
  const text = JSON.stringify(recorded);
  const [, folder] = /"(\/[x/]+)\/project"/.exec(text);
  const here = tempDir();
  process.env.XDG_STATE_HOME ??= here;
  return JSON.parse(text.replaceAll(folder, here));
}

/** Runs the hook on each recorded call, with the session files as they were then. */
export const replayHooks =
  (runtime, memory: string[] = []) =>
  async (recorded: unknown[], address: Stage['gateway']) => {
    const gateway = new Gateway(address);
    // A hook waits only briefly, and what it could not send in time is sent at the end.
    const warn = (error) => {
      if (!error.message?.endsWith('no answer in time')) throw error;
    };
    for (const { at, payload, files } of movedHere(recorded)) {
      for (const [path, records] of Object.entries<object[]>(files))
        writeFile(path, records.map((record) => `${JSON.stringify(record)}\n`).join(''));
      const options = { runtime, gate: true, memory, calledAt: new Date(at) };
      await new Hook(payload, gateway, options, warn).reply();
    }
    await spoolOf(gateway).send(60_000, warn);
  };
