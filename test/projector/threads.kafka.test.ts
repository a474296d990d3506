import { expect, test } from 'vitest';
import { shardName } from '../../lib/platform/commit/owner.ts';
import {
  eventsIn,
  expectGauges,
  expectUndisturbed,
  metric,
  open,
  roundsOf,
} from '../faults/fleet.ts';
import { debtwatch, kafkaEnv, serve, until } from '../servers/index.ts';
import { kafkaClient } from '../servers/kafka.ts';

const threaded = (more) => kafkaEnv({ DEBTWATCH_PROJECTOR_THREADS: '2', ...more });

/** The members of the projector's group. */
async function membersOf(env) {
  const admin = kafkaClient(env.DEBTWATCH_KAFKA_BROKERS).admin();
  const { groups } = await admin
    .describeGroups([`${env.DEBTWATCH_GROUP_PREFIX}projector`])
    .finally(() => admin.disconnect());
  return groups[0].members.length;
}

const scrape = async ({ url }) => (await fetch(`${url}/metrics`)).text();

test('a replica on two threads gives the result of one, in one set of metrics, and leaves with both', async () => {
  const env = threaded();
  const runtime = await open(env);
  const replica = await serve(['projector'], env);
  expect(await membersOf(env)).toBe(2);
  const events = roundsOf(40, 7).flat();
  await runtime.publisher.publish('acme', events);
  const state = await expectUndisturbed(runtime);
  await expectGauges(state, replica);
  expect(await metric('events_total', replica)).toBe(eventsIn(state));

  const series = (await scrape(replica)).match(/^debtwatch_.*(?= )/gm);
  expect(new Set(series).size).toBe(series.length);
  expect(series.filter((name) => name.startsWith('debtwatch_consumer_lag'))).toHaveLength(
    await runtime.log.partitions('events'),
  );
  expect((await metric('process_start_time_seconds', replica)) * 1000).toBeLessThan(Date.now());
  expect(await replica.stop()).toBe(0);
  expect(await membersOf(env)).toBe(0);
});

test('all threads name the same agents past the limit on series, so a named one is counted whole', async () => {
  const env = threaded({ DEBTWATCH_METRIC_SERIES: '3' });
  const runtime = await open(env);
  const replica = await serve(['projector'], env);
  const events = Array.from({ length: 80 }, (_, n) => ({
    id: 'e',
    session: `s${n}`,
    agent: `a${n % 10}`,
    source: 'hook',
    type: 'session.started',
  }));
  await runtime.publisher.publish('acme', events);
  await until(async () => (await metric('sessions', replica)) === events.length);
  const text = await scrape(replica);
  expect(text.match(/(?<=^debtwatch_sessions\{tenant="acme".* )\d+$/gm)).toEqual(['8', '8', '8']);
  expect(text).toContain('debtwatch_sessions{tenant="(other)",agent="(other)"} 56');
});

test.each([0, 1])(
  'a fatal fault on partition %i ends the replica, whichever thread has it',
  async (n) => {
    const env = threaded({ DEBTWATCH_PARTITIONS: '2' });
    const runtime = await open(env);
    await runtime.store
      .shard(shardName('projector', n))
      .write([['set', 'position', 'format', '99']]);
    const { code, stderr } = await debtwatch(['serve', 'projector', '--port', '0'], env);
    expect(code).toBe(1);
    expect(stderr).toContain('debtwatch: The Store holds state in format 99');
  },
);
