import { createLogger } from '../../lib/platform/logger.ts';
import { openPlatform } from '../../lib/platform/open.ts';
import { readSettings } from '../../lib/platform/settings.ts';
import { runtimeOf } from '../../lib/state/runtime.ts';
import { debtwatch } from './cli.ts';
import { until } from './wait.ts';

/** The same Log, Store and directory as a command with these settings would open. Close it afterwards. */
export const openRuntime = async (env) =>
  runtimeOf(await openPlatform(readSettings(env), createLogger('silent')));

export async function createToken(env, role, { tenant = 'acme', name = role, agent = '' } = {}) {
  const args = [
    'token',
    'create',
    '--tenant',
    tenant,
    '--role',
    role,
    '--name',
    name,
    ...(agent ? ['--agent', agent] : []),
  ];
  const { code, stdout, stderr } = await debtwatch(args, env);
  if (code !== 0) throw new Error(stderr);
  return stdout.trim();
}

/** The HTTP API as one token sees it. Each call gives the status and the parsed body. */
export function api(url, token) {
  async function call(method, path, body = undefined, headers = {}) {
    const text = typeof body === 'object' && !Buffer.isBuffer(body) ? JSON.stringify(body) : body;
    const reply = await fetch(url + path, {
      method,
      body: text,
      headers: { authorization: `Bearer ${token}`, ...headers },
    });
    return { status: reply.status, headers: reply.headers, body: await reply.json() };
  }
  const get = (path) => call('GET', path);
  return {
    token,
    call,
    get,
    post: (path, body, headers = {}) => call('POST', path, body, headers),
    /** Sends events to a session, filling in what they lack, and throws unless they are accepted. */
    async send(session, ...events) {
      const whole = events.map((event) => ({
        id: crypto.randomUUID(),
        session,
        agent: 'coder',
        ...event,
      }));
      const { status, body } = await call('POST', '/v1/events', whole);
      if (status !== 202) throw new Error(`${status} ${body.error}`);
    },
    /** The session's report, once it meets the condition. */
    report: (session, condition = (_report) => true, query = '') =>
      until(async () => {
        const { status, body } = await get(`/v1/sessions/${encodeURIComponent(session)}${query}`);
        return status === 200 && condition(body) && body;
      }),
  };
}
