import { expect, onTestFinished } from 'vitest';
import { keys } from '../../lib/state/sessions/layout.ts';
import { api, openRuntime, serve, until } from '../servers/index.ts';

/** A session with a critical incident, its evidence, and a timeline of several pages and two parts. */
export const story = (filler = 40) => [
  { type: 'user.message', text: 'Drain the invoice queue' },
  { type: 'hypothesis.declared', hypothesis: 'h', statement: 'The lock is free' },
  { id: 'probe', type: 'evidence.recorded', content: 'held by job 7' },
  ...Array.from({ length: filler }, (_, n) => ({ type: 'agent.message', text: `第 ${n} 行\n` })),
  { type: 'hypothesis.contradicted', hypothesis: 'h', evidence: 'probe' },
  { type: 'action.started', action: 'a', tool: 'bash', input: './drain', dependsOn: ['h'] },
  { type: 'session.ended' },
];

/** Running services in which a session expires a moment after it ends. */
export async function installation(settings) {
  const env = { DEBTWATCH_SESSION_ENDED_MS: '1500', ...settings };
  const server = await serve(['gateway', 'projector'], env);
  const runtime = await openRuntime(env);
  onTestFinished(() => Promise.all([runtime.close(), server.kill()]));
  const grant = { tenant: 'acme', role: 'human', name: 'on-call' } as const;
  const human = api(server.url, await runtime.tokens.create(grant));

  async function isArchived(id) {
    const shards = await runtime.sessions.shards();
    const stubs = shards.map((shard) => shard.fields(keys.state(`acme/${id}`), ['stub']));
    return (await Promise.all(stubs)).flat().some(Boolean);
  }

  /** All that the API says of a session. */
  async function everything(id) {
    const report = await human.report(id, ({ state }) => state === 'expired');
    const timeline = [];
    for (let cursor = '0'; cursor; ) {
      const { body } = await human.get(`/v1/sessions/${id}/timeline?limit=500&cursor=${cursor}`);
      timeline.push(...body.timeline);
      cursor = body.next;
    }
    expect(timeline.map(({ seq }) => seq)).toEqual([...Array(report.events).keys()]);
    const bodyOf = async (path) => (await human.get(`/v1/${path}`)).body;
    const evidence = await bodyOf(`evidence/${report.signals[0].evidence[0].hash}`);
    expect(evidence.content).toBe('held by job 7');
    const lists = [await bodyOf(`incidents?session=${id}`), await bodyOf(`sessions?session=${id}`)];
    return { report, timeline, evidence, lists };
  }

  const archived = (id) => until(() => isArchived(id), `${id} to be archived`);
  return { env, server, runtime, human, isArchived, archived, everything };
}
