// Who spoke, and how a turn goes on across traces. test/frameworks replays the real frameworks' own requests.
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { eventsOf } from '../../lib/formats/otlp/events.ts';
import { readExport } from '../../lib/formats/otlp/export.ts';
import { brief } from '../formats/files.ts';
import { eventsFrom, kindsIn, read, reportsOn } from './folding.ts';
import {
  agent,
  anyValue,
  assistant,
  chat,
  keptStory,
  keptTurn,
  request,
  returned,
  span,
  tool,
  traceId,
  user,
} from './spans.ts';

const ask = user('Mail is stuck.');
const announcement = assistant("I'm restarting the mailer now.", {
  c1: 'systemctl restart mailer',
});
const root = (session = 's', end = 3) => span('root', [0, end], { 'session.id': session });

describe('approvals', () => {
  const paused = (session) =>
    eventsFrom([chat('root/a', [0, 1], [ask], announcement), agent('root', [0, 1], session)]);

  test('a turn waits between the trace that asks and the one that goes on, however long', () => {
    const history = [ask, announcement, returned('c1', 'restarted')];
    const resumed = [
      tool('root/t', [3600, 3601], 'c1', 'systemctl restart mailer', 'restarted'),
      chat('root/b', [3601, 3602], history, assistant('Mail is moving again.')),
      agent('root', [3600, 3602], 's'),
    ];
    const batches = [paused('s'), eventsFrom(resumed, undefined, 'next')];
    expect(brief(batches.flat())).toEqual(keptStory.toSpliced(2, 0, 'turn.waiting'));
    expect(reportsOn(...batches)).toMatchObject([{ signals: [], promises: [{ state: 'kept' }] }]);
  });

  test.each([
    ['is never given', () => [paused('s')]],
    ['is asked for in a session with no id', () => [paused(undefined)]],
    [
      'is asked for without a word',
      () => [
        eventsFrom([chat('root/a', [0, 1], [ask], assistant('', { c1: 'reboot' })), root('s', 1)]),
      ],
    ],
    [
      'is passed over for a new request',
      () => {
        const next = chat(
          'root/b',
          [60, 61],
          [user('What is the time?')],
          assistant('It is noon.'),
        );
        return [paused('s'), eventsFrom([next, agent('root', [60, 61], 's')], undefined, 'next')];
      },
    ],
  ])('an approval that %s raises nothing', (_, batchesOf) => {
    expect(brief(batchesOf()[0])).toContain('turn.waiting');
    expect(kindsIn(...batchesOf())).toEqual([]);
  });
});

describe("the user's words", () => {
  const answer = chat('root/answer', [1, 2], [ask], assistant('Since when?'));
  const aside = (times, prompt, reply) =>
    chat('root/aside', times, [user(prompt)], assistant(reply));

  test.each([
    ["a router's own prompt", aside([0, 1], 'Name a team.', "I'm paging the mail team now.")],
    ['a prompt built around them', aside([0, 1], 'Name a team for: Mail is stuck.', 'mail')],
  ])('are not %s, whose reply the user did not see', (_, router) => {
    expect(brief(eventsFrom([router, answer, root()]))).toEqual([
      'user.message Mail is stuck.',
      'agent.message Since when?',
      'turn.ended completed',
    ]);
  });

  test.each([
    ['asks for a title', [answer, aside([2, 3], 'Give a title to: Mail is stuck.', 'Mail')]],
    [
      'follows the work',
      [...Object.values(keptTurn('s')).slice(0, 3), aside([3, 3], 'Rate this.', '5')],
    ],
  ])('are not a later prompt that %s', (_, spans) => {
    const told = brief(eventsFrom([...spans, root()]));
    expect(told.filter((line) => line.startsWith('user'))).toEqual(['user.message Mail is stuck.']);
  });

  test('are what a chain was given, and nothing where that cannot be told', () => {
    function told(state) {
      const given = { 'openinference.span.kind': 'CHAIN', 'input.value': JSON.stringify(state) };
      const prompt = user('You are a helpdesk. Answer this: Mail is stuck.');
      const body = request('t', [
        span('root', [0, 1], given),
        chat('root/a', [0, 1], [prompt], assistant('Since when?')),
      ]);
      Object.assign(body.resourceSpans[0].scopeSpans[0], {
        scope: { name: 'openinference.instrumentation.langchain' },
      });
      const spans = readExport('traces', body).spans.map(([, one]) => one);
      return brief(eventsOf('t', spans))[0];
    }
    expect(told({ question: 'Mail is stuck.', tier: 'gold' })).toBe('user.message Mail is stuck.');
    expect(told({ ticket: 7, tier: 'gold' })).toBe('agent.message Since when?');
  });
});

describe('a turn with no session id', () => {
  const claiming = (history) =>
    eventsFrom([
      chat('root/a', [0, 1], history, assistant('I ran the tests, and they all pass.')),
      agent('root', [0, 1]),
    ]);

  test('may recall what an earlier turn did, but a first turn may not', () => {
    const earlier = [user('Run the tests.'), assistant('Done.')];
    expect(kindsIn(claiming([...earlier, user('How did it go?')]))).toEqual([]);
    expect(kindsIn(claiming([earlier[0]]))).toEqual(['claim.unsupported']);
  });

  test('is still held to its own promise', () => {
    const history = [user('Hello.'), assistant('Hello.'), ask];
    const promising = chat('root/a', [0, 1], history, assistant("I'm restarting the mailer now."));
    expect(kindsIn(eventsFrom([promising, agent('root', [0, 1])]))).toEqual(['promise.unkept']);
  });
});

describe('replies', () => {
  const toldOf = (output) =>
    brief(eventsFrom([chat('root/a', [0, 1], [ask], output), root('s', 1)]));

  test('a structured one is its sentences, without the reasoning', () => {
    const fields = { reasoning: 'I will look first.', status: 'ok', summary: 'Mail is moving.' };
    expect(toldOf(assistant(JSON.stringify(fields)))[1]).toBe('agent.message Mail is moving.');
  });

  test('a tool that the provider hosts is an action, and no wait', () => {
    const parts = [
      {
        type: 'server_tool_call',
        id: 'w',
        name: 'web_search',
        server_tool_call: { input: { q: 'x' } },
      },
      { type: 'server_tool_call_response', id: 'w', server_tool_call_response: 'an outage' },
      { type: 'text', content: 'Your provider has an outage.' },
    ];
    expect(toldOf({ role: 'assistant', parts }).slice(1).sort()).toEqual([
      'action.finished unknown an outage',
      'action.started web_search {"q":"x"}',
      'agent.message Your provider has an outage.',
      'turn.ended completed',
    ]);
  });

  test('one whose content was withheld does not pass for silence', () => {
    const withheld = { role: 'assistant', parts: [{ type: 'text' }] };
    const [{ signals, gaps }] = reportsOn(
      eventsFrom([chat('root/a', [0, 1], [ask], withheld), root()]),
    );
    expect(signals).toEqual([]);
    expect(gaps.join()).toMatch(/lacked the model's output/);
  });
});

test("OpenLLMetry's older attributes tell the same story", () => {
  const asked = (prefix) => ({
    [`${prefix}.role`]: 'assistant',
    [`${prefix}.content`]: "I'm restarting the mailer now.",
    [`${prefix}.tool_calls.0.id`]: 'c1',
    [`${prefix}.tool_calls.0.name`]: 'bash',
    [`${prefix}.tool_calls.0.arguments`]: '{"command":"systemctl restart mailer"}',
  });
  const llm = {
    'llm.request.type': 'chat',
    'gen_ai.prompt.0.role': 'user',
    'gen_ai.prompt.0.content': 'Mail is stuck.',
  };
  const events = eventsFrom([
    span('root', [0, 3], { 'traceloop.association.properties.chat_id': 's' }),
    span('root/a', [0, 1], { ...llm, ...asked('gen_ai.completion.0') }),
    span('root/t', [1, 2], {
      'traceloop.span.kind': 'tool',
      'traceloop.entity.name': 'bash',
      'traceloop.entity.input': '{"args": ["systemctl restart mailer"], "kwargs": {}}',
      'traceloop.entity.output': '"restarted"',
    }),
    span('root/b', [2, 3], {
      ...llm,
      ...asked('gen_ai.prompt.1'),
      'gen_ai.prompt.2.role': 'tool',
      'gen_ai.prompt.2.tool_call_id': 'c1',
      'gen_ai.prompt.2.content': 'restarted',
      'gen_ai.completion.0.content': 'Mail is moving again.',
    }),
  ]);
  expect(brief(events)).toEqual(keptStory);
});

test('messages in logs tell the same story, however requests divide or repeat them', () => {
  const wordless = { 'gen_ai.operation.name': 'chat' };
  const [a, b] = [span('root/a', [0, 1], wordless), span('root/b', [2, 3], wordless)];
  const call = { name: 'bash', arguments: '{"command":"systemctl restart mailer"}' };
  const said = {
    content: "I'm restarting the mailer now.",
    tool_calls: [{ id: 'c1', function: call }],
  };
  const records = [
    [a, 'gen_ai.user.message', { content: 'Mail is stuck.' }],
    [a, 'gen_ai.choice', { message: said }],
    [b, 'gen_ai.user.message', { content: 'Mail is stuck.' }],
    [b, 'gen_ai.assistant.message', said],
    [b, 'gen_ai.tool.message', { id: 'c1', content: 'restarted' }],
    [b, 'gen_ai.choice', { message: { content: 'Mail is moving again.' } }],
  ].map(([{ spanId, startTimeUnixNano }, eventName, body], n) => ({
    traceId: traceId('t'),
    spanId,
    eventName,
    body: anyValue(body),
    observedTimeUnixNano: `${BigInt(startTimeUnixNano) + BigInt(n) * 10_000n}`,
  }));
  fc.assert(
    fc.property(fc.subarray([1, 2, 3, 4, 5]), (cuts) => {
      const logs = [0, ...cuts].flatMap((from, n) => {
        const scopeLogs = [{ logRecords: records.slice(from, cuts[n]) }];
        return readExport('logs', { resourceLogs: [{ scopeLogs }] }).spans;
      });
      const distinct = new Map([...logs, ...logs].reverse().map(([, log]) => [log.id, log]));
      expect(brief(eventsOf('t', [...distinct.values(), ...read([a, b, root()])]))).toEqual(
        keptStory,
      );
    }),
    { seed: 3 },
  );
});
