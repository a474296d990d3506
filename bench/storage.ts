import { readdir, stat } from 'node:fs/promises';
import { join } from 'node:path';
import type { Event } from '../lib/events/events.ts';
import { allTenants } from '../lib/state/directory/tokens.ts';
import { keys } from '../lib/state/sessions/layout.ts';
import { tempDir } from '../test/servers/process.ts';
import { until } from '../test/servers/wait.ts';
import { listen } from './child.ts';
import { atMost, type Figure, number, stated } from './figure.ts';
import { fleet, take, usual } from './fleet.ts';
import { type Installation, withInstallation } from './installation.ts';

const live = 500;

/** Whole sessions of the usual fleet, interleaved, and apart from them the events that end them. */
function sessions(): { running: Event[]; endings: Event[] } {
  const events = take(fleet({ ...usual, live }), 2 * live * usual.length);
  const first = new Set([...new Set(events.map(({ session }) => session))].slice(0, live));
  const theirs = events.filter(({ session }) => first.has(session));
  return {
    running: theirs.filter(({ type }) => type !== 'session.ended'),
    endings: theirs.filter(({ type }) => type === 'session.ended'),
  };
}

async function total({ runtime }: Installation, key: string): Promise<number> {
  const shards = await runtime.sessions.shards();
  const counts = await Promise.all(shards.map((shard) => shard.count(key)));
  return counts.reduce((sum, count) => sum + count, 0);
}

/** Redis's memory for sessions at their full length, and again once those with an incident are archived. */
export const storage: Figure = () =>
  withInstallation(async (installation) => {
    const { running, endings } = sessions();
    const folder = tempDir();
    const env = { DEBTWATCH_ARCHIVE_DIR: folder, DEBTWATCH_SESSION_ENDED_MS: '1' };
    const projector = await listen('debtwatch', 'projector', { ...installation.env, ...env });
    const used = () => installation.redisBytes('{projector.*');
    await installation.fill(running.values(), running.length);
    await installation.folded();
    const liveBytes = (await used()) / live;

    await installation.fill(endings.values(), endings.length);
    await installation.folded();
    const anyLive = async () =>
      /^debtwatch_sessions\b.* [1-9]\d*$/m.test(
        await (await fetch(`${projector.url}/metrics`)).text(),
      );
    await until(
      async () => !(await anyLive()) && (await total(installation, keys.toArchive)) === 0,
      'the archive',
      300_000,
    );
    await projector.stop();
    const audited = await total(installation, keys.index('sessions', allTenants));
    const incidents = await total(installation, keys.index('incidents', allTenants));
    const stubBytes = (await used()) / audited;
    const files = await readdir(folder, { recursive: true, withFileTypes: true });
    const sizes = await Promise.all(
      files.filter((it) => it.isFile()).map((it) => stat(join(it.parentPath, it.name))),
    );
    const archiveBytes = sizes.reduce((sum, { size }) => sum + size, 0) / audited;
    return {
      rows: [
        atMost(
          `Redis for a live session of ${usual.length} events, with its timeline`,
          'kB',
          liveBytes / 1000,
          50,
        ),
        atMost(
          `Redis for an archived session, which has ${number(incidents / audited, 2)} incidents`,
          'kB',
          stubBytes / 1000,
          2,
        ),
        stated('The archive for that session', `${number(archiveBytes / 1000)} kB`),
      ],
      costs: { liveBytes, stubBytes, archiveBytes },
    };
    // With one partition the indexes are past the size that Redis packs, as a real fleet's are.
  }, 1);
