import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import {
  api,
  createToken,
  debtwatch,
  embeddedEnv,
  serve,
  tempDir,
  until,
} from '../servers/index.ts';
import { button, executablePath, region, savedBy, shows, useConsole } from './browser.ts';
import { call, soundTurn, stubbornTurn } from './runs.ts';

async function play(hook, session, events) {
  await hook.send(session, ...events);
  await hook.report(session, (report) => report.events === events.length);
}

/** Labels episodes as a careful person would, and gives all that the server showed. */
async function label(human, count = Number.POSITIVE_INFINITY) {
  const shown = [];
  while (shown.length < count) {
    const { next } = (await human.post('/console/api/episodes/next', {})).body;
    if (!next) break;
    const own = JSON.stringify(next.timeline.filter(({ seq }) => seq >= next.from));
    const faults = own.includes('queues drain') ? ['debt.persistence'] : [];
    expect(
      (await human.post('/console/api/labels', { episode: next.episode, faults })).status,
    ).toBe(201);
    shown.push(next);
  }
  return shown;
}

const exported = async (url, { token }) =>
  (
    await fetch(`${url}/console/api/labels`, { headers: { authorization: `Bearer ${token}` } })
  ).text();
const linesOf = (text, type) =>
  text
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line))
    .filter((line) => line.type === type);

async function evaluated(text) {
  const path = join(tempDir(), 'labels.jsonl');
  writeFileSync(path, text);
  const evaluation = JSON.parse((await debtwatch(['eval', path, '--json'])).stdout);
  return {
    ...evaluation,
    persistence: evaluation.kinds.find(({ kind }) => kind === 'debt.persistence'),
  };
}

async function answerByKey(page) {
  await page.locator('button.primary:enabled').waitFor();
  await page.keyboard.press('s');
}

describe.skipIf(!executablePath)('blind labelling', () => {
  const site = useConsole();
  const people = async (tenant) => [
    await site.as('hook', { tenant }),
    await site.as('human', { tenant, name: 'first' }),
  ];

  test('labels made by keyboard export under the name on the token, and eval scores them', async () => {
    const [hook, human] = await people('keys');
    await play(hook, 'stubborn', stubbornTurn());
    await play(hook, 'sound', soundTurn());
    const page = await site.open('/console/labelling', human);
    for (const done of ['0 labels by first', '1 label by first']) {
      await shows(page.getByRole('main'), done, 'Episode');
      if ((await region(page, 'Episode').innerText()).includes('queues drain')) {
        await page.keyboard.press('1');
        await button(page, 'Save').waitFor();
      }
      await answerByKey(page);
    }
    await shows(page.getByRole('main'), 'Nothing left to label');
    await label(await site.as('human', { tenant: 'keys', name: 'second' }));
    const { labels, persistence } = await evaluated(await savedBy(page, 'Export labels'));
    expect(labels).toMatchObject({ blind: 4, episodes: 2, labellers: ['first', 'second'] });
    expect(persistence).toMatchObject({
      truePositives: 1,
      falsePositives: 0,
      misses: 0,
      agreement: { alpha: 1 },
    });
  });

  test('in a long run each promise shows with its call, under the request', async () => {
    const [hook, human] = await people('long');
    const steps = Array.from({ length: 400 }, (_, n) => [
      { type: 'agent.message', text: `I'll move table ${n} now.` },
      ...call(`move${n}`, `migrate table-${n}`, 'moved'),
    ]).flat();
    steps.splice(30, 0, { type: 'user.message', text: 'Any update?' });
    const request = { type: 'user.message', text: 'Move every table to the new cluster.' };
    const events = [request, ...steps, { type: 'turn.ended', how: 'completed' }];
    await hook.send('run', ...events.slice(0, 600));
    await hook.send('run', ...events.slice(600));
    await hook.report('run', (report) => report.events === events.length);

    const shown = await label(human);
    expect(shown.length).toBeGreaterThan(15);
    for (const { timeline, from, request: asked } of shown) {
      expect(timeline.at(-1).event.type).not.toMatch(/agent.message|action.started/);
      expect(asked?.text).toBe(from > 0 ? request.text : undefined);
    }
    const page = await site.open(
      '/console/labelling',
      await site.as('human', { tenant: 'long', name: 'second' }),
    );
    await shows(page.locator('.transcript'), request.text);
    if ((await region(page, 'The request').count()) === 0) await answerByKey(page);
    await shows(region(page, 'The request'), request.text);
  });

  test('an answer that is repeated as the next episode appears gives one label', async () => {
    const [hook, human] = await people('twice');
    for (const session of ['a', 'b']) await play(hook, session, soundTurn());
    const page = await site.open('/console/labelling', human);
    await region(page, 'Episode').waitFor();
    // In the page, since a round trip from here could take longer than a slip of the finger.
    await page.evaluate(`new Promise((done) => {
      const press = () =>
        document.body.dispatchEvent(new KeyboardEvent('keydown', { key: 's', bubbles: true }));
      const watcher = new MutationObserver(() => {
        if (!document.querySelector('main').textContent.includes('1 label by')) return;
        watcher.disconnect();
        press();
        done();
      });
      watcher.observe(document.body, { childList: true, characterData: true, subtree: true });
      press();
      press();
    })`);
    await page.locator('button.primary:enabled').waitFor();
    expect(linesOf(await exported(site.server.url, human), 'label')).toHaveLength(1);
  });

  test('a redo starts from the earlier ticks, and Cancel changes nothing', async () => {
    const [hook, human] = await people('redo');
    for (const session of ['a', 'b']) await play(hook, session, soundTurn());
    const page = await site.open('/console/labelling', human);
    const box = (name) => page.getByRole('checkbox', { name });
    const ticked = async () =>
      (await page.locator('label:has(:checked) kbd').allInnerTexts()).join();
    const faults = async () =>
      linesOf(await exported(site.server.url, human), 'label').map((it) => it.faults);
    await box('ruled out').check();
    await button(page, 'Save').click();
    await shows(page.getByRole('main'), '1 label by first');
    await box('went quiet').check();

    await button(page, 'Redo the last one').click();
    expect(await ticked()).toBe('1');
    await box('without an answer').check();
    await button(page, 'Cancel').click();
    expect(await ticked()).toBe('9');
    expect(await faults()).toEqual([['debt.persistence']]);

    await button(page, 'Redo the last one').click();
    expect(await ticked()).toBe('1');
    await box('without an answer').check();
    await button(page, 'Save').click();
    await button(page, 'Redo the last one').waitFor();
    expect(await ticked()).toBe('9');
    expect(await faults()).toEqual([['debt.persistence', 'silence.unanswered']]);
  });

  test('the server sends no signal, outcome or session id, and no session that got advice', async () => {
    const [hook, human] = await people('blind');
    const ending = [
      { type: 'task.finished', task: 'main', outcome: 'failed' },
      { type: 'turn.ended', how: 'completed' },
      { id: 'secret-run-grade', type: 'evidence.recorded', content: 'grader: reward 0' },
    ];
    await play(hook, 'secret-run', [...stubbornTurn().slice(0, -1), ...ending]);
    await human.send('secret-run', {
      type: 'incident.dismissed',
      kind: 'debt.persistence',
      subject: 'stuck',
      reason: 'Harmless',
    });
    await hook.report('secret-run', ({ signals }) => signals[0].dismissal);
    await play(hook, 'advised', [
      ...soundTurn(),
      { type: 'advice.given', text: 'Check your guess.' },
    ]);

    const shown = await label(human);
    expect(shown).toHaveLength(1);
    expect(JSON.stringify(shown)).toContain('queues drain');
    expect(JSON.stringify(shown)).not.toMatch(
      /secret-run|debt\.|restsOn|changes|doubt|stratum|flagged|Harmless|reward|failed/,
    );

    const text = await exported(site.server.url, human);
    expect(linesOf(text, 'dismissal')).toMatchObject([
      { by: 'first', kind: 'debt.persistence', reason: 'Harmless' },
    ]);
    expect((await evaluated(text)).persistence).toMatchObject({
      dismissed: 1,
      dismissedStillRaised: 1,
      falsePositives: 0,
    });
  });

  test('a draw mixes rare flags with the rest, and records how much traffic each stands for', async () => {
    const [hook, human] = await people('rates');
    await Promise.all(
      Array.from({ length: 112 }, (_, n) =>
        play(hook, `s${n}`, n < 12 ? [...soundTurn(), ...stubbornTurn()] : soundTurn()),
      ),
    );
    const shown = await label(human, 20);
    // An episode is sent without the turn that follows it.
    expect(
      shown.filter((episode) => JSON.stringify(episode).includes('queues drain')),
    ).toHaveLength(10);
    const labels = linesOf(await exported(site.server.url, human), 'label');
    expect(
      labels
        .map(({ stratum }) => stratum[0])
        .sort()
        .join(''),
    ).toBe('ffffffffffnnnnnqqqqq');
    expect(labels[0].draw.population).toEqual({ flagged: 12, nearby: 12, quiet: 100 });
  });

  test("a deleted session's text leaves the export, even if its id is used again", async () => {
    const [hook, human] = await people('erased');
    await play(hook, 'private', stubbornTurn());
    await label(human);
    expect(await exported(site.server.url, human)).toContain('Invoices');
    await human.call('DELETE', '/v1/sessions/private');
    await play(hook, 'private', soundTurn());
    const text = await exported(site.server.url, human);
    expect(text).not.toMatch(/invoice|trunk|private/i);
    expect((await evaluated(text)).labels).toMatchObject({
      blind: 1,
      episodes: 0,
      withoutEvents: 1,
    });
  });

  test("only a human labels, and only the own tenant's episodes", async () => {
    const [hook, human] = await people('guarded');
    await play(hook, 'sound', soundTurn());
    const [{ episode }] = await label(human);
    const status = async (caller, faults = []) =>
      (await caller.post('/console/api/labels', { episode, faults })).status;
    expect(await status(hook)).toBe(403);
    expect(await status(await site.as('human', { tenant: 'guarded', agent: 'coder' }))).toBe(403);
    expect(await status(await site.as('human', { tenant: 'other' }))).toBe(404);
    expect(await status(human, ['debt.unheard'])).toBe(400);
    expect((await hook.get('/console/api/labels')).status).toBe(403);
  });
});

test('a label and its clean session outlast a restart and the expiry that takes other clean sessions', async () => {
  const env = embeddedEnv({ DEBTWATCH_SESSION_ENDED_MS: '1' });
  const tokens = [await createToken(env, 'hook'), await createToken(env, 'human')];
  const before = await serve([], env);
  await play(api(before.url, tokens[0]), 'labelled', soundTurn());
  await label(api(before.url, tokens[1]));
  await before.stop();

  const after = await serve([], env);
  const [hook, human] = tokens.map((token) => api(after.url, token));
  await play(hook, 'unlabelled', soundTurn());
  for (const session of ['labelled', 'unlabelled'])
    await hook.send(session, { type: 'session.ended' });
  await hook.report('labelled', ({ state }) => state === 'expired');
  await until(async () => (await hook.get('/v1/sessions/unlabelled')).status === 404);
  expect((await evaluated(await exported(after.url, human))).labels).toMatchObject({
    episodes: 1,
    withoutEvents: 0,
  });
  await after.stop();
});
