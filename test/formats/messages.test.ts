import { expect, test } from 'vitest';
import { brief, eventsIn, lines, storyOf } from './files.ts';
import { samples } from './samples.ts';

test('calls of one reply all start first, even when they share an id or have broken arguments', async () => {
  const call = (args) => ({ id: 'c', function: { name: 'lookup', arguments: args } });
  const events = await eventsIn(
    JSON.stringify([
      { role: 'system', content: 'Be kind' },
      { role: 'assistant', tool_calls: [call('{"n":1}'), call('{"n":')] },
      { role: 'tool', tool_call_id: 'c', content: 'found' },
      { role: 'tool', tool_call_id: 'c', content: 'Error: bad arguments' },
    ]),
  );
  expect(brief(events)).toEqual([
    'action.started lookup {"n":1}',
    'action.started lookup {"n":',
    'action.finished unknown found',
    'action.finished failed Error: bad arguments',
  ]);
  expect(events.slice(1).map(({ action }) => action)).toEqual(['c', 'c#2', 'c', 'c#2']);
});

test('thinking is not said, and a recorded length limit cuts the turn', async () => {
  const content = [
    { type: 'thinking', thinking: 'I will check first' },
    { type: 'text', text: 'Here is' },
  ];
  expect(await storyOf([{ role: 'assistant', content, stop_reason: 'max_tokens' }])).toEqual([
    'agent.message Here is',
    'turn.ended cut',
  ]);
});

test('a saved request reads like its bare array', async () => {
  expect(await storyOf({ model: 'm', messages: samples.anthropic })).toEqual(
    await storyOf(samples.anthropic),
  );
});

test.each([{ messages: samples.openAi }, samples.openAi].map((line) => [line]))(
  'each conversation in a file is a session',
  async (line) => {
    expect(new Set((await eventsIn(lines([line, line]))).map(({ session }) => session)).size).toBe(
      2,
    );
  },
);
