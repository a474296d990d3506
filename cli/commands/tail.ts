import { Command } from 'commander';
import type { Signal } from '../../lib/core/signals.ts';
import type { Runtime } from '../../lib/state/runtime.ts';
import { Codec } from '../../lib/state/wire/codec.ts';
import { dataOption, interruption, withRuntime } from '../connect.ts';
import { plain, styled } from '../print/terminal.ts';

/** Signals as they arrive, until `signal` aborts. */
export async function* followSignals(
  { log, registry, logger }: Runtime,
  follow: { signal: AbortSignal; fromStart?: boolean },
) {
  const codec = new Codec(registry, 'signals');
  for await (const { records } of log.read('signals', follow)) {
    await codec.prepare(records);
    for (const { value, offset } of records) {
      try {
        yield codec.decodePlain<Signal>(value);
      } catch (err) {
        logger.warn({ err, offset }, 'skipped a record that is not a signal');
      }
    }
  }
}

export function signalLine(signal: Signal): string {
  const closed = signal.change === 'resolved' || signal.change === 'lapsed';
  const marks = [signal.mode === 'shadow' && 'shadow', signal.backfill && 'backfill']
    .filter(Boolean)
    .map((mark) => ` (${mark})`);
  const kind = styled(
    closed ? 'green' : signal.severity === 'critical' ? 'red' : 'yellow',
    `${signal.change.padEnd(8)} ${signal.kind.padEnd(20)}`,
  );
  const what = closed
    ? `Closed because ${signal.resolution}.`
    : `${signal.summary}${signal.quote ? ` "${signal.quote}"` : ''}`;
  return `${kind} ${styled('bold', plain(`${signal.tenant}/${signal.session}`))}${marks.join('')}  ${plain(what)}`;
}

export const tailCommand = () =>
  new Command('tail')
    .description('follow signals')
    .option('--from-start', 'begin with all that the log still holds')
    .option('--tenant <name>', 'only this tenant')
    .option('--kind <prefix>', 'only kinds that start with this, such as debt')
    .option('--json', 'one signal a line, as JSON')
    .addOption(dataOption())
    .action((flags) =>
      withRuntime(flags, async (runtime) => {
        for await (const signal of followSignals(runtime, {
          signal: interruption(),
          fromStart: flags.fromStart,
        })) {
          if (
            (flags.tenant ?? signal.tenant) !== signal.tenant ||
            !signal.kind.startsWith(flags.kind ?? '')
          )
            continue;
          console.log(flags.json ? JSON.stringify(signal) : signalLine(signal));
        }
      }),
    );
