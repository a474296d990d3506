import { cpSync } from 'node:fs';
import { expect, test, vi } from 'vitest';
import { limits as debtLimits } from '../../lib/core/debt/limits.ts';
import { limits as gatewayLimits } from '../../services/gateway/limits.ts';
import { api, debtwatch, embeddedEnv, serve, tempDir, until } from '../servers/index.ts';
import { caughtUp, expectSame, expectUndisturbed, open, roundsOf } from './fleet.ts';
import { expectNobodyPagedTwice, installation, leaning } from './installation.ts';
import { stateOf } from './outcome.ts';

vi.setConfig({ testTimeout: 480_000 });

test('a copy of the stopped folder is a backup, and a forced rebuild gives the same state', async () => {
  const { env, runtime, acme, pages, command, stop } = await installation(embeddedEnv());
  await runtime.publisher.publish('acme', roundsOf(10, 1)[0]);
  await acme.learn('learner', 'The cache listens on port 6380');
  expect(await debtwatch(['rebuild', '--force'], env)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('are running'),
  });
  await stop();
  const state = await stateOf(runtime);
  const restored = { ...env, DEBTWATCH_DATA_DIR: tempDir() };
  cpSync(env.DEBTWATCH_DATA_DIR, restored.DEBTWATCH_DATA_DIR, { recursive: true });

  expect(await command('rebuild', '--force')).toContain('Memories: ');
  expectSame(await stateOf(runtime), state);
  const copy = await open(restored);
  expectSame(await stateOf(copy), state);
  const { url } = await serve([], restored);
  expect((await api(url, acme.agent.token).get('/v1/memories?q=port')).body.memories).toHaveLength(
    1,
  );
  await caughtUp(copy, 'alerter', 'signals');
  expectNobodyPagedTwice(pages());
});

test("a token and Debtwatch's own key are rotated with no event lost or demoted, now or in a rebuild", async () => {
  const { env, runtime, server, acme, command, stop } = await installation(embeddedEnv());
  await acme.hook.send('s', ...leaning(1));
  const successor = api(
    server.url,
    (await command('token', 'create', '--tenant', 'acme', '--role', 'hook')).trim(),
  );
  await command(
    'token',
    'revoke',
    (await runtime.tokens.list()).find(({ name }) => name === 'the hook').id,
  );
  const retired = await runtime.keys.own();
  await command('key', 'retire', retired.id);
  await until(async () => (await acme.hook.post('/v1/events', [])).status === 401);
  await until(async () => {
    await successor.send('s', ...leaning(1));
    return [...(await runtime.keys.all()).values()].some(({ retiredMs }) => !retiredMs);
  });
  await stop();
  await command('rebuild', '--force');
  await server.start();
  const { sessions } = await expectUndisturbed(await open(env));
  expect(new Set(sessions['acme/s'].timeline.map(({ event }) => event.source))).toEqual(
    new Set(['hook']),
  );
});

/** A million take too long for CI, which sends enough to pass the limit several times. */
const hypotheses = Number(process.env.HYPOTHESES ?? 5 * debtLimits.sessionHypotheses);

test(`a session that declares ${hypotheses} hypotheses is refused past the limit, within a 200 MB heap`, {
  timeout: 1_800_000,
}, async () => {
  const env = embeddedEnv({ NODE_OPTIONS: '--max-old-space-size=200' });
  const runtime = await open(env);
  const { url } = await serve(['gateway', 'projector'], env);
  const agent = api(
    url,
    await runtime.tokens.create({ tenant: 'acme', role: 'human', name: 'flood' }),
  );
  const declared = (n) => ({
    id: `e${n}`,
    session: 'flood',
    agent: 'coder',
    type: 'hypothesis.declared',
    hypothesis: `h${n}`,
    statement: `Claim ${n}`,
  });
  for (let from = 0; from < hypotheses; from += gatewayLimits.requestEvents) {
    const events = Array.from({ length: gatewayLimits.requestEvents }, (_, n) =>
      declared(from + n),
    );
    await until(async () => (await agent.post('/v1/events', events)).status === 202);
  }
  await agent.send('neighbour', ...leaning(1));
  await until(
    async () => (await runtime.sessions.timeline('acme', 'flood', hypotheses - 1, 1)).length > 0,
    'the last',
    1_500_000,
  );
  const report = await agent.report('flood');
  expect([report.events, report.hypotheses.length]).toEqual([
    hypotheses,
    debtLimits.sessionHypotheses,
  ]);
  expect(report.refused[0]).toMatchObject({
    event: `e${debtLimits.sessionHypotheses}`,
    reason: expect.stringContaining(`${debtLimits.sessionHypotheses}`),
  });
  await agent.report('neighbour');
});
