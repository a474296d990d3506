import type { Event, EventBody } from '../lib/events/events.ts';
import { type Language, pick, type Random, seeded, Writer } from './text.ts';

const agents = ['coder', 'reviewer', 'support', 'ops', 'research'];

/** Chances a step. With these, 38% of events are an agent's messages, 34% calls and 26% results. */
const chance = {
  call: 0.9,
  result: 0.765,
  failure: 0.07,
  repeat: 0.12,
  hypothesis: 0.002,
  turnEnd: 0.016,
  unkept: 0.1,
};

/** What one session does, a step at a time, without end. A step's events happen together. */
function* script(
  random: Random,
  writer: Writer,
  language: Language,
): Generator<EventBody[], never> {
  let steps: EventBody[] = [
    { type: 'session.started' },
    { type: 'user.message', text: writer.say('request', language) },
  ];
  let failing: ReturnType<Writer['failure']> | undefined;
  let dependsOn: string[] | undefined;
  for (let n = 0; ; n += 1) {
    const { words, ...working } = writer.step(language);
    steps.push({ type: 'agent.message', text: words });
    if (random() < chance.hypothesis) {
      dependsOn = [`h${n}`];
      steps.push({
        type: 'hypothesis.declared',
        hypothesis: `h${n}`,
        statement: `Job ${n} still reads the old table`,
      });
    } else if (random() < 0.2) dependsOn = undefined;
    if (random() < chance.call) {
      failing =
        failing && random() < chance.repeat
          ? failing
          : random() < chance.failure
            ? writer.failure()
            : undefined;
      const { tool, input, output } = failing ?? working;
      const action = `call_${Math.floor(random() * 2 ** 52).toString(36)}${n}`;
      steps.push({ type: 'action.started', action, tool, input, dependsOn });
      if (random() < chance.result) {
        yield steps;
        steps = [{ type: 'action.finished', action, outcome: failing ? 'failed' : 'ok', output }];
      }
    }
    if (random() < chance.turnEnd) {
      const text = writer.say(random() < chance.unkept ? 'promise' : 'claim', language);
      yield [...steps, { type: 'agent.message', text }, { type: 'turn.ended', how: 'completed' }];
      steps = [{ type: 'user.message', text: writer.say('request', language) }];
    }
    yield steps;
    steps = [];
  }
}

export interface Shape {
  /** Sessions at work at once. They take turns, so no session's events arrive side by side unless they happened so. */
  live: number;
  /** Events after which a session ends and a new one takes its place. */
  length?: number;
  /** Fleets with different seeds share no session. */
  seed?: number;
}

/** A seeded fleet's events, without end. One session in ten speaks Chinese. */
export function* fleet({
  live,
  length = Number.POSITIVE_INFINITY,
  seed = 1,
}: Shape): Generator<Event, never> {
  const random = seeded(seed);
  const writer = new Writer(random);
  let begun = 0;
  const begin = () => ({
    session: `${seed}-${(begun++).toString(16).padStart(8, '0')}-5e55-4f1e-a7b0-${Math.floor(random() * 2 ** 40).toString(16)}`,
    agent: pick(random, agents),
    script: script(random, writer, begun % 10 === 5 ? 'zh' : 'en'),
    count: 0,
  });
  const runs = Array.from({ length: live }, begin);
  for (;;) {
    for (const [slot, run] of runs.entries()) {
      const { session, agent } = run;
      const at = new Date().toISOString();
      const bodies = run.script.next().value;
      if (run.count + bodies.length >= length) {
        bodies.push({ type: 'session.ended' });
        runs[slot] = begin();
      }
      for (const body of bodies)
        yield { id: `event-${++run.count}`, session, agent, source: 'hook', at, ...body };
    }
  }
}

export const take = (events: Iterator<Event>, count: number): Event[] =>
  Array.from({ length: count }, () => events.next().value);

/** The fleet of every figure that does not name another. */
export const usual = { live: 2000, length: 200 };

/** What the fleet is made of, measured, so that it can be held against real runs. */
export function describeFleet(): string {
  const events = take(fleet({ ...usual, live: 10 }), 100_000);
  const share = (type: string) =>
    `${Math.round((100 * events.filter((event) => event.type === type).length) / events.length)}%`;
  const sizes = events
    .map((event) =>
      Buffer.byteLength(
        'text' in event
          ? event.text
          : 'input' in event
            ? event.input
            : 'output' in event
              ? event.output
              : '',
      ),
    )
    .sort((a, b) => a - b);
  const mean = Math.round(sizes.reduce((sum, size) => sum + size) / sizes.length);
  return (
    `${share('agent.message')} agent messages, ${share('action.started')} calls and ${share('action.finished')} results, with ` +
    `${sizes[sizes.length >> 1]} bytes of text at the median, ${mean} on average and ${Math.round((sizes.at(-1) ?? 0) / 1000)} kB at most`
  );
}
