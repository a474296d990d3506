import { seqsOf } from '../../lib/core/evidence.ts';
import { whyFull } from '../../lib/core/fold.ts';
import type { Rules } from '../../lib/core/rules/rules.ts';
import { Session } from '../../lib/core/session.ts';
import type { Entry } from '../../lib/core/timeline.ts';
import type { Ledger, Outgoing } from '../../lib/platform/commit/ledger.ts';
import { deadLetter } from '../../lib/platform/log/dead-letters.ts';
import type { LogRecord } from '../../lib/platform/log/log.ts';
import type { Logger } from '../../lib/platform/logger.ts';
import type { Write } from '../../lib/platform/store/store.ts';
import { keys } from '../../lib/state/sessions/layout.ts';
import type { Codec } from '../../lib/state/wire/codec.ts';
import type { MemoryRecord } from '../../lib/state/wire/memory.ts';
import type { SessionCache, Stored } from './cache.ts';
import { Tally } from './counters.ts';
import { type PartitionGauges, shareOf } from './gauges.ts';
import type { Reading } from './inbox.ts';
import { type Lifetimes, Visit } from './session-update.ts';

export interface Arrived {
  /** It names its partition when that is not the shard's own, as after a change in the partition count. */
  record: LogRecord & { partition?: number };
  reading: Reading;
  /** The partition's log time, which never runs backwards even if a broker's clock does. */
  logMs: number;
}

export interface Surroundings {
  partition: number;
  ledger: Ledger;
  cache: SessionCache;
  gauges: PartitionGauges;
  rules: Rules;
  lifetimes: Lifetimes;
  codecs: { signals: Codec; memory: Codec };
  logger: Logger;
}

/** Folds records and due timers into the writes and the outbox of one commit. Where a batch ends changes no result. */
export class Batch {
  readonly writes: Write[] = [];
  readonly outbox: Outgoing[] = [];
  readonly tally = new Tally();
  /** The earliest wake among the sessions that it touched. */
  wakeMs = Number.POSITIVE_INFINITY;
  private readonly around: Surroundings;

  constructor(around: Surroundings) {
    this.around = around;
  }

  /** `woken` are sessions whose wake has come by `logMs`, the log time at the batch's end. */
  async fold(arrivals: Arrived[], woken: Set<string>, logMs: number): Promise<void> {
    const bySession = new Map<string, Arrived[]>([...woken].map((key) => [key, []]));
    for (const arrived of arrivals) {
      const { reading } = arrived;
      if (reading.kind === 'deletion')
        this.tellMemory({
          type: 'session.deleted',
          tenant: reading.tenant,
          session: reading.session,
          logMs: arrived.logMs,
        });
      if (reading.kind === 'unreadable') this.reject(arrived, reading.reason);
      else if ('key' in reading && !bySession.get(reading.key)?.push(arrived))
        bySession.set(reading.key, [arrived]);
    }
    const found = await this.around.cache.take(bySession.keys());
    for (const [key, ofSession] of bySession) {
      let stored = found.get(key);
      let rest = ofSession;
      const cited =
        stored && ofSession.some(cites)
          ? await this.citedEntries(key, stored.session, ofSession)
          : undefined;
      for (;;) {
        const result = this.visit(key, stored, rest, cited, logMs);
        if (Array.isArray(result)) {
          if (!stored && woken.has(key)) this.writes.push(['unrank', keys.wakes, key]);
          for (const visit of result) this.keep(key, visit, woken.has(key));
          break;
        }
        // A rule that throws may have left the session half changed, so it starts again from the Store without that record.
        const { culprit, error } = result;
        this.around.logger.error(
          { err: error, session: key, offset: culprit?.record.offset },
          'a rule failed',
        );
        stored = (await this.around.cache.take([key])).get(key);
        rest = rest.filter((arrived) => arrived !== culprit);
        if (culprit) this.reject(culprit, `a rule failed on it: ${error.message}`);
        // With no record to blame it was a timer, and one session's timers are a smaller loss than the partition.
        else if (stored && Object.keys(stored.session.head.timers).length > 0)
          stored.session.head.timers = {};
        else throw error;
      }
    }
    this.around.gauges.save(this.writes);
  }

  /** Usually one visit. A session that goes and begins anew within the batch has several. */
  private visit(
    key: string,
    stored: Stored | undefined,
    arrivals: Arrived[],
    cited: Visit['cited'],
    endMs: number,
  ) {
    const { rules, lifetimes } = this.around;
    let visit = stored && new Visit(key, stored, rules, lifetimes);
    if (visit) visit.cited = cited;
    const visits = visit ? [visit] : [];
    const overflowing: [Arrived, string][] = [];
    let latest: Arrived | undefined;
    try {
      for (const arrived of arrivals) {
        const { reading, logMs } = arrived;
        if (!visit?.gone) visit?.passTime(logMs);
        latest = arrived;
        if (reading.kind === 'deletion' && !visit?.gone) visit?.delete(logMs);
        if (reading.kind === 'keeping' && visit) visit.stored.session.head.kept = true;
        if (reading.kind !== 'event') continue;
        const { tenant, event, by } = reading;
        if (!visit || visit.gone) {
          const session = new Session(tenant, event.session, event.agent);
          visit = new Visit(
            key,
            { session, wakeMs: Number.POSITIVE_INFINITY, bytes: 0 },
            rules,
            lifetimes,
          );
          visits.push(visit);
        }
        const full = whyFull(visit.stored.session);
        if (full) overflowing.push([arrived, full]);
        else visit.fold({ event, logMs, by });
      }
      if (!visit?.gone) visit?.passTime(endMs);
    } catch (error) {
      return { culprit: latest, error: error as Error };
    }
    for (const [arrived, reason] of overflowing) this.reject(arrived, reason);
    return visits;
  }

  private keep(key: string, visit: Visit, woken: boolean): void {
    const { cache, gauges, codecs } = this.around;
    const { stored, output } = visit;
    visit.save(this.writes, woken);
    gauges.move(
      stored.session,
      visit.shareBefore,
      shareOf(visit.gone ? undefined : stored.session),
    );
    this.tally.add(stored.session, visit.entries, output);
    for (const signal of output.signals)
      this.outbox.push({ topic: 'signals', record: { key, value: codecs.signals.encode(signal) } });
    for (const notice of output.memories) this.tellMemory(notice);
    if (visit.gone) return;
    cache.put(key, stored);
    this.wakeMs = Math.min(this.wakeMs, stored.wakeMs);
  }

  private tellMemory(message: MemoryRecord): void {
    this.outbox.push({
      topic: 'memory',
      record: { key: message.tenant, value: this.around.codecs.memory.encode(message) },
    });
  }

  private reject({ record }: Arrived, reason: string): void {
    this.outbox.push({
      topic: 'dead-letters',
      record: deadLetter('events', record.partition ?? this.around.partition, record, reason),
    });
    this.tally.deadLetters += 1;
  }

  /** Citable text lives in the timeline, outside the hot state, so it is fetched before the fold needs it. */
  private async citedEntries(
    key: string,
    session: Session,
    arrivals: Arrived[],
  ): Promise<Map<number, Entry>> {
    const seqs = new Set(
      arrivals.flatMap((arrived) =>
        cites(arrived) ? seqsOf(session, cites(arrived) as string) : [],
      ),
    );
    if (seqs.size === 0) return new Map();
    const slices = await this.around.ledger.read((shard) =>
      Promise.all([...seqs].map((seq) => shard.slice(keys.timeline(key), seq, 1))),
    );
    return new Map(
      slices
        .flat()
        .map((text) => JSON.parse(text) as Entry)
        .map((entry) => [entry.seq, entry]),
    );
  }
}

const cites = ({ reading }: Arrived) =>
  reading.kind === 'event' && 'evidence' in reading.event ? reading.event.evidence : undefined;
