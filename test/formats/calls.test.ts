import { expect, test } from 'vitest';
import { limits } from '../../lib/events/limits.ts';
import { inputOf, outputOf, resultOf } from '../../lib/formats/common/calls.ts';

test.each([
  ['Bash', { command: 'ls -l', description: 'List' }, 'ls -l'],
  ['exec_command', '{"cmd":"make","workdir":"/srv/my app"}', "cd '/srv/my app' && make"],
  ['shell', { command: ['bash', '-lc', 'a | b'] }, 'a | b'],
  ['shell', { command: ['grep', "it's", 'a.txt'] }, "grep 'it'\\''s' a.txt"],
  ['Write', { content: 'x', file_path: '/a' }, '{"file_path":"/a","content":"x"}'],
  ['text_editor', { command: 'view', path: '/a' }, '{"path":"/a","command":"view"}'],
  ['apply_patch', '*** Begin Patch', '*** Begin Patch'],
  ['ping', undefined, '{}'],
])('the input of %s %j', (tool, args, expected) => {
  expect(inputOf(tool, args)).toBe(expected);
});

test.each([
  ['plain', 'unknown', 'plain'],
  [
    [{ type: 'text', text: 'a' }, { type: 'image' }, { type: 'text', text: 'b' }],
    'unknown',
    'a\nb',
  ],
  [{ stdout: 'out\n', stderr: 'err', interrupted: false }, 'unknown', 'out\nerr'],
  ['{"stdout":"","stderr":"no","exitCode":1}', 'failed', 'no'],
  ['{"stdout":"a\\nb","stderr":"","exitCode":0,"command":"cut sh', 'ok', 'a\nb'],
  [{ content: [{ type: 'text', text: 'denied' }], isError: true }, 'failed', 'denied'],
  [[{ type: 'economy', price: 9 }], 'unknown', '[{"type":"economy","price":9}]'],
  [{ stdout: '\u001b[31m1 failed\u001b[0m', exitCode: '1' }, 'failed', '1 failed'],
  [{ rows: 3 }, 'unknown', '{"rows":3}'],
])('the result %j', (result, outcome, output) => {
  expect(resultOf(result)).toEqual({ outcome, output });
});

test('long or deep values still fit an event', () => {
  const long = 'x'.repeat(2 * limits.textChars);
  expect(inputOf('Write', { content: long, path: '/a' })).toMatch(/^\{"path":"\/a"/);
  expect(inputOf('Write', { content: long }).length).toBeLessThanOrEqual(limits.textChars);
  expect(outputOf(long).length).toBeLessThanOrEqual(limits.textChars);
  expect(inputOf('t', `{"a":${'['.repeat(50_000)}${']'.repeat(50_000)}}`)).toMatch(
    /nested more than 200/,
  );
});
