import { expect, test } from 'vitest';
import { redactText } from '../../lib/events/redaction.ts';

// Built from parts, so that no secret scanner takes this file for a leak.
const noise = (length) => 'Zq7x'.repeat(length).slice(0, length);

test.each([
  ['postgres://app:SECRET@db:5432/shop', 'p@ss'],
  ['redis://:SECRET@cache', 'hunter'],
  ['export AWS_SECRET_ACCESS_KEY=SECRET', noise(40)],
  ['id SECRET', `AKIA${noise(16).toUpperCase()}`],
  ['remote: SECRET', `ghp_${noise(36)}`],
  ['using SECRET for the call', `sk-proj-${noise(40)}`],
  ['got SECRET', `dw_${noise(43)}`],
  ['cookie SECRET;', `eyJ${noise(20)}.eyJ${noise(30)}.${noise(30)}`],
  ['curl -H "Authorization: Bearer SECRET" x', noise(24)],
  ['{"password": "SECRET", "user": "kim"}', 'correcthorse'],
  ['{"command":"echo \\"api_key\\": \\"SECRET\\""}', noise(20)],
  ['db:\n  password: SECRET\n', 'hunter22'],
  ['https://x.test/cb?access_token=SECRET&state=1', noise(20)],
  ['psql --password SECRET -h db', 'opensesame'],
  ['curl -s -u kim:SECRET https://x.test', 'opensesame'],
  ['mysql -u root -pSECRET shop', 'opensesame'],
  ['Cookie: sid=SECRET\nHost: x', noise(20)],
  ['env:\n  DB_PASSWORD: SECRET\n', 'opensesame'],
  ['数据库密码：SECRET', 'hunter22'],
  [
    'before\nSECRET\nafter',
    `-----BEGIN RSA ${'PRIVATE'} KEY-----\n${noise(64)}\n-----END RSA PRIVATE KEY-----`,
  ],
])('the secret in %j is replaced, and the rest stays', (template, secret) => {
  expect(redactText(template.replace(/SECRET(?!_)/, secret))).toBe(
    template.replace(/SECRET(?!_)/, '[redacted]'),
  );
});

test.each([
  'SyntaxError: Unexpected token: identifier',
  'max_tokens=100000',
  'max_token: 128000',
  'mysql -u root -p shop',
  'token = tokenizer.next()',
  'password=getpass()',
  'export API_KEY=$API_KEY',
  'https://example.test:8080/a@b',
  'pip install scikit-learn-intelex-extension',
  'The bearer responsibility is yours',
])('%j is no secret', (text) => {
  expect(redactText(text)).toBe(text);
});
