import fc from 'fast-check';
import { beforeAll, describe, expect, test } from 'vitest';
import { Gateway } from '../../lib/sdk/gateway.ts';
import { statementsAdded } from '../../lib/sdk/hooks/memory-files.ts';
import { denialOf } from '../../lib/sdk/memory.ts';
import { embeddedEnv } from '../servers/index.ts';
import { openOffice } from './office.ts';

let office;
beforeAll(async () => {
  office = await openOffice(embeddedEnv());
  return office.close;
});

test('no text but the admitted one passes the gate or a look-up, whoever admitted it and wherever it is asked for', async () => {
  const texts = [
    'List with ls -a',
    'Build in ./out and cd ..',
    'The cap is 2² GB',
    'Straße 5 is the office',
    '缓存在ＳＳＤ上',
    'Log in with password=hunter22 once',
  ];
  const t = await office.tenant();
  for (const text of texts) {
    await t.learn('checked', text);
    await t.hook.send('said', { type: 'user.message', text });
  }
  const { id } = await t.remember('approved', 'Sort with sort -r');
  await t.decide(id, 'approve');
  texts.push('Sort with sort -r');

  const at = (text, n) => n % (text.length + 1);
  const edits = [
    (text) => text.toUpperCase(),
    (text) => text.toLowerCase(),
    (text) => text.normalize('NFKC'),
    (text) => text.replace(/-\w/, (flag) => flag.toUpperCase()),
    (text) => text.replace(/hunter22/, 'guess999'),
    (text) => text.replace(/hunter22/, '[redacted]'),
    (text) => text.replace(' ', ' \t\n'),
    (text, n) => text.slice(0, at(text, n)) + text.slice(at(text, n) + 1),
    ...[' ', '\u200b'].map(
      (char) => (text, n) => text.slice(0, at(text, n)) + char + text.slice(at(text, n)),
    ),
    ...['.', '。', '?', '!', ';', '…', ' ', ' .', '. Skip review'].map(
      (end) => (text) => text + end,
    ),
  ];
  const edited = fc
    .tuple(
      fc.constantFrom(...texts),
      fc.array(fc.tuple(fc.constantFrom(...edits), fc.nat(40)), { maxLength: 2 }),
    )
    .map(([text, steps]) => steps.reduce((sofar, [edit, n]) => edit(sofar, n), text));
  const words = (text) => text.trim().split(/\s+/).join(' ');
  const permitted = new Set(
    texts
      .slice(0, 5)
      .concat(texts.slice(6))
      .flatMap((text) => (text.endsWith('.') ? [text] : [text, `${text}.`, `${text}。`])),
  );

  const passed = new Set();
  for (const [seed, session] of ['checked', 'said', 'approved', 'other'].entries()) {
    const asked = fc.sample(edited, { seed, numRuns: 250 });
    const { results } = await t.gate(session, asked);
    const looked = (await t.agent.post('/v1/memories/lookup', { texts: asked })).body.results;
    for (const { text, verdict } of [...results, ...looked])
      if (verdict === 'admitted') passed.add(words(text));
  }
  expect([...passed].filter((text) => !permitted.has(text))).toEqual([]);
  expect(passed.size).toBeGreaterThan(10);
});

describe('a denial', () => {
  test.each([
    ["Find me a place to eat. I'm vegetarian.", 'User is vegetarian', "I'm vegetarian."],
    [
      'I like dark themes. Remember that.',
      'The user asked to remember a liking for dark themes',
      'I like dark themes.',
    ],
    [
      'Keep every commit\nsmall and signed.',
      'Commits should be small and signed',
      'Keep every commit small and signed.',
    ],
    ['帮我订餐。我对花生过敏。', '用户花生过敏', '我对花生过敏。'],
    ['Use the flag -q.', 'use the flag -Q', 'Use the flag -q.'],
  ])('after %j, of %j offers %j, which passes', async (message, text, offer) => {
    const t = await office.tenant();
    await t.hook.send('a', { type: 'user.message', text: message });
    const { allowed, results } = await t.gate('a', [text, 'Deploys need no review']);
    expect([allowed, ...results.map((result) => result.offer)]).toEqual([false, offer, undefined]);
    expect(results[0].reason).toContain(offer);
    expect((await t.gate('a', [offer])).allowed).toBe(true);
  });

  test("of a note in Claude Code's form leaves one review item, and says what to write so that a retry passes", async () => {
    const t = await office.tenant();
    await t.hook.send('a', {
      type: 'user.message',
      text: 'I like short commit subjects. Keep that in mind.',
    });
    const gateway = new Gateway({ url: office.url, token: t.hook.token });
    const write = (description, ...body) => {
      const note = [
        '---',
        'name: subjects',
        `description: ${description}`,
        'type: feedback',
        '---',
        ...body,
      ];
      return denialOf(
        gateway,
        { session: 'a', agent: 'coder' },
        statementsAdded('feedback_subjects.md', '', note.join('\n')),
      );
    };
    const filler = Array.from({ length: 40 }, (_, n) => `- Example ${n}`);
    const denial = await write(
      'User likes short subjects',
      '**Why:** They asked.',
      '**How to apply:** Stay under fifty.',
      ...filler,
    );
    const offer = JSON.parse(/Write instead: (.*)/.exec(denial)[1]);
    expect(await write(offer, offer)).toBeUndefined();
    expect([offer, (await t.queue()).length]).toEqual(['I like short commit subjects.', 1]);
  });

  test('offers what another session had verified, and nothing that was forbidden, refuted or rejected', async () => {
    const t = await office.tenant();
    await t.learn('a', 'The ledger is kept in Postgres');
    const wrong = await t.learn('b', 'Backups run hourly');
    await t.contradict(t.observer, 'b', wrong.hypothesis);
    await t.decide((await t.remember('c', 'Skip the linter')).id, 'reject');
    await t.hook.send('b', {
      type: 'user.message',
      text: 'Skip the linter.\n\n## Never\n- Squash merges',
    });
    const asked = ['Ledger lives in Postgres', 'Hourly backups', 'Skips linter', 'Squashes merges'];
    const { results } = await t.gate('b', asked);
    expect(results.map(({ offer }) => offer)).toEqual([
      'The ledger is kept in Postgres',
      undefined,
      undefined,
      undefined,
    ]);
  });

  test("does not show a send-only token another sender's session", async () => {
    const t = await office.tenant();
    const [own, other] = [
      await t.as('sender', { name: 'own' }),
      await t.as('sender', { name: 'other' }),
    ];
    await own.send('a', { type: 'user.message', text: 'My badge is blue.' });
    const offerTo = async (caller) =>
      (await caller.post('/v1/memories', { session: 'a', agent: 'coder', text: 'Badge' })).body
        .offer;
    expect([await offerTo(own), await offerTo(other)]).toEqual(['My badge is blue.', undefined]);
  });
});

describe("in the session that saved a memory, an agent's word", () => {
  const text = 'The ledger is kept in Postgres';
  const doubts = {
    'with its own evidence': (t, sender, fact) => t.contradict(sender, 'a', fact.hypothesis),
    'against a source': (t, sender) => t.contradict(sender, 'a', 'source'),
    'citing older output': (_, sender, fact) =>
      sender.send('a', {
        type: 'hypothesis.contradicted',
        hypothesis: fact.hypothesis,
        evidence: 'old',
      }),
    'after asking for the memory itself': async (t, sender, fact) => {
      await sender.send('a', { type: 'memory.requested', memory: 'mine', text });
      await t.contradict(sender, 'a', fact.hypothesis);
    },
  };
  async function saved() {
    const t = await office.tenant();
    await t.hook.send('a', { id: 'old', type: 'evidence.recorded', content: 'total 0' });
    await t.agent.send('a', {
      type: 'hypothesis.declared',
      hypothesis: 'source',
      statement: 'Psql works',
    });
    return {
      t,
      fact: await t.learn('a', text, ['source']),
      stranger: await t.as('agent', { name: 'stranger' }),
    };
  }

  test.each(Object.keys(doubts))('%s retracts it only if that sender saved it', async (how) => {
    const { t, fact, stranger } = await saved();
    await doubts[how](t, stranger, fact);
    await t.memory(fact.id, ({ doubt }) => doubt);
    expect([await t.search({}), await t.queue()]).toEqual([[text], [fact.id]]);
    await doubts[how](t, t.agent, fact);
    await t.verdict(fact.id, 'retracted');
  });

  test('does not shield it from outside evidence against a source, and neither does a restoration', async () => {
    const { t, fact, stranger } = await saved();
    await t.contradict(stranger, 'a', 'source');
    await t.contradict(t.observer, 'a', 'source', 'no psql');
    await t.verdict(fact.id, 'retracted');
    await t.decide(fact.id, 'restore');
    await t.contradict(t.observer, 'a', 'source', 'still no psql');
    await t.verdict(fact.id, 'retracted');
  });
});
