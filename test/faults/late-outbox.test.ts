import { expect, test } from 'vitest';
import { MemoryShards } from '../../lib/state/memories/reader.ts';
import { entryName, everyone } from '../../lib/state/memories/rows.ts';
import { restoreMemories } from '../../services/memory/restore.ts';
import { search } from '../../services/memory/search.ts';
import { embeddedEnv } from '../servers/index.ts';
import { open } from './fleet.ts';

test("a rebuild does not serve a retracted memory because a frozen replica's outbox came last", async () => {
  const runtime = await open(embeddedEnv());
  const [moment, reason] = [{ logMs: 1, seq: 0 }, 'It was checked.'];
  const verdict = {
    id: 'm',
    session: 's',
    agent: 'coder',
    version: 1,
    verdict: 'admitted',
    reason,
  };
  const proof = { hypothesis: 'h', derivedFrom: [], heard: moment, admission: moment };
  const row = { ...verdict, ...proof, text: 'The disk is full', requestedMs: 1 };
  async function sendOutbox(changes) {
    const entry = { ...verdict, ...changes, change: 'judged', logMs: 1 };
    await runtime.directory.put('memory', 'acme/m', { ...row, ...changes });
    await runtime.directory.put('memory-verdict', `acme/${entryName(entry)}`, entry);
  }
  async function foundAfterRebuild() {
    await restoreMemories(runtime);
    return search(await new MemoryShards(runtime).of('acme'), [everyone], 'disk', 10);
  }

  await sendOutbox({});
  expect(await foundAfterRebuild()).toHaveLength(1);
  await sendOutbox({ version: 2, verdict: 'retracted' });
  await sendOutbox({});
  expect(await foundAfterRebuild()).toEqual([]);
});
