// `npm run fixture`: runs the built services on a small story, and keeps their file for formats.test.ts.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { Rules } from '../../lib/core/rules/rules.ts';
import { applyRules } from '../../lib/state/directory/applied-rules.ts';
import { routed, secret } from '../alerter/fixture.ts';
import { tenantAt } from '../memory/office.ts';
import { openRuntime } from '../servers/api.ts';
import { cleanUp, root, Server, tempDir } from '../servers/process.ts';
import { answers, freePort } from '../servers/wait.ts';
import { request, unkeptTurn } from '../traces/spans.ts';
import { caughtUp } from './fleet.ts';
import { action, current, folder, timeless } from './formats.ts';

const port = await freePort();
const url = `http://127.0.0.1:${port}`;
// The server has no such route, so the alert stays in its queue.
const env = {
  ...timeless,
  ...routed({ pager: { type: 'webhook', url: `${url}/nowhere`, secret } }),
  DEBTWATCH_DATA_DIR: tempDir(),
};
const command = [process.execPath, join(root, 'dist/cli/main.js'), 'serve', '--port', `${port}`];
try {
  const server = await new Server(command, () => answers(`${url}/readyz`), env).start();
  const runtime = await openRuntime(env);
  await applyRules(runtime, new Rules({ version: 1, default: { thresholds: { exposure: 3 } } }));
  const acme = await tenantAt(runtime, url, 'acme');
  await acme.hook.send('indebted', {
    type: 'hypothesis.declared',
    hypothesis: 'h',
    statement: 'The lock is free',
  });
  await acme.contradict(acme.observer, 'indebted', 'h', 'held by job 7');
  await acme.hook.send('indebted', action('a1'), action('a2'));
  await acme.learn('learner', 'The cache listens on port 6380');
  await acme.hook.post('/v1/traces', request('waiting', unkeptTurn('traced').slice(0, 1)), {
    'content-type': 'application/json',
  });
  await runtime.log.append('events', [{ key: 'acme/indebted', value: Buffer.from('poison') }]);
  for (const [service, topic] of Object.entries({
    traces: 'traces',
    projector: 'events',
    memory: 'memory',
    alerter: 'signals',
  }))
    await caughtUp(runtime, service, topic);
  await server.stop();
  await runtime.close();
  mkdirSync(folder, { recursive: true });
  writeFileSync(
    join(folder, current),
    gzipSync(readFileSync(join(env.DEBTWATCH_DATA_DIR, 'debtwatch.mdb')), { level: 9 }),
  );
  console.log(`Wrote ${join(folder, current)}`);
} finally {
  await cleanUp();
}
