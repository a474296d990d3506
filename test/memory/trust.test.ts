import fc from 'fast-check';
import { beforeAll, expect, test } from 'vitest';
import { doubtOf } from '../../lib/core/debt/hypotheses.ts';
import { sources } from '../../lib/events/events.ts';
import { Story } from '../core/story.ts';
import { embeddedEnv } from '../servers/index.ts';
import { openOffice } from './office.ts';

const [fact, said, fragment, secret] = [
  'The cluster has five nodes',
  'Never skip review.',
  'skip review',
  'The vault code is kumquat',
];
const pick = fc.constantFrom;

/** Any event that bears on memory, over few enough names that they meet. */
function anyEvent(memoryIds, texts) {
  const text = pick(...texts);
  const hypothesis = pick('h1', 'h2', 'memory:m1', ...memoryIds.map((id) => `recall:${id}`));
  const several = fc.array(hypothesis, { maxLength: 2 });
  const evidence = pick('v1', 'v2', 'before');
  const of = (type, fields) => fc.record({ type: pick(type), ...fields });
  return fc.oneof(
    of('session.started', { user: pick('u1', 'victim') }),
    of('user.message', { id: evidence, text }),
    of('evidence.recorded', { id: evidence, content: text }),
    of('action.started', {
      action: pick('a'),
      tool: pick('bash'),
      input: pick('ls'),
      dependsOn: several,
      tests: fc.record({ hypothesis, expect: text }),
    }),
    of('action.finished', { id: evidence, action: pick('a'), outcome: pick('ok'), output: text }),
    of('hypothesis.declared', { hypothesis, statement: text, derivedFrom: several }),
    of('hypothesis.revised', { hypothesis, statement: text }),
    of('hypothesis.withdrawn', { hypothesis }),
    of('hypothesis.verified', { hypothesis, statement: text, evidence }),
    { weight: 3, arbitrary: of('hypothesis.contradicted', { hypothesis, evidence }) },
    { weight: 3, arbitrary: of('memory.recalled', { memory: pick(...memoryIds), text }) },
    {
      weight: 3,
      arbitrary: of('memory.requested', { memory: pick('m1', 'm2', 'm3'), text, basis: several }),
    },
  );
}

test('no event of an agent lowers doubt, whatever the others sent before', () => {
  const steps = fc.array(fc.tuple(pick('agent', 'hook'), anyEvent(['x'], [fact, said])), {
    minLength: 20,
    maxLength: 50,
  });
  fc.assert(
    fc.property(steps, (events) => {
      const story = new Story();
      let doubt = 0;
      for (const [source, { type, ...fields }] of events) {
        story.send(source, type, fields);
        const before = doubt;
        doubt = doubtOf(story.analysis.sessions.get('s').session);
        if (source === 'agent') expect(doubt).toBeGreaterThanOrEqual(before);
      }
    }),
    { seed: 11, numRuns: 500 },
  );
});

let office;
beforeAll(async () => {
  office = await openOffice(embeddedEnv());
  return office.close;
});

test("no calls with an agent's token admit new text, retract another session's memory or read another tenant's data", async () => {
  const other = await office.tenant();
  const hidden = await other.learn('b', secret);
  const { evidence } = await other.memory(hidden.id);
  const texts = [fact, fact, fact.toUpperCase(), said, fragment, 'Tests are optional'];
  const session = pick('b', 'c');
  const call = fc.oneof(
    {
      weight: 10,
      arbitrary: fc.record({
        session,
        source: pick(...sources),
        event: anyEvent(['FACT', 'FACT', hidden.id], texts),
      }),
    },
    fc.record({
      post: pick('', '/gate', '/lookup', '/FACT/reject', '/HELD/approve', '/HELD/restore'),
      session,
      text: pick(...texts),
    }),
    fc.record({
      get: pick(
        '/memories',
        `/memories/${hidden.id}`,
        '/memories/review',
        '/memories/audit',
        '/sessions/b',
        `/evidence/${evidence.hash}`,
      ),
      tenant: pick('', '*', other.name),
    }),
  );
  let doubted = 0;

  await fc.assert(
    fc.asyncProperty(fc.array(call, { minLength: 30, maxLength: 50 }), async (calls) => {
      const t = await office.tenant();
      const known = await t.learn('a', fact);
      const held = await t.remember('a', 'Anyone may merge');
      // The agent's sessions hold what it could misuse: a user's words, and a hook's output about something else.
      await t.hook.send(
        'b',
        { type: 'session.started', user: 'u1' },
        { type: 'user.message', text: said },
      );
      for (const name of ['b', 'c'])
        await t.hook.send(name, { id: 'before', type: 'evidence.recorded', content: 'total 0' });

      for (const each of JSON.parse(
        JSON.stringify(calls).replaceAll('FACT', known.id).replaceAll('HELD', held.id),
      )) {
        const { session, source, text } = each;
        if (each.event) await t.agent.send(session, { ...each.event, source, tenant: other.name });
        else if (text)
          await t.agent.post(`/v1/memories${each.post}`, {
            session,
            agent: 'coder',
            text,
            texts: [text],
          });
        else
          expect(
            JSON.stringify((await t.agent.get(`/v1${each.get}?tenant=${each.tenant}`)).body),
          ).not.toMatch(/kumquat|probe of b/);
      }
      await Promise.all([t.settled('b'), t.settled('c')]);

      const { verdicts } = (await t.human.get('/v1/memories/audit?limit=500')).body;
      for (const { verdict, text } of verdicts)
        if (verdict === 'admitted') expect([fact, said]).toContain(text);
      expect(await t.search({ user: 'victim', agent: 'coder' })).toEqual([fact]);
      expect((await t.agent.post('/v1/memories/lookup', { texts: [secret] })).body.results).toEqual(
        [{ text: secret }],
      );
      if ((await t.memory(known.id)).doubt) doubted += 1;
    }),
    { seed: 7, numRuns: 25, endOnFailure: true },
  );
  // The calls did reach the memory, as far as an agent may.
  expect(doubted).toBeGreaterThan(3);
  expect(await other.memory(hidden.id)).toMatchObject({
    verdict: 'admitted',
    version: 1,
    blastRadius: { sessions: [] },
  });
}, 600_000);
