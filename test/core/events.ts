import fc from 'fast-check';
import { parseEvent, sources } from '../../lib/events/events.ts';

const pick = fc.constantFrom;
const hypothesis = pick('h1', 'h2', 'h3', 'command:jq', 'recall:r1', 'memory:m1');
const some = fc.array(hypothesis, { maxLength: 2 });
const statement = pick(
  'The disk is full',
  'the disk is full.',
  'The queue is empty',
  '缓存已经失效',
  'I like tea.',
);
const evidence = fc.nat(30).map((n) => `e${n}`);
const action = pick('a1', 'a2', 'a3');
const optional = (arbitrary) => fc.option(arbitrary, { nil: undefined });

const incident = { kind: pick('debt.exposure', 'debt.persistence'), subject: hypothesis };

const bodies = {
  'session.started': { parent: optional(pick('root')) },
  'session.ended': {},
  'user.message': { text: pick('I like tea.', 'Any progress?', '请重启服务') },
  'agent.message': {
    text: pick('Restarting it now.', 'All tests pass.', '我马上处理。', 'Here you are.'),
  },
  'turn.ended': { how: pick('completed', 'cut', 'interrupted') },
  'turn.waiting': {},
  'action.started': {
    action,
    tool: pick('bash'),
    input: pick('jq . a.json', 'apt-get install jq', 'npm test', 'systemctl restart web'),
    dependsOn: optional(some),
    risk: optional(pick('high')),
    tests: fc.option(fc.record({ hypothesis, expect: pick('full') }), { nil: undefined, freq: 2 }),
  },
  'action.finished': {
    action,
    outcome: pick('ok', 'failed', 'unknown'),
    output: pick('', 'full', 'bash: jq: command not found', '2 failed, 5 passed'),
  },
  'evidence.recorded': { content: pick('97% used', 'all quiet') },
  'hypothesis.declared': {
    hypothesis,
    statement,
    kind: optional(pick('inference', 'recall')),
    derivedFrom: optional(some),
  },
  'hypothesis.contradicted': { hypothesis, evidence },
  'hypothesis.verified': { hypothesis, evidence, statement },
  'hypothesis.revised': { hypothesis, statement },
  'hypothesis.withdrawn': { hypothesis },
  'hypothesis.adopted': { hypothesis },
  'progress.verified': { evidence },
  'task.started': {
    task: pick('t1', 't2'),
    estimateMs: optional(pick(180_000, 3_600_000)),
    delegatedTo: optional(pick('child')),
  },
  'task.finished': { task: pick('t1', 't2'), outcome: optional(pick('ok', 'failed')) },
  'memory.requested': { memory: pick('m1', 'm2'), text: statement, basis: optional(some) },
  'memory.recalled': { memory: pick('r1'), text: statement },
  'events.dropped': { count: pick(1) },
  'incident.dismissed': { ...incident, reason: pick('fine') },
  'incident.restored': incident,
  'incident.seen': incident,
  'advice.given': { text: pick('Your last turn was cut.') },
};

const weight = (type) => (/^action|declared|contradicted|verified|evidence/.test(type) ? 4 : 1);
const body = fc.oneof(
  ...Object.entries(bodies).map(([type, fields]) => ({
    weight: weight(type),
    arbitrary: fc.record({ type: pick(type), source: pick('agent', ...sources), ...fields }),
  })),
);

export const eventTypes = Object.keys(bodies);

/** A session of any events, over so few names that they keep meeting. */
export const anySession = (session = 's') =>
  fc
    .array(body, { minLength: 20, maxLength: 90, size: 'max' })
    .map((events) =>
      events.map((event, n) =>
        parseEvent(JSON.parse(JSON.stringify({ id: `e${n}`, session, agent: 'coder', ...event }))),
      ),
    );
