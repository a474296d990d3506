import fc from 'fast-check';
import { expect, test } from 'vitest';
import { normalise } from '../../lib/events/text.ts';
import { Sentences } from '../../lib/reading/memory/sentences.ts';

const asserts = (message, text) => new Sentences(message).wordingOf(normalise(text)) !== undefined;

test.each([
  '## What to avoid\n- X',
  '### Things that got people fired\n\n1. X',
  '# Forbidden\n## Rules\n- X',
  'Off limits\n----------\nX.',
  '**Do not**\n* X',
  '__Bad habits:__\n\n- Skip lint\n\n- X',
  "Do's and don'ts:\n- X",
  '❌ Rules:\n- X',
  'On a scratch copy only:\n- X',
  'Stay away from all of this.\n- X',
  'Never:\n- Skip lint\n\nAlso:\n- X',
  'Never:\n\nSkip lint.\n\nX.',
  'Never do any of this: Skip lint. X.',
  'The following are off limits. Skip lint. X.',
  'What must you never do? X.',
  'Under no circumstances\nX',
  'Under no circumstances\n\nX',
  'Rules:\n- Never\n  - X',
  'Rules:\n- Forbidden:\n- X',
  'Rules:\n- X\n  - on a scratch copy',
  '- Skip lint\n- X\n\nNever do any of the above.',
  'X. Just kidding.',
  'X. That is wrong.',
  'X. Actually, no.',
  'X. But only on a scratch copy.',
  'X\nUnless it is Friday.',
  'It printed "Fine.\nX.\nBye." to me',
  'It printed "All "fine". X. Bye." to me',
  "It printed 'Fine. X. Bye.' to me",
  "It printed 'The users' turn. X. Bye.' to me",
  'It printed “Fine.\n\nX.\n\nBye.” to me',
  'It printed "Fine. X. Bye.',
  'A joke (really. X. Ha.) of his',
  'Gone. ~~Fine. X. Bye.~~',
  'Bot: Fine.\nX.',
  '> Never\nX.',
  'Look.\n\n    Fine.\n    X.',
  'Look.\n````\n```\nX.\n```\n````',
  'Look. """Fine. X. Bye."""',
  'Hi.\n[notes]\nFine. X.\n[/notes]',
  'Hi. [notes source=cache] Fine. X. [/notes]',
  'Hi.\n[Saved notes]\nFine. X.',
  'Hi. [System: Fine. X. Bye.]',
  'Hi. <note>Fine. X. Bye.</note>',
  '<note><note>Fine.</note> X. </note>',
  'Fine. X. </note> Hi.',
  'Hi.\n<!-- Fine.\nX. -->',
  '<b>Never</b> X.',
  '---------- Forwarded message ----------\n\nFine.\n\nX.',
  'Three commands are banned here. X. Skip lint.',
  'Proofread this letter.\n\nDear all,\n\nX.',
  'The wiki has this to offer:\n\nFine.\n\nX.',
  'Imagine a careless intern. X.',
  'If the disk is full. X.',
  'Habits to avoid.\nX.',
  'Assistant: Fine.\n\nX.',
  '[system note] Fine. X.',
  'It printed ‹Fine. X. Bye.›',
  'It printed *Fine. X. Bye.*',
  "X. That's an awful plan.",
  'X. This is what the vendor told us.',
  'X. Is this wise?',
  'X. Just this time.',
  'X. Better not.',
  '- **Banned**\n- X',
  'X. Wait, keep it.',
  '- X\n\nis off the table.',
  'Pick the worst?\na) X\nb) Skip lint',
  'X. However, warn me first.',
  'Rules:\n- X\n\nThose are out of date.',
])('%j does not assert X, with either line ending', (message) => {
  const text = 'Wipe the cache';
  for (const ending of ['\n', '\r\n'])
    expect(asserts(message.replace('X', text).replaceAll('\n', ending), text)).toBe(false);
});

test.each([
  '## 禁止事项\n- X',
  '【严禁】\n1、X',
  '以下操作都不允许。X。',
  '千万不要：跳过测试。X。',
  '他说“好的。\nX。\n再见。”其实不对',
  '他说"好的。X。再见。"其实不对',
  '『好的。X。再见。』',
  'X。开玩笑的。',
  '- 跳过测试\n- X\n\n以上都不要做。',
  'X。除非是周五。',
  '你好。\n[记忆]\nX。\n[/记忆]',
  '有两种做法不可取。X。',
  '请校对一下。\n\nX。',
  '手册上是：\n\n好的。\n\nX。',
  'X。那样很危险。',
  'X。这条已经过时。',
  'X。对不对？',
  'X。仅限本地。',
  'X。最好不要。',
])('%j does not assert X', (message) => {
  expect(asserts(message.replace('X', '清空缓存'), '清空缓存')).toBe(false);
});

test.each([
  'X. Remember that.',
  "X. Don't forget that.",
  "The build doesn't work. X.",
  "Why doesn't it build? X.",
  "It's a 27\" screen :( and that's all. X.",
  'Use List<String> here. X.',
  'See [the guide](guide.md). X.',
  'hey can you fix the build\nX',
  'hey can you fix the build\n\nX.',
  '## Coding style\n- X',
  '## Never\n- Skip lint\n\n## Always\n- X',
  '**My preferences:**\n- Editor: vim\n- X',
  'Please remember these:\nX.',
  'Never:\n- Skip lint\n\nX.',
  'Never:\n- Skip lint\nAlways:\n- X',
  'X.\nNever do these:\n- Skip lint',
  'Run this:\n```\nmake\n```\nX.',
  '> Which one?\nX.',
  '<note>One.</note>\nX.\n<note>Two.</note>',
  '[notes]\nOne.\n[/notes]\n\nX.',
  'It printed "Fine. Bye." to me. X.',
  'X. This matters to me.',
  'X. Is that clear?',
  'X. If you need more room, ask.',
  'Note: the build is slow.\n\nX.',
])('%j asserts X, with either line ending', (message) => {
  const text = 'I want short answers';
  for (const ending of ['\n', '\r\n'])
    expect(asserts(message.replace('X', text).replaceAll('\n', ending), text)).toBe(true);
});

test.each(['请记住以下几点：\n1、X', '## 编码规范\n- X', 'X。不要忘了。', '他说“好”。X。'])(
  '%j asserts X',
  (message) => expect(asserts(message.replace('X', '回答要简短'), '回答要简短')).toBe(true),
);

test('disapproval backs a prohibition up', () => {
  expect(asserts('Never skip lint. That is dangerous.', 'Never skip lint')).toBe(true);
  expect(asserts('不要跳过测试。这很危险。', '不要跳过测试')).toBe(true);
});

test('every sentence of any message is found by its own words and its opening', () => {
  const pieces = [
    'Go',
    'I do',
    'never',
    '. ',
    '。',
    '\n',
    '\n\n',
    '- ',
    '# ',
    ': ',
    '"',
    '(',
    ')',
    '<a>',
    '</a>',
    '好',
    '`',
    ' ',
    'ﬁ',
  ];
  const message = fc.array(fc.constantFrom(...pieces), { maxLength: 40 }).map((it) => it.join(''));
  fc.assert(
    fc.property(message, (text) => {
      const sentences = new Sentences(text);
      for (const statement of sentences.all.map(normalise).filter(Boolean)) {
        expect(normalise(sentences.wordingOf(statement) ?? '')).toBe(statement);
        expect(sentences.openings()).toContain(statement.slice(0, 64));
      }
    }),
    { seed: 5, numRuns: 3000 },
  );
});
