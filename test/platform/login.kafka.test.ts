import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { Fatal } from '../../lib/platform/log/log.ts';
import { canStartServers, kafkaEnv, startKafka, tempDir } from '../servers/index.ts';
import { open, readAll, record, texts } from './fixture.ts';

const saslAuthenticate = 36;

/** An unsigned JSON Web Token, which is what a broker takes when it is given no validator. */
function bearer(lifeSeconds) {
  const iat = Math.floor(Date.now() / 1000) - 600;
  const parts = [{ alg: 'none' }, { sub: 'debtwatch', iat, exp: iat + 600 + lifeSeconds }];
  return `${parts.map((part) => Buffer.from(JSON.stringify(part)).toString('base64url')).join('.')}.`;
}

function tokenFile(text) {
  const file = join(tempDir(), 'token');
  writeFileSync(file, text);
  return file;
}

const withPassword = (mechanism, password) => ({
  DEBTWATCH_KAFKA_SASL: mechanism,
  DEBTWATCH_KAFKA_USERNAME: 'debtwatch',
  DEBTWATCH_KAFKA_PASSWORD: password,
});
const withToken = (variable, value) => ({
  DEBTWATCH_KAFKA_SASL: 'oauthbearer',
  [`DEBTWATCH_KAFKA_TOKEN_${variable}`]: value,
});

describe.skipIf(!(await canStartServers()))('a login', () => {
  let kafka;
  beforeAll(async () => {
    kafka = await startKafka({ logins: true });
  }, 240_000);

  /** Leads to the broker, but hangs up in the middle of the first two logins, as one that restarts does. */
  async function hangingUp() {
    const seen = { drops: 0 };
    const proxy = createServer((client) => {
      const broker = connect(kafka.loginPort, '127.0.0.1');
      for (const socket of [client, broker])
        socket.on('error', () => {}).on('close', () => [client.destroy(), broker.destroy()]);
      broker.pipe(client);
      client.on('data', (bytes) => {
        if (seen.drops === 2 || bytes.readInt16BE(4) !== saslAuthenticate)
          return broker.write(bytes);
        seen.drops += 1;
        client.destroy();
      });
    });
    await once(proxy.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => void proxy.close());
    return Object.assign(seen, { DEBTWATCH_KAFKA_BROKERS: `127.0.0.1:${proxy.address().port}` });
  }

  test.each([
    ['PLAIN', () => withPassword('plain', 'right')],
    ['SCRAM', () => withPassword('scram-sha-256', 'right')],
    ['a token in a file', () => withToken('FILE', tokenFile(`\uFEFF${bearer(3600)}\r\n`))],
    ['a token from a command', () => withToken('COMMAND', `echo ${bearer(3600)}`)],
  ])('with %s is tried again when its connection drops', async (_, login) => {
    const proxy = await hangingUp();
    const { DEBTWATCH_KAFKA_BROKERS } = proxy;
    const { log } = await open(kafkaEnv({ ...login(), DEBTWATCH_KAFKA_BROKERS }));
    await log.append('events', [record('in')]);
    expect([proxy.drops, texts(await readAll(log))]).toEqual([2, ['in']]);
  });

  test.each([
    ['a wrong PLAIN password', () => withPassword('plain', 'wrong')],
    ['a wrong SCRAM password', () => withPassword('scram-sha-256', 'wrong')],
    ['a mechanism that the broker lacks', () => withPassword('scram-sha-512', 'right')],
    ['an expired token', () => withToken('FILE', tokenFile(bearer(-300)))],
  ])('with %s stops the service', async (_, login) => {
    const env = kafkaEnv({ ...login(), DEBTWATCH_KAFKA_BROKERS: `127.0.0.1:${kafka.loginPort}` });
    const error = await open(env).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(Fatal);
    expect(error.message).toContain('Kafka refused the login');
  });
});
