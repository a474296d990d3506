import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { storedId } from '../../lib/core/memory/notices.ts';
import { normalise } from '../../lib/events/text.ts';
import { MemoryShards } from '../../lib/state/memories/reader.ts';
import { entryName, memoryKeys } from '../../lib/state/memories/rows.ts';
import { Codec } from '../../lib/state/wire/codec.ts';
import { limits } from '../../services/memory/limits.ts';
import { search } from '../../services/memory/search.ts';
import { pageOf } from '../../services/memory/sweeps.ts';
import { MemoryWorker } from '../../services/memory/worker.ts';
import { rewrite } from '../../services/memory/writer.ts';
import { embeddedEnv, openRuntime, until } from '../servers/index.ts';
import { openOffice } from './office.ts';

let office;
beforeAll(async () => {
  office = await openOffice(embeddedEnv());
  return office.close;
});
const times = (count, make) => Array.from({ length: count }, (_, n) => make(n));

test('a wide retraction reaches every session and derived memory, and keeps long evidence once', async () => {
  const t = await office.tenant();
  const fact = await t.learn('a', 'The ledger is kept in Postgres');
  const count = 2 * limits.sweptRows + 5;
  const events = times(count, (n) => [
    { session: `s${n}`, type: 'memory.recalled', memory: fact.id, text: fact.text },
    {
      session: `s${n}`,
      type: 'memory.requested',
      memory: 'm',
      text: `Job ${n} reads it`,
      basis: [fact.recall],
    },
  ]);
  await t.agent.send('', ...events.flat());
  const rows = await new MemoryShards(office.runtime).of(t.name);
  const counted = (key, wanted) => until(async () => (await rows.shard.count(key)) === wanted, key);
  await counted(`review:${t.name}`, count);

  const log = 'no such database\n'.repeat(3000);
  await t.contradict(t.observer, 'a', fact.hypothesis, log);
  await counted(`rejected:${t.name}`, count);
  const { hash } = (await t.memory(fact.id)).objection.evidence;
  expect(await rows.shard.count(memoryKeys.vault(t.name, hash))).toBe(1);
  for (let n = 0; n < count; n += 50) {
    const { hypotheses } = await t.agent.report(`s${n}`, ({ events }) => events === 4);
    expect(hypotheses[0].counterEvidence[0].excerpt).toContain(hash);
  }

  await t.human.call('DELETE', '/v1/sessions/a');
  await counted(memoryKeys.ofMemory('memory-recall', t.name, fact.id), 0);
  expect((await t.human.get(`/v1/evidence/${hash}`)).body.content).toBe(log);
});

test('a refuted text is not served after the first commit, though most of its twins are still to be reached', async () => {
  const runtime = await openRuntime(embeddedEnv());
  onTestFinished(() => runtime.close());
  const codec = new Codec(runtime.registry, 'memory');
  await codec.register();
  const rows = await new MemoryShards(runtime).of('acme');
  const store = rows.shard;
  // Nothing is published, so no sweep is ever continued.
  const shard = Object.assign(Object.create(null), {
    fields: (...call) => store.fields(...call),
    ranking: (...call) => store.ranking(...call),
    commit: (writes) => store.write(writes),
  });
  const worker = new MemoryWorker(runtime, codec, shard, { partition: 0, partitions: 1 });
  const evidence = { evidence: 'e', seq: 0, hash: 'h', excerpt: 'probe', source: 'observer' };
  const text = 'The ledger is kept in Postgres';
  const notice = (n, fields) => {
    const about = {
      tenant: 'acme',
      id: `m${n}`,
      session: `s${n}`,
      agent: 'coder',
      hypothesis: 'h',
      text,
    };
    const value = codec.encode({
      type: 'memory.judged',
      ...about,
      reason: '',
      derivedFrom: [],
      ...fields,
    });
    return { value, headers: {}, offset: n, timeMs: 1 };
  };
  const proof = { seq: 1, logMs: 1, evidence };
  await worker.handle(
    times(limits.sweptRows + 50, (n) =>
      notice(n, { verdict: 'admitted', proof, logMs: 1, seq: 1, outside: false }),
    ),
  );
  expect(await search(rows, [''], 'ledger', 5)).toHaveLength(5);

  await worker.handle([
    notice(0, {
      verdict: 'retracted',
      counterEvidence: { ...evidence, seq: 2 },
      logMs: 2,
      seq: 3,
      outside: true,
    }),
  ]);
  expect(await store.count(memoryKeys.twins('admitted', 'acme', '', text))).toBe(49);
  expect([await search(rows, [''], 'ledger', 5), await rows.admitted([''], text)]).toEqual([
    [],
    undefined,
  ]);
});

test('a sweep misses nothing when entries of one score go between its pages', async () => {
  const shard = office.runtime.store.shard('paging');
  await shard.write(times(10, (n) => ['rank', 'k', 7, `m${n}`]));
  const seen = new Set();
  let cursor;
  do {
    const page = await pageOf(shard, { key: 'k', cursor }, 3);
    for (const name of page.names) seen.add(name);
    await shard.write([['unrank', 'k', page.names[0]]]);
    cursor = page.next;
  } while (cursor);
  expect(seen.size).toBe(10);
});

test('a memory takes only so many sources over all its requests', async () => {
  const t = await office.tenant();
  const reasons = [];
  for (let round = 0; round * 100 <= limits.sourceIds; round++) {
    const ids = times(100, (n) => storedId({ tenant: '', id: `${round}` }, `${n}`));
    await t.agent.send(
      'a',
      ...ids.map((memory) => ({ type: 'memory.recalled', memory, text: memory })),
    );
    reasons.push(
      (await t.remember('a', 'A guess', { basis: ids.map((id) => `recall:${id}`) })).reason,
    );
  }
  expect(reasons.filter((reason) => reason.includes('at most'))).toEqual([reasons.at(-1)]);
});

test('rows of format 1 are upgraded: twins become one item, a rejection binds its text, and an overgrown row can be written', async () => {
  const env = embeddedEnv();
  const runtime = await openRuntime(env);
  const { shard } = await new MemoryShards(runtime).of('acme');
  const newIndexes = /^(?:text|held-|admitted-|upheld|retracted:[^/]*$|rejected)/;
  async function store(session, text, fields = {}, entry = {}) {
    const id = storedId({ tenant: 'acme', id: session }, normalise(text));
    const common = {
      id,
      session,
      agent: 'coder',
      verdict: 'held',
      reason: '',
      version: 1,
      ...fields,
    };
    const memory = {
      hypothesis: 'h',
      text,
      requestedMs: 5,
      derivedFrom: [],
      heard: { logMs: 5, seq: 0 },
      ...common,
    };
    const audit = { ...common, derivedFrom: undefined, change: 'judged', logMs: 5, ...entry };
    const writes = [
      ...rewrite('acme', 'memory', id, undefined, memory),
      ...rewrite('acme', 'memory-verdict', entryName(audit), undefined, audit),
    ];
    await shard.write(writes.filter(([, key]) => !newIndexes.test(key)));
    return id;
  }
  for (let n = 0; n < limits.sweptRows + 5; n++) await store(`s${n}`, 'A common guess');
  await store('a', 'A fact', { verdict: 'admitted', admission: { logMs: 5, seq: 0, by: 'first' } });
  await store(
    'a',
    'A bad idea',
    { verdict: 'rejected', vetoed: true },
    { change: 'rejected', by: 'first' },
  );
  const twin = await store('b', 'A bad idea');
  const grown = await store('c', 'Overgrown', {
    derivedFrom: times(5000, (n) => `${n}`.padEnd(250, 'x')),
  });
  await runtime.close();

  const upgraded = await openOffice(env);
  onTestFinished(upgraded.close);
  const t = await upgraded.tenant('acme');
  await t.verdict(twin, 'rejected');
  expect(await t.queue()).toHaveLength(2);
  expect((await t.gate('z', ['A fact'])).allowed).toBe(true);
  await t.decide(grown, 'approve');
  const logged = await upgraded.runtime.directory.fromLog();
  expect(logged.get('memory')?.get(`acme/${grown}`)).toMatchObject({ verdict: 'admitted' });
});
