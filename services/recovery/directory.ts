import { isDeepStrictEqual } from 'node:util';
import type { Runtime } from '../../lib/state/runtime.ts';
import { memoryKinds } from '../memory/restore.ts';

type Entries = Map<string, unknown>;

const sorted = (values: Iterable<unknown>) =>
  [...values].map((value) => JSON.stringify(value)).sort();

/** The kinds of entry in which the Store differs from the directory topic. Memories have shards of their own. */
export async function staleKinds(
  { directory }: Runtime,
  logged: Map<string, Entries>,
): Promise<[string, Entries][]> {
  const stale: [string, Entries][] = [];
  for (const [kind, entries] of logged) {
    if ((memoryKinds as string[]).includes(kind)) continue;
    if (!isDeepStrictEqual(sorted(await directory.all(kind)), sorted(entries.values())))
      stale.push([kind, entries]);
  }
  return stale;
}
