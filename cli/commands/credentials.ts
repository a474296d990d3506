import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { Command, Option } from 'commander';
import { isoTime } from '../../lib/core/session.ts';
import { type Source, sources } from '../../lib/events/events.ts';
import { readSettings } from '../../lib/platform/settings.ts';
import { roles } from '../../lib/state/roles.ts';
import { dataOption, withRuntime } from '../connect.ts';
import { table } from '../print/terminal.ts';

const sub = (parent: Command, usage: string, description: string) =>
  parent.command(usage).description(description).addOption(dataOption());

/** A sender reads the reports of sessions that began under its name, so two share one only on purpose. */
const defaultName = (role: string) =>
  role === 'sender' ? `sender-${randomBytes(3).toString('hex')}` : role;

/** A token that is made in the wrong folder is unknown to the server that it was meant for. */
function warnOfNewInstallation(data: string | undefined): void {
  const { embedded, dataDir } = readSettings(process.env, { data });
  if (!embedded || existsSync(join(dataDir, 'debtwatch.mdb'))) return;
  console.error(
    `There is no data in ${resolve(dataDir)}, so this starts a new installation there. For one that exists, pass its --data folder or set its DEBTWATCH_* variables.`,
  );
}

export function tokenCommand(): Command {
  const token = new Command('token').description('manage bearer tokens for the HTTP API');
  sub(token, 'create', 'print a new token; it cannot be shown again')
    .requiredOption('--tenant <name>', "its tenant, or '*' for an operator, who spans them all")
    .addOption(
      new Option('--role <role>', "what it may do; sender is the one for an agent's environment")
        .choices(roles)
        .makeOptionMandatory(),
    )
    .option(
      '--name <name>',
      'who holds it, as the audit shows (default: the role, and for a sender a new name)',
    )
    .option('--agent <agent>', 'bind it to one kind of agent')
    .action(({ tenant, role, name = defaultName(role), agent, data }) => {
      warnOfNewInstallation(data);
      return withRuntime({ data }, async ({ tokens }) =>
        console.log(await tokens.create({ tenant, role, name, agent })),
      );
    });
  sub(token, 'list', 'list tokens').action((flags) =>
    withRuntime(flags, async ({ tokens }) => {
      const rows = (await tokens.list()).map((it) => [
        it.id,
        it.tenant,
        it.role,
        it.name,
        it.agent ?? '',
        it.createdAt,
        it.revokedAt ?? '',
      ]);
      console.log(
        table([['ID', 'TENANT', 'ROLE', 'NAME', 'AGENT', 'CREATED', 'REVOKED'], ...rows]),
      );
    }),
  );
  sub(token, 'revoke <id>', 'revoke a token on every replica, within a second').action(
    (id: string, flags) =>
      withRuntime(flags, async ({ tokens }) => {
        await tokens.revoke(id);
        console.log(`Revoked ${id}.`);
      }),
  );
  return token;
}

export function keyCommand(): Command {
  const key = new Command('key').description('manage the keys that sign records on Kafka');
  sub(key, 'create', 'print a new key as ID:SECRET')
    .requiredOption('--tenant <name>', 'the tenant that it speaks for')
    .addOption(
      new Option('--role <role>', 'the source of its events')
        .choices(sources)
        .makeOptionMandatory(),
    )
    .option('--name <name>', 'who holds it, as the audit shows (default: the role)')
    .action(({ tenant, role, name = role, data }) =>
      withRuntime({ data }, async ({ keys }) => {
        const { id, secret } = await keys.create(name, { tenant, source: role as Source });
        console.log(`${id}:${secret}`);
      }),
    );
  sub(key, 'list', "list keys, Debtwatch's own among them").action((flags) =>
    withRuntime(flags, async ({ keys }) => {
      const rows = [...(await keys.all()).values()]
        .sort((a, b) => a.createdAt.localeCompare(b.createdAt))
        .map(({ id, scope, name, createdAt, retiredMs = 0 }) => [
          id,
          scope?.tenant ?? '*',
          scope?.source ?? '*',
          name,
          createdAt,
          isoTime(retiredMs) ?? '',
        ]);
      console.log(table([['ID', 'TENANT', 'ROLE', 'NAME', 'CREATED', 'RETIRED'], ...rows]));
    }),
  );
  sub(key, 'retire <id>', 'stop trusting new records that a key signs').action(
    (id: string, flags) =>
      withRuntime(flags, async ({ keys }) => {
        const { retiredMs = 0 } = await keys.retire(id);
        console.log(`Records signed with ${id} are not trusted from ${isoTime(retiredMs)} on.`);
      }),
  );
  return key;
}
