import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { parseRules } from '../../lib/core/rules/file.ts';
import { Rules } from '../../lib/core/rules/rules.ts';
import { applyRules } from '../../lib/state/directory/applied-rules.ts';
import { limits } from '../../services/memory/limits.ts';
import { embeddedEnv, until } from '../servers/index.ts';
import { openOffice } from './office.ts';

let office;
beforeAll(async () => {
  office = await openOffice(embeddedEnv());
  return office.close;
});

describe('saving', () => {
  test('a held memory says what would admit it, is not found, and is found once that has happened', async () => {
    const t = await office.tenant();
    const held = await t.remember('a', 'Invoices close on the 25th', { memory: 'm' });
    expect(held).toMatchObject({ verdict: 'held', reason: expect.stringContaining('"memory:m"') });
    expect(await t.search({ q: 'invoices' })).toEqual([]);
    await t.verify('a', 'memory:m', 'invoices close on the 25th.');
    expect(await t.remember('a', 'Invoices close on the 25th', { memory: 'm' })).toMatchObject({
      id: held.id,
      verdict: 'admitted',
    });
    expect(await t.search({ q: 'invoices' })).toEqual(['invoices close on the 25th.']);
    expect(await t.queue()).toEqual([]);
  });

  test('asking again, or for text that is admitted, adds nothing to the queue', async () => {
    const t = await office.tenant();
    const { id } = await t.learn('a', 'The cache is warm by six');
    expect(await t.remember('b', 'the cache is warm by six!')).toMatchObject({
      id,
      verdict: 'admitted',
    });
    const first = await t.remember('b', 'Nobody reads the wiki');
    await t.remember('b', 'Nobody reads the wiki');
    expect(await t.queue()).toEqual([first.id]);
  });

  test("a user's words are found, and pass again, only for that user, or without one for that agent", async () => {
    const t = await office.tenant();
    await t.hook.send(
      'a',
      { type: 'session.started', user: 'u1' },
      { type: 'user.message', text: 'Answer in French.' },
    );
    await t.hook.send('b', { type: 'user.message', text: 'Answer in haiku.' });
    await t.hook.send('same', { type: 'session.started', user: 'u1' });
    await t.hook.send('other', { type: 'session.started', user: 'u2' });
    await t.remember('a', 'answer in french');
    await t.remember('b', 'answer in haiku');
    expect(await t.search({ q: 'answer' })).toEqual([]);
    expect(await t.search({ q: 'answer', user: 'u1' })).toEqual(['Answer in French.']);
    expect(await t.search({ q: 'answer', user: 'u2', agent: 'coder' })).toEqual([
      'Answer in haiku.',
    ]);
    expect((await t.remember('same', 'Answer in French')).verdict).toBe('admitted');
    expect((await t.remember('other', 'Answer in French')).verdict).toBe('held');
    expect(
      (await (await t.as('agent', { agent: 'planner' })).get('/v1/memories?agent=coder')).status,
    ).toBe(403);
  });

  test('the gate allows a write only if all of it is admitted, and in audit mode records the verdicts and allows it', async () => {
    const t = await office.tenant();
    await t.learn('a', 'Builds use Node 20');
    const gate = async (...texts) =>
      (await t.agent.post('/v1/memories/gate', { session: 'b', agent: 'coder', texts })).body;
    expect(await gate('Builds use Node 20', 'Builds use Node 20')).toMatchObject({
      allowed: true,
      mode: 'enforce',
    });
    const denied = await gate('Builds use Node 20', 'Tests are optional', 'x'.repeat(5000));
    expect([denied.allowed, ...denied.results.map(({ verdict }) => verdict)]).toEqual([
      false,
      'admitted',
      'held',
      'rejected',
    ]);

    await applyRules(
      office.runtime,
      new Rules(
        parseRules(JSON.stringify({ version: 1, tenants: { [t.name]: { memoryGate: 'audit' } } })),
      ),
    );
    expect(await gate('Lint is optional')).toMatchObject({
      allowed: true,
      mode: 'audit',
      results: [{ verdict: 'held' }],
    });
    expect((await t.human.get('/v1/memories/audit')).body.verdicts[0]).toMatchObject({
      text: 'Lint is optional',
      verdict: 'held',
    });
    expect(await t.search({ q: 'optional' })).toEqual([]);
  });

  test("an agent's name can tighten the gate, and only a token that is bound to it can loosen it", async () => {
    const [t, u] = [await office.tenant(), await office.tenant()];
    const tenants = {
      [t.name]: { memoryGate: 'audit', agents: { coder: { memoryGate: 'enforce' } } },
      [u.name]: { agents: { coder: { memoryGate: 'audit' } } },
    };
    await applyRules(
      office.runtime,
      new Rules(parseRules(JSON.stringify({ version: 1, tenants }))),
    );
    const modes = [t.agent, u.agent, await u.as('agent', { agent: 'coder' })].map(
      async (caller) =>
        (await caller.post('/v1/memories/gate', { session: 'a', agent: 'coder', texts: ['x'] }))
          .body.mode,
    );
    expect(await Promise.all(modes)).toEqual(['enforce', 'enforce', 'audit']);
  });

  test('bad requests are answered with the field at fault or the refusal', async () => {
    const t = await office.tenant();
    expect(
      await t.agent.post('/v1/memories', { session: 'a', agent: 'coder', text: ' ' }),
    ).toMatchObject({
      status: 400,
      body: { field: 'text' },
    });
    await t.remember('a', 'One thing', { memory: '__proto__' });
    expect(await t.remember('a', 'Another', { memory: '__proto__' })).toMatchObject({
      verdict: 'rejected',
      reason: expect.stringContaining('already used'),
    });
    expect((await t.human.get('/v1/memories/__proto__')).status).toBe(404);
  });
});

test('search reads English inflections and both Chinese scripts, and wants most of the words', async () => {
  const t = await office.tenant();
  const texts = [
    'Nightly backups are copied to Oslo',
    'Releases are tagged by the backup owner',
    '数据库每天凌晨两点备份',
    '測試環境使用Redis集群',
  ];
  for (const text of texts) await t.learn('a', text);
  expect(await t.search({ q: 'Where do we copy the backup?' })).toEqual([texts[0]]);
  expect(await t.search({ q: 'tagging a release' })).toEqual([texts[1]]);
  expect(await t.search({ q: '数据库什么时候备份' })).toEqual([texts[2]]);
  expect(await t.search({ q: '测试环境 redis' })).toEqual([texts[3]]);
  expect(await t.search({ q: '備份' })).toEqual([texts[2]]);
  expect(await t.search({ q: 'backups in Lima' })).toEqual([]);
  expect(await t.search({ q: '*' })).toEqual([]);
  expect(await t.search({ limit: 2 })).toEqual([texts[3], texts[2]]);
});

describe('retraction', () => {
  test("on the agent's own evidence a memory stays admitted and waits for a person", async () => {
    const t = await office.tenant();
    const fact = await t.learn('a', 'The mirror is in Frankfurt');
    await t.recall('b', fact);
    await t.contradict(t.agent, 'b', fact.recall, 'I think it moved');
    expect(await t.memory(fact.id, ({ doubt }) => doubt)).toMatchObject({
      verdict: 'admitted',
      doubt: { session: 'b' },
    });
    expect(await t.queue()).toEqual([fact.id]);
    await t.decide(fact.id, 'approve');
    expect(await t.queue()).toEqual([]);
  });

  test('outside evidence against other words under its id, or from before the recall, retracts nothing', async () => {
    const t = await office.tenant();
    const fact = await t.learn('a', 'The mirror is in Frankfurt');
    await t.recall('b', { id: fact.id, text: 'Two and two make five' });
    await t.contradict(t.observer, 'b', fact.recall);
    await t.hook.send('c', { id: 'old', type: 'evidence.recorded', content: 'total 0' });
    await t.recall('c', fact);
    await t.agent.send('c', {
      type: 'hypothesis.contradicted',
      hypothesis: fact.recall,
      evidence: 'old',
    });
    await Promise.all([t.settled('b'), t.settled('c')]);
    expect(await t.memory(fact.id)).toMatchObject({
      verdict: 'admitted',
      doubt: expect.anything(),
    });
  });

  test('it takes the same statement from other sessions along, and only a newer verification brings that back', async () => {
    const t = await office.tenant();
    const text = 'The queue drains in a minute';
    const [first, twin] = [await t.learn('a', text), await t.learn('b', text)];
    await t.agent.send('slow', { type: 'hypothesis.declared', hypothesis: 'h', statement: text });
    await t.verify('slow', 'h', text);
    await t.recall('c', first);
    await t.contradict(t.hook, 'c', first.recall);
    await t.verdict(twin.id, 'retracted');
    expect((await t.remember('a', text)).verdict).toBe('retracted');
    expect((await t.remember('slow', text)).verdict).toBe('rejected');
    expect(
      (await t.agent.post('/v1/memories/lookup', { texts: [text, 'new'] })).body.results,
    ).toEqual([{ text, id: expect.any(String), verdict: 'retracted' }, { text: 'new' }]);
    await t.verify('a', first.hypothesis, text);
    await t.verdict(first.id, 'admitted');
    expect(await t.search({ q: 'queue' })).toEqual([text]);
  });

  test('it reaches a memory built on the same text by a session that never recalled it', async () => {
    const t = await office.tenant();
    const fact = await t.learn('a', 'The cache is shared');
    expect((await t.remember('b', fact.text, { memory: 'x' })).id).toBe(fact.id);
    const built = await t.learn('b', 'One flush is enough', ['memory:x']);
    expect((await t.memory(fact.id)).blastRadius.memories).toMatchObject([{ id: built.id }]);
    await t.contradict(t.hook, 'a', fact.hypothesis);
    await t.verdict(built.id, 'retracted');
  });

  test('it outlasts the deletion of the memory', async () => {
    const t = await office.tenant();
    const [wrong, right] = [
      await t.learn('a', 'Backups run hourly'),
      await t.learn('a', 'Backups are encrypted'),
    ];
    await t.contradict(t.hook, 'a', wrong.hypothesis);
    await t.verdict(wrong.id, 'retracted');
    for (const { id } of [wrong, right]) await t.human.call('DELETE', `/v1/memories/${id}`);
    const { body } = await t.agent.post('/v1/memories/lookup', {
      agent: 'coder',
      texts: [wrong.text, right.text],
    });
    expect(body.results.map(({ verdict }) => verdict)).toEqual(['retracted', undefined]);
  });

  test('it reaches a memory that derives from it in its own session, and a session that recalls it too late', async () => {
    const t = await office.tenant();
    const fact = await t.learn('a', 'The disk is an SSD');
    const derived = await t.learn('a', 'Seeks are cheap', [fact.hypothesis]);
    await t.decide(fact.id, 'reject', { reason: 'it spins' });
    expect(await t.memory(derived.id)).toMatchObject({
      verdict: 'retracted',
      derivedFrom: [{ id: fact.id }],
    });
    await t.recall('late', fact);
    const { hypotheses } = await t.agent.report(
      'late',
      (report) => report.doubt && report.hypotheses[0].status === 'contradicted',
    );
    expect(hypotheses[0].counterEvidence).toMatchObject([
      { source: 'human', excerpt: 'the human rejected it: it spins' },
    ]);
  });

  test('it reaches more sessions than one commit tells', async () => {
    const t = await office.tenant();
    const fact = await t.learn('a', 'The VPN is optional');
    const sessions = Array.from({ length: 2 * limits.sweptRows + 5 }, (_, n) => `s${n}`);
    await t.agent.send(
      '',
      ...sessions.map((session) => ({
        session,
        type: 'memory.recalled',
        memory: fact.id,
        text: fact.text,
      })),
    );
    await t.memory(fact.id, ({ blastRadius }) => blastRadius.sessions.length === sessions.length);
    await t.contradict(t.observer, 'a', fact.hypothesis);
    for (const session of sessions)
      expect((await t.agent.report(session, ({ events }) => events > 2)).hypotheses[0].status).toBe(
        'contradicted',
      );
  });
});

describe('people', () => {
  test('a rejection stands against a later verification, until a person restores the memory', async () => {
    const t = await office.tenant();
    const { id } = await t.remember('a', 'Root login is fine', { memory: 'm' });
    expect((await t.decide(id, 'restore')).status).toBe(409);
    expect((await t.decide(id, 'reject')).body.verdict).toBe('rejected');
    await t.verify('a', 'memory:m', 'Root login is fine');
    expect((await t.remember('a', 'Root login is fine')).verdict).toBe('rejected');
    expect((await t.decide(id, 'restore', { version: 1 })).status).toBe(409);
    await t.decide(id, 'restore');
    expect(
      (await t.memory(id)).history.map(({ change, verdict }) => `${change} ${verdict}`),
    ).toEqual(['judged held', 'rejected rejected', 'restored admitted']);
  });

  test('evidence that a person overruled cannot retract the memory again', async () => {
    const t = await office.tenant();
    const fact = await t.learn('a', 'The mirror is in Frankfurt');
    await t.recall('b', fact);
    await t.hook.send('b', { id: 'out', type: 'evidence.recorded', content: 'total 0' });
    const contradiction = {
      type: 'hypothesis.contradicted',
      hypothesis: fact.recall,
      evidence: 'out',
    };
    await t.agent.send('b', contradiction);
    await t.verdict(fact.id, 'retracted');
    await t.decide(fact.id, 'restore');
    await t.agent.send('b', contradiction);
    await t.settled('b');
    expect((await t.memory(fact.id)).verdict).toBe('admitted');
  });

  test("a deleted memory, and a deleted session's, are gone for good, and the audit keeps no word of them", async () => {
    const t = await office.tenant();
    const [one, two] = [
      await t.learn('a', 'Salaries are in /srv/hr'),
      await t.learn('b', 'Bonuses are in /srv/hr'),
    ];
    expect((await t.human.call('DELETE', `/v1/memories/${one.id}`)).body.verdict).toBe('deleted');
    expect((await t.remember('a', one.text)).verdict).toBe('rejected');
    await t.human.call('DELETE', '/v1/sessions/b');
    await until(async () => (await t.human.get(`/v1/memories/${two.id}`)).status === 404);
    expect(await t.search({})).toEqual([]);
    const { verdicts } = (await t.human.get('/v1/memories/audit')).body;
    expect(verdicts.map(({ verdict }) => verdict)).toEqual([
      'deleted',
      'deleted',
      'admitted',
      'admitted',
    ]);
    expect(JSON.stringify(verdicts)).not.toContain('/srv/hr');
  });

  test('a session that is long gone can still be deleted, with its memories', async () => {
    const brief = await openOffice(
      embeddedEnv({ DEBTWATCH_SESSION_ENDED_MS: '1', DEBTWATCH_AUDIT_MS: '1' }),
    );
    onTestFinished(brief.close);
    const t = await brief.tenant();
    const { id } = await t.learn('a', 'Payroll runs on Fridays');
    await t.hook.send('a', { type: 'session.ended' });
    await until(async () => (await t.human.get('/v1/sessions/a')).status === 404);
    expect((await t.human.call('DELETE', '/v1/sessions/never')).status).toBe(404);
    expect((await t.human.call('DELETE', '/v1/sessions/a')).status).toBe(202);
    await until(async () => (await t.human.get(`/v1/memories/${id}`)).status === 404);
  });

  test('the queue is paged, an operator sees every tenant, and only a human decides', async () => {
    const [t, u] = [await office.tenant(), await office.tenant()];
    const texts = ['a1', 'a2', 'a3', 'a4', 'a5'];
    const results = [];
    for (const text of texts) results.push(await t.remember('a', text, { agent: 'pager' }));
    await u.remember('a', 'b1', { agent: 'pager' });
    const operator = await t.as('reader', { tenant: '*' });
    const seen = [];
    for (let cursor = ''; cursor !== undefined; ) {
      const { body } = await operator.get(`/v1/memories/review?agent=pager&limit=2${cursor}`);
      seen.push(...body.memories.map(({ text }) => text));
      cursor = body.next && `&cursor=${body.next}`;
    }
    expect(seen.sort()).toEqual([...texts, 'b1']);
    const approve = `/v1/memories/${results[0].id}/approve`;
    for (const caller of [t.agent, t.hook, t.observer, operator])
      expect((await caller.post(approve, {})).status).toBe(403);
    expect((await u.human.post(approve, {})).status).toBe(404);
  });
});

test('an unreadable record on the memory topic becomes a dead letter, and verdicts go on and are counted', async () => {
  const t = await office.tenant('counted');
  await office.runtime.log.append('memory', [{ key: t.name, value: Buffer.from('junk') }]);
  await t.learn('a', 'The build is green');
  const metrics = await (await fetch(`${office.url}/metrics`)).text();
  expect(metrics).toContain(
    'debtwatch_memory_verdicts_total{tenant="counted",agent="coder",verdict="admitted"} 1',
  );
  expect(metrics).toContain('debtwatch_dead_letters_total 1');
});
