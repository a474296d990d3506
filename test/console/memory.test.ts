import { beforeAll, describe, expect, test } from 'vitest';
import { until } from '../servers/index.ts';
import { button, details, executablePath, region, shows, useConsole } from './browser.ts';

describe.skipIf(!executablePath)('the memory page', () => {
  const site = useConsole();
  let agent;
  let operator;
  beforeAll(async () => {
    [agent, operator] = [
      await site.as('agent'),
      await site.as('human', { tenant: '*', name: 'curator' }),
    ];
  });
  const request = async (session, text, basis = undefined) =>
    (await agent.post('/v1/memories', { session, agent: 'coder', text, basis })).body;
  const found = async (words) =>
    (await agent.get(`/v1/memories?q=${words}`)).body.memories.map(({ text }) => text);

  async function decide(page, verb, reason = '') {
    await button(details(page), verb).click();
    if (reason) await page.getByLabel('Reason').fill(reason);
    await button(page.getByRole('dialog'), verb).click();
  }

  test('a held memory is approved, and then found by search', async () => {
    const text = 'The staging certificate renews on Mondays';
    expect(await request('notes', text)).toMatchObject({ verdict: 'held' });
    expect(await found('certificate')).toEqual([]);

    const page = await site.open('/console/memory', operator);
    await button(region(page, 'Memories'), text).click();
    await decide(page, 'Approve', 'I checked the timer');
    await shows(details(page), 'admitted', 'curator approved it: I checked the timer');
    await shows(region(page, 'Memories'), 'Nothing waits for review');

    await button(page, /^Search$/).click();
    await page.getByLabel('Search admitted memories').fill('staging certificate');
    await page.waitForURL(/q=staging/);
    await shows(region(page, 'Memories'), text, 'checked by curator');
    expect(await found('certificate')).toEqual([text]);
  });

  test('a memory shows its lineage and blast radius, and can be rejected, restored and deleted', async () => {
    const text = 'Exports are capped at 5000 rows';
    const { id } = await request('origin', text);
    await operator.post(`/v1/memories/${id}/approve?tenant=acme`, {});
    await agent.send('borrower', { type: 'memory.recalled', memory: id, text });
    await request('borrower', 'The yearly export needs paging', [`recall:${id}`]);

    const page = await site.open(`/console/memory?tenant=acme&memory=${id}`, operator);
    await shows(
      details(page),
      'Requested by coder in origin',
      '1 session and 1 derived memory',
      'borrower',
    );
    await button(details(page), 'The yearly export needs paging').click();
    await shows(details(page), 'Requested by coder in borrower', 'It derives from');
    await button(details(page), text).click();
    await shows(details(page), 'Requested by coder in origin');

    await decide(page, 'Reject', 'The cap was lifted');
    await shows(details(page), 'retracted', 'The cap was lifted');
    expect(await found('capped')).toEqual([]);
    await decide(page, 'Restore');
    await shows(details(page), 'curator restored it');
    expect(await found('capped')).toEqual([text]);
    await decide(page, 'Delete');
    await shows(
      details(page),
      'There is no such memory',
      'curator approved it',
      'curator deleted it',
    );
    await button(page, 'Audit').click();
    await shows(region(page, 'Memories'), 'curator deleted it', 'curator approved it');
  });

  /** A tenant of its own, so that its lists hold only what the test puts there. */
  async function tenant(name) {
    const [agent, observer, human, other] = await Promise.all([
      site.as('agent', { tenant: name }),
      site.as('observer', { tenant: name }),
      site.as('human', { tenant: name, name: 'curator' }),
      site.as('human', { tenant: name, name: 'colleague' }),
    ]);
    const ask = async (session, text) =>
      (await agent.post('/v1/memories', { session, agent: 'coder', text })).body;
    const verified = (text, n) => [
      { type: 'memory.requested', memory: `m${n}`, text },
      { id: `e${n}`, type: 'evidence.recorded', content: `probe ${n} agrees` },
      {
        type: 'hypothesis.verified',
        hypothesis: `memory:m${n}`,
        statement: text,
        evidence: `e${n}`,
      },
    ];
    const learn = async (...texts) => {
      await observer.send('learnt', ...texts.flatMap(verified));
      return until(async () => {
        const answer = await ask('learnt', texts.at(-1));
        return answer.verdict === 'admitted' && answer;
      });
    };
    return { agent, observer, human, other, ask, learn };
  }
  const rows = (page) => region(page, 'Memories').locator('.row-link');

  test('a decision far down the queue keeps the place, and selects the next item', async () => {
    const t = await tenant('long');
    const requests = Array.from({ length: 70 }, (_, n) => ({
      type: 'memory.requested',
      memory: `m${n}`,
      text: `Guess ${n}`,
    }));
    await t.agent.send('many', ...requests);
    await until(
      async () => (await t.human.get('/v1/memories/review?limit=100')).body.memories.length === 70,
    );
    const page = await site.open('/console/memory', t.human);
    for (const shown of [25, 50]) {
      await rows(page)
        .nth(shown - 1)
        .waitFor();
      await button(page, 'Show more').click();
    }
    await rows(page).nth(55).click();
    const [next, top] = [await rows(page).nth(56).innerText(), await page.evaluate('scrollY')];
    // Playwright's own click would scroll Firefox to the button.
    await button(details(page), 'Approve').press('Enter');
    await button(page.getByRole('dialog'), 'Approve').press('Enter');
    await details(page).getByRole('heading', { name: next, exact: true }).waitFor();
    expect(await rows(page).count()).toBe(69);
    expect(await rows(page).nth(55).getAttribute('aria-current')).toBe('true');
    expect(top).toBeGreaterThan(1000);
    expect(Math.abs((await page.evaluate('scrollY')) - top)).toBeLessThan(100);
  });

  test('the buttons of a very long memory stay in a small window', async () => {
    const t = await tenant('wordy');
    const { id } = await t.ask('a', 'All is well.\n'.repeat(307));
    const viewport = { width: 1280, height: 640 };
    const page = await site.open(`/console/memory?memory=${id}`, t.human, { viewport });
    for (const within of [details(page), page.getByRole('dialog')]) {
      const { y, height } = await button(within, 'Approve').boundingBox();
      expect(y + height).toBeLessThan(viewport.height);
      await button(within, 'Approve').click();
    }
    await shows(details(page), 'curator approved it');
  });

  test('a search shows all its matches, a filter finds the retracted one, and restoring it keeps its evidence', async () => {
    const t = await tenant('found');
    await t.learn(...Array.from({ length: 30 }, (_, n) => `Replica ${n} is healthy`));
    const page = await site.open('/console/memory?q=replica', t.human);
    await rows(page).nth(29).waitFor();

    await t.observer.send(
      'learnt',
      { id: 'no', type: 'evidence.recorded', content: 'replica 7 timed out' },
      { type: 'hypothesis.contradicted', hypothesis: 'memory:m7', evidence: 'no' },
    );
    await page.getByLabel('Verdict').selectOption('Retracted');
    await until(async () => (await rows(page).allInnerTexts()).join() === 'Replica 7 is healthy');
    await rows(page).click();
    await decide(page, 'Restore');
    await shows(details(page), 'curator restored it', 'probe 7 agrees', 'replica 7 timed out');
    await shows(region(page, 'Memories'), 'No retracted memory matches');
  });

  test.each(['Delete', 'Approve'])(
    '%s, opened before a colleague approved, says so and changes nothing',
    async (verb) => {
      const t = await tenant(`late-${verb.toLowerCase()}`);
      const { id } = await t.ask('a', 'Tickets close after a month');
      const page = await site.open(`/console/memory?memory=${id}`, t.human);
      await button(details(page), verb).click();
      await t.other.post(`/v1/memories/${id}/approve`, { reason: 'it is in the handbook' });
      await button(page.getByRole('dialog'), verb).click();
      await shows(
        page.getByRole('dialog'),
        'Nothing was changed',
        'colleague approved it: it is in the handbook',
      );
      expect((await t.human.get(`/v1/memories/${id}`)).body.version).toBe(2);
    },
  );

  test('twins and the lines of one write are one item, and a line can be left out of the decision', async () => {
    const t = await tenant('grouped');
    const texts = ['Builds take an hour', 'Builds run at night', 'Builds never fail'];
    await t.agent.post('/v1/memories/gate', { session: 'a', agent: 'coder', texts });
    await t.ask('b', texts[0]);
    const page = await site.open('/console/memory', t.human);
    await shows(region(page, 'Memories'), 'with 2 more lines', 'asked by 2 sessions');
    await rows(page).click();
    await button(details(page), 'Approve').click();
    await page.getByRole('checkbox', { name: texts[2] }).uncheck();
    await button(page.getByRole('dialog'), 'Approve').click();
    await until(async () => (await rows(page).allInnerTexts()).join() === texts[2]);
    const { memories } = (await t.human.get('/v1/memories?q=builds')).body;
    expect(memories.map(({ text }) => text).sort()).toEqual(texts.slice(0, 2).sort());
  });
});
