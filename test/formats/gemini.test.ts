import { join } from 'node:path';
import { expect, test } from 'vitest';
import { geminiResult } from '../../lib/formats/gemini/output.ts';
import { brief, eventsAt, folderOf, lines, storyOf } from './files.ts';
import { gemini, samples } from './samples.ts';

const { file, user, says, call } = gemini;

test('a message that is written again as it grows counts once', async () => {
  const reply = (...toolCalls) => says('Listing them.', { id: 'r', toolCalls });
  const args = { command: 'ls', dir_path: 'logs' };
  const records = file(
    user('<session_context>Today is Monday.</session_context>'),
    user('Which logs are there?'),
    reply(),
    { $set: { lastUpdated: 'now' } },
    reply(call('a', 'run_shell_command', args)),
    reply(call('a', 'run_shell_command', args, 'Output: app.log')),
    reply(call('a', 'run_shell_command', args, 'Output: app.log')),
    { type: 'user', content: [{ functionResponse: { id: 'a' } }] },
    says('Only app.log.'),
  );
  expect(await storyOf(records)).toEqual([
    'user.message Which logs are there?',
    'agent.message Listing them.',
    'action.started run_shell_command cd logs && ls',
    'action.finished ok app.log',
    'agent.message Only app.log.',
    'turn.ended completed',
  ]);
});

test('a session that an older version kept as one document reads the same', async () => {
  const [header, ...messages] = samples.gemini;
  expect(await storyOf({ ...header, messages })).toEqual(await storyOf(samples.gemini));
});

test.each([
  [{ $rewindTo: 'm0' }, 'cut'],
  [{ type: 'error', content: '[API Error: quota]' }, 'cut'],
  [{ type: 'info', content: 'Request cancelled.' }, 'interrupted'],
])('%j ends the turn as %s', async (record, how) => {
  expect(await storyOf(file(user('Deploy'), record))).toEqual([
    'user.message Deploy',
    `turn.ended ${how}`,
  ]);
});

test("a subagent's parent is the folder that its file lies in", async () => {
  const [header, ...messages] = file(user('Find the limit'), says('It is 3.'));
  const folder = folderOf({
    'boss/gm.jsonl': lines([{ ...header, kind: 'subagent' }, ...messages]),
  });
  const events = await eventsAt(join(folder, 'boss/gm.jsonl'));
  expect(events[0].parent).toBe('boss');
  expect(brief(events)).toEqual(['agent.message It is 3.', 'turn.ended completed']);
});

test.each([
  [
    '<untrusted_context>\nOutput: no\nExit Code: 2\nProcess Group PGID: 7\n</untrusted_context>',
    'failed',
    'no',
  ],
  ['Output: (empty)\nProcess Group PGID: 7', 'ok', ''],
  ['Output: Exit Code: 1\nProcess Group PGID: 7', 'ok', 'Exit Code: 1'],
  ['Output: half\nSignal: 9', 'failed', 'half'],
  [
    'Command: make\nDirectory: (root)\nOutput: built\nError: (none)\nExit Code: 0\nSignal: (none)',
    'ok',
    'built',
  ],
  ['Command moved to background (PID: 7).', 'unknown', 'Command moved to background (PID: 7).'],
])("the shell's result %j", (text, outcome, output) => {
  expect(geminiResult('run_shell_command', text)).toEqual({ outcome, output });
});
