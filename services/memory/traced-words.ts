import { setTimeout as sleep } from 'node:timers/promises';
import { turn } from '../../lib/core/turns.ts';
import { wordsAhead } from '../../lib/formats/otlp/ahead.ts';
import type { Runtime } from '../../lib/state/runtime.ts';
import { vouchedFor } from '../../lib/state/traces/layout.ts';
import { limits } from '../../lib/state/traces/limits.ts';
import { StagedTraces } from '../../lib/state/traces/staged.ts';

/**
 * Has the gate judge once it has heard the user's words that still wait in the trace stage. If the
 * verdict is to hold, and the turn's first spans may still be in an exporter, it waits for them and
 * judges again. `judge` has to ask under the same memory ids each time.
 */
export async function afterTracedWords<Verdicts>(
  runtime: Runtime,
  { tenant, session }: { tenant: string; session: string },
  judge: () => Promise<Verdicts>,
  isHeld: (verdicts: Verdicts) => boolean,
): Promise<Verdicts> {
  const staged = new StagedTraces(runtime);
  const partitions = await staged.partitionsOf(tenant, Date.now() - limits.tracingTenantMs);
  if (partitions.length === 0) return judge();

  const told = new Set<string>();
  let ongoing = false;
  /** Whether the session has had more words since the last call. */
  async function tell(): Promise<boolean> {
    const before = told.size;
    for (const { trace, sender, spans, told: published } of await staged.of(
      tenant,
      session,
      partitions,
    )) {
      if (told.has(trace)) continue;
      // To tell published words again would make them newer than what has contradicted them since.
      if (published.length > 0) told.add(trace);
      else {
        const ahead = wordsAhead(
          trace,
          (await spans()).map((text) => JSON.parse(text)),
          session,
        );
        ongoing = ahead.ongoing;
        if (ahead.events.length === 0) continue;
        await runtime.publisher.publish(tenant, vouchedFor(sender, ahead.events), sender.by);
        told.add(trace);
      }
    }
    return told.size > before;
  }

  const deadlineMs = performance.now() + limits.exporterWaitMs;
  await tell();
  let verdicts = await judge();
  if (!isHeld(verdicts) || ongoing) return verdicts;
  // A turn that is open was told by a hook or the SDK, or by a trace that waits for an approval.
  const known = await runtime.sessions.session(tenant, session);
  if (known && turn.peek(known)?.open) return verdicts;
  while (isHeld(verdicts) && !ongoing && performance.now() < deadlineMs) {
    if (await tell()) verdicts = await judge();
    else await sleep(limits.stagePollMs);
  }
  return verdicts;
}
