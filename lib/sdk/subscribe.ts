import type { Kind, Signal } from '../core/signals.ts';
import type { Consumer } from '../platform/log/log.ts';
import type { Logger } from '../platform/logger.ts';
import type { Settings } from '../platform/settings.ts';
import { type Connection, settingsOf } from './connection.ts';
import { limits } from './limits.ts';

export interface SubscribeOptions<K extends Kind> extends Connection {
  /** Subscribers of one group share the signals, and go on where the group left off. A new group starts from the oldest. */
  group: string;
  kinds?: readonly K[];
  tenant?: string;
}

export type Subscription = Consumer;

async function openLog(settings: Settings, logger: Logger) {
  if (settings.embedded)
    return (await import('../platform/embedded/open.ts')).openEmbedded(settings, logger);
  const registry = (await import('../platform/registry/confluent.ts')).schemaRegistry(settings);
  const log = await (await import('../platform/kafka/log.ts')).openKafka(settings, logger);
  return { log, registry, close: () => log.close() };
}

/**
 * Calls the handler for each signal, in order within a session. If it throws, that signal is offered again after a pause.
 * A repeat of a signal that this subscription has handled is dropped.
 */
export async function subscribe<K extends Kind = Kind>(
  options: SubscribeOptions<K>,
  handler: (signal: Signal & { kind: K }) => unknown,
): Promise<Subscription> {
  const { group, kinds, tenant } = options;
  if (!/^[\w.-]{1,100}$/.test(group ?? ''))
    throw new Error('a group is up to 100 letters, digits, dots, dashes and underscores');
  const settings = settingsOf(options);
  const logger = (await import('../platform/logger.ts')).createLogger(settings.logLevel);
  const { Codec } = await import('../state/wire/codec.ts');
  const { log, registry, close } = await openLog(settings, logger);
  const codec = new Codec(registry, 'signals');
  let [handled, handledEarlier] = [new Set<string>(), new Set<string>()];

  const isWanted = (signal: Signal): signal is Signal & { kind: K } =>
    (kinds?.includes(signal.kind as K) ?? true) && (tenant ?? signal.tenant) === signal.tenant;

  // The prefix keeps a subscriber out of the groups of Debtwatch's own services.
  const consumer = await log.consume('signals', `subscriber.${group}`, {
    claim: async () => undefined,
    async handle(_partition, records) {
      await codec.prepare(records);
      for (const { value, offset } of records) {
        let signal: Signal;
        try {
          signal = codec.decodePlain(value);
        } catch (err) {
          logger.warn({ err, offset }, 'skipped a record that is not a signal');
          continue;
        }
        if (!isWanted(signal) || handled.has(signal.id) || handledEarlier.has(signal.id)) continue;
        await handler(signal);
        if (handled.size >= limits.rememberedSignals)
          [handled, handledEarlier] = [new Set(), handled];
        handled.add(signal.id);
      }
    },
  });
  const done = consumer.done.finally(close);
  const ended = done.catch(() => {});
  return { done, ready: () => consumer.ready(), stop: () => consumer.stop().then(() => ended) };
}
