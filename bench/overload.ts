import { listen } from './child.ts';
import { type Figure, number, stated } from './figure.ts';
import { fleet, take, usual } from './fleet.ts';
import { send, tokenFor } from './gateway.ts';
import { withInstallation } from './installation.ts';

const [senders, requestsEach, requestEvents] = [400, 3, 500];

/** How requests ended, such as "202: 40, 503: 2". */
export function outcomesOf(statuses: (number | string)[]): string {
  const counts = new Map<number | string, number>();
  for (const status of statuses.toSorted()) counts.set(status, (counts.get(status) ?? 0) + 1);
  return [...counts].map(([status, count]) => `${status}: ${number(count, 9)}`).join(', ');
}

/** Far more at once than one gateway can take. Each request has to get an answer that tells its sender what to do. */
export const overload: Figure = () =>
  withInstallation(async (installation) => {
    const token = await tokenFor(installation, 'hook');
    const body = Buffer.from(JSON.stringify(take(fleet(usual), requestEvents)));
    const gateway = await listen('debtwatch', 'gateway', installation.env);
    await gateway.ready();
    const statuses: (number | string)[] = [];
    const sender = async () => {
      for (let n = 0; n < requestsEach; n++)
        statuses.push((await send(`${gateway.url}/v1/events`, token, body)).status);
    };
    await Promise.all(Array.from({ length: senders }, sender));
    await gateway.stop();
    const figure = `Answers to ${senders} senders of ${requestEvents} events at once`;
    const met = statuses.every((status) => [202, 429, 503].includes(Number(status)));
    return { rows: [{ ...stated(figure, outcomesOf(statuses)), target: '202, 429 or 503', met }] };
  });
