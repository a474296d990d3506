import { beforeAll, describe, expect, test } from 'vitest';
import { limits as coreLimits } from '../../lib/core/limits.ts';
import { limits } from '../../services/console/limits.ts';
import { until } from '../servers/index.ts';
import { button, details, executablePath, region, shows, useConsole } from './browser.ts';
import { call, soundTurn, stubbornTurn } from './runs.ts';

describe.skipIf(!executablePath)('what the session page says of a step', () => {
  const site = useConsole();
  let hook;
  let operator;
  beforeAll(async () => {
    [hook, operator] = [await site.as('hook'), await site.as('human', { name: 'on-call' })];
  });

  async function sent(session, events) {
    for (let n = 0; n < events.length; n += 5000)
      await hook.send(session, ...events.slice(n, n + 5000));
    return hook.report(session, (report) => report.events === events.length);
  }
  const open = (session, query, options) =>
    site.open(`/console/sessions/${session}?${query}`, operator, options);
  async function openIncident(session, events, kind, options) {
    const { signals } = await sent(session, events);
    return open(session, `incident=${signals.find((it) => it.kind === kind).incident}`, options);
  }

  const guess = { type: 'hypothesis.declared', hypothesis: 'full', statement: 'The disk is full' };
  const refutedByHand = [
    guess,
    ...call('df', 'df -h /', '/dev/vda 12% used'),
    { type: 'hypothesis.contradicted', hypothesis: 'full', evidence: 'df-end' },
  ];

  test('a result that a later event cites against a guess did not match', async () => {
    await sent('cited', refutedByHand);
    const page = await open('cited', 'step=1');
    await shows(
      details(page),
      'df -h /',
      'It did not match',
      'The disk is full',
      'No later action',
    );
  });

  test('an agent that carries on in a later part of a long session is shown to', async () => {
    const routine = Array.from({ length: limits.consoleEvents / 2 }, (_, n) =>
      call(`a${n}`, `echo ${n}`, 'ok'),
    ).flat();
    const cleanUp = call('rm', 'rm -r /var/log/old', '', { dependsOn: ['full'] });
    await sent('far', [...refutedByHand, ...routine, ...cleanUp]);
    const page = await open('far', 'step=1');
    await shows(details(page), 'Yes, it carried on. 1 later action');
    await button(details(page), 'event 10,005').click();
    await shows(details(page), 'rm -r /var/log/old', 'already stood contradicted');
  });

  test('the selection stays while a live session goes on', async () => {
    const page = await openIncident('live', stubbornTurn(), 'debt.persistence');
    await shows(details(page), 'queues drain --all');
    await hook.send('live', ...call('purge', 'queues purge', 'purged', { dependsOn: ['stuck'] }));
    await shows(region(page, 'Incident'), 'queues purge');
    await shows(details(page), 'queues drain --all');
  });

  test('Back leads from the evidence to the action, and a narrow window scrolls to each', async () => {
    const viewport = { width: 800, height: 560 };
    const page = await openIncident('back', stubbornTurn(), 'debt.persistence', { viewport });
    await button(region(page, 'Incident'), 'Read the evidence').click();
    await shows(details(page), 'SHA-256');
    await until(async () => (await details(page).boundingBox()).y < viewport.height / 2);
    await page.goBack();
    await shows(details(page), 'queues drain --all', 'What was it resting on?');
  });

  test('JSON is laid out, colour codes are dropped, and the line that matters is marked', async () => {
    const input = '{"command":"cd api\\nmake \\"all\\"","job":90071992547409931}';
    const output = `${'compiling\n'.repeat(90)}\x1b[31merror: no rule for all\x1b[0m\nleaving`;
    await sent('text', call('make', input, output, { outcome: 'failed' }));
    const page = await open('text', 'step=0');
    await shows(region(page, 'Input'), '    cd api\n    make "all"', '"job": 90071992547409931');
    const mark = region(page, 'Output').locator('mark');
    expect(await mark.innerText()).toBe('error: no rule for all\n');
    const [line, box] = [await mark.boundingBox(), await region(page, 'Output').boundingBox()];
    expect(line.y).toBeLessThan(box.y + box.height);
    await button(region(page, 'Input'), 'As sent').click();
    await shows(region(page, 'Input'), input);
    await button(region(page, 'Output'), 'Expand').click();
    expect((await page.getByRole('dialog').boundingBox()).width).toBeGreaterThan(1200);
  });

  test('the middle of a long command is found, and text that was cut says so', async () => {
    const script = (chars) => `${'a\n'.repeat(chars / 4)}echo needle\n${'b\n'.repeat(chars / 4)}`;
    await sent('cut', [
      ...call('long', script(20_000), 'ok'),
      ...call('longer', script(2 * coreLimits.inputChars), 'ok'),
    ]);
    const page = await open('cut', 'step=0&find=needle');
    await shows(region(page, 'Input').locator('mark'), 'echo needle');
    await shows(region(page, 'Steps'), 'Steps 1', '1 other step had text too long to keep whole');
    await shows(details(await open('cut', 'step=2')), 'Its middle is missing');
  });

  test('an unkept promise shows the words, the calls that followed and the reply', async () => {
    const events = [
      { type: 'user.message', text: 'The port in config.toml is wrong.' },
      { type: 'agent.message', text: 'Let me fix the config file now.' },
      ...call('look', 'cat config.toml', 'port = 80'),
      { type: 'turn.ended', how: 'completed' },
      { type: 'user.message', text: 'Nothing has changed here.' },
    ];
    const card = region(await openIncident('said', events, 'promise.unkept'), 'Incident');
    await shows(card, 'Agent: Let me fix', 'bash: cat config.toml', 'User: Nothing has changed');
  });

  test('a persistence incident shows the first refutation and each use, with their steps', async () => {
    const missing = { outcome: 'failed' };
    const tries = [1, 2, 3].flatMap((n) =>
      call(`try${n}`, `helmfile sync -l tier=${n}`, 'bash: helmfile: command not found', missing),
    );
    const card = region(await openIncident('again', tries, 'debt.persistence'), 'Incident');
    await shows(
      card,
      'First refuted',
      'Step 1 · Read the evidence',
      'Carried on',
      'tier=2',
      'tier=3',
    );
    expect(await card.getByRole('button', { name: 'Read the evidence' }).count()).toBe(1);
  });

  test("another session's hash, or a step that is not there, gets a note", async () => {
    const { hypotheses } = await sent('owner', stubbornTurn());
    await sent('other', soundTurn());
    const page = await open('other', `step=99&evidence=${hypotheses[0].counterEvidence[0].hash}`);
    await shows(
      page.getByRole('main'),
      'The step in the link is not',
      'The evidence in the link is not',
    );
    expect(await details(page).innerText()).not.toContain('SHA-256');
  });

  test('a session whose id is used again after a deletion shows none of the deleted text', async () => {
    await sent('reused', [{ type: 'user.message', text: 'The old secret plan' }]);
    const page = await open('reused', '');
    await shows(region(page, 'Steps'), 'The old secret plan');
    // An open dialog pauses the page, so that it never sees the session missing.
    await page.keyboard.press('?');
    await operator.call('DELETE', '/v1/sessions/reused');
    await sent('reused', soundTurn());
    await page.keyboard.press('Escape');
    await shows(region(page, 'Steps'), 'Which branch is this?', 'This is trunk.');
    expect(await page.getByRole('main').innerText()).not.toContain('secret plan');
  });
});
