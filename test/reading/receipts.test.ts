import { readdirSync, readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { Rules } from '../../lib/core/rules/rules.ts';
import { refusalOf } from '../../lib/reading/outputs/answers.ts';
import { receiptsIn } from '../../lib/reading/outputs/receipts.ts';
import { Call, Result } from '../../lib/reading/readables.ts';

const rules = new Rules().for('default', 'coder');
const read = (input, exit, output, tool = 'bash') =>
  receiptsIn(new Result(new Call(rules, tool, input), { outcome: exit ? 'failed' : 'ok', output }));

/** "tests failed 7/2/1" has 7 passed, 2 failed and 1 skipped. */
function describeReceipt({ kind, ok, passed, failed, skipped, references = [] }) {
  const verdict = ok === undefined ? 'unknown' : ok ? 'ok' : 'failed';
  const tally = passed === undefined ? [] : [`${passed}/${failed}/${skipped}`];
  return [kind, verdict, ...tally, ...references].join(' ');
}
const shows = (...result) =>
  read(...result)
    .map(describeReceipt)
    .join('; ');

const folder = new URL('../fixtures/outputs/', import.meta.url);

describe.each(readdirSync(folder))('what the real tools printed, in %s', (file) => {
  const runs = readFileSync(new URL(file, folder), 'utf8')
    .split(/^\$ /m)
    .slice(1)
    .map((run) => /^(.*)\nexit (\d+) shows (.*)\n([\s\S]*)/.exec(run).slice(1));

  test.each(runs)('%s, exit %s, shows %s', (command, exit, wanted, output) => {
    expect(shows(command, Number(exit), output)).toBe(wanted);
    expect(shows(command, Number(exit), output.replaceAll('\n', '\r\n'))).toBe(wanted);
  });
});

test.each([
  [
    'npx jest | tail',
    0,
    'Test Suites: 1 failed, 3 passed, 4 total\nTests:       2 failed, 1 skipped, 30 passed, 33 total',
    'tests failed 30/2/1',
  ],
  ['npx mocha', 1, '  14 passing (80ms)\n  1 pending\n  2 failing', 'tests failed 14/2/1'],
  ['bun test', 0, ' 61 pass\n 0 fail\nRan 61 tests across 4 files.', 'tests ok 61/0/0'],
  ['npx eslint . | tail', 0, '✖ 4 problems (0 errors, 4 warnings)', 'lint ok'],
  ['npx eslint . | tail', 0, '✖ 4 problems (1 error, 3 warnings)', 'lint failed'],
  [
    'dotnet test',
    1,
    'Failed!  - Failed:     2, Passed:    17, Skipped:     1, Total:    20',
    'tests failed 17/2/1',
  ],
  [
    'dotnet build | tail',
    0,
    'Cart.cs(4,9): error CS0103: The name is unknown\nBuild FAILED.',
    'build failed',
  ],
  ['bundle exec rspec', 1, '12 examples, 1 failure, 2 pending', 'tests failed 9/1/2'],
  [
    'ruby -Ilib test/cart_test.rb',
    0,
    '8 runs, 19 assertions, 0 failures, 0 errors, 1 skips',
    'tests ok 7/0/1',
  ],
  ['rubocop', 0, '9 files inspected, no offenses detected', 'lint ok'],
  [
    'swift test | tail',
    0,
    '\t Executed 3 tests, with 0 failures\n\t Executed 9 tests, with 1 failure (0 unexpected)',
    'tests failed 8/1/0',
  ],
  ['xcodebuild -scheme Shop | tail', 0, '** BUILD FAILED **', 'build failed'],
  ['./gradlew test', 1, '11 tests completed, 2 failed\nBUILD FAILED in 4s', 'tests failed 9/2/0'],
  [
    'mvn test',
    0,
    '[INFO] Tests run: 2, Failures: 0, Errors: 0, Skipped: 0, Time elapsed: 1 s\n[INFO] Tests run: 5, Failures: 0, Errors: 0, Skipped: 1',
    'tests ok 4/0/1',
  ],
  ['gh pr create --fill', 0, 'https://github.com/acme/shop/pull/41\n', 'pull-request ok #41'],
  [
    'gh pr create --fill',
    1,
    'a pull request for branch "vat" into branch "main" already exists:',
    'pull-request ok',
  ],
  ['gh issue comment 7 -b hi | cat', 0, 'HTTP 403: Forbidden', 'comment failed'],
])('%s, exit %i, printing %j, shows %s', (command, exit, output, wanted) => {
  expect(shows(command, exit, output)).toBe(wanted);
});

describe('a receipt', () => {
  test('is read from the output where a task or a script hides the tool', () => {
    expect(shows('./go.sh', 0, '=== 1 failed, 6 passed in 2s ===')).toBe('tests failed 6/1/0');
    expect(shows('just all', 0, '[api:test] 6 passed in 2s')).toBe('tests ok 6/0/0');
  });

  test('sums the tallies of one run', () => {
    expect(shows('make test', 0, '4 passed in 1s\n9 passed, 1 skipped in 1s')).toBe(
      'tests ok 13/0/1',
    );
  });

  test('fails with its run, though every test passed', () => {
    expect(shows('npx vitest run', 1, 'TypeError: closed\n Tests  5 passed (5)')).toBe(
      'tests failed 5/0/0',
    );
  });

  test('does not take the blame for a later program', () => {
    expect(shows('go build -o shop && ./shop', 1, 'Error: no port given')).toBe('build unknown');
    expect(shows('go build -o shop && ./shop', 1, 'main.go:3:1: undefined: port')).toBe(
      'build failed',
    );
  });

  test('trusts an exit code of its own over a logged error', () => {
    expect(shows('npm run build', 0, 'Error: no cache, starting afresh')).toBe('build ok');
  });

  test('holds the line that says how it went, without colours', () => {
    const [{ line }] = read(
      'pytest',
      1,
      'collected 3\n\x1b[31m1 failed\x1b[0m, 2 passed in 1s\nbye',
    );
    expect(line).toBe('1 failed, 2 passed in 1s');
  });

  test('is found at the end of a very long output', () => {
    expect(shows('pytest', 0, `${'dots\n'.repeat(100_000)}3 passed in 9s`)).toBe('tests ok 3/0/0');
  });

  test.each([
    ['bash', 'cat last-run.txt'],
    ['bash', 'pytest --collect-only'],
    ['Read', '{"file_path":"notes.md"}'],
  ])('never comes of %s %s', (tool, input) => {
    expect(read(input, 0, '2 failed, 3 passed in 1s', tool)).toEqual([]);
  });
});

test.each([
  ['{"ok":false,"message":"over the limit"}', '{"ok":false,"message":"over the limit"}'],
  ['{"data":{"status":"declined"}}', '{"status":"declined"}'],
  ['{"errcode":40013,"errmsg":"invalid id"}', '{"errcode":40013,"message":"invalid id"}'],
  ['{"errors":[],"status":"sent"}', undefined],
  ['{"errcode":0}', undefined],
  ['{"jobs":[{"status":"failed"}]}', undefined],
])('the answer %s refuses with %s', (answer, refusal) => {
  expect(refusalOf(answer)).toBe(refusal);
});
