import { beforeAll, describe, expect, test } from 'vitest';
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
    await shows(details(page), 'There is no such memory');
    await button(page, 'Audit').click();
    await shows(region(page, 'Memories'), 'curator deleted it');
  });
});
