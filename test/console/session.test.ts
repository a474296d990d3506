import { beforeAll, describe, expect, test } from 'vitest';
import { limits } from '../../services/console/limits.ts';
import { button, details, executablePath, region, savedBy, shows, useConsole } from './browser.ts';
import { call, queueListing, stubbornTurn } from './runs.ts';

describe.skipIf(!executablePath)('the session page', () => {
  const site = useConsole({ DEBTWATCH_SESSION_ENDED_MS: '1000' });
  let hook;
  let operator;
  beforeAll(async () => {
    [hook, operator] = [
      await site.as('hook'),
      await site.as('human', { tenant: '*', name: 'on-call' }),
    ];
  });

  /** Sends a run with an incident, and gives the path that its alert links to. */
  async function alerted(session, events = stubbornTurn()) {
    for (let n = 0; n < events.length; n += 5000)
      await hook.send(session, ...events.slice(n, n + 5000));
    const { signals } = await hook.report(session, (report) => report.events === events.length);
    const { incident } = signals.find(({ kind }) => kind === 'debt.persistence');
    return `/console/sessions/${encodeURIComponent(session)}?tenant=acme&incident=${incident}`;
  }

  test("an alert's link leads, through signing in, to the evidence behind it", async () => {
    const page = await site.open(await alerted('billing/夜间 run#1?50%'));
    await page.getByLabel('Token').fill('dw_wrong');
    await page.keyboard.press('Enter');
    await shows(page.getByRole('alert'), 'unknown or revoked');
    await page.getByLabel('Token').fill(` ${operator.token} `);
    await page.keyboard.press('Enter');

    await shows(page.getByRole('heading', { level: 1 }), 'billing/夜间 run#1?50%');
    await shows(region(page, 'Incident'), 'debt.persistence', 'The invoice queue is backed up');
    await shows(
      details(page),
      'queues drain --all',
      'The invoice queue is backed up',
      'already stood contradicted',
    );
    await button(region(page, 'Incident'), 'Read the evidence').click();
    await shows(details(page), 'SHA-256', 'queue invoices: does not exist', 'queues list');

    const colleague = await site.open(page.url().replace(site.server.url, ''), operator);
    await shows(details(colleague), 'SHA-256', 'queue invoices: does not exist');
  });

  test('the keyboard leads from the action that carried on back to the result that said no', async () => {
    const page = await site.open(await alerted('by-keys'), operator);
    await shows(details(page), 'queues drain --all');
    await page.keyboard.press('p');
    await shows(
      details(page),
      'It did not match. It expected to see backlog',
      '1 later action still rested on it',
    );
    await button(region(page, 'Timeline'), /^The invoice queue is backed up/).click();
    await shows(details(page), 'Declared', 'Contradicted', 'Carried on', 'Evidence against it');
  });

  test('promises show their receipts, and silences their length', async () => {
    const at = (minute) => ({
      at: new Date(Date.UTC(2026, 0, 5, 9, minute)).toISOString(),
      backfill: true,
    });
    await hook.send(
      'words',
      { type: 'agent.message', text: 'Let me read the config.', ...at(0) },
      ...call('read', 'cat config.toml', 'port = 80').map((event) => ({ ...event, ...at(1) })),
      { type: 'agent.message', text: 'Restarting the server now.', ...at(42) },
      { type: 'turn.ended', how: 'cut', ...at(42) },
    );
    const page = await site.open('/console/sessions/words?tenant=acme', operator);
    await shows(region(page, 'Timeline'), '41 min');
    await shows(region(page, 'Steps'), 'then 41 min of silence');
    await button(page, /^Promises/).click();
    await shows(
      region(page, 'Promises'),
      'Receipt: bash: cat config.toml',
      'Restarting the server now.',
      'No receipt',
      'unkept',
    );
  });

  test('an expired session still opens, and exports its whole audit', async () => {
    const path = await alerted('over', [...stubbornTurn(), { type: 'session.ended' }]);
    await hook.report('over', ({ state }) => state === 'expired');
    const page = await site.open(path, operator);
    await shows(page.getByRole('main'), 'expired', 'lapsed');
    const audit = JSON.parse(await savedBy(page, 'Export audit'));
    expect(audit).toMatchObject({
      version: 1,
      report: { session: 'over' },
      evidence: [{ content: queueListing }],
    });
    expect(audit.timeline).toHaveLength(9);
  });

  test('a very long session opens at its incident, with few elements, and the rest can be reached', async () => {
    const routine = Array.from({ length: limits.consoleEvents / 2 + 500 }, (_, n) =>
      call(`a${n}`, `echo line-${n}`, 'ok'),
    ).flat();
    const page = await site.open(await alerted('long', [...routine, ...stubbornTurn()]), operator);
    await shows(details(page), 'queues drain --all');
    await button(page, 'Earlier').click();
    await shows(page.getByRole('main'), 'events 1 to 10,000', 'steps a column');
    expect(await page.locator('*').count()).toBeLessThan(2000);
    await page.getByLabel('Find in steps').fill('LINE-4321');
    await button(region(page, 'Steps'), 'echo line-4321').click();
    await button(page, 'Zoom in').click();
    const first = Number(await page.getByRole('slider').getAttribute('aria-valuenow'));
    expect(Math.abs(4321 - first)).toBeLessThan(60);
  });

  test('a missing session says so, and appears once it exists', async () => {
    const page = await site.open('/console/sessions/late?tenant=acme', operator);
    await shows(page.getByRole('main'), 'There is no such session');
    await hook.send('late', { type: 'user.message', text: 'First words' });
    await shows(region(page, 'Steps'), 'First words');
    await hook.send('late', { type: 'agent.message', text: 'Second words' });
    await shows(region(page, 'Steps'), 'First words', 'Second words');
  });
});
