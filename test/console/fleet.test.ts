import { describe, expect, test } from 'vitest';
import { debtwatch, until } from '../servers/index.ts';
import { button, executablePath, firefoxPath, region, shows, useConsole } from './browser.ts';
import { stubbornTurn } from './runs.ts';

describe.skipIf(!executablePath)('the fleet page', () => {
  const site = useConsole();

  test('a signed-in link opens it and leaves no token in the address, and incidents arrive live', async () => {
    const page = await site.open('/', await site.as('reader', { tenant: 'fresh' }));
    await shows(region(page, 'Incidents'), 'Nothing needs attention');
    expect(page.url()).toBe(`${site.server.url}/console/`);
    await (await site.as('hook', { tenant: 'fresh' })).send('first', ...stubbornTurn());
    await shows(region(page, 'Incidents'), 'Carried on after the evidence said no');
    await shows(
      region(page, 'Sessions'),
      'Invoices have stopped',
      'first',
      'doubt 2',
      'Doubt is 1 for each',
    );
    await shows(page.getByRole('main'), '1 critical');
    expect(await button(page, 'Dismiss').count()).toBe(0);
    await page.keyboard.press('j');
    await page.keyboard.press('Enter');
    await shows(region(page, 'Incident'), 'The invoice queue is backed up');
  });

  test("an operator's token spans tenants and filters by the address, and another token sees only its own", async () => {
    for (const [tenant, agent] of [
      ['north', 'coder'],
      ['north', 'tester'],
      ['south', 'coder'],
    ])
      await (await site.as('hook', { tenant })).send(
        `${tenant}-${agent}`,
        ...stubbornTurn().map((event) => ({ ...event, agent })),
      );
    const operator = await site.as('human', { tenant: '*' });
    await shows(
      region(await site.open('/console/', operator), 'Incidents'),
      'north-coder',
      'north-tester',
      'south-coder',
    );
    const filtered = region(
      await site.open('/console/?tenant=north&agent=coder', operator),
      'Incidents',
    );
    await shows(filtered, 'north-coder');
    expect(await filtered.getByRole('listitem').count()).toBe(1);

    const bound = await site.as('reader', { tenant: 'north', agent: 'tester' });
    expect((await bound.get('/console/api/fleet')).body.agents).toEqual([
      {
        tenant: 'north',
        agent: 'tester',
        sessions: 1,
        open: 1,
        critical: 1,
        exposure: 1,
        persistence: 1,
      },
    ]);
    await shows(
      (await site.open('/console/?tenant=south', bound)).getByRole('main'),
      'belongs to another tenant',
    );
  });

  test('a dismissal needs a reason, is recorded under the name on the token, and wakes no replayed session', async () => {
    const [hook, human] = [await site.as('hook'), await site.as('human', { name: 'on-call' })];
    const history = stubbornTurn()
      .slice(0, -2)
      .map((event) => ({ ...event, at: '2026-01-05T09:00:00Z', backfill: true }));
    await hook.send('noisy', ...history);
    const page = await site.open('/console/', human);
    await button(page, 'Dismiss').click();
    expect(await button(page, 'Dismiss it').isDisabled()).toBe(true);
    await page.getByLabel('Reason').fill('Draining is harmless');
    await page.keyboard.press('Enter');
    await shows(region(page, 'Incidents'), 'Nothing needs attention');
    expect(await hook.report('noisy')).toMatchObject({
      lastAt: '2026-01-05T09:00:00Z',
      signals: [
        { state: 'resolved', dismissal: { reason: 'Draining is harmless', by: 'on-call' } },
      ],
    });
  });

  test('an outage marks the page as stale, and a revoked token signs it out', async () => {
    const page = await site.open(
      '/console/',
      await site.as('reader', { tenant: 'lone', name: 'leaver' }),
    );
    await shows(region(page, 'Incidents'), 'Nothing needs attention');
    await page.context().setOffline(true);
    await shows(region(page, 'Incidents'), 'may be out of date', 'Nothing needs attention');
    await page.context().setOffline(false);
    const { stdout } = await debtwatch(['token', 'list'], site.env);
    await debtwatch(['token', 'revoke', /^(\w+) .*leaver/m.exec(stdout)[1]], site.env);
    await shows(page.getByRole('main'), 'Sign in to Debtwatch', 'unknown or revoked');
  });

  // Playwright cannot set Firefox's colour scheme.
  test.skipIf(firefoxPath)(
    'the theme follows the system until it is switched, and is then remembered',
    async () => {
      const page = await site.open('/console/', await site.as('reader'), { colorScheme: 'dark' });
      const red = async () =>
        Number(/\d+/.exec(await page.evaluate('getComputedStyle(document.body).backgroundColor')));
      expect(await red()).toBeLessThan(50);
      await button(page, 'Switch between light and dark').click();
      await page.reload();
      expect(await red()).toBeGreaterThan(200);
    },
  );

  test('the policy stops a string from becoming markup', async () => {
    const page = await site.open('/console/');
    await expect(page.evaluate('document.body.innerHTML = "<b>bold</b>"')).rejects.toThrow(
      /TrustedHTML|blocked by CSP/,
    );
    // Firefox also reports it as an error of the page.
    await until(() => site.problems.length >= (firefoxPath ? 2 : 1));
    for (const problem of site.problems.splice(0))
      expect(problem).toContain('require-trusted-types-for');
  });
});
