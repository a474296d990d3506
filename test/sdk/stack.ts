import { once } from 'node:events';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { api, createToken, embeddedEnv, root, run, serve, until } from '../servers/index.ts';

/** Every service, with a token for each role that the tests use. */
export async function startStack(env = embeddedEnv()) {
  const server = await serve([], env);
  const roles = ['agent', 'hook', 'observer', 'human', 'sender'];
  const [agent, hook, observer, human, sender] = (
    await Promise.all(roles.map((role) => createToken(env, role)))
  ).map((token) => api(server.url, token));
  /** The session's events, once they meet the condition. */
  const events = (session, condition) =>
    until(async () => {
      const { body } = await human.get(
        `/v1/sessions/${encodeURIComponent(session)}/timeline?limit=500`,
      );
      const found = body.timeline.map(({ event }) => event);
      return condition(found) && found;
    });
  return { env, server, url: server.url, agent, hook, observer, human, sender, events };
}

export const has = (type) => (events) => events.some((event) => event.type === type);
/** Each event's type, with its text or its outcome. */
export const brief = (events) =>
  events.map((event) => `${event.type} ${event.text ?? event.outcome ?? event.how ?? ''}`.trim());
export const openKinds = (report) =>
  report.signals.filter(({ state }) => state === 'open').map(({ kind }) => kind);

/** The environment of a user's program, without the settings of the developer's own shell. */
export const envWith = (env) => ({
  ...Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !/^(DEBTWATCH|CLAUDE)_/.test(name)),
  ),
  ...env,
});

export const runExample = (name, env) =>
  run(process.execPath, [join(root, 'examples', name)], { env: envWith(env) });
export const runProgram = (source, env) =>
  run(process.execPath, ['--input-type=module', '-e', source], {
    cwd: root,
    env: envWith(env),
    timeout: 60_000,
  });

/** A proxy in front of the gateway. `fault` may answer a request itself with a status, or with `hang` never answer it. */
export async function proxyTo(target, fault = (_body) => undefined) {
  const proxy = { url: '', fault, bodies: [] };
  const server = createServer(async (request, response) => {
    const body = await text(request);
    proxy.bodies.push(body);
    const status = proxy.fault(body);
    if (status === 'hang') return;
    if (status) return response.writeHead(status).end('<html>a proxy says no</html>');
    const { method, url, headers } = request;
    const reply = await fetch(target + url, {
      method,
      body: body || undefined,
      headers: { authorization: headers.authorization },
    });
    response.writeHead(reply.status).end(await reply.text());
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  proxy.url = `http://127.0.0.1:${server.address().port}`;
  return proxy;
}
