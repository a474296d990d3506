import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { pythonWith } from '../frameworks/common/install.ts';
import {
  createToken,
  debtwatch,
  embeddedEnv,
  root,
  run,
  serve,
  tempDir,
} from '../servers/index.ts';
import { orSkip } from '../servers/install.ts';

const client = join(root, 'clients/python');
const pinned = [
  'langgraph==1.3.6',
  'mem0ai==2.2.1',
  'ruff==0.17.8',
  'mypy==2.5.0',
  'pytest==9.2.0',
  'flit_core==3.12.0',
];
const python = await orSkip(pythonWith('python-client', pinned));

/** What the program printed, if it failed. */
const complaints = (args, env = {}) =>
  run(python, args, { cwd: client, env: { PATH: process.env.PATH, HOME: tempDir(), ...env } }).then(
    () => '',
    ({ stdout, stderr, message }) => `${stdout}${stderr}` || message,
  );

describe.skipIf(!python)('the Python client', { timeout: 600_000 }, () => {
  test('is formatted, and passes its linter', async () => {
    expect(await complaints(['-m', 'ruff', 'format', '--no-cache', '--diff'])).toBe('');
    expect(await complaints(['-m', 'ruff', 'check', '--no-cache'])).toBe('');
  });

  test('is strictly typed', async () => {
    expect(await complaints(['-m', 'mypy', '--cache-dir', join(root, '.cache/mypy')])).toBe('');
  });

  describe('installed by path', () => {
    let env;
    beforeAll(async () => {
      const target = tempDir();
      const flags = ['--no-index', '--no-deps', '--no-build-isolation', '--target', target];
      expect(await complaints(['-m', 'pip', 'install', ...flags, client])).toBe('');

      const settings = embeddedEnv();
      const rules = join(tempDir(), 'rules.yml');
      writeFileSync(rules, 'version: 1\ntenants:\n  trial:\n    memoryGate: audit\n');
      expect((await debtwatch(['rules', 'apply', rules], settings)).code).toBe(0);
      env = {
        PYTHONPATH: target,
        DEBTWATCH_URL: (await serve([], settings)).url,
        DEBTWATCH_TOKEN: await createToken(settings, 'sender'),
        HUMAN_TOKEN: await createToken(settings, 'human'),
        AUDITED_TOKEN: await createToken(settings, 'sender', { tenant: 'trial' }),
        MEM0_TELEMETRY: 'False',
        LANGSMITH_TRACING: 'false',
      };
    });

    test('passes its own tests, against the gateway, LangGraph and mem0', async () => {
      expect(await complaints(['-m', 'pytest', '-q', '-p', 'no:cacheprovider'], env)).toBe('');
    });

    test('runs the first example of its page', async () => {
      const [, example] = /```python\n(.*?)```/s.exec(
        readFileSync(join(root, 'docs/python.md'), 'utf8'),
      );
      expect((await run(python, ['-c', example], { env })).stdout).toContain('claim.unsupported');
    });
  });
});
