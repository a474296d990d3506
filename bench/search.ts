import { hash } from 'node:crypto';
import type { Event } from '../lib/events/events.ts';
import { listen } from './child.ts';
import { compared, type Figure, number, quantile, stated } from './figure.ts';
import { tenant, withInstallation } from './installation.ts';
import { seeded, Writer } from './text.ts';

const searches = 200;

const idOf = (n: number) => hash('md5', `${n}`).replace(/(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');
const ticketOf = (n: number) => `ops-${hash('md5', `ticket ${n}`).slice(0, 6)}`;

function* requests(): Generator<Event> {
  const writer = new Writer(seeded(1));
  for (let n = 0; ; n += 1) {
    const text = `${ticketOf(n)}: ${writer.say('request', n % 10 === 5 ? 'zh' : 'en')}`;
    yield {
      id: 'request',
      session: idOf(n),
      agent: 'coder',
      source: 'hook',
      type: 'user.message',
      text,
    };
  }
}

/** The median time to find one session, by the start of its id and by a word of its title. */
const among = (count: number) =>
  withInstallation(async (installation) => {
    await installation.fill(requests(), count);
    const projector = await listen('debtwatch', 'projector', installation.env);
    await installation.folded();
    await projector.stop();
    const gateway = await listen('debtwatch', 'gateway', installation.env);
    await gateway.ready();
    const token = await installation.runtime.tokens.create({
      tenant,
      role: 'reader',
      name: 'search',
    });

    async function find(n: number, text: string): Promise<number> {
      const startMs = performance.now();
      const answer = await fetch(`${gateway.url}/v1/sessions?q=${text}`, {
        headers: { authorization: `Bearer ${token}` },
      });
      if (!(await answer.text()).includes(idOf(n)))
        throw new Error(`"${text}" did not find its session`);
      return performance.now() - startMs;
    }
    async function median(textOf: (n: number) => string): Promise<number> {
      const times: number[] = [];
      for (let n = 0; n < count; n += count / searches) times.push(await find(n, textOf(n)));
      return quantile(times, 0.5);
    }
    const firstMs = await find(0, idOf(0));
    const times = {
      firstMs,
      idMs: await median((n) => idOf(n).slice(0, 8)),
      titleMs: await median(ticketOf),
    };
    await gateway.stop();
    return times;
  });

export const search: Figure = async () => {
  const [few, many] = [await among(10_000), await among(100_000)];
  const figure = (by: string) => `A search by ${by} among 100,000 sessions, against 10,000`;
  return {
    rows: [
      compared(figure('id'), 'ms', many.idMs, few.idMs, { most: 3 }),
      compared(figure('title'), 'ms', many.titleMs, few.titleMs, { most: 3 }),
      {
        ...stated(
          'The first search of a gateway that has only just started',
          `${number(many.firstMs)} ms`,
        ),
        baseline: `${number(few.firstMs)} ms`,
      },
    ],
  };
};
