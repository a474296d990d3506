import { Agent, request } from 'node:http';
import { text } from 'node:stream/consumers';
import { listen } from './child.ts';
import { compared, type Figure, medians, number, stated } from './figure.ts';
import { fleet, take, usual } from './fleet.ts';
import { type Installation, tenant, withInstallation } from './installation.ts';

const agent = new Agent({ keepAlive: true });

export const tokenFor = ({ runtime }: Installation, role: 'hook' | 'agent') =>
  runtime.tokens.create({ tenant, role, name: role });

/** Lighter than `fetch`, which matters because the sender shares the processors. With no answer, `status` is the error's code. */
export function send(url: string, token: string, body: Buffer | string, type = 'application/json') {
  const headers = { authorization: `Bearer ${token}`, 'content-type': type };
  return new Promise<{ status: number | string; answer: string }>((resolve) => {
    const fail = (error: NodeJS.ErrnoException) =>
      resolve({ status: error.code ?? error.name, answer: '' });
    request(url, { method: 'POST', agent, headers }, (response) =>
      text(response).then((answer) => resolve({ status: response.statusCode ?? 0, answer }), fail),
    )
      .on('error', fail)
      .end(body);
  });
}

/** As `send`, where anything but a success is an error. */
export async function post(...request: Parameters<typeof send>): Promise<string> {
  const { status, answer } = await send(...request);
  if (Number(status) < 300) return answer;
  throw new Error(`${request[0]} answered ${status} ${answer}`);
}

const [senders, requestEvents, warmRequests, timedRequests] = [8, 100, 300, 1000];

export const gateway: Figure = () =>
  withInstallation(async (installation) => {
    const token = await tokenFor(installation, 'hook');
    const events = fleet(usual);
    const bodies = Array.from({ length: warmRequests + timedRequests }, () =>
      Buffer.from(JSON.stringify(take(events, requestEvents))),
    );
    const logged = async () =>
      (await installation.runtime.log.bounds('events')).reduce((sum, { end }) => sum + end, 0);

    async function load(program: 'debtwatch' | 'bare', role: string) {
      const server = await listen(program, role, installation.env);
      await server.ready();
      const send = (queue: Iterable<Buffer>) =>
        Promise.all(
          Array.from({ length: senders }, async () => {
            for (const body of queue) await post(`${server.url}/v1/events`, token, body);
          }),
        );
      await send(bodies.slice(0, warmRequests).values());
      const [before, { cpuMs }, startMs] = [
        await logged(),
        await server.usage(),
        performance.now(),
      ];
      await send(bodies.slice(warmRequests).values());
      const count = timedRequests * requestEvents;
      const run = {
        ms: (performance.now() - startMs) / count,
        cpuMs: ((await server.usage()).cpuMs - cpuMs) / count,
      };
      await server.stop();
      if ((await logged()) - before < count)
        throw new Error(`${program} ${role} accepted events that are not on the log`);
      return run;
    }

    const [bare, ours] = await medians(
      () => load('bare', 'produce'),
      () => load('debtwatch', 'gateway'),
    );
    return {
      rows: [
        compared(
          'Gateway, against a handler that only parses and produces',
          'events/s',
          1000 / ours.ms,
          1000 / bare.ms,
          {
            least: 0.6,
          },
        ),
        {
          ...stated('Its processor time an event', `${number(1000 * ours.cpuMs)} µs`),
          baseline: `${number(1000 * bare.cpuMs)} µs`,
        },
      ],
      costs: { gatewayRate: 1000 / ours.ms },
    };
  });
