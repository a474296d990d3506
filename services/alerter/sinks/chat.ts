import type { Signal } from '../../../lib/core/signals.ts';
import { isClosing } from '../incidents.ts';
import { limits } from '../limits.ts';
import { digestOf, type Message, matterOf, messageOf } from '../message.ts';
import type { Waiting } from '../queue.ts';
import type { SinkSettings } from '../routes.ts';
import type { Result, Sink } from './sink.ts';

type Manners = Pick<SinkSettings<'slack'>, 'resolved' | 'burst' | 'gatherSeconds'>;

const groupOf = (signal: Signal) => `${matterOf(signal)} ${isClosing(signal)}`;

/** What Slack and Telegram share: one message an incident, and one for a whole burst of them. */
export function chat(
  manners: Manners,
  publicUrl: string | undefined,
  spacingMs: number,
  say: (message: Message) => Promise<Result>,
): Sink {
  const gatherMs = manners.gatherSeconds * 1000;
  /** For each group, when its latest digest went out. */
  const digestedMs = new Map<string, number>();

  function isDue(group: string, members: Waiting[], wallMs: number): boolean {
    const [firstMs, lastMs] = [members[0]?.seenMs ?? 0, members.at(-1)?.seenMs ?? 0];
    const toldMs = digestedMs.get(group) ?? Number.NEGATIVE_INFINITY;
    if (firstMs - toldMs >= limits.burstWindowMs)
      return wallMs - lastMs >= gatherMs || wallMs - firstMs >= limits.gatherRounds * gatherMs;
    // The chat knows of this burst. The rest of it is held until it ebbs.
    const recent = members.filter(({ seenMs }) => wallMs - seenMs < limits.burstWindowMs).length;
    return wallMs - toldMs >= (recent < manners.burst ? limits.burstWindowMs : limits.burstHoldMs);
  }

  return {
    spacingMs,
    wants: (turn) => turn === 'begins' || (turn === 'ends' && manners.resolved),
    next<W extends Waiting>(waiting: W[], wallMs: number, full: boolean) {
      const groups = new Map<string, W[]>();
      const untold = new Set<string>();
      for (const alert of waiting) {
        const { signal } = alert;
        // An incident's messages keep their order, or the last word on it could be the wrong one.
        if (untold.has(signal.incident)) continue;
        untold.add(signal.incident);
        if (!groups.get(groupOf(signal))?.push(alert)) groups.set(groupOf(signal), [alert]);
      }
      const [, members = []] =
        [...groups].find(([group, members]) => full || isDue(group, members, wallMs)) ?? [];
      return members.length >= manners.burst ? members : members.slice(0, 1);
    },
    async send(alerts) {
      const signals = alerts.map(({ signal }) => signal) as [Signal, ...Signal[]];
      if (signals.length === 1) return say(messageOf(signals[0], publicUrl));
      const result = await say(digestOf(signals, publicUrl));
      if (result.outcome === 'delivered') digestedMs.set(groupOf(signals[0]), Date.now());
      return result;
    },
  };
}
