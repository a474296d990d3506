import { Command } from 'commander';
import type { Runtime } from '../../lib/state/runtime.ts';
import { type Letter, lettersOf, Resender } from '../../services/recovery/letters.ts';
import { dataOption, withRuntime } from '../connect.ts';
import { limits } from '../limits.ts';
import { counter } from '../print/progress.ts';
import { counted, plain, table } from '../print/terminal.ts';

interface Flags {
  reason?: string;
  json?: boolean;
  all?: boolean;
  again?: boolean;
}

const matching = async (runtime: Runtime, { reason = '' }: Flags) =>
  (await lettersOf(runtime)).filter((letter) =>
    `${letter.reason}`.toLowerCase().includes(reason.toLowerCase()),
  );

async function list(runtime: Runtime, flags: Flags): Promise<void> {
  const letters = await matching(runtime, flags);
  if (flags.json) for (const { held: _, ...letter } of letters) console.log(JSON.stringify(letter));
  else if (letters.length === 0) console.log('There are no dead letters.');
  else
    console.log(
      table([
        ['ID', 'AT', 'RESENT', 'REASON'],
        ...letters.map((it) => [it.id, `${it.at}`, it.resentAt ?? '', `${it.reason}`]),
      ]),
    );
}

async function resend(runtime: Runtime, ids: string[], flags: Flags): Promise<void> {
  if (ids.length === 0 && !flags.all && !flags.reason)
    throw new Error('name the letters to send, or pass --reason or --all');
  const named = new Set(ids);
  const chosen = (await matching(runtime, flags)).filter(
    ({ id }) => named.size === 0 || named.has(id),
  );
  for (const { id } of chosen) named.delete(id);
  if (named.size > 0)
    throw new Error(
      `there is no dead letter ${plain([...named].join(', '))}; "debtwatch dead-letters" shows the ids`,
    );

  const due = chosen.filter(({ resentAt }) => flags.again || !resentAt);
  const resender = new Resender(runtime);
  const progress = counter(
    (count) => `${count.toLocaleString('en')} of ${counted(due.length, 'letter')}`,
  );
  const left: [Letter, string][] = [];
  for (let at = 0; at < due.length; at += limits.resentLetters) {
    const some = due.slice(at, at + limits.resentLetters);
    left.push(...(await resender.send(some)));
    progress.add(some.length);
  }
  progress.clear();
  for (const [{ id }, why] of left) console.error(plain(`${id} was not sent: ${why}`));
  console.log(`Sent ${counted(due.length - left.length, 'letter')}.`);
  if (due.length < chosen.length)
    console.log(`Passed over ${chosen.length - due.length} sent before, which --again would send.`);
  if (left.length > 0) process.exitCode = 1;
}

export function deadLettersCommand(): Command {
  const command = new Command('dead-letters').description(
    'list the records that could not be read or folded, or send them again',
  );
  const sub = (usage: string, description: string, isDefault = false) =>
    command
      .command(usage, { isDefault })
      .description(description)
      .option('--reason <text>', 'only those whose reason contains this')
      .addOption(dataOption());
  sub('list', 'list them, oldest first', true)
    .option('--json', 'one letter a line, as JSON')
    .action((flags) => withRuntime(flags, (runtime) => list(runtime, flags)));
  sub('resend [id...]', 'send them to the right partition, with their signatures')
    .option('--all', 'every letter')
    .option('--again', 'also those that were sent before')
    .action((ids: string[], flags) => withRuntime(flags, (runtime) => resend(runtime, ids, flags)));
  return command;
}
