import { cited } from '../../lib/core/evidence.ts';
import type { Archive } from '../../lib/platform/archive/archive.ts';
import type { Logger } from '../../lib/platform/logger.ts';
import type { Ranked, ShardReader, Write } from '../../lib/platform/store/store.ts';
import {
  type ArchivedSessions,
  ArchiveLost,
  partEntries,
} from '../../lib/state/sessions/archived.ts';
import { keys } from '../../lib/state/sessions/layout.ts';
import { fieldsOf, load } from '../../lib/state/sessions/state.ts';
import {
  evidenceListing,
  parkedErasure,
  type Stub,
  storedErasure,
  storedStub,
  stubIn,
  stubOf,
  vaultErasure,
} from '../../lib/state/sessions/stub.ts';
import { paged, readTimeline, timelineErasure } from '../../lib/state/sessions/timeline.ts';
import { limits } from './limits.ts';
import { unparked } from './parking.ts';
import type { Arrived } from './session-run.ts';

/** What the archivist may do in its turn, between two batches. */
export interface Turn {
  shard: ShardReader;
  /** `changed` are sessions that the writes replace, which the projector must not go on holding. */
  commit(writes: Write[], changed?: string[]): Promise<void>;
  fold(arrivals: Arrived[]): Promise<void>;
}

export interface ArchivistNeeds {
  archive: Archive;
  archived: ArchivedSessions;
  /** Reads beside the fold. Nothing is committed on their word before it is checked in a turn. */
  unfenced: ShardReader;
  logger: Logger;
  wallClockMs(): number;
  /** How long a record waits for a session that the archive has lost. */
  lostPatienceMs: number;
  count(what: 'archived' | 'restored' | 'removed' | 'failed'): void;
}

const isSame = (a: Stub | undefined, b: Stub) =>
  a?.head.firstLogMs === b.head.firstLogMs && a.events === b.events;

const stateOf = async (shard: ShardReader, key: string) =>
  (await shard.maps([keys.state(key)]))[0] as Map<string, string>;

/** After a crash in the middle of this they are folded again, and dropped as repeats. */
async function foldParked({ shard, commit, fold }: Turn, key: string): Promise<void> {
  if (stubIn(await stateOf(shard, key))) return;
  for await (const arrivals of unparked(shard, key)) await fold(arrivals);
  await commit(parkedErasure(key));
}

/**
 * Moves one partition's expired sessions to the archive, brings back those that get another event, and
 * removes those that are gone. It talks to the archive beside the fold, so an outage delays nothing else.
 * Each job stays on its queue in the Store until the commit that ends it, so a crash only repeats work.
 */
export class Archivist {
  private readonly needs: ArchivistNeeds;
  private steps: ((turn: Turn) => Promise<void>)[] = [];
  private busy = false;
  private closed = false;
  private nextRoundMs = 0;
  private failing = false;
  /** For each queue, how many jobs at its head have failed and are passed over for now. */
  private readonly passedOver = new Map<string, number>();

  constructor(needs: ArchivistNeeds) {
    this.needs = needs;
  }

  /** A commit has added to a queue. */
  notify(): void {
    if (!this.failing) this.nextRoundMs = 0;
  }

  /** Commits what is ready, and starts the next round. An error here spends the claim, as any other commit's does. */
  async takeTurn(turn: Turn): Promise<void> {
    for (const step of this.steps.splice(0)) await step(turn);
    const nowMs = this.needs.wallClockMs();
    if (this.busy || nowMs < this.nextRoundMs) return;
    this.busy = true;
    this.nextRoundMs = nowMs + limits.archivePollMs;
    this.round()
      .then(
        (jobs) => {
          this.failing = false;
          if (jobs > 0) this.notify();
        },
        (error) => {
          this.failing = true;
          this.nextRoundMs = this.needs.wallClockMs() + limits.archivePollMs;
          this.needs.count('failed');
          if (!this.closed) this.needs.logger.warn({ err: error }, 'archiving is delayed');
        },
      )
      .finally(() => {
        this.busy = false;
      });
  }

  close(): void {
    this.closed = true;
  }

  /** Resolves after the step's turn. It never does if the claim is lost first. */
  private inTurn<T>(step: (turn: Turn) => Promise<T>): Promise<T> {
    return new Promise((resolve) => this.steps.push((turn) => step(turn).then(resolve)));
  }

  private async round(): Promise<number> {
    const nowMs = this.needs.wallClockMs();
    const queues = [
      () =>
        this.work(keys.toRestore, ({ member }) =>
          this.restore(member).catch((error) => this.giveUp(member, error)),
        ),
      () => this.work(keys.toDiscard, (job) => this.discard(job), nowMs),
      () => this.work(keys.toArchive, ({ member }) => this.store(member)),
    ];
    let jobs = 0;
    const failures: unknown[] = [];
    // One after another, so that a folder is never removed while this replica is still writing to it.
    for (const queue of queues) jobs += await queue().catch((error) => failures.push(error));
    if (failures.length > 0) throw failures[0];
    return jobs;
  }

  private async work(queue: string, run: (job: Ranked) => Promise<void>, max?: number) {
    const skip = this.passedOver.get(queue) ?? 0;
    if (this.closed) return 0;
    const jobs = await this.needs.unfenced.ranking(queue, { max, skip, limit: limits.archiveJobs });
    const failures = (await Promise.allSettled(jobs.map(run))).filter(
      (result) => result.status === 'rejected',
    );
    this.passedOver.set(queue, jobs.length < limits.archiveJobs ? 0 : skip + failures.length);
    if (failures[0]) throw failures[0].reason;
    return jobs.length + skip;
  }

  private async store(key: string): Promise<void> {
    const { unfenced, archived } = this.needs;
    const session = load(key, await stateOf(unfenced, key));
    const stub = session?.head.phase === 'expired' ? stubOf(session) : undefined;
    if (session && stub) {
      for (let from = 0; from < stub.events; from += partEntries) {
        const count = Math.min(partEntries, stub.events - from);
        const lines = await readTimeline(unfenced, key, from, count);
        if (lines.length < count) throw new Error(`the timeline of ${key} changed as it was read`);
        await archived.putPart(key, stub, from, lines);
      }
      const copies = cited.all(session).map(async (hash) => {
        const [copy = ''] = await unfenced.fields(keys.vault(session.tenant, hash), [session.id]);
        return [hash, copy];
      });
      await archived.putState(key, session, Object.fromEntries(await Promise.all(copies)));
    }
    await this.inTurn(async ({ shard, commit }) => {
      const current = load(key, await stateOf(shard, key));
      const done: Write = ['unrank', keys.toArchive, key];
      if (current?.head.phase !== 'expired') return commit([done]);
      if ((await shard.slice(keys.parked(key), 0, 1)).length > 0) return;
      // It has changed since it was copied, so the next round copies it again.
      if (!stub || !isSame(stubOf(current), stub)) return;
      await commit(
        [
          ['drop', keys.state(key)],
          ['set', keys.state(key), 'stub', storedStub(current)],
          ...timelineErasure(key),
          ...vaultErasure(current),
          ...evidenceListing(key, stubOf(current)),
          done,
        ],
        [key],
      );
      this.needs.count('archived');
    });
  }

  /** The stub goes last, so until all is back the session is still read from the archive. */
  private async restore(key: string): Promise<void> {
    const { archived, unfenced } = this.needs;
    const stub = stubIn(await stateOf(unfenced, key));
    if (!stub) return this.inTurn((turn) => foldParked(turn, key));
    const { session, evidence } = await archived.state(key, stub);
    const state: Write[] = [
      ['drop', keys.state(key)],
      ['set', keys.state(key), ...fieldsOf(session), 'tally', JSON.stringify(stub.tally)],
      ...evidenceListing(key, stub, false),
      ...Object.entries(evidence).map(
        ([hash, copy]): Write => ['set', keys.vault(session.tenant, hash), session.id, copy],
      ),
    ];
    for (let from = 0; from < stub.events; from += partEntries) {
      const pages = paged(key, await archived.timeline(key, stub, from, partEntries));
      await this.inTurn(async (turn) => {
        if (!isSame(stubIn(await stateOf(turn.shard, key)), stub)) return;
        if (from + partEntries < stub.events) return turn.commit(pages);
        await turn.commit([...pages, ...state]);
        this.needs.count('restored');
        await foldParked(turn, key);
      });
    }
  }

  /**
   * A session that the archive has lost begins anew with the records that wait for it. It waits first,
   * since a wrong bucket looks the same and can be put right.
   */
  private async giveUp(key: string, error: Error): Promise<void> {
    if (!(error instanceof ArchiveLost)) throw error;
    const { unfenced, wallClockMs, lostPatienceMs, logger } = this.needs;
    const { value: [first] = [] } = await unparked(unfenced, key).next();
    if (first && wallClockMs() - first.logMs < lostPatienceMs) throw error;
    logger.error({ err: error, session: key }, 'the session begins anew');
    await this.inTurn(async (turn) => {
      const stub = stubIn(await stateOf(turn.shard, key));
      if (stub) await turn.commit(storedErasure(key, stub));
      await foldParked(turn, key);
    });
  }

  /** A folder is removed at once and again later, in case a former owner was still writing to it. */
  private async discard({ member: folder, score }: Ranked): Promise<void> {
    await this.needs.archive.removeFolder(folder);
    const againMs = this.needs.wallClockMs() + limits.discardAgainMs;
    await this.inTurn(({ commit }) =>
      commit([
        score === 0
          ? ['rank', keys.toDiscard, againMs, folder]
          : ['unrank', keys.toDiscard, folder],
      ]),
    );
    if (score === 0) this.needs.count('removed');
  }
}
