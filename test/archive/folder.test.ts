import { readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { embeddedEnv, tempDir, until } from '../servers/index.ts';
import { installation, story } from './installation.ts';

const filesIn = (folder) =>
  readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
const dismissal = {
  type: 'incident.dismissed',
  kind: 'debt.persistence',
  subject: 'h',
  reason: 'Known',
};

test('an archived session reads as it did, and the archive is only waited for by archiving', async () => {
  const folder = join(tempDir(), 'archive');
  writeFileSync(folder, 'a file stands where the folder should be');
  const site = await installation(embeddedEnv({ DEBTWATCH_ARCHIVE_DIR: folder }));
  await site.human.send('long', ...story(1100));
  const before = await site.everything('long');
  await until(() => site.server.output.includes('archiving is delayed'));
  await site.human.send('live', { type: 'turn.waiting' });
  await site.human.report('live');
  expect(await site.isArchived('long')).toBe(false);

  rmSync(folder);
  await site.archived('long');
  expect(await site.everything('long')).toEqual(before);
  expect(filesIn(folder)).toHaveLength(3);
});

test('a late event brings a session back, with its repeats and its evidence still known', async () => {
  const site = await installation(embeddedEnv());
  await site.human.send('s', ...story());
  await site.archived('s');
  const { report } = await site.everything('s');
  await site.human.send('s', dismissal);
  expect(await site.human.report('s', ({ events }) => events > report.events)).toMatchObject({
    state: 'expired',
    signals: [{ state: 'lapsed', dismissal: { reason: 'Known' } }],
  });
  await site.archived('s');
  await site.human.send(
    's',
    { id: 'probe', type: 'evidence.recorded', content: 'a repeat' },
    { type: 'hypothesis.declared', hypothesis: 'g', statement: 'Job 7 is done' },
    { type: 'hypothesis.contradicted', hypothesis: 'g', evidence: 'probe' },
    { type: 'session.ended' },
  );
  await site.human.report('s', ({ events }) => events === report.events + 4);
  await site.archived('s');
  expect((await site.everything('s')).report.hypotheses[1].status).toBe('contradicted');
});

test('a session that the archive has lost begins anew with the event that waited for it', async () => {
  const site = await installation(embeddedEnv());
  await site.human.send('s', ...story());
  await site.archived('s');
  rmSync(join(site.env.DEBTWATCH_DATA_DIR, 'archive'), { recursive: true });
  await site.human.send('s', { type: 'user.message', text: 'Where were we?' });
  expect(await site.human.report('s')).toMatchObject({ events: 1, title: 'Where were we?' });
  expect((await site.human.get('/v1/incidents')).body).toEqual({ incidents: [] });
});

test.each([
  ['deletion', {}, (human) => human.call('DELETE', '/v1/sessions/s')],
  ['the end of the audit period', { DEBTWATCH_AUDIT_MS: '12000' }, () => {}],
])('%s reaches the archive', async (_, settings, act) => {
  const site = await installation(embeddedEnv(settings));
  const folder = join(site.env.DEBTWATCH_DATA_DIR, 'archive');
  await site.human.send('s', ...story());
  await site.archived('s');
  expect(filesIn(folder)).toHaveLength(2);
  await act(site.human);
  await until(() => filesIn(folder).length === 0);
  expect((await site.human.get('/v1/sessions/s')).status).toBe(404);
  expect((await site.human.get('/v1/incidents')).body).toEqual({ incidents: [] });
  expect((await site.human.get('/v1/sessions?q=drain')).body).toEqual({ sessions: [] });
});
