import { hash } from 'node:crypto';
import type { Head } from '../../../lib/core/session.ts';
import type { Recorded } from '../../../lib/eval/episodes.ts';
import type { LineOf } from '../../../lib/eval/labels.ts';
import type { Runtime } from '../../../lib/state/runtime.ts';
import { limits } from '../limits.ts';

/** An episode that was drawn. It points at its session and holds none of its text, so deleting the session deletes that. */
export type Episode = Pick<
  LineOf<'label'>,
  'episode' | 'timeline' | 'span' | 'stratum' | 'draw'
> & { session: string };
export type Label = Pick<LineOf<'label'>, 'episode' | 'by' | 'at' | 'faults'>;

export const digest = (...parts: (string | number)[]) =>
  hash('sha256', JSON.stringify(parts)).slice(0, 24);

/** One tenant's episodes and labels in the directory, and the way from them to their sessions. */
export class LabelStore {
  readonly runtime: Runtime;
  readonly tenant: string;

  constructor(runtime: Runtime, tenant: string) {
    this.runtime = runtime;
    this.tenant = tenant;
  }

  episodes = () => this.runtime.directory.all<Episode>(`episode.${this.tenant}`);
  episode = (id: string) => this.runtime.directory.get<Episode>(`episode.${this.tenant}`, id);
  labels = () => this.runtime.directory.all<Label>(`label.${this.tenant}`);

  async addEpisode(episode: Episode): Promise<void> {
    const { publisher, directory } = this.runtime;
    await publisher.command(this.tenant, {
      type: 'session.kept',
      session: episode.session,
      at: new Date().toISOString(),
    });
    await directory.put(`episode.${this.tenant}`, episode.episode, episode);
  }

  /** A second label under the same name replaces the first. */
  addLabel = (label: Label) =>
    this.runtime.directory.put(`label.${this.tenant}`, `${label.episode}/${label.by}`, label);

  /** Tells a session from a later one that took its id. */
  timelineId = (session: string, head: Head) => digest(this.tenant, session, head.firstLogMs);

  /** The head of an episode's session, unless that is gone. */
  async headOf({
    session,
    timeline,
  }: Pick<Episode, 'session' | 'timeline'>): Promise<Head | undefined> {
    const head = await this.runtime.sessions.head(this.tenant, session);
    return head && this.timelineId(session, head) === timeline ? head : undefined;
  }

  /** Without the fold's notes, which would tell a labeller what the rules made of each event. */
  async events(session: string, from = 0, to: number = limits.labelledEvents): Promise<Recorded[]> {
    const entries = await this.runtime.sessions.timeline(this.tenant, session, from, to - from);
    return entries.map(({ timeMs, event }) => ({ timeMs, event }));
  }
}
