import type { Session } from '../../core/session.ts';
import type { Archive } from '../../platform/archive/archive.ts';
import { compressAside, expand } from './compression.ts';
import { limits } from './limits.ts';
import { fieldsOf, load } from './state.ts';
import { folderOf, type Stub } from './stub.ts';

/*
 * A session's folder holds `state-N`, the session when it had N events, and `timeline-FROM-TO`, the
 * lines of those entries. A name thus always stands for the same content, whoever writes it and when.
 */
const archiveFormat = 1;
export const partEntries = 1024;

interface State {
  format: number;
  fields: string[];
  /** The vault's copies, by hash. */
  evidence: Record<string, string>;
}

type Place = Pick<Stub, 'head' | 'events'>;

const stateName = (key: string, { head, events }: Place) =>
  `${folderOf(key, head)}/state-${events}`;
const partName = (key: string, { head, events }: Place, from: number) =>
  `${folderOf(key, head)}/timeline-${from}-${Math.min(from + partEntries, events)}`;

export class ArchiveUnavailable extends Error {}
/** The archive answers, and does not have the object. */
export class ArchiveLost extends ArchiveUnavailable {}

/** Sessions in the archive. */
export class ArchivedSessions {
  readonly archive: Archive | undefined;
  /** Least recently used first. */
  private readonly recent = new Map<string, string>();
  private recentChars = 0;

  constructor(archive: Archive | undefined) {
    this.archive = archive;
  }

  async putState(key: string, session: Session, evidence: State['evidence']): Promise<void> {
    const state: State = { format: archiveFormat, fields: fieldsOf(session), evidence };
    const name = stateName(key, { head: session.head, events: session.seen.count });
    await this.required().put(name, await compressAside(JSON.stringify(state)));
  }

  async putPart(key: string, place: Place, from: number, lines: string[]): Promise<void> {
    await this.required().put(partName(key, place, from), await compressAside(lines.join('\n')));
  }

  async state(
    key: string,
    stub: Stub,
    patienceMs?: number,
  ): Promise<{ session: Session } & Pick<State, 'evidence'>> {
    const { format, fields, evidence }: State = JSON.parse(
      await this.read(stateName(key, stub), patienceMs),
    );
    if (format > archiveFormat)
      throw new Error(`A session is archived in format ${format}. Upgrade Debtwatch.`);
    const map = new Map<string, string>();
    for (let at = 0; at < fields.length; at += 2) map.set(`${fields[at]}`, `${fields[at + 1]}`);
    return { session: load(key, map) as Session, evidence };
  }

  /** The lines of up to `count` entries, from position `from`. */
  async timeline(key: string, stub: Stub, from: number, count: number): Promise<string[]> {
    const first = from - (from % partEntries);
    let lines: string[] = [];
    for (let at = first; at < Math.min(from + count, stub.events); at += partEntries)
      lines = lines.concat((await this.read(partName(key, stub, at))).split('\n'));
    return lines.slice(from - first, from - first + count);
  }

  private required(): Archive {
    if (this.archive) return this.archive;
    throw new ArchiveUnavailable('this process has no DEBTWATCH_ARCHIVE_* setting');
  }

  private async read(name: string, patienceMs?: number): Promise<string> {
    let text = this.recent.get(name);
    if (text === undefined) {
      const bytes = await this.required()
        .get(name, patienceMs)
        .catch((cause: Error) => {
          throw new ArchiveUnavailable(cause.message, { cause });
        });
      if (!bytes) throw new ArchiveLost(`the archive has lost ${name}`);
      text = expand(bytes);
    }
    if (!this.recent.delete(name)) this.recentChars += text.length;
    this.recent.set(name, text);
    for (const [oldest, { length }] of this.recent) {
      if (this.recentChars <= limits.cachedArchiveChars) break;
      this.recent.delete(oldest);
      this.recentChars -= length;
    }
    return text;
  }
}
