import { type Costs, markdown, number } from './figure.ts';
import { usual } from './fleet.ts';

const assumed = {
  eventsPerMinute: 6,
  busyShare: 0.25,
  load: 0.5,
  auditedShare: 0.05,
  auditDays: 90,
  retentionDays: 7,
  copies: 3,
};

function bytes(count: number): string {
  const power = Math.min(Math.max(Math.floor(Math.log10(count) / 3), 2), 5);
  return `${number(count / 1000 ** power, 2)} ${['MB', 'GB', 'TB', 'PB'][power - 2]}`;
}

/** What fleets of several sizes need, from the measured costs. */
export function sizing(costs: Costs): string {
  const { eventsPerMinute, busyShare, load, auditedShare, auditDays, retentionDays, copies } =
    assumed;
  const { liveBytes, stubBytes, archiveBytes } = costs;
  const agentsPerThread = (costs.projectorRate * load * 60) / eventsPerMinute;
  const rows = [1000, 10_000, 100_000, 1_000_000].map((agents) => {
    const peakRate = (agents * eventsPerMinute) / 60;
    const eventsPerDay = peakRate * busyShare * 86_400;
    const replicas = (rate: number) => Math.max(2, Math.ceil(peakRate / (rate * load)));
    const projectors = replicas(costs.projectorRate);
    const endedSessions = (peakRate * 3600) / usual.length;
    const audited = (eventsPerDay / usual.length) * auditedShare * auditDays;
    return [
      number(agents),
      number(peakRate),
      `${12 * Math.ceil(projectors / 3)}`,
      `${replicas(costs.gatewayRate)}`,
      `${projectors}`,
      `${Math.ceil((peakRate * costs.redisCpuMsPerEvent) / 1000 / load)}`,
      bytes((agents / 2 + endedSessions) * liveBytes),
      bytes(audited * stubBytes),
      bytes(audited * archiveBytes),
      bytes(eventsPerDay * retentionDays * costs.recordBytes * copies),
    ];
  });
  const head = [
    'Agents',
    'Peak events/s',
    'Partitions',
    'Gateways',
    'Projector threads',
    'Redis cores',
    'Redis, live',
    'Redis, audit',
    'Archive',
    'Kafka disk',
  ];
  return `${markdown([head, ...rows])}

- At the peak every agent is at work and sends ${eventsPerMinute} events a minute. A day averages ${100 * busyShare}% of the peak.
- A gateway, a projector's thread or a Redis core runs at ${100 * load}% of its measured rate. A thread then serves ${number(agentsPerThread, 2)} agents, which is ${number(agentsPerThread / costs.projectorCores, 2)} a core.
- There are at least two replicas of each service, and four partitions to a thread, in twelves.
- A session has ${usual.length} events. Live: each agent's session, half done, and those that ended in the last hour.
- Audit: ${100 * auditedShare}% of sessions have an incident or a memory, and stay for ${auditDays} days. With no archive, each keeps its live size in Redis.
- Kafka keeps ${copies} copies of ${number(costs.recordBytes)} bytes an event for ${retentionDays} days, uncompressed.`;
}
