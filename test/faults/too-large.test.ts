import { expect, test } from 'vitest';
import { FencedShard } from '../../lib/platform/commit/fenced-shard.ts';
import { shardName } from '../../lib/platform/commit/owner.ts';
import { limits } from '../../lib/platform/limits.ts';
import { readAll, record, texts } from '../platform/fixture.ts';
import { api, debtwatch, embeddedEnv, serve, until } from '../servers/index.ts';
import { metric, open } from './fleet.ts';

const huge = { key: 'memory/acme/m1', value: Buffer.alloc(limits.recordBytes + 1, 'x') };
const event = (id, more) => ({ id, session: 's', agent: 'coder', type: 'agent.message', ...more });

test('a record that the log can never take becomes a dead letter, and the rest of its outbox goes out', async () => {
  const env = embeddedEnv();
  const { log, store } = await open(env);
  const shard = new FencedShard(log, store.shard('worker.0'), 1);
  await shard.claim();
  const outbox = [record('before'), huge, record('after')];
  await shard.commit(
    [],
    outbox.map((it) => ({ topic: 'directory', record: it })),
    1,
  );
  expect(texts(await readAll(log, 'directory'))).toEqual(['before', 'after']);
  expect((await debtwatch(['dead-letters'], env)).stdout).toMatch(
    /directory\/unsent\/\w+ .* over the limit .* memory\/acme\/m1/,
  );
  expect(await debtwatch(['dead-letters', 'resend', '--all'], env)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('too large to keep'),
  });
});

test('a partition whose stored outbox holds such a record goes on at the next start', async () => {
  const env = embeddedEnv({ DEBTWATCH_PARTITIONS: '1' });
  const runtime = await open(env);
  const shard = runtime.store.shard(shardName('projector', 0));
  const stuck = [{ topic: 'directory', key: huge.key, value: huge.value.toString('base64') }];
  await shard.write([
    ['set', 'position', 'format', '1', 'offset', '0'],
    ['set', 'outbox', 'a-revision', JSON.stringify(stuck)],
  ]);
  await runtime.publisher.publish('acme', [event('e', { source: 'hook', text: 'Hello.' })]);
  const server = await serve(['projector'], env);
  await until(() => runtime.sessions.head('acme', 's'));
  expect(await metric('dead_letters_total', server)).toBe(1);
  expect((await shard.maps(['outbox']))[0].size).toBe(0);
});

test.each([
  ['a message', { text: '𠮷'.repeat(256 * 1024) }],
  ['evidence', { type: 'evidence.recorded', content: '𠮷'.repeat(256 * 1024) }],
])(
  '%s with few enough characters but too many bytes gets 413, and nothing is stored',
  async (_, more) => {
    const env = embeddedEnv();
    const runtime = await open(env);
    const token = await runtime.tokens.create({ tenant: 'acme', role: 'hook', name: 'hook' });
    const hook = api((await serve(['gateway'], env)).url, token);
    expect(
      await hook.post('/v1/events', [event('a', { text: 'Hi.' }), event('b', more)]),
    ).toMatchObject({
      status: 413,
      body: { index: 1, error: expect.stringContaining('event 2') },
    });
    expect(await readAll(runtime.log)).toEqual([]);
  },
);
