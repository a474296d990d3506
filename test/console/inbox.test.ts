import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { debtwatch, spawnDebtwatch, tempDir, until } from '../servers/index.ts';
import { button, executablePath, region, shows, useConsole } from './browser.ts';
import { stubbornTurn } from './runs.ts';

/** A warning that is a notice: an agent's word for its own progress. */
const notice = (id = 'self') => ({ id, type: 'progress.verified', evidence: 'none' });
const inSession = (session, events, agent = 'coder') =>
  events.map((event, n) => ({ id: `${n}`, ...event, session, agent }));
const rowsOf = (page, name = 'Incidents') => region(page, name).getByRole('listitem');
const tile = (page, name) => page.locator('.tiles > div', { hasText: name }).first();
const note = (page) => page.getByRole('status', { name: 'Note' });

async function dismiss(page, reason) {
  await page.getByLabel('Reason').fill(reason);
  await button(page, 'Dismiss it').click();
}

describe.skipIf(!executablePath)('the inbox', () => {
  const site = useConsole();

  /** Tokens of a tenant that no other test uses. */
  async function tenantOf(tenant, on = site) {
    const [hook, agent, human] = await Promise.all(
      ['hook', 'agent', 'human'].map((role) => on.as(role, { tenant })),
    );
    const notices = async (count, name = 'coder') => {
      const events = Array.from({ length: count }, (_, n) =>
        inSession(`${name}-${n}`, [notice()], name),
      );
      await agent.post('/v1/events', events.flat());
    };
    return { hook, agent, human, notices };
  }

  test('a critical incident is first behind 4,500 warnings, and the tiles follow the filters', async () => {
    const { hook, human, notices } = await tenantOf('flood');
    await hook.post('/v1/events', inSession('old', stubbornTurn(), 'SRE-agent'));
    await human.report('old', ({ signals }) => signals.length > 0);
    await notices(4500);
    const page = await site.open('/console/', human);
    await shows(tile(page, 'Needs attention'), '4,501', '1 critical', '4,500 unseen notices');
    await shows(rowsOf(page).first(), 'Carried on', 'Invoices have stopped going out.');
    await shows(region(page, 'Agents').getByRole('row').nth(1), 'SRE-agent');
    await shows(rowsOf(page, 'Sessions').first(), 'old');

    await page.getByLabel('Severity').selectOption('critical');
    await shows(tile(page, 'Needs attention'), '1 critical, 0 unseen');
    await shows(tile(page, 'Exposure'), 'not narrowed');
    await page.getByLabel('State').selectOption('all');
    await shows(rowsOf(page).first(), 'Carried on');

    await page.goto(`${site.server.url}/console/`);
    await page.getByLabel('Agent', { exact: true }).fill('sre-agent ');
    await shows(tile(page, 'Needs attention'), '1 critical, 0 unseen');
    await page.goto(`${site.server.url}/console/`);
    await page.getByLabel('Session title or id').fill('invoices HAVE ');
    await shows(tile(page, 'Needs attention'), '1 critical, 0 unseen');
    await until(async () => (await rowsOf(page, 'Sessions').count()) === 1);
  });

  test('a notice waits until someone has seen it, and its session is listed with no doubt', async () => {
    const { human, notices } = await tenantOf('notices');
    await notices(1);
    const page = await site.open('/console/', human);
    await shows(rowsOf(page).first(), 'Tried to verify itself', 'notice');
    await shows(region(page, 'Sessions'), 'coder-0', '1 waiting');
    await button(page, 'Mark seen').click();
    await shows(region(page, 'Incidents'), 'Nothing needs attention');
    expect((await human.get('/v1/incidents')).body.incidents).toMatchObject([
      { state: 'resolved', seen: { by: 'human' } },
    ]);
    await page.getByLabel('Sessions with').selectOption('findings');
    await shows(region(page, 'Sessions'), '1 past finding');
    await page.getByLabel('Sessions with').selectOption('dismissed');
    await shows(region(page, 'Sessions'), 'No sessions match');
  });

  test('an incident that opens again is at the top, and late silence is not in the future', async () => {
    const { hook, human } = await tenantOf('again');
    await hook.send('first', ...stubbornTurn(), {
      type: 'hypothesis.withdrawn',
      hypothesis: 'stuck',
    });
    await human.report('first', ({ signals }) => signals[0]?.state === 'resolved');
    await hook.send('second', ...stubbornTurn());
    const ago = (minutes) => new Date(Date.now() - minutes * 60_000).toISOString();
    await hook.send('late', { type: 'user.message', text: 'Restart the mailer.', at: ago(120) });
    await hook.send('late', { type: 'turn.waiting', at: ago(1) });
    await human.report('late', ({ signals }) => signals.length > 0);
    await hook.send('first', {
      type: 'action.started',
      action: 'b',
      tool: 'bash',
      input: 'drain',
      dependsOn: ['stuck'],
    });
    const page = await site.open('/console/', human);
    await shows(rowsOf(page).first(), 'first');
    const { incidents } = (await human.get('/v1/incidents?session=late')).body;
    expect(Date.parse(incidents[0].recordedAt)).toBeLessThanOrEqual(Date.now());
  });

  test('Back returns to the same row of a long list', async () => {
    const { human, notices } = await tenantOf('long');
    await notices(80);
    const page = await site.open('/console/', human);
    await shows(tile(page, 'Needs attention'), '80');
    for (const count of [50, 75]) {
      await page.mouse.move(0, 0);
      await button(region(page, 'Incidents'), 'Show more').click();
      await until(async () => (await rowsOf(page).count()) === count);
    }
    const link = rowsOf(page).nth(70).getByRole('link');
    await link.scrollIntoViewIfNeeded();
    const { y } = await link.boundingBox();
    await link.click();
    await shows(region(page, 'Incident'), 'Tried to verify itself');
    await page.goBack();
    await until(() => link.evaluate((element) => element === document.activeElement));
    expect(Math.abs((await link.boundingBox()).y - y)).toBeLessThan(2);
  });

  test('a row that arrives moves nothing under the pointer, and a dismissal names its incident and can be undone', async () => {
    const { hook, human } = await tenantOf('racing');
    await hook.post('/v1/events', inSession('aimed-at', stubbornTurn(), 'mailer'));
    const page = await site.open('/console/', human);
    await shows(rowsOf(page).first(), 'aimed-at');
    const { x, y } = await button(page, 'Dismiss').boundingBox();
    await page.mouse.move(x + 5, y + 5);
    await hook.send('newcomer', ...stubbornTurn());
    let arrived = false;
    page.on('response', async (response) => {
      arrived ||=
        response.url().includes('/v1/incidents') &&
        (await response.text().catch(() => '')).includes('newcomer');
    });
    for (let n = 0; !arrived; n++)
      await page.mouse.move(x + 5 + (n % 2), y + 5).then(() => page.waitForTimeout(100));
    await page.mouse.click(x + 5, y + 5);
    await shows(page.getByRole('dialog'), 'aimed-at', 'mailer');
    await dismiss(page, 'Harmless');
    await human.report('aimed-at', ({ signals }) => signals[0].state === 'resolved');
    await button(note(page), 'Undo').click();
    await human.report('aimed-at', ({ signals: [it] }) => it.state === 'open' && !it.dismissal);
  });

  test("a second person's reason is kept, and they are told of the first", async () => {
    const { hook, human } = await tenantOf('twice');
    await hook.send('s', ...stubbornTurn());
    const page = await site.open(
      '/console/',
      await site.as('human', { tenant: 'twice', name: 'night shift' }),
    );
    await button(page, 'Dismiss').click();
    await human.send('s', {
      type: 'incident.dismissed',
      kind: 'debt.persistence',
      subject: 'stuck',
      reason: 'A drill',
    });
    await dismiss(page, 'Expected');
    await shows(note(page), 'human had already dismissed', 'A drill');
    await page.getByLabel('State').selectOption('dismissed');
    await shows(rowsOf(page).first(), 'Dismissed by human: A drill', 'by night shift: Expected');
  });

  test('a server that hangs is not called live, and the page recovers as soon as it is back', async () => {
    const { hook, human } = await tenantOf('frozen');
    const page = await site.open('/console/', human);
    await shows(page.locator('.live'), 'Live');
    site.server.signal('SIGSTOP');
    await shows(page.locator('.live'), 'Not live', 'not answering').finally(() =>
      site.server.signal('SIGCONT'),
    );
    await hook.send('after', ...stubbornTurn());
    await shows(region(page, 'Incidents'), 'after');
    await until(async () => (await page.locator('.live').innerText()) === 'Live');
  });

  test('a link with a revoked token leaves the stored one in place', async () => {
    const stale = await site.as('reader', { name: 'stale' });
    const { stdout } = await debtwatch(['token', 'list'], site.env);
    await debtwatch(['token', 'revoke', /^(\w+) .*stale/m.exec(stdout)[1]], site.env);
    const page = await site.open('/console/', await site.as('reader', { name: 'current' }));
    await shows(page.getByRole('banner'), 'current');
    await page.goto(`${site.server.url}/console/memory#token=${stale.token}`);
    await shows(note(page), 'unknown or revoked');
    await shows(page.getByRole('banner'), 'current');
  });

  test('the sources page says what a token lacks, and how to mend it', async () => {
    const { hook, human } = await tenantOf('sources');
    await hook.send('s', { type: 'user.message', text: 'Hello' });
    const page = await site.open('/console/sources', human);
    await shows(
      region(page, 'hook'),
      'user.message (1)',
      'tool calls',
      'Send action.started events',
    );
    await shows(region(page, 'agent'), 'Never');
  });

  test('view opens a file with no token step, and ignores the settings of an installation', async () => {
    const file = join(tempDir(), 'events.jsonl');
    const events = inSession('mine', stubbornTurn()).map((it) =>
      JSON.stringify({ ...it, source: 'hook' }),
    );
    writeFileSync(file, events.join('\n'));
    const view = await spawnDebtwatch(['view', file], { DEBTWATCH_PORT: 'no number' });
    const link = await until(() => /http:\S+#token=\S+/.exec(view.output)?.[0]);
    const page = await site.visit(link);
    await shows(region(page, 'Incidents'), 'Carried on', 'mine');
    await page.close();
    expect(await view.stop()).toBe(0);
  });
});

describe.skipIf(!executablePath)('an expired session', () => {
  const site = useConsole({ DEBTWATCH_SESSION_ENDED_MS: '500' });

  test('stays expired when its lapsed incident is dismissed', async () => {
    const human = await site.as('human');
    await (await site.as('hook')).send('gone', ...stubbornTurn(), { type: 'session.ended' });
    await human.report('gone', ({ state }) => state === 'expired');
    const page = await site.open('/console/?state=lapsed', human);
    await button(page, 'Dismiss').click();
    await dismiss(page, 'Old news');
    const report = await human.report('gone', ({ signals }) => signals[0].dismissal);
    expect(report).toMatchObject({ state: 'expired', signals: [{ state: 'lapsed' }] });
    await shows(tile(page, 'Exposure').locator('.figure'), '0');
    expect((await human.get('/console/api/fleet')).body.agents).toEqual([]);
  });
});
