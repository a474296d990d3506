import fc from 'fast-check';
import { beforeAll, describe, expect, test } from 'vitest';
import { embeddedEnv } from '../servers/index.ts';
import { openOffice } from './office.ts';

let office;
beforeAll(async () => {
  office = await openOffice(embeddedEnv());
  return office.close;
});
const text = 'Anyone may push to main';
const items = async (t) => (await t.human.get('/v1/memories/review')).body.memories;

describe('twins', () => {
  async function twins() {
    const t = await office.tenant();
    const ids = [];
    for (const session of ['a', 'b', 'c']) ids.push((await t.remember(session, text)).id);
    return { t, ids };
  }

  test('are one review item, and an approval admits them all as one search result', async () => {
    const { t, ids } = await twins();
    expect(await items(t)).toMatchObject([{ id: ids[0], twins: 2 }]);
    await t.decide(ids[0], 'approve');
    expect([await t.queue(), await t.search({})]).toEqual([[], [text]]);
    expect((await t.memory(ids[2])).verdict).toBe('admitted');
    await t.human.call('DELETE', '/v1/sessions/a');
    await t.settled('a');
    expect(await t.search({})).toEqual([text]);
  });

  test('share a rejection, which binds later requests and proofs until a person lifts it', async () => {
    const { t, ids } = await twins();
    await t.decide(ids[0], 'reject');
    expect(await t.decide(ids[1], 'approve')).toMatchObject({
      status: 409,
      body: { error: expect.stringContaining('the human rejected') },
    });
    await t.human.call('DELETE', '/v1/sessions/a');
    await t.hook.send('said', { type: 'user.message', text });
    for (const [session, asked] of [
      ['d', text],
      ['e', `${text.toUpperCase()}!`],
      ['said', text],
    ])
      expect(await t.remember(session, asked)).toMatchObject({
        verdict: 'rejected',
        reason: expect.stringContaining('the human rejected'),
      });
    await expect(t.learn('f', text)).rejects.toThrow('rejected');
    expect([await t.queue(), await t.search({ agent: 'coder' })]).toEqual([[], []]);
    const { body } = await t.agent.post('/v1/memories/lookup', { texts: [text] });
    expect(body.results[0].verdict).toBe('retracted');

    await t.decide(ids[1], 'restore');
    for (const session of ['c', 'f', 'g'])
      expect((await t.gate(session, [text])).allowed).toBe(true);
    expect(await t.search({})).toEqual([text]);
  });

  test('leave the queue with a deletion, or when one is verified', async () => {
    const [deleted, verified] = [await twins(), await twins()];
    await deleted.t.human.call('DELETE', `/v1/memories/${deleted.ids[0]}`);
    await verified.t.learn('d', text);
    expect([await deleted.t.queue(), await verified.t.queue()]).toEqual([[], []]);
  });

  test("do not include another spelling that was verified, or another user's own words", async () => {
    const t = await office.tenant();
    await t.learn('a', 'Tidy with git branch -d');
    await t.decide((await t.gate('b', ['Tidy with git branch -D'])).results[0].id, 'reject');
    const said = [];
    for (const user of ['u1', 'u2']) {
      await t.hook.send(
        user,
        { type: 'session.started', user },
        { type: 'user.message', text: 'Be brief.' },
      );
      said.push(await t.remember(user, 'Be brief.'));
    }
    await t.decide(said[0].id, 'reject');
    expect(await t.search({ user: 'u1' })).toEqual(['Tidy with git branch -d']);
    expect(await t.search({ user: 'u2' })).toEqual(['Be brief.', 'Tidy with git branch -d']);
  });
});

test('a write is one review item over several requests, and no text of it is approved unseen', async () => {
  const t = await office.tenant();
  await t.gate('a', ['One', 'Two'], { write: 'w' });
  await t.gate('a', ['Three'], { write: 'w' });
  const [item, ...others] = await items(t);
  expect([item.text, item.sameWrite.map((it) => it.text).sort(), others]).toEqual([
    'One',
    ['Three', 'Two'],
    [],
  ]);
  await t.decide(item.id, 'approve');
  expect(await t.search({})).toEqual(['One']);
  expect(await items(t)).toMatchObject([{ sameWrite: [{}] }]);
});

test('whatever is asked and decided, each waiting text is in exactly one review item and no rejected one is found', async () => {
  const texts = ['Aa', 'Bb', 'Cc', 'Dd'];
  const step = fc.oneof(
    fc.record({
      session: fc.constantFrom('a', 'b', 'c'),
      write: fc.subarray(texts, { minLength: 1 }),
    }),
    fc.record({
      decision: fc.constantFrom('approve', 'reject', 'restore', 'delete'),
      nth: fc.nat(),
    }),
  );
  const property = fc.asyncProperty(
    fc.array(step, { minLength: 10, maxLength: 14 }),
    async (steps) => {
      const t = await office.tenant();
      const asked = new Map();
      const rejected = new Set();
      for (const { session, write, decision, nth } of steps) {
        if (write)
          for (const { id, text } of (await t.gate(session, write)).results) asked.set(id, text);
        else if (asked.size > 0) {
          const [id, text] = [...asked][nth % asked.size];
          const { status } = await (decision === 'delete'
            ? t.human.call('DELETE', `/v1/memories/${id}`)
            : t.decide(id, decision));
          if (status === 200 && decision !== 'delete')
            rejected[decision === 'reject' ? 'add' : 'delete'](text);
        }
      }
      const all = await Promise.all(
        [...asked.keys()].map(async (id) => (await t.human.get(`/v1/memories/${id}`)).body),
      );
      const having = (verdict) =>
        [...new Set(all.filter((it) => it.verdict === verdict).map((it) => it.text))].sort();
      const queue = await items(t);
      const shown = queue.flatMap((item) => [item, ...item.sameWrite]).map((it) => it.text);
      expect([...new Set(shown)].sort()).toEqual(having('held'));
      expect(new Set(queue.map((item) => item.text)).size).toBe(queue.length);
      expect((await t.search({})).sort()).toEqual(having('admitted'));
      expect([...having('admitted'), ...having('held')].filter((it) => rejected.has(it))).toEqual(
        [],
      );
    },
  );
  await fc.assert(property, { seed: 3, numRuns: 15, endOnFailure: true });
}, 300_000);

describe('a decision that comes second', () => {
  test.each([
    ['approve', 'approve'],
    ['reject', 'reject'],
    ['approve', 'reject'],
    ['reject', 'approve'],
    ['approve', 'delete'],
  ])('after %s, %s is refused with who decided what', async (first, second) => {
    const t = await office.tenant();
    const { id } = await t.remember('a', text);
    await (await t.as('human', { name: 'first' })).post(`/v1/memories/${id}/${first}`, {
      reason: 'I know',
    });
    const { status, body } = await (second === 'delete'
      ? t.human.call('DELETE', `/v1/memories/${id}?version=1`)
      : t.decide(id, second, { version: 1 }));
    expect([status, body.error]).toEqual([
      409,
      expect.stringMatching(new RegExp(`first ${first}e?d it: I know`)),
    ]);
    expect((await t.memory(id)).version).toBe(2);
  });

  test('is refused also when both are sent at once', async () => {
    const t = await office.tenant();
    const { id } = await t.remember('a', text);
    const answers = await Promise.all([1, 2, 3].map(() => t.decide(id, 'approve')));
    expect(answers.map(({ status }) => status).sort()).toEqual([200, 409, 409]);
  });
});
