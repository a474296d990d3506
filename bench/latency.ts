import { setTimeout as sleep } from 'node:timers/promises';
import { until } from '../test/servers/wait.ts';
import { listen } from './child.ts';
import { compared, type Figure, medians, number, quantile, type Row, stated } from './figure.ts';
import { fleet, take, usual } from './fleet.ts';
import { send, tokenFor } from './gateway.ts';
import { tenant, withInstallation } from './installation.ts';
import { outcomesOf } from './overload.ts';

const [tickMs, warmTicks, timedTicks] = [10, 1000, 2000];

/** The time of a request that was turned away, or lost. */
const never = Number.POSITIVE_INFINITY;

/** How the memory service says that it gave up waiting. */
const noVerdict = /No verdict came in time/;

/**
 * Sends the fleet at a steady rate, whatever the answers. Every other tick an agent vouches for its own progress, which raises a
 * signal at once, and every fourth it asks to keep a memory. Time counts from when a request was due, so a stall hides nothing.
 */
const play = (program: 'debtwatch' | 'bare', roles: string[], eventsPerSecond: number) =>
  withInstallation(async (installation) => {
    const [hook, agent] = [
      await tokenFor(installation, 'hook'),
      await tokenFor(installation, 'agent'),
    ];
    const services = await Promise.all(
      roles.map((role) => listen(program, role, installation.env)),
    );
    await Promise.all(services.map((service) => service.ready()));
    const [url, , memoryUrl] = services.map((service) => service.url);
    const events = fleet(usual);
    const ticks = Array.from({ length: warmTicks + timedTicks }, () => {
      const batch = take(events, (eventsPerSecond * tickMs) / 1000);
      return { body: Buffer.from(JSON.stringify(batch)), session: batch[0]?.session };
    });

    const dueMs = new Map<string, number>();
    const [signalMs, verdictMs]: [number[], number[]] = [[], []];
    const stopping = new AbortController();
    const consuming = (async () => {
      for await (const { records } of installation.runtime.log.read('signals', {
        signal: stopping.signal,
        fromStart: true,
      })) {
        for (const key of records.map((record) => `${record.key}`)) {
          if (dueMs.has(key)) signalMs.push(performance.now() - (dueMs.get(key) as number));
          dueMs.delete(key);
        }
      }
    })();

    const requests: Promise<{ status: number | string }>[] = [];
    const startMs = performance.now();
    for (const [tick, { body, session }] of ticks.entries()) {
      const tickDueMs = startMs + tick * tickMs;
      if (tickDueMs > performance.now()) await sleep(tickDueMs - performance.now());
      const timed = tick >= warmTicks;
      requests.push(send(`${url}/v1/events`, hook, body));
      if (tick % 2 === 0) {
        const probe = {
          id: 'probe',
          session: `probe-${tick}`,
          agent: 'coder',
          type: 'progress.verified',
          evidence: 'none',
        };
        if (timed) dueMs.set(`${tenant}/${probe.session}`, tickDueMs);
        const sending = send(`${url}/v1/events`, agent, JSON.stringify([probe]));
        requests.push(sending);
        void sending.then(({ status }) => {
          if (status !== 202 && dueMs.delete(`${tenant}/${probe.session}`)) signalMs.push(never);
        });
      } else if (tick % 4 === 1 && program === 'debtwatch') {
        const memory = JSON.stringify({
          session,
          agent: 'coder',
          text: `Report ${tick} is built on Mondays`,
        });
        const asking = send(`${memoryUrl}/v1/memories`, agent, memory);
        requests.push(asking);
        void asking.then(({ status, answer }) => {
          const judged = status === 200 && !noVerdict.test(answer);
          if (timed) verdictMs.push(judged ? performance.now() - tickDueMs : never);
        });
      }
    }
    const statuses = (await Promise.all(requests)).map(({ status }) => status);
    await until(() => dueMs.size === 0, 'every signal');
    stopping.abort();
    await consuming;
    await Promise.all(services.map((service) => service.stop()));
    return { ms: quantile(signalMs, 0.99), signalMs, verdictMs, statuses };
  });

/** Only a rate with a target is played for several rounds. */
async function rowsAt(rate: number, target?: { most: number }): Promise<Row[]> {
  const bare = () => play('bare', ['produce', 'relay'], rate);
  const ours = () => play('debtwatch', ['gateway', 'projector', 'memory'], rate);
  const [relay, { ms, signalMs, verdictMs, statuses }] = target
    ? await medians(bare, ours)
    : [await bare(), await ours()];
  const at = `at ${number(rate)} events/s`;
  return [
    compared(
      `Event sent to signal consumed ${at}, p99, against a relay`,
      'ms',
      ms,
      relay.ms,
      target,
    ),
    compared('Its median', 'ms', quantile(signalMs, 0.5), quantile(relay.signalMs, 0.5)),
    compared(
      `Memory requested to verdict ${at}, p99, against the same relay`,
      'ms',
      quantile(verdictMs, 0.99),
      relay.ms,
      target,
    ),
    stated('Answers to those requests', outcomesOf(statuses)),
  ];
}

/** The rates around the target's show a machine with room to spare, and one that is overloaded. */
export const latency: Figure = async () => ({
  rows: [...(await rowsAt(1000)), ...(await rowsAt(2000, { most: 3 })), ...(await rowsAt(5000))],
});
