import { randomBytes } from 'node:crypto';
import { Command, Option } from 'commander';
import { severities } from '../../lib/core/kind.ts';
import { kindNames, kinds, type Signal } from '../../lib/core/signals.ts';
import { readSettings } from '../../lib/platform/settings.ts';
import { leadsTo, type Routed, readRoutes } from '../../services/alerter/routes.ts';
import { sinkOf } from '../../services/alerter/sinks/sinks.ts';
import { table } from '../print/terminal.ts';

type Flags = Omit<Routed, 'severity'> &
  Partial<Routed> & { routes?: string; sink?: string; dryRun?: boolean };

/** A notice, so that it ends by itself wherever it goes. */
function testSignal({ kind, severity = kinds[kind].severity, tenant, agent }: Flags): Signal {
  const id = randomBytes(12).toString('hex');
  return {
    id,
    incident: id,
    ordinal: 1,
    change: 'notice',
    state: 'resolved',
    tenant,
    session: 'alert-test',
    agent,
    kind,
    subject: 'alert-test',
    severity,
    mode: 'notify',
    backfill: false,
    enforcement: 'none',
    rules: 'none',
    summary: 'This is a test from "debtwatch alert test". No agent did anything wrong.',
    events: [],
  };
}

async function tryRoutes(flags: Flags): Promise<void> {
  const { routesFile, publicUrl } = readSettings(process.env);
  const path = flags.routes ?? routesFile;
  if (!path) throw new Error('name a routes file, with --routes or DEBTWATCH_ROUTES_FILE');
  const routes = await readRoutes(path);
  const signal = testSignal(flags);
  const chosen = Object.entries(routes.sinks).filter(([name]) =>
    flags.sink ? name === flags.sink : leadsTo(routes, name, signal),
  );
  if (chosen.length === 0) {
    const { severity, kind, tenant, agent } = signal;
    throw new Error(
      flags.sink
        ? `there is no sink named ${flags.sink}`
        : `no route takes a ${severity} ${kind} of tenant ${tenant} and agent ${agent}`,
    );
  }
  const rows = chosen.map(async ([name, settings]) => {
    if (flags.dryRun) return [name, settings.type, 'not sent'];
    const { outcome, why } = await sinkOf(settings, publicUrl).send([
      { signal, logMs: Date.now() },
    ]);
    if (outcome !== 'delivered') process.exitCode = 1;
    return [name, settings.type, outcome === 'delivered' ? outcome : `${outcome}: ${why}`];
  });
  console.log(table([['SINK', 'TYPE', 'RESULT'], ...(await Promise.all(rows))]));
}

export function alertCommand(): Command {
  const command = new Command('alert').description("try the alerter's routes");
  command
    .command('test')
    .description('send a test alert to the sinks that such a signal would reach')
    .option('--routes <file>', 'the routes file (default: DEBTWATCH_ROUTES_FILE)')
    .addOption(
      new Option('--kind <kind>', "the signal's kind")
        .choices(kindNames)
        .default('silence.unanswered'),
    )
    .addOption(
      new Option('--severity <level>', "its severity (default: the kind's)").choices(severities),
    )
    .option('--tenant <name>', 'its tenant', 'test')
    .option('--agent <name>', 'its agent', 'test')
    .option('--sink <name>', 'send to this sink alone, whatever the routes say')
    .option('--dry-run', 'check the file and name the sinks, but send nothing')
    .action(tryRoutes);
  return command;
}
