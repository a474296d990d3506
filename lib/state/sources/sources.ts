import { clip } from '../../events/text.ts';
import type { Store } from '../../platform/store/store.ts';
import type { Token } from '../directory/tokens.ts';
import { limits } from '../limits.ts';
import type { Ability } from './abilities.ts';

const sourcesFormat = 1;

/** `any` is for an ability that has no remedy of its own. */
type Remedies = Partial<Record<Ability | 'any', string>>;

/** What a route made of one request. Counts are by a short description, such as "chat spans". */
export interface Delivery {
  understood?: Record<string, number>;
  ignored?: Record<string, number>;
  shows?: Ability[];
  /** The sender's own setting that would show what it lacks, where the route knows one. */
  remedies?: Remedies;
}

/** All that one token has sent. Counts are lists of pairs, since a sender has a say in their names. */
export interface Activity {
  format: number;
  lastMs: number;
  understood: [string, number][];
  ignored: [string, number][];
  /** When each was last shown. */
  shown: Partial<Record<Ability, number>>;
  remedies: Remedies;
}

const nothing = (): Activity => ({
  format: sourcesFormat,
  lastMs: 0,
  understood: [],
  ignored: [],
  shown: {},
  remedies: {},
});

function count(counts: [string, number][], more: [string, number][]): void {
  for (const [given, amount] of more) {
    if (amount === 0) continue;
    const name = clip(given, limits.sourceNameChars);
    const hasRoom = counts.length < limits.sourceNames || counts.some(([it]) => it === name);
    const under = hasRoom ? name : 'other';
    const known = counts.find(([it]) => it === under);
    if (known) known[1] += amount;
    else counts.push([under, amount]);
  }
}

function add(activity: Activity, more: Activity): Activity {
  activity.lastMs = Math.max(activity.lastMs, more.lastMs);
  count(activity.understood, more.understood);
  count(activity.ignored, more.ignored);
  Object.assign(activity.shown, more.shown);
  Object.assign(activity.remedies, more.remedies);
  return activity;
}

/**
 * Notes what each token sends, for `debtwatch sources`. It is not on the log and never delays a
 * request. Two replicas that save one token at the same moment can lose a second's counts.
 */
export class Sources {
  private readonly shard;
  private unsaved = new Map<string, Activity>();
  private timer: NodeJS.Timeout | undefined;
  private saving = Promise.resolve();

  constructor(store: Store) {
    this.shard = store.shard('sources');
  }

  note({ id }: Pick<Token, 'id'>, delivery: Delivery): void {
    const { understood = {}, ignored = {}, shows = [], remedies = {} } = delivery;
    const lastMs = Date.now();
    this.keep(id, {
      format: sourcesFormat,
      lastMs,
      understood: Object.entries(understood),
      ignored: Object.entries(ignored),
      shown: Object.fromEntries(shows.map((ability) => [ability, lastMs])),
      remedies,
    });
    this.timer ??= setTimeout(() => this.save(), limits.sourceSaveMs).unref();
  }

  /** For each token id, undefined if it has sent nothing. */
  async of(ids: string[]): Promise<(Activity | undefined)[]> {
    const stored = ids.length > 0 ? await this.shard.fields('activity', ids) : [];
    return stored.map((text) => (text === undefined ? undefined : JSON.parse(text)));
  }

  /** Never rejects: while the Store is down, the notes wait for the next save. */
  save(): Promise<void> {
    clearTimeout(this.timer);
    this.timer = undefined;
    this.saving = this.saving.then(async () => {
      const notes = [...this.unsaved];
      if (notes.length === 0) return;
      this.unsaved = new Map();
      try {
        const stored = await this.of(notes.map(([id]) => id));
        const fields = notes.flatMap(([id, more], i) => [
          id,
          JSON.stringify(add(stored[i] ?? nothing(), more)),
        ]);
        await this.shard.write([['set', 'activity', ...fields]]);
      } catch {
        for (const [id, activity] of notes) this.keep(id, activity);
      }
    });
    return this.saving;
  }

  private keep(id: string, more: Activity): void {
    this.unsaved.set(id, add(this.unsaved.get(id) ?? nothing(), more));
  }
}
