import { expect, onTestFinished, test, vi } from 'vitest';
import { limits } from '../../lib/platform/limits.ts';
import { createServer } from '../../lib/state/server.ts';
import { eventRoutes } from '../../services/gateway/events.ts';
import { open } from '../faults/fleet.ts';
import { embeddedEnv, until } from '../servers/index.ts';

test('while the log does not keep up, only so much waits for it, and further senders are told at once to try again', async () => {
  const runtime = await open(embeddedEnv());
  const token = await runtime.tokens.create({ tenant: 'acme', role: 'hook', name: 'hook' });
  await runtime.keys.own();
  const app = createServer(runtime, new Map());
  eventRoutes(runtime, app);
  const url = await app.listen({ host: '127.0.0.1', port: 0 });
  onTestFinished(() => app.close());
  const text = 'a '.repeat(100_000);
  const event = { id: 'e', session: 's', agent: 'coder', type: 'agent.message', text };
  const events = Array(10).fill(event);
  const send = (body = JSON.stringify(events)) =>
    fetch(`${url}/v1/events`, {
      method: 'POST',
      headers: { authorization: `Bearer ${token}` },
      body,
    });

  const waiting = [];
  const append = vi
    .spyOn(runtime.log, 'append')
    .mockImplementation(() => new Promise((done) => waiting.push(done)));
  const sent = [];
  while (sent.length * events.length * text.length <= limits.waitingBytes) {
    sent.push(send());
    await until(() => waiting.length === sent.length);
  }
  // The second would be a 400 if its body were read.
  for (const { status, headers } of [await send(), await send('not JSON')])
    expect([status, headers.get('retry-after')]).toEqual([503, '1']);

  append.mockRestore();
  for (const done of waiting) done();
  for (const { status } of [...(await Promise.all(sent)), await send()]) expect(status).toBe(202);
});

test('on any route, a record that the log can never take gets 413 and not an invitation to try again', async () => {
  const runtime = await open(embeddedEnv());
  const app = createServer(runtime, new Map());
  const value = Buffer.alloc(limits.recordBytes);
  app.post('/huge', () => runtime.log.append('memory', [{ key: 'acme', value }]));
  const answer = await app.inject({ method: 'POST', url: '/huge' });
  expect([answer.statusCode, answer.json().error]).toEqual([413, expect.stringContaining('limit')]);
});
