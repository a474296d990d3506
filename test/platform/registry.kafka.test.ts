import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { request } from 'node:http';
import { createServer } from 'node:https';
import { expect, onTestFinished, test } from 'vitest';
import { Fatal } from '../../lib/platform/log/log.ts';
import { schemaRegistry } from '../../lib/platform/registry/confluent.ts';
import { readSettings } from '../../lib/platform/settings.ts';
import { certificate } from '../servers/certificate.ts';
import { kafkaEnv } from '../servers/index.ts';

const schema = { type: 'record', name: 'Guarded', fields: [] };

const forbidden = { reader: /\/versions$/, neighbour: /\/schemas\/ids\//, outcast: /./ };

/** The real registry behind a proxy that demands a client certificate and a password, and has ACLs. */
async function guarded(env) {
  const files = await certificate();
  const [cert, key] = [readFileSync(files.cert), readFileSync(files.key)];
  const target = new URL(env.DEBTWATCH_SCHEMA_REGISTRY_URL);
  const proxy = createServer({ cert, key, ca: cert, requestCert: true }, (incoming, reply) => {
    const [user, password] = atob(incoming.headers.authorization?.slice(6) ?? '').split(':');
    const refusal = password !== 'p@ss' ? 401 : forbidden[user]?.test(incoming.url) ? 403 : 0;
    if (refusal) return reply.writeHead(refusal).end();
    const { method, headers } = incoming;
    incoming.pipe(
      request(target.origin + incoming.url, { method, headers }, (answer) =>
        answer.pipe(reply.writeHead(answer.statusCode, answer.headers)),
      ),
    );
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void proxy.close().closeAllConnections());
  return (user, password) =>
    schemaRegistry(
      readSettings({
        ...env,
        DEBTWATCH_SCHEMA_REGISTRY_URL: `https://127.0.0.1:${proxy.address().port}${target.pathname}`,
        DEBTWATCH_SCHEMA_REGISTRY_CA_FILE: files.cert,
        DEBTWATCH_SCHEMA_REGISTRY_CERT_FILE: files.cert,
        DEBTWATCH_SCHEMA_REGISTRY_KEY_FILE: files.key,
        DEBTWATCH_SCHEMA_REGISTRY_USERNAME: user,
        DEBTWATCH_SCHEMA_REGISTRY_PASSWORD: password,
      }),
    );
}

test('over TLS a registry needs the right password, and read access is enough once the schema is there', async () => {
  const as = await guarded(kafkaEnv());
  await expect(as('writer', 'wrong').register('events', schema)).rejects.toBeInstanceOf(Fatal);
  await expect(as('reader', 'p@ss').register('events', schema)).rejects.toThrow('answered 403');
  const id = await as('writer', 'p@ss').register('events', schema);
  expect(await as('reader', 'p@ss').register('events', schema)).toBe(id);
  expect(await as('reader', 'p@ss').schema(id)).toEqual(schema);
});

test("another team's schema counts as none, unless Debtwatch may not read its own either", async () => {
  const as = await guarded(kafkaEnv());
  const id = await as('writer', 'p@ss').register('events', schema);
  expect(await as('neighbour', 'p@ss').schema(id, 'events')).toBeUndefined();
  await expect(as('outcast', 'p@ss').schema(id, 'events')).rejects.toBeInstanceOf(Fatal);
});
