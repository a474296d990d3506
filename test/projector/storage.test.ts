import { brotliCompressSync, constants } from 'node:zlib';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Session, Table } from '../../lib/core/session.ts';
import { keys } from '../../lib/state/sessions/layout.ts';
import { load, pack, save } from '../../lib/state/sessions/state.ts';
import { appended, emptiesTail, readTimeline, sealed } from '../../lib/state/sessions/timeline.ts';
import { MemoryShard } from '../faults/memory-store.ts';

const { BROTLI_PARAM_QUALITY } = constants;
const seeded = { seed: 11, numRuns: 200 };

/** Every eleventh line is long enough to be compressed in the tail. */
const lineAt = (seq) => JSON.stringify({ seq, text: `一\n${seq}`.repeat(seq % 11 ? 1 : 2000) });
const linesAt = (from, count) => Array.from({ length: count }, (_, n) => lineAt(from + n));

/** Stores lines as format 2 did: each 32 compressed under their own number, and the rest as they are. */
function inFormat2(count) {
  const whole = Math.floor(count / 32);
  const pages = Array.from({ length: whole }, (_, n) => [
    'setBytes',
    keys.pages('a/s'),
    `${n}`,
    brotliCompressSync(linesAt(32 * n, 32).join('\n'), { params: { [BROTLI_PARAM_QUALITY]: 2 } }),
  ]);
  return [...pages, ['push', keys.tail('a/s'), ...linesAt(32 * whole, count % 32)]];
}

const inFormat1 = (count) => [['push', keys.oldTimeline('a/s'), ...linesAt(0, count)]];

test('any stretch of a timeline reads back, however it was batched and wherever an older format ended', async () => {
  const batches = fc.array(fc.integer({ min: 1, max: 70 }), { maxLength: 12 });
  const holds = fc.asyncProperty(
    fc.constantFrom(inFormat1, inFormat2),
    fc.nat(140),
    batches,
    fc.nat(300),
    fc.nat(100),
    async (older, old, sizes, from, count) => {
      const shard = new MemoryShard();
      await shard.write(older(old));
      let saved = old;
      for (const size of sizes) {
        const lines = linesAt(saved, size);
        await shard.write(
          emptiesTail(saved, size) ? await sealed(shard, 'a/s', lines) : [appended('a/s', lines)],
        );
        saved += size;
      }
      expect(await readTimeline(shard, 'a/s', from, count)).toEqual(
        linesAt(0, saved).slice(from, from + count),
      );
    },
  );
  await fc.assert(holds, seeded);
});

test('a session loads as it stands, whatever was put, deleted and packed', async () => {
  const table = new Table('row');
  const steps = fc.array(
    fc.tuple(
      fc.constantFrom('put', 'delete', 'save', 'pack', 'reload'),
      fc.constantFrom('a', 'b:c', ''),
    ),
    { maxLength: 40, size: 'max' },
  );
  const holds = fc.asyncProperty(steps, async (actions) => {
    const shard = new MemoryShard();
    let session = new Session('a', 's', 'coder');
    for (const [n, [action, id]] of actions.entries()) {
      if (action === 'put') table.put(session, id, { n });
      else if (action === 'delete') table.delete(session, id);
      else {
        const writes = [];
        if (action === 'pack') writes.push(...pack(session, []));
        else save(session, 0, writes);
        await shard.write(writes);
        const loaded = load('a/s', (await shard.maps([keys.state('a/s')]))[0]);
        expect(new Map(loaded.tables.row)).toEqual(new Map(session.tables.row));
        if (action === 'reload') session = loaded;
      }
    }
  });
  await fc.assert(holds, seeded);
});
