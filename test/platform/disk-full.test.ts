import { join } from 'node:path';
import { expect, test } from 'vitest';
import { api, embeddedEnv, openRuntime, root, serve, until } from '../servers/index.ts';
import { Server } from '../servers/process.ts';
import { answers, freePort } from '../servers/wait.ts';

test('on a full disk senders get 503, reads go on, a stop is clean, and nothing acknowledged is lost', async () => {
  const env = embeddedEnv();
  const runtime = await openRuntime(env);
  const token = await runtime.tokens.create({ tenant: 'acme', role: 'hook', name: 'hook' });
  await runtime.close();
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const command = [process.execPath, join(root, 'dist/cli/main.js'), 'serve', '--port', `${port}`];
  const cramped = await new Server(
    ['bash', '-c', 'ulimit -f 4000; exec "$@"', 'bash', ...command],
    () => answers(`${url}/readyz`),
    { PATH: process.env.PATH, ...env },
  ).start();

  let acknowledged = 0;
  async function fill() {
    for (let refusals = 0; refusals < 3; ) {
      const events = Array.from({ length: 10 }, () => ({
        id: crypto.randomUUID(),
        session: 's',
        agent: 'coder',
        type: 'evidence.recorded',
        content: 'word '.repeat(1000),
      }));
      const { status } = await api(url, token).post('/v1/events', events);
      expect([202, 503]).toContain(status);
      if (status === 202) acknowledged += events.length;
      else refusals += 1;
    }
  }
  await Promise.all([fill(), fill(), fill()]);
  expect((await api(url, token).get('/v1/whoami')).status).toBe(200);
  expect(cramped.output).toContain('Its disk may be full');
  expect(await cramped.stop(), cramped.output.slice(-2000)).toBe(0);

  const roomy = api((await serve(['gateway', 'projector'], env)).url, token);
  expect(acknowledged).toBeGreaterThan(0);
  await until(async () => (await roomy.get('/v1/sessions/s')).body.events === acknowledged);
});
