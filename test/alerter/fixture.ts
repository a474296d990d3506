import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { stringify } from 'yaml';
import { Codec } from '../../lib/state/wire/codec.ts';
import { open } from '../platform/fixture.ts';
import { tempDir } from '../servers/index.ts';

export const secret = `whsec_${Buffer.from('0123456789abcdef0123456789abcdef').toString('base64')}`;
export const publicUrl = 'https://debtwatch.example';

/** An endpoint on loopback. `answer` gives `[status, body, headers]`; `taken` holds the requests that got a 200. */
export async function receiver(answer = (_request) => [200, 'ok']) {
  const endpoint = { url: '', requests: [], taken: [], answer };
  const server = createServer(async (incoming, response) => {
    const raw = await text(incoming);
    const request = {
      path: incoming.url,
      headers: incoming.headers,
      raw,
      body: JSON.parse(raw),
      atMs: Date.now(),
    };
    endpoint.requests.push(request);
    const [status, body = '', headers = {}] = await endpoint.answer(request);
    if (status === 200) endpoint.taken.push(request);
    response.writeHead(status, headers).end(typeof body === 'string' ? body : JSON.stringify(body));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    server.close();
    server.closeAllConnections();
  });
  endpoint.url = `http://127.0.0.1:${server.address().port}`;
  return endpoint;
}

export function fileOf(content) {
  const path = join(tempDir(), 'file.yml');
  writeFileSync(path, typeof content === 'string' ? content : stringify(content));
  return path;
}

/** Settings for these sinks. By default everything goes to all of them. */
export const routed = (sinks, routes = [{ to: Object.keys(sinks) }]) => ({
  DEBTWATCH_ROUTES_FILE: fileOf({ version: 1, sinks, routes }),
  DEBTWATCH_PUBLIC_URL: publicUrl,
});

export function signal(session, fields = {}) {
  const { kind = 'silence.overdue', change = 'opened', ordinal = 1 } = fields;
  const incident = `${session}-${kind.replace('.', '-')}`;
  const state = { opened: 'open', updated: 'open', lapsed: 'lapsed' }[change] ?? 'resolved';
  const fixed = {
    mode: 'notify',
    backfill: false,
    enforcement: 'none',
    rules: 'r',
    events: ['e1'],
    subject: 'e1',
  };
  const who = {
    tenant: 'acme',
    agent: 'coder',
    session,
    severity: 'warning',
    summary: 'The agent went quiet.',
  };
  return {
    id: `${incident}-${ordinal}`,
    incident,
    ordinal,
    kind,
    change,
    state,
    ...fixed,
    ...who,
    ...fields,
  };
}

export const resolved = (session, fields = {}) =>
  signal(session, { change: 'resolved', ordinal: 2, resolution: 'the agent spoke', ...fields });

/** Stands where the projector does, at the head of the signals topic. */
export async function signalsOf(env) {
  const platform = await open(env);
  const codec = new Codec(platform.registry, 'signals');
  await codec.register();
  const publish = (signals) =>
    platform.log.append(
      'signals',
      signals.map((one) => ({ key: `${one.tenant}/${one.session}`, value: codec.encode(one) })),
    );
  /** Whether the alerter has committed every signal. */
  async function consumed() {
    const [bounds, committed] = await Promise.all([
      platform.log.bounds('signals'),
      platform.log.committed('signals', 'alerter'),
    ]);
    return bounds.every(({ end }, partition) => (committed[partition] ?? 0) === end);
  }
  return { platform, publish, consumed };
}

/** The sum of a server's samples whose name and labels start so. */
export async function metric(server, start) {
  const lines = (await (await fetch(`${server.url}/metrics`)).text()).split('\n');
  return lines
    .filter((line) => line.startsWith(`debtwatch_${start}`))
    .reduce((sum, line) => sum + Number(line.split(' ').at(-1)), 0);
}
