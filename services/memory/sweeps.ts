import type { Kind, Rows } from '../../lib/state/memories/rows.ts';
import type { Cursor, Sweep, SweepOf } from '../../lib/state/memories/sweeps.ts';
import type { TenantBatch } from './batch.ts';
import { weighSource } from './contradictions.ts';
import { followApproval } from './decisions.ts';
import { erase, eraseReason, eraseTwin } from './erasure.ts';
import { dropEvidence } from './evidence.ts';
import { limits } from './limits.ts';
import { followRetraction, tell } from './retraction.ts';
import { followVeto } from './vetoes.ts';
import type { MemoryWriter } from './writer.ts';

type Visit<S> = (batch: TenantBatch, sweep: S, names: string[]) => Promise<void>;

/** Visits rows one by one, each as the visits before it have left it. */
function each<K extends Kind, S>(
  kind: K,
  visit: (batch: TenantBatch, sweep: S, row: Rows[K]) => Promise<void>,
): Visit<S> {
  return async (batch, sweep, names) => {
    await batch.rows.some(kind, names);
    for (const name of names) {
      const row = await batch.rows.get(kind, name);
      if (row) await visit(batch, sweep, row);
    }
  };
}

const visits: { [Does in Sweep['does']]: Visit<SweepOf<Does>> } = {
  retract: each('memory', followRetraction),
  veto: each('memory', followVeto),
  approve: each('memory', followApproval),
  oppose: each('memory', weighSource),
  async tell(batch, sweep, names) {
    const { session: witness, refutes } = sweep.objection;
    const recalls = await batch.rows.some('memory-recall', names);
    await tell(
      batch,
      sweep,
      recalls.filter(({ session }) => session !== witness || !refutes),
    );
  },
  'erase-twins': each('memory', eraseTwin),
  'erase-reasons': each('memory-verdict', eraseReason),
  'erase-evidence': each('memory-evidence', (batch, _, copy) => dropEvidence(batch, copy)),
  'erase-memories': each('memory', async (batch, { untilMs = Infinity }, memory) => {
    if (memory.requestedMs <= untilMs) await erase(batch, memory);
  }),
  'erase-recalls': each('memory-recall', async ({ rows }, { untilMs = Infinity }, recall) => {
    if (recall.logMs <= untilMs)
      await rows.put('memory-recall', `${recall.id}/${recall.session}`, undefined);
  }),
};

/** Throws for a text that is no sweep. */
export function parseSweep(text: string): Sweep {
  const sweep = JSON.parse(text) as Sweep;
  if (!Object.hasOwn(visits, sweep.does) || typeof sweep.key !== 'string')
    throw new Error('it is not a known kind of sweep');
  return sweep;
}

/** The names after a cursor, and the cursor after them if more may follow. */
export async function pageOf(
  rows: Pick<MemoryWriter, 'ranking'>,
  { key, cursor }: Pick<Sweep, 'key' | 'cursor'>,
  limit: number,
): Promise<{ names: string[]; next?: Cursor }> {
  const { score: min = 0, member } = cursor ?? {};
  let skip = cursor?.skip ?? 0;
  if (skip > 0) {
    // If entries of this score have come or gone, counting would miss some. A second visit does no harm.
    const [last] = await rows.ranking(key, { min, skip: skip - 1, limit: 1 });
    if (last?.member !== member) skip = 0;
  }
  const page = await rows.ranking(key, { min, skip, limit: limit + 1 });
  const more = page.splice(limit).length > 0;
  const names = page.map((entry) => entry.member);
  const last = page.at(-1);
  if (!more || !last) return { names };
  const tied = page.filter(({ score }) => score === last.score).length;
  return { names, next: { ...last, skip: tied + (last.score === min ? skip : 0) } };
}

/** A retraction stops spreading once its memory is admitted again. */
async function isWanted({ rows }: TenantBatch, sweep: Sweep): Promise<boolean> {
  if ((await rows.names(sweep.key, { min: sweep.cursor?.score, limit: 1 })).length === 0)
    return false;
  if (sweep.does !== 'retract' && sweep.does !== 'tell') return true;
  return (await rows.get('memory', sweep.id))?.verdict !== 'admitted';
}

/** Does the work that a record has set off, as far as its share of rows goes, and defers the rest. */
export async function runSweeps(batch: TenantBatch): Promise<void> {
  let room: number = limits.sweptRows;
  while (batch.sweeps.length > 0) {
    const wave = batch.sweeps.splice(0);
    const wanted = await Promise.all(wave.map((sweep) => isWanted(batch, sweep)));
    for (const sweep of wave.filter((_, i) => wanted[i])) {
      if (room === 0) {
        batch.defer(sweep);
        continue;
      }
      const { names, next } = await pageOf(batch.rows, sweep, room);
      room -= names.length;
      await (visits[sweep.does] as Visit<Sweep>)(batch, sweep, names);
      if (next) batch.defer({ ...sweep, cursor: next });
    }
  }
}
