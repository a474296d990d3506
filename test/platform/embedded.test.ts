import { join } from 'node:path';
import { build } from 'esbuild';
import { beforeAll, expect, test } from 'vitest';
import { openFile } from '../../lib/platform/embedded/file.ts';
import { sweep } from '../../lib/platform/embedded/retention.ts';
import { limits } from '../../lib/platform/limits.ts';
import { embeddedEnv, root, until } from '../servers/index.ts';
import { Server } from '../servers/process.ts';
import { open, readAll, record, texts, witness } from './fixture.ts';

const writer = join(root, 'node_modules/.servers/embedded-writer.mjs');

/** Another process that holds the group `g`, and appends and commits 0, 1, 2, ..., printing each once it is acknowledged. */
beforeAll(async () => {
  const contents = `
    import { createLogger } from './logger.ts';
    import { openPlatform } from './open.ts';
    import { readSettings } from './settings.ts';
    const { log, store } = await openPlatform(readSettings(process.env), createLogger('warn'));
    await log.consume('signals', 'g', { claim: async () => undefined, handle: async () => {} });
    for (let n = 0; ; n += 1) {
      await log.append('events', [{ key: 'k', value: Buffer.from(String(n)) }]);
      await store.shard('s').write([['push', 'list', String(n)]]);
      console.log(n);
    }`;
  const stdin = { contents, resolveDir: join(root, 'lib/platform') };
  await build({
    stdin,
    bundle: true,
    platform: 'node',
    format: 'esm',
    packages: 'external',
    outfile: writer,
  });
});

test('two processes share a folder, and what one acknowledged outlives its SIGKILL, as does its group', async () => {
  const env = embeddedEnv();
  const other = new Server(
    [process.execPath, writer],
    async () => other.output.includes('\n'),
    env,
  );
  await other.start();
  const { log, store } = await open(env);
  const [standby, reader] = [witness(), witness()];
  const consumer = await log.consume('signals', 'g', standby.claimant);
  await log.consume('events', 'h', reader.claimant);
  await log.append('directory', [record('mine')]);
  await until(() => consumer.ready() && reader.seen.records.length > 100);
  expect(standby.seen.claims).toEqual([]);

  await other.kill();
  const acknowledged = other.output.trim().split('\n');
  expect(texts(await readAll(log)).slice(0, acknowledged.length)).toEqual(acknowledged);
  expect(await store.shard('s').slice('list', 0, acknowledged.length)).toEqual(acknowledged);
  await until(() => standby.seen.owned.size === 4);
});

test('a folder can be opened and closed again while this process writes to it', async () => {
  const env = embeddedEnv();
  const { log } = await open(env);
  for (let round = 0; round < 20; round += 1) {
    const appending = log.append('events', [record('x')]);
    await new Promise(setImmediate);
    await (await open(env)).close();
    await appending;
  }
  expect(await readAll(log)).toHaveLength(20);
});

test('the partition count is that of the first start', async () => {
  const env = embeddedEnv({ DEBTWATCH_PARTITIONS: '2' });
  await (await open(env)).close();
  expect(await (await open({ ...env, DEBTWATCH_PARTITIONS: '8' })).log.partitions('events')).toBe(
    2,
  );
});

test('data in a newer format is refused', async () => {
  const env = embeddedEnv();
  const file = await openFile(env.DEBTWATCH_DATA_DIR);
  await file.root.openDB({ name: 'meta', encoding: 'json' }).put('header', { format: 99 });
  await file.close();
  await expect(open(env)).rejects.toThrow(/has format 99.*Upgrade Debtwatch/);
});

test('retention removes what is old and read, and keeps the latest record of each key in the directory', async () => {
  const env = embeddedEnv();
  const { log } = await open(env);
  const { seen, claimant } = witness();
  const count = 2 * limits.batchRecords + 1;
  await log.append(
    'events',
    Array.from({ length: count }, () => record('read', 0)),
  );
  const consumer = await log.consume('events', 'g', claimant);
  await until(() => seen.records.length === count);
  await consumer.stop();
  await log.append('events', [record('unread', 0)]);
  await log.append('directory', [record('a1', 0, 'a'), record('b1', 0, 'b'), record('a2', 0, 'a')]);
  const file = await openFile(env.DEBTWATCH_DATA_DIR);

  await sweep(file, 3_600_000, Date.now());
  expect([(await readAll(log)).length, (await readAll(log, 'directory')).length]).toEqual([
    count + 1,
    3,
  ]);
  await sweep(file, 3_600_000, Date.now() + 2 * limits.compactionLagMs);
  await file.close();
  expect([texts(await readAll(log)), texts(await readAll(log, 'directory'))]).toEqual([
    ['unread'],
    ['b1', 'a2'],
  ]);
  expect((await log.bounds('events'))[0]).toEqual({ first: count, end: count + 1 });
});
