import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createLogger } from '../../lib/platform/logger.ts';
import { readSettings, settingNames, variableOf } from '../../lib/platform/settings.ts';
import { root } from '../servers/index.ts';

const servers = {
  DEBTWATCH_KAFKA_BROKERS: 'a.example:9092, b.example:9092',
  DEBTWATCH_REDIS_URL: 'redis://redis.example',
  DEBTWATCH_SCHEMA_REGISTRY_URL: 'http://registry:8081/',
};

test('with nothing set, or set empty, it is embedded and on loopback', () => {
  const settings = readSettings({ DEBTWATCH_KAFKA_BROKERS: '', DEBTWATCH_PORT: ' ' });
  expect(settings).toMatchObject({
    embedded: true,
    host: '127.0.0.1',
    port: 7440,
    dataDir: '.debtwatch',
    requireSigned: false,
  });
});

test('values are read in any letter case and spacing, and a flag wins over its variable', () => {
  const env = {
    ...servers,
    DEBTWATCH_LOG_LEVEL: 'WARN\r',
    DEBTWATCH_REQUIRE_SIGNED: 'True',
    DEBTWATCH_DATA_DIR: 'a',
    DEBTWATCH_PORT: '1',
  };
  expect(readSettings(env, { data: 'b', port: 0 })).toMatchObject({
    embedded: false,
    kafkaBrokers: ['a.example:9092', 'b.example:9092'],
    schemaRegistryUrl: 'http://registry:8081',
    logLevel: 'warn',
    requireSigned: true,
    dataDir: 'b',
    port: 0,
  });
});

test.each([
  [
    { DEBTWATCH_REDIS_URL: 'redis://r' },
    'also set DEBTWATCH_KAFKA_BROKERS and DEBTWATCH_SCHEMA_REGISTRY_URL',
  ],
  [{ DEBTWATCH_PORT: '70000' }, 'DEBTWATCH_PORT must be a whole number from 0 to 65535'],
  [
    { DEBTWATCH_AUDIT_MS: '90d', DEBTWATCH_KAFKA_TLS: 'maybe' },
    /DEBTWATCH_AUDIT_MS must be.*\nDEBTWATCH_KAFKA_TLS must be true or false/,
  ],
  [{ DEBTWATCH_KEY_PREFIX: '{a}' }, 'DEBTWATCH_KEY_PREFIX must be'],
  [{ ...servers, DEBTWATCH_KAFKA_BROKERS: 'PLAINTEXT://a:9092' }, 'must be host:port'],
  [{ ...servers, DEBTWATCH_REDIS_URL: 'localhost:6379' }, 'starts with redis:// or rediss://'],
  [
    { ...servers, DEBTWATCH_REDIS_URL: 'redis://r/cache' },
    'DEBTWATCH_REDIS_URL may end only in a database number',
  ],
  [
    { ...servers, DEBTWATCH_KAFKA_SASL: 'plain' },
    'also set DEBTWATCH_KAFKA_USERNAME and DEBTWATCH_KAFKA_PASSWORD',
  ],
  [{ ...servers, DEBTWATCH_KAFKA_CA_FILE: 'ca.pem' }, 'need DEBTWATCH_KAFKA_TLS=true'],
  [{ ...servers, DEBTWATCH_REDIS_CA_FILE: 'ca.pem' }, 'starts with rediss://'],
])('%j is refused with its cause', (env, message) => {
  expect(() => readSettings(env)).toThrow(message);
});

test('neither a complaint about a setting nor a log line shows a secret', () => {
  expect(() => readSettings({ ...servers, DEBTWATCH_REDIS_URL: 'reddis://:hunter2@r' })).toThrow(
    /^(?!.*hunter2).*REDIS_URL/s,
  );
  const lines = [];
  const settings = readSettings({
    ...servers,
    DEBTWATCH_REDIS_URL: 'redis://:hunter2@r',
    DEBTWATCH_REDIS_PASSWORD: 'hunter2',
  });
  const err = Object.assign(new Error('refused'), { command: { args: ['hunter2'] } });
  const logger = createLogger('info', { write: (line) => lines.push(line) });
  logger.warn(
    { err, settings, token: 'hunter2', request: { headers: { authorization: 'Bearer hunter2' } } },
    'failed',
  );
  expect(JSON.parse(lines[0])).toMatchObject({
    level: 'warn',
    msg: 'failed',
    err: { message: 'refused' },
  });
  expect(lines[0]).not.toContain('hunter2');
});

test('every setting is documented', () => {
  const page = readFileSync(join(root, 'docs/settings.md'), 'utf8');
  expect(
    settingNames.map(variableOf).filter((variable) => !page.includes(`\`${variable}\``)),
  ).toEqual([]);
});
