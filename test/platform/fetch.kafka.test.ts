import { expect, onTestFinished, test } from 'vitest';
import { recordsOf } from '../../lib/platform/kafka/batches.ts';
import { anyBroker, clusterFactory } from '../../lib/platform/kafka/client.ts';
import { KafkaConnection } from '../../lib/platform/kafka/connection.ts';
import { fetchBatches } from '../../lib/platform/kafka/fetch.ts';
import { Fatal } from '../../lib/platform/log/log.ts';
import { kafkaEnv } from '../servers/index.ts';
import { open, record, texts } from './fixture.ts';

test('records are fetched in whichever version from 4 on the broker offers, and an older broker is named', async () => {
  const { log, settings } = await open(kafkaEnv());
  await log.append('events', [record('a', 0), record('b', 0), record('c', 1)]);
  const topic = `${settings.topicPrefix}events`;
  const connection = new KafkaConnection(clusterFactory(settings), [topic]);
  onTestFinished(() => connection.close());
  const offsets = new Map([0, 1].map((partition) => [partition, 0]));
  const fetchUpTo = (maxVersion) =>
    connection.call(async (cluster) => {
      const broker = await anyBroker(cluster);
      broker.versions = { ...broker.versions, 1: { minVersion: 0, maxVersion } };
      const fetched = await fetchBatches(broker, topic, offsets, 100);
      return fetched.flatMap(({ batches, aborted }) =>
        texts(recordsOf(batches, 0, aborted).records),
      );
    });
  for (let version = 4; version <= 12; version++)
    expect((await fetchUpTo(version)).sort(), `version ${version}`).toEqual(['a', 'b', 'c']);
  const error = await fetchUpTo(3).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(Fatal);
  expect(error.message).toContain('offers versions 0 to 3 of Fetch');
});
