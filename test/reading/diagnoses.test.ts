import { expect, test } from 'vitest';
import { Rules } from '../../lib/core/rules/rules.ts';
import { Message } from '../../lib/reading/readables.ts';
import { diagnosisIn, faultStandsIn } from '../../lib/reading/speech/diagnoses.ts';

const rules = new Rules().for('acme', 'coder');
const read = (text) => diagnosisIn(new Message(rules, text));

test.each([
  'The problem is that the lock is never released.',
  'The real issue here seems to be a stale lock file.',
  '**Root cause:** the worker keeps the lock after a timeout.',
  'Found the bug: the worker keeps the lock after a timeout.',
  'The upload hangs because the lock is never released.',
  'Probably because the lock is never released.',
  'This crash is caused by a second call to `close()`.',
  'The lock is never released, which is why the upload hangs.',
  'Let me look again - the cause is the lock that the worker keeps.',
  '问题出在锁一直没有释放。',
  '問題應該出在鎖一直沒有釋放。',
  '根本原因是工作进程超时后没有释放锁。',
  '找到原因了：工作进程没有释放锁。',
  '上传失败是因为锁没有释放。',
  '锁没有释放，导致上传失败。',
  '这是工作进程没有释放锁造成的。',
  'The **real** problem is that the lock is never released.',
  'The leaked lock is causing the timeout.',
])('"%s" is a diagnosis', (text) => {
  expect(read(text)?.statement).toBe(text.replaceAll('**', ''));
});

test.each([
  ['I see the problem. The worker keeps the lock.', 'The worker keeps the lock.'],
  ['Found the bug! The log shows:\n\nThe worker keeps the lock.', 'The worker keeps the lock.'],
  ['原因找到了。工作进程没有释放锁。', '工作进程没有释放锁。'],
])('after a herald, the next sentence is the diagnosis: %s', (text, statement) => {
  expect(read(text)?.statement).toBe(statement);
});

test.each([
  'Let me see whether the problem is the lock on the queue.',
  'Could it be that the problem is the lock on the queue?',
  'If the problem is the lock on the queue, a restart will help.',
  "I don't think the problem is the lock on the queue.",
  'The problem is not the lock on the queue.',
  'The issue is fixed and the branch is ready.',
  'I see the problem. Let me open the worker.',
  'I am using a map because the order does not matter.',
  'The ticket says "the problem is the lock on the queue".',
  'Findings:\n- The problem is that names are too long.\n- Tests are slow.',
  '我先看看问题是不是出在锁上。',
  '如果问题出在锁没有释放，重启就能恢复。',
  '问题已经解决了。',
  '问题在于工作进程是否释放了锁。',
  'The problem is whether the worker keeps the lock.',
  'The build fails because the new test is red, as expected.',
  '加上超时，避免锁没有释放导致上传失败。',
])('"%s" is none', (text) => {
  expect(read(text)).toBeUndefined();
});

test('the same cause has the same gist however it is introduced, and its opposite has another', () => {
  const { gist } = read('The problem is that the pool is too small.');
  expect(read('The root cause is still that the pool is too small!').gist).toBe(gist);
  expect(read('The problem is that the pool is too large.').gist).not.toBe(gist);
});

test.each([
  ['Still broken.', true],
  ["That didn't help, sorry", true],
  ['hm, I still get the same error', true],
  ['Same problem.', true],
  ['还是报错', true],
  ['問題還在', true],
  ['改完没有效果', true],
  ['It still works, thanks.', false],
  ['If it still fails, roll back.', false],
  ['Good. Now add the same check to the importer.', false],
  ['还是用 Redis 吧', false],
  ['旧的接口仍然可以用', false],
])('whether "%s" says that the fault stands: %s', (text, stands) => {
  expect(faultStandsIn(new Message(rules, text)) !== undefined).toBe(stands);
});
