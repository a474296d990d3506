import { setTimeout as sleep } from 'node:timers/promises';
import { beforeAll, describe, expect, test } from 'vitest';
import { archiveOf } from '../../lib/platform/archive/open.ts';
import { readSettings } from '../../lib/platform/settings.ts';
import { debtwatch, kafkaClient, kafkaEnv, program, startS3, until } from '../servers/index.ts';
import { installation, story } from './installation.ts';

const weed = await program('weed');

test('on Redis with no archive set, an expired session stays where it is', async () => {
  const site = await installation(kafkaEnv());
  await site.human.send('s', ...story());
  await site.everything('s');
  await site.human.send('s', { type: 'turn.waiting' });
  await site.human.report('s', ({ state }) => state === 'live');
  expect(await site.isArchived('s')).toBe(false);
});

describe.skipIf(!weed)('an archive in S3', () => {
  let s3;
  beforeAll(async () => {
    s3 = await startS3();
  });

  test('tells a missing object from a wrong key or bucket', async () => {
    const archive = (changes) => archiveOf(readSettings({ ...s3.env, ...changes }));
    expect(await archive({}).get('no/such')).toBeUndefined();
    await expect(archive({ DEBTWATCH_ARCHIVE_SECRET_KEY: 'x' }).get('no/such')).rejects.toThrow(
      '403',
    );
    const elsewhere = archive({ DEBTWATCH_ARCHIVE_URL: `${s3.env.DEBTWATCH_ARCHIVE_URL}2` });
    await expect(elsewhere.get('no/such')).rejects.toThrow('NoSuchBucket');
  });

  test('while it is down, events and deletions wait in the Store and all else goes on', async () => {
    const site = await installation(kafkaEnv({ ...s3.env, DEBTWATCH_PARTITIONS: '1' }));
    for (const id of ['late', 'deleted']) await site.human.send(id, ...story());
    for (const id of ['late', 'deleted']) await site.archived(id);
    const folders = async () => new Set((await s3.names()).map((name) => name.split('/')[2])).size;
    expect(await folders()).toBe(2);

    s3.signal('SIGSTOP');
    await site.human.send('late', { type: 'user.message', text: 'One more thing' });
    await site.human.call('DELETE', '/v1/sessions/deleted');
    await site.human.send('live', ...story().slice(0, -1));
    await site.human.report('live', ({ signals }) => signals.length > 0);
    expect((await site.human.get('/v1/sessions/deleted')).status).toBe(404);
    expect((await site.human.get('/v1/incidents?kind=debt.persistence')).body).toMatchObject({
      incidents: [{ session: 'live' }],
      unavailable: 1,
    });
    await site.server.kill();
    s3.signal('SIGCONT');
    await site.server.start();
    await site.human.report('late', ({ events, state }) => events === 47 && state === 'live');
    await until(async () => (await folders()) === 1);
  });

  test('kills in the middle of archiving lose nothing, and neither does a new partition count', async () => {
    const site = await installation(kafkaEnv({ ...s3.env, DEBTWATCH_PARTITIONS: '2' }));
    const ids = Array.from({ length: 150 }, (_, n) => `run-${n}.`);
    for (const id of ids) await site.human.send(id, ...story());
    const stored = async () => (await Promise.all(ids.map(site.isArchived))).filter(Boolean).length;
    for (const pauseMs of [0, 130]) {
      const before = await stored();
      await until(async () => (await stored()) > Math.min(before, ids.length - 1));
      await sleep(pauseMs);
      await site.server.kill();
      await site.server.start();
    }
    await until(async () => (await stored()) === ids.length);
    const read = () =>
      Promise.all(ids.map(async (id) => ({ ...(await site.everything(id)), evidence: 0 })));
    const before = await read();

    await site.server.stop();
    const admin = kafkaClient(site.env.DEBTWATCH_KAFKA_BROKERS).admin();
    const topic = `${site.env.DEBTWATCH_TOPIC_PREFIX}events`;
    await admin.createPartitions({ topicPartitions: [{ topic, count: 3 }] });
    await admin.disconnect();
    await until(async () => (await debtwatch(['repartition'], site.env)).code === 0);
    await site.server.start();
    expect(await read()).toEqual(before);
  }, 480_000);
});
