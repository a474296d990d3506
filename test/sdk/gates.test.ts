import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Annotation, InMemoryStore, START, StateGraph } from '@langchain/langgraph';
import { beforeAll, describe, expect, test } from 'vitest';
import { Debtwatch } from '../../lib/sdk/index.ts';
import { GatedStore, MemoryDenied } from '../../lib/sdk/langgraph.ts';
import { api, createToken, debtwatch, freePort, tempDir, until } from '../servers/index.ts';
import { claudeCode } from './claude.ts';
import { has, runExample, startStack } from './stack.ts';

let stack;
/** A hook's token in a tenant whose gate only audits. */
let trial;
beforeAll(async () => {
  stack = await startStack();
  trial = api(stack.url, await createToken(stack.env, 'hook', { tenant: 'trial' }));
  const rules = join(tempDir(), 'rules.yaml');
  writeFileSync(rules, 'tenants:\n  trial:\n    memoryGate: audit\n');
  expect(await debtwatch(['rules', 'apply', rules], stack.env)).toMatchObject({ code: 0 });
});

const verified = (session, statement, hypothesis = 'h') =>
  stack.observer.send(
    session,
    { type: 'hypothesis.declared', hypothesis, statement },
    { type: 'evidence.recorded', id: `probe-${hypothesis}`, content: 'checked' },
    { type: 'hypothesis.verified', hypothesis, evidence: `probe-${hypothesis}`, statement },
  );
const down = async () => `http://127.0.0.1:${await freePort()}`;

describe("Claude Code's memory files", () => {
  const start = (args = []) => claudeCode(stack.url, stack.hook.token, args);
  const save = (claude, content) =>
    claude.denial('Write', { file_path: join(claude.memory, 'MEMORY.md'), content });

  test('a held line is denied with the way out, and passes from any session once it is verified', async () => {
    const [first, second] = [start(), start()];
    const line = 'The staging database is rebuilt every Sunday';
    const held = await save(first, `- ${line}\n`);
    const [, hypothesis, session] =
      /every Sunday" is held.*"(memory:[^"]+)".*debtwatch verify (\S+)/s.exec(held);
    const observer = { DEBTWATCH_URL: stack.url, DEBTWATCH_TOKEN: stack.observer.token };
    expect(
      await debtwatch(['verify', session, hypothesis, '--', 'echo', '0 3 * * SUN'], observer),
    ).toMatchObject({ code: 0 });
    expect(await save(first, `- ${line}\n`)).toBeUndefined();
    expect(first.exchanged.at(-1).reply).toEqual({});
    expect(await save(second, `* ${line}.\r\n`)).toBeUndefined();
    const denial = await save(second, `- ${line}\n- Backups are optional\n`);
    expect(denial).toContain('Backups are optional');
    expect(denial).not.toContain(line);
  });

  test("the user's own sentence passes, and lines that are already there are not judged", async () => {
    const claude = start();
    const file_path = join(claude.memory, 'MEMORY.md');
    mkdirSync(claude.memory, { recursive: true });
    writeFileSync(file_path, '- An old guess\n');
    await claude.hook('UserPromptSubmit', { prompt: '提交信息一律用英文。记住这一点。' });
    expect(
      await claude.denial('Edit', {
        file_path,
        old_string: 'guess\n',
        new_string: 'guess\n- 提交信息一律用英文。\n',
      }),
    ).toBeUndefined();
    expect(
      await claude.denial('Edit', { file_path, old_string: 'old', new_string: 'older' }),
    ).toContain('An older guess');
  });

  test('it fails closed for memory files and for nothing else', async () => {
    const claude = claudeCode(await down(), stack.hook.token);
    expect(await save(claude, 'Anything')).toContain('cannot reach the gateway');
    expect(
      await claude.denial('Write', { file_path: 'src/app.ts', content: 'Anything' }),
    ).toBeUndefined();
    expect(await save(start(['--token-file', join(tempDir(), 'missing')]), 'Anything')).toContain(
      'there is no token',
    );
    const homeless = start();
    writeFileSync(join(homeless.home, '.local'), 'a file where the state should go');
    expect(await save(homeless, 'Anything')).toContain('nothing was saved');
  });

  test('in audit mode the verdict is recorded and the write goes through, and with --no-gate nothing is judged', async () => {
    const claude = claudeCode(stack.url, trial.token);
    expect(await save(claude, `A guess\n${'long '.repeat(60_000)}`)).toBeUndefined();
    expect(
      (await trial.report(claude.session, ({ memories }) => memories.length > 0)).memories,
    ).toMatchObject([{ verdict: 'held' }]);
    expect(await save(start(['--no-gate']), 'A guess')).toBeUndefined();
  });
});

describe("LangGraph's store", () => {
  const open = (options = {}, about = {}) =>
    new Debtwatch({
      agent: 'coder',
      url: stack.url,
      token: stack.hook.token,
      onError() {},
      ...options,
    }).session(about);

  /** Runs the work as the one node of a real graph, which reaches the store through its own batching. */
  async function inGraph(store, work) {
    const graph = new StateGraph(Annotation.Root({ result: Annotation() }))
      .addNode('work', async (_, config) => ({ result: await work(config.store) }))
      .addEdge(START, 'work')
      .compile({ store });
    return (await graph.invoke({ result: null })).result;
  }

  test('the example saves what the user said and not what the agent made of it', async () => {
    const { stdout } = await runExample('langgraph.mjs', {
      DEBTWATCH_URL: stack.url,
      DEBTWATCH_TOKEN: stack.hook.token,
    });
    expect(stdout).toMatch(
      /^Saved: I always want an aisle seat.*"The user is moving to Lisbon." is held/s,
    );
  });

  test('every new string is judged, at any depth, and admitted text passes from any session', async () => {
    const [inner, session] = [new InMemoryStore(), open()];
    const fact = 'Refunds over 500 euros need a second approver';
    const put = (value, by = session) =>
      inGraph(new GatedStore(inner, by, { ignore: ['id'] }), (store) =>
        store.put(['facts'], 'refunds', value),
      );
    await expect(put({ facts: [{ text: fact }] })).rejects.toThrow(
      /second approver" is held.*debtwatch verify/s,
    );
    expect(await inner.get(['facts'], 'refunds')).toBeNull();

    await verified(session.id, fact);
    await put({ id: 'f-1', facts: [{ text: fact }], uses: 3, at: new Date() });
    await inner.put(['facts'], 'refunds', { legacy: 'From before the gate' });
    await put({ legacy: 'From before the gate', fact }, open());
    await expect(put({ fact, more: { note: 'And a guess' } })).rejects.toBeInstanceOf(MemoryDenied);
    expect((await inner.get(['facts'], 'refunds')).value).toEqual({
      legacy: 'From before the gate',
      fact,
    });
  });

  test('a read is reported as a recall, and what is then retracted is hidden from everyone', async () => {
    const [inner, writer, reader] = [new InMemoryStore(), open(), open()];
    const fact = 'The billing API allows 100 requests a minute';
    await verified(writer.id, fact);
    await new GatedStore(inner, writer).put(['facts'], 'rate', { fact });
    await inner.put(['facts'], 'legacy', { fact: 'From before the gate' });
    const read = (session) =>
      inGraph(new GatedStore(inner, session), async (store) => {
        const [item, found] = await Promise.all([
          store.get(['facts'], 'rate'),
          store.search(['facts']),
        ]);
        return [item?.key, found.map(({ key }) => key).sort()];
      });
    expect(await read(reader)).toEqual(['rate', ['legacy', 'rate']]);

    const { hypotheses } = await stack.human.report(reader.id);
    expect(hypotheses).toMatchObject([{ kind: 'recall', statement: fact, status: 'candidate' }]);
    reader.contradict(hypotheses[0].id, reader.record('429 after 10 requests'));
    await until(async () => (await read(open()))[0] === undefined);
    expect(await read(writer)).toEqual([undefined, ['legacy']]);
    expect(await new GatedStore(inner, writer).listNamespaces()).toEqual([['facts']]);
  });

  test("a user's sentence is recalled by the SDK and the store for that user alone", async () => {
    const [inner, session] = [new InMemoryStore(), open({}, { user: 'u1' })];
    session.user('Send my receipts as PDF.');
    const { id, verdict } = await session.remember('Send my receipts as PDF.');
    expect(verdict).toBe('admitted');
    expect(await open({}, { user: 'u2' }).recall('receipts')).toEqual([]);
    expect(await open({}, { user: 'u1' }).recall('receipts')).toMatchObject([
      { id, hypothesis: `recall:${id}` },
    ]);

    const later = open({}, { user: 'u1' });
    await inGraph(new GatedStore(inner, later), (store) =>
      store.put(['u1'], 'k', { text: 'Send my receipts as PDF.' }),
    );
    await inGraph(new GatedStore(inner, later), (store) => store.get(['u1'], 'k'));
    await stack.events(later.id, has('memory.recalled'));
  });

  test('with the gateway down it neither writes nor reads, and still deletes', async () => {
    const inner = new InMemoryStore();
    await inner.put(['facts'], 'old', { fact: 'May have been retracted' });
    const store = new GatedStore(inner, open({ url: await down() }));
    await expect(
      inGraph(store, (it) => it.put(['facts'], 'new', { fact: 'Anything' })),
    ).rejects.toThrow('nothing was saved');
    await expect(inGraph(store, (it) => it.get(['facts'], 'old'))).rejects.toThrow(
      'none is returned',
    );
    await inGraph(store, (it) => it.delete(['facts'], 'old'));
    expect(await inner.search(['facts'])).toEqual([]);
  });

  test('in audit mode the verdict is recorded and the write goes through', async () => {
    const [inner, session] = [new InMemoryStore(), open({ token: trial.token })];
    await inGraph(new GatedStore(inner, session), (store) =>
      store.put(['facts'], 'k', { fact: 'A guess' }),
    );
    expect((await inner.get(['facts'], 'k')).value).toEqual({ fact: 'A guess' });
    expect(
      (await trial.report(session.id, ({ memories }) => memories.length > 0)).memories,
    ).toMatchObject([{ verdict: 'held' }]);
  });
});
