import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { folder, timeless } from '../faults/formats.ts';
import { embeddedEnv } from '../servers/index.ts';
import { installation } from './installation.ts';

test('a session of format 1 joins the inbox, and is archived whole in its turn', async () => {
  const env = embeddedEnv({ ...timeless, DEBTWATCH_AUDIT_MS: timeless.DEBTWATCH_RETENTION_MS });
  const stored = readdirSync(folder).find((name) => name.includes('-session1-'));
  const file = gunzipSync(readFileSync(join(folder, stored)));
  writeFileSync(join(env.DEBTWATCH_DATA_DIR, 'debtwatch.mdb'), file);
  const site = await installation(env);
  const timeline = async () =>
    (await site.human.get('/v1/sessions/indebted/timeline')).body.timeline;
  const before = await timeline();
  expect(before.length).toBeGreaterThan(4);
  await expect
    .poll(async () => (await site.human.get('/v1/incidents?only=waiting')).body.incidents[0], {
      timeout: 60_000,
    })
    .toMatchObject({ session: 'indebted', kind: 'debt.persistence' });

  await site.human.send('indebted', { type: 'session.ended' });
  await site.archived('indebted');
  expect((await timeline()).slice(0, -1)).toEqual(before);
  const { signals } = await site.human.report('indebted');
  const { body } = await site.human.get(`/v1/evidence/${signals[0].evidence[0].hash}`);
  expect(body).toMatchObject({ session: 'indebted', content: 'held by job 7' });
});
