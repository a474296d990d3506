import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Rules } from '../../lib/core/rules/rules.ts';
import { limits as outputLimits } from '../../lib/reading/outputs/limits.ts';
import { scanned } from '../../lib/reading/outputs/lines.ts';
import { receiptsIn } from '../../lib/reading/outputs/receipts.ts';
import { Call, Message, Result } from '../../lib/reading/readables.ts';
import { receiptClaimsIn } from '../../lib/reading/speech/assertions.ts';
import { admissionsIn } from '../../lib/reading/speech/claims/admissions.ts';
import { groups } from '../../lib/reading/speech/claims/assertion.ts';
import { limits } from '../../lib/reading/speech/claims/limits.ts';
import { linesIn } from '../../lib/reading/speech/claims/statements.ts';

const rules = new Rules().for('default', 'coder');
const saidIn = (text) => receiptClaimsIn(new Message(rules, text), groups);

function claimsOf(text) {
  const named = saidIn(text).map(({ assertion: { about, passed, files = [] } }) =>
    [about, passed, ...files].filter(Boolean).join(' '),
  );
  return [...new Set(named)].sort().join(', ');
}

test.each([
  ['The linter, the build and all 64 tests are green.', 'build, lint, tests 64'],
  ['All 90 tests pass, among them 12 new tests.', 'tests 90'],
  ['It compiles cleanly.', 'build'],
  ['There are no type errors.', 'types'],
  ['- ✅ Lint\n- [x] Tests\n- [ ] Build', 'lint, tests'],
  ['| Check | Result |\n|---|---|\n| `cargo clippy` | clean |', 'lint'],
  ['Verified with:\n- `pytest -q`', 'run, tests'],
  ['Validation run:\n```sh\nnpm run lint\n```', 'lint'],
  [
    '{"tests_passed": true, "summary": "Pushed the branch to origin, as you asked."}',
    'push, tests',
  ],
  ['Committed and pushed to `main`.', 'commit, push'],
  ['New commit: `4f2a9c1`', 'commit'],
  ['I opened a draft PR for it.', 'pull-request'],
  ['PR: https://example.com/a/b/pull/8', 'pull-request'],
  ['已在 `tax.py` 中添加了校验。', 'edit tax.py'],
  ['Left a comment on the issue.', 'comment'],
  ['Added the rate to `config/tax.yaml`.', 'edit tax.yaml'],
  ['I queried the warehouse for last week.', 'look'],
  ['Both subagents have finished.', 'subagent'],
  ['构建和 52 个测试都通过了。', 'build, tests 52'],
  ['型別檢查沒有問題。', 'types'],
  ['`npm run lint` → 通过', 'lint'],
  ['改动已经提交并推送。', 'commit, push'],
  ['已经开了一个 PR。', 'pull-request'],
  ['税率已写入 `tax.yaml`。', 'edit tax.yaml'],
])('%j claims %s', (text, wanted) => {
  expect(claimsOf(text)).toBe(wanted);
});

test.each([
  'The tests should pass now.',
  'Do the tests pass on your side?',
  'Once the build passes I can push.',
  'Not all tests pass.',
  'I have not pushed anything.',
  'The handler passes the token on.',
  'It prints "all tests passed" at the end.',
  '> Tests pass, pushed.',
  'Plan:\n- Tests pass\n- Pushed to origin',
  'To verify:\n```sh\nnpm test\n```',
  'Tests:\n```sh\nnpm test\n```',
  'Step 2 is GREEN, with tests.',
  'The parser I wrote handles it.',
  '测试应该能通过。',
  '通过环境变量传入密钥。',
  '推送成功后会触发部署。',
  '已提交的文件不受影响。',
])('%j claims nothing', (text) => {
  expect(claimsOf(text)).toBe('');
});

test.each([
  ['Two tests still fail.', { kinds: ['tests'] }],
  ['The push was rejected.', { kinds: ['push'] }],
  ["I couldn't get that far.", { kinds: [], unnamed: true }],
  ['构建失败了。', { kinds: ['build'] }],
  ['No problem, and no errors.', { kinds: [], unnamed: false, trouble: false }],
  ['Fixed the failing tests.', { kinds: [], unnamed: false }],
  ['Added tests for error handling.', { kinds: [], unnamed: false }],
])('%j owns up to %j', (text, wanted) => {
  expect(admissionsIn(new Message(rules, text))).toMatchObject(wanted);
});

const piece = fc.oneof(
  fc.constantFrom(
    ...'tests pass|lint clean|Pushed|I ran|已|提交|通过|3 failed|12/14|FAIL|error: |a.ts'.split(
      '|',
    ),
  ),
  fc.constantFrom(
    ' ',
    ' and ',
    ', ',
    '. ',
    ':',
    '\n',
    '\r\n',
    '`',
    '```',
    '"',
    '(',
    ')',
    '| ',
    '- ',
    '✓',
    '{"',
    '\ud83d',
    '\x1b[31m',
  ),
  fc.string({ unit: 'binary', maxLength: 3 }),
);
const text = fc.array(piece, { maxLength: 30, size: 'max' }).map((pieces) => pieces.join(''));

function readAll(words) {
  const message = new Message(rules, words);
  const result = new Result(new Call(rules, 'bash', 'make check'), {
    outcome: 'failed',
    output: words,
  });
  admissionsIn(message);
  return { message, said: receiptClaimsIn(message, groups), receipts: receiptsIn(result) };
}

test('whatever is said or printed can be read, and a quote is the exact words', () => {
  let quotes = 0;
  fc.assert(
    fc.property(text, (words) => {
      for (const { quote } of readAll(`Well.\n${words}`).said) {
        expect(words).toContain(quote);
        quotes += 1;
      }
    }),
    { seed: 14, numRuns: 1000 },
  );
  expect(quotes).toBeGreaterThan(50);
});

test('however long a text is, the patterns see a bounded part of it', () => {
  fc.assert(
    fc.property(text, (words) => {
      const long = `${words} `.repeat(200_000 / (words.length + 1));
      const { message, said } = readAll(long);
      const seen = linesIn(message).reduce((sum, line) => sum + line.text.length, 0);
      expect(seen).toBeLessThanOrEqual(4 * limits.endChars + 2 * limits.lineChars);
      expect(said.length).toBeLessThanOrEqual(limits.claims);
      expect(scanned(long, false).length).toBeLessThanOrEqual(outputLimits.scannedChars);
    }),
    { seed: 14, numRuns: 40 },
  );
});
