import { describe, expect, test } from 'vitest';
import { button, details, executablePath, region, shows, useConsole } from './browser.ts';
import { call } from './runs.ts';

describe.skipIf(!executablePath)('what an agent wrote', () => {
  const site = useConsole();

  test('stays text on every page, and fits a phone', async () => {
    const fields = new Set();
    const marked = (field) => {
      const text = `"'><img class=planted src=x onerror=alert(1)>${field}</svg>`;
      fields.add(text);
      return text;
    };
    const [session, agent, hypothesis] = ['session', 'agent', 'hypothesis'].map(marked);
    const events = [
      {
        type: 'session.started',
        project: marked('project'),
        parent: marked('parent'),
        gaps: [marked('gap')],
      },
      { type: 'user.message', text: marked('user') },
      { type: 'hypothesis.declared', hypothesis, statement: marked('statement') },
      {
        type: 'hypothesis.declared',
        hypothesis: '__proto__',
        statement: marked('derived'),
        derivedFrom: [hypothesis],
      },
      ...call('a1', marked('input'), marked('output'), {
        tool: marked('tool'),
        tests: { hypothesis, expect: marked('expect') },
      }),
      ...call('a2', 'ls', '', { dependsOn: ['__proto__'] }),
      { type: 'hypothesis.revised', hypothesis: '__proto__', statement: marked('revision') },
      { type: 'evidence.recorded', content: marked('content') },
      { type: 'task.started', task: marked('task'), delegatedTo: marked('delegate') },
      { type: 'memory.recalled', memory: marked('recalled id'), text: marked('recalled') },
      { type: 'memory.requested', memory: 'constructor', text: marked('memory') },
      { type: 'agent.message', text: `Restarting the server now. ${marked('message')}` },
      { type: 'turn.ended', how: 'cut' },
    ].map((event) => ({ ...event, agent }));
    const [sender, human] = [
      await site.as('agent', { name: marked('sender') }),
      await site.as('human'),
    ];
    await sender.send(session, ...events);
    await sender.report(session, (report) => report.events === events.length);

    const page = await site.open('/console/', human, { viewport: { width: 390, height: 800 } });
    let seen = '';
    const look = async (locator, ...parts) => {
      await shows(locator, ...parts);
      seen += await page.getByRole('main').innerText();
      expect(await page.locator('.planted').count()).toBe(0);
      expect(await page.evaluate('document.documentElement.scrollWidth')).toBeLessThanOrEqual(390);
    };
    await look(region(page, 'Incidents'), session, agent);
    await page.getByRole('link', { name: 'Carried on' }).click();
    await button(region(page, 'Incident'), 'Read the evidence').click();
    await look(details(page), 'SHA-256', marked('output'));
    await button(region(page, 'Steps'), 'The session started').click();
    for (let step = 1; step <= events.length - 2; step++) {
      await look(details(page), `Step ${step}\n`);
      await page.keyboard.press('j');
    }
    for (const lane of await page.locator('.lane button').all()) {
      await lane.click();
      await look(details(page), 'History');
    }
    for (const tab of ['Incidents', 'Promises', 'Memories', 'Not checked']) {
      await button(page, new RegExp(`^${tab} \\d`)).click();
      await look(region(page, tab), tab);
    }
    await page.getByRole('link', { name: 'Memory', exact: true }).click();
    await button(region(page, 'Memories'), 'planted').click();
    await look(details(page), marked('memory'), session);
    await page.getByRole('link', { name: 'Labelling' }).click();
    await look(region(page, 'Episode'), marked('input'), marked('message'));

    expect([...fields].filter((text) => !seen.includes(text))).toEqual([]);
  });
});
