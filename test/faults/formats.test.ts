import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { describe, expect, test, vi } from 'vitest';
import { Codec } from '../../lib/state/wire/codec.ts';
import { contracts } from '../../lib/state/wire/contracts.ts';
import { embeddedEnv, until } from '../servers/index.ts';
import { request, unkeptTurn } from '../traces/spans.ts';
import { recordsOn } from './fleet.ts';
import { action, current, folder, timeless } from './formats.ts';
import { installation } from './installation.ts';

vi.setConfig({ testTimeout: 480_000 });

test('the current formats have a fixture, which "npm run fixture" makes', () => {
  expect(readdirSync(folder)).toContain(current);
});

describe.each(readdirSync(folder))('%s', (name) => {
  test('is read, carried on with and rebuilt', async () => {
    const env = embeddedEnv(timeless);
    writeFileSync(
      join(env.DEBTWATCH_DATA_DIR, 'debtwatch.mdb'),
      gunzipSync(readFileSync(join(folder, name))),
    );
    const { runtime, server, acme, pages, command, stop } = await installation(env);

    for (const topic of Object.keys(contracts)) {
      const records = (await recordsOn(runtime, topic))
        .flat()
        .filter(({ value }) => `${value}` !== 'poison');
      const codec = new Codec(runtime.registry, topic);
      await codec.prepare(records);
      expect(
        records.map(({ value }) => codec.decode(value).tenant),
        topic,
      ).toContain('acme');
    }
    expect((await runtime.tokens.list()).filter(({ name }) => name === 'the hook')).toHaveLength(2);
    expect(await command('dead-letters')).toContain('wire format');
    await until(() => pages().some(({ kind }) => kind === 'debt.persistence'));

    await acme.hook.send('indebted', action('a2'), action('a3'));
    await acme.hook.post('/v1/traces', request('waiting', unkeptTurn('traced').slice(1)), {
      'content-type': 'application/json',
    });
    async function expectStory() {
      const { hypotheses, signals } = await acme.human.report(
        'indebted',
        ({ events }) => events >= 6,
      );
      expect(hypotheses).toMatchObject([
        { id: 'h', status: 'contradicted', actions: ['a1', 'a2', 'a3'] },
      ]);
      // Whether it is also overdue depends on the fixture's age.
      expect(signals.filter(({ kind }) => kind !== 'silence.overdue')).toMatchObject([
        { kind: 'debt.persistence' },
        { kind: 'debt.exposure' },
      ]);
      expect(
        JSON.stringify((await acme.human.get(`/v1/evidence/${signals[0].evidence[0].hash}`)).body),
      ).toMatch(/observer/);
      expect(await acme.search({ q: 'port' })).toEqual(['The cache listens on port 6380']);
      await acme.human.report('traced', (report) =>
        report.signals.some(({ kind }) => kind === 'promise.unkept'),
      );
    }
    await expectStory();
    await stop();
    await command('rebuild', '--force');
    await server.start();
    await expectStory();
  });
});
