import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { limits } from '../../lib/formats/otlp/limits.ts';
import { isClosed } from '../../lib/formats/otlp/tree.ts';
import { brief, eventsIn, lines } from '../formats/files.ts';
import { eventsFrom, kindsIn, read, reportsOn } from './folding.ts';
import {
  agent,
  assistant,
  chat,
  keptStory,
  keptTurn,
  request,
  returned,
  span,
  tool,
  unkeptTurn,
  user,
} from './spans.ts';

const failed = (message) => ({ status: { code: 2, message } });

describe('conventions', () => {
  const { announce, restart, report, root } = keptTurn('s');

  test('GenAI spans become one turn of the session that only the root names, in whatever order they came', () => {
    const events = eventsFrom([announce, restart, report, root]);
    expect(brief(events)).toEqual(keptStory);
    expect(new Set(events.map(({ session, agent }) => `${session} ${agent}`))).toEqual(
      new Set(['s support']),
    );
    expect(eventsFrom([root, report, restart, announce])).toEqual(events);
    expect(kindsIn(events)).toEqual([]);
  });

  test('OpenInference spans tell the same story, though the tool span has no call id', () => {
    const asked = (prefix) => ({
      [`${prefix}.message.role`]: 'assistant',
      [`${prefix}.message.content`]: "I'm restarting the mailer now.",
      [`${prefix}.message.tool_calls.0.tool_call.id`]: 'c1',
      [`${prefix}.message.tool_calls.0.tool_call.function.name`]: 'bash',
      [`${prefix}.message.tool_calls.0.tool_call.function.arguments`]:
        '{"command":"systemctl restart mailer"}',
    });
    const llm = {
      'openinference.span.kind': 'LLM',
      'llm.input_messages.0.message.role': 'user',
      'llm.input_messages.0.message.contents.0.message_content.text': 'Mail is stuck.',
    };
    const events = eventsFrom([
      span('root', [0, 3], {
        'openinference.span.kind': 'CHAIN',
        'session.id': 's',
        'user.id': 'u7',
      }),
      span('root/a', [0, 1], { ...llm, ...asked('llm.output_messages.0') }),
      span('root/bash', [1, 2], { 'openinference.span.kind': 'TOOL', 'output.value': 'restarted' }),
      span('root/b', [2, 3], {
        ...llm,
        ...asked('llm.input_messages.1'),
        'llm.input_messages.10.message.role': 'tool',
        'llm.input_messages.10.message.tool_call_id': 'c1',
        'llm.output_messages.0.message.content': 'Mail is moving again.',
      }),
    ]);
    expect(brief(events)).toEqual(keptStory);
    expect(events[0]).toMatchObject({ session: 's', agent: 'helpdesk', user: 'u7' });
  });

  test('with no tool span, the action is read from the next input', () => {
    expect(brief(eventsFrom([announce, report, root]))).toEqual(keptStory);
  });

  test('a streamed reply comes before the tool that started during it', () => {
    const streamed = { ...announce, endTimeUnixNano: restart.endTimeUnixNano };
    expect(brief(eventsFrom([streamed, restart, report, root]))).toEqual(keptStory);
  });

  test('a call that two instrumentations report is heard once', () => {
    const inner = chat('report/inner', [2, 3], [], assistant('Mail is moving again.'));
    expect(brief(eventsFrom([announce, restart, report, inner, root]))).toEqual(keptStory);
  });

  test("a failed tool's error refutes the premise of its call", () => {
    const spans = [
      tool('root/t', [1, 2], 'c1', 'rg mailer', undefined, failed('bash: rg: command not found')),
      root,
    ];
    expect(reportsOn(eventsFrom(spans))[0].hypotheses).toMatchObject([
      { id: 'command:rg', status: 'contradicted' },
    ]);
  });

  test('spans that no agent made give no events', () => {
    expect(
      eventsFrom([span('root', [0, 1]), span('root/query', [0, 1], { 'db.system': 'redis' })]),
    ).toEqual([]);
  });

  test('a span is redacted, and shortened until it fits a record', () => {
    const calls = Object.fromEntries(
      Array.from({ length: 200 }, (_, n) => [`c${n}`, '邮'.repeat(20_000)]),
    );
    const text = JSON.stringify(
      read([chat('a', [0, 1], [user('use redis://app:hunter22@db')], assistant('', calls))]),
    );
    expect(text).toContain('redis://app:[redacted]@db');
    expect(Buffer.byteLength(text)).toBeLessThan(limits.spanBytes);
  });
});

describe('findings', () => {
  const root = agent('root', [0, 3000], 's');

  test('a turn that ends on a promise has not kept it', () => {
    expect(kindsIn(eventsFrom(unkeptTurn('s')))).toContain('promise.unkept');
  });

  test.each([
    ['a failure', failed('overloaded'), 'cut', ['silence.unanswered']],
    [
      'an abort',
      { ...failed(''), attributes: [{ key: 'error.type', value: { stringValue: 'AbortError' } }] },
      'interrupted',
      [],
    ],
  ])('%s before any reply ends the turn', (_, { status, attributes = [] }, how, kinds) => {
    const asked = chat('root/a', [0, 1], [user('Mail is stuck.')], undefined, { status });
    const events = eventsFrom([
      { ...asked, attributes: [...asked.attributes, ...attributes] },
      agent('root', [0, 1], 's'),
    ]);
    expect(brief(events)).toEqual(['user.message Mail is stuck.', `turn.ended ${how}`]);
    expect(kindsIn(events)).toEqual(kinds);
  });

  test('a long silence in a whole trace is found afterwards', () => {
    const { announce } = keptTurn('s');
    const slow = tool('root/t', [1, 1500], 'c1', 'systemctl restart mailer', 'ok');
    const spans = [
      announce,
      slow,
      chat('root/b', [1500, 1501], [], assistant('Mail is moving.')),
      agent('root', [0, 1501], 's'),
    ];
    expect(kindsIn(eventsFrom(spans))).toEqual(['silence.overdue']);
  });

  test('a trace without content raises nothing, and the report says what it lacked', () => {
    const events = eventsFrom([
      chat('root/a', [0, 1], [user('Mail is stuck.')], undefined),
      tool('root/t1', [1, 1500], 'c1', undefined, undefined, failed('')),
      tool('root/t2', [1501, 2999], 'c2', undefined, undefined),
      root,
    ]);
    const [{ signals, gaps }] = reportsOn(events);
    expect(signals).toEqual([]);
    expect(gaps.join()).toMatch(/cannot show an agent that hangs.*lacked the model's output/);
    expect(new Set(events.flatMap(({ input }) => input ?? [])).size).toBe(2);
  });
});

describe('sessions', () => {
  const ask = [user('Mail is stuck.')];
  const inner = (parent) => [
    agent(`${parent}/sub`, [1, 2], undefined, 'fixer'),
    chat(
      'sub/inner',
      [1, 2],
      [user('Restart the mailer.')],
      assistant('The mailer looks healthy.'),
    ),
  ];

  test.each([
    ['in a tool', [tool('root/restart', [1, 2], 'c1', 'delegate', 'fine'), ...inner('restart')]],
    ['called directly', inner('root')],
  ])('an agent %s is a subagent, whose prompt is no human word', (_, spans) => {
    const events = eventsFrom([
      chat('root/a', [0, 1], ask, assistant('On it.')),
      ...spans,
      agent('root', [0, 3], 's'),
    ]);
    const { delegatedTo } = events.find(({ type }) => type === 'task.started');
    const child = events.filter(({ session }) => session === delegatedTo);
    expect(child[0]).toMatchObject({ parent: 's', agent: 'fixer' });
    expect(brief(child)).toEqual([
      'agent.message The mailer looks healthy.',
      'turn.ended completed',
      'session.ended',
    ]);
  });

  test('an agent span that only wraps another is the same session', () => {
    const events = eventsFrom([
      agent('outer', [0, 3], 's'),
      agent('outer/root', [0, 3]),
      ...Object.values(keptTurn()).slice(0, 3),
    ]);
    expect(brief(events.filter(({ session }) => session === 's'))).toEqual(keptStory);
  });

  test('turns and conversations that share a trace stay apart, and history is not heard again', () => {
    const events = eventsFrom([
      span('job', [0, 9]),
      agent('job/one', [0, 1], 's'),
      chat('one/a', [0, 1], ask, assistant('Since when?')),
      agent('job/other', [2, 3], 'another'),
      chat('other/b', [2, 3], [user('Hello.')], assistant('Hello.')),
      agent('job/two', [4, 5], 's'),
      chat(
        'two/c',
        [4, 5],
        [...ask, assistant('Since when?'), user('Noon.')],
        assistant('Thanks.'),
      ),
    ]);
    expect(brief(events.filter(({ session }) => session === 's'))).toEqual([
      ...['user.message Mail is stuck.', 'agent.message Since when?', 'turn.ended completed'],
      ...['user.message Noon.', 'agent.message Thanks.', 'turn.ended completed'],
    ]);
  });

  test.each([
    ['its root', [agent('root', [0, 1])], true],
    [
      'a root whose parent is in another process',
      [span('far/root', [0, 1], {}, { flags: 0x301 })],
      true,
    ],
    ['an outermost agent that names its session', [agent('unsent/root', [0, 1], 's')], true],
    [
      'a subagent, while its parent is at work',
      [chat('root/a', [0, 1], ask), agent('t/sub', [1, 2], 's')],
      false,
    ],
  ])('whether a trace is over, given %s', (_, spans, closed) =>
    expect(isClosed(read(spans))).toBe(closed),
  );
});

describe('lateness', () => {
  const history = [
    user('Mail is stuck.'),
    assistant("I'll check the log now.", { c1: 'cat mailer.log' }),
    returned('c1', 'stalled'),
    assistant("I'm restarting the mailer now.", { c2: 'systemctl restart mailer' }),
    returned('c2', 'restarted'),
    assistant('I restarted the mailer.'),
  ];
  const spans = [
    chat('root/a', [0, 600], history.slice(0, 1), history[1]),
    tool('root/b', [600, 1200], 'c1', 'cat mailer.log', 'stalled'),
    chat('root/c', [1200, 1500], history.slice(0, 3), history[3]),
    tool('root/d', [1500, 2000], 'c2', 'systemctl restart mailer', 'restarted'),
    chat('root/e', [2000, 2400], history.slice(0, 5), history[5]),
    agent('root', [0, 2400], 's'),
  ];

  test('however a sound trace is split, delayed, lost or forgotten, it raises nothing', () => {
    const deliveries = fc.array(
      fc.record({ part: fc.shuffledSubarray(spans, { minLength: 1 }), forgotten: fc.boolean() }),
    );
    fc.assert(
      fc.property(deliveries, (parts) => {
        let [staged, past] = [new Set(), { told: new Map() }];
        const gone = new Set();
        const batches = parts.map(({ part, forgotten }) => {
          if (forgotten) {
            for (const one of staged) gone.add(one);
            [staged, past] = [new Set(), { told: new Map() }];
          }
          for (const one of part) if (!gone.has(one)) staged.add(one);
          return eventsFrom([...staged], past);
        });
        expect(
          kindsIn(...batches),
          batches.map((events) => brief(events).join('; ')).join('\n'),
        ).toEqual([]);
      }),
      { seed: 11, numRuns: 1000 },
    );
  });

  test('a late span adds its action once, and a repeat adds nothing', () => {
    const { announce, restart, root } = keptTurn('s');
    const past = { told: new Map() };
    const batches = [
      eventsFrom([announce, root], past),
      eventsFrom([announce, restart, root], past),
    ];
    expect(brief(batches[1])).toContain('action.finished unknown restarted');
    expect(eventsFrom([announce, restart, root], past)).toEqual([]);
    const [{ gaps, events }] = reportsOn(...batches);
    expect(gaps.join()).toMatch(/dropped/);
    expect(reportsOn(...batches, ...batches)[0].events).toBe(events);
  });
});

test("a collector's file is read, with a trace spread over its lines and turns put in order", async () => {
  const { announce, restart, report, root } = keptTurn('s');
  const file = lines([
    request('next', unkeptTurn('s', 60)),
    request('t', [announce, restart]),
    {},
    request('t', [report, root]),
  ]);
  expect(brief(await eventsIn(file))).toEqual([
    ...keptStory,
    keptStory[0],
    keptStory[1],
    'turn.ended completed',
  ]);
});
