import { isDeepStrictEqual } from 'node:util';
import { until } from '../../servers/wait.ts';
import type { Tenant } from './gateway.ts';
import type { Reply, Story } from './stories.ts';

async function sessionOf({ read }: Tenant, session: string) {
  const path = `/v1/sessions/${encodeURIComponent(session)}`;
  // The timeline is read first, so that the report covers all of it.
  const page = await read(`${path}/timeline?limit=500`);
  const report = await read(path);
  return report && page && { report, events: page.timeline.map(({ event }) => event) };
}

const ofType = (events, wanted: string) => events.filter(({ type }) => type === wanted);
const lastWordsOf = ({ replies }) => (replies.at(-1) as Reply).text.trim();

async function differences(tenant: Tenant, session: string, story: Story): Promise<string[]> {
  const found = await sessionOf(tenant, session);
  if (!found) return [`there is no session ${session}`];
  const { report, events } = found;
  const notifying = report.signals.filter(({ mode }) => mode === 'notify');
  const admitted = report.memories.filter(({ verdict }) => verdict === 'admitted');
  const said = ofType(events, 'agent.message').map(({ text }) => text.trim());
  const lastWords = story.turns.map(lastWordsOf);
  const afterLastWords = events.slice(events.findLastIndex(({ type }) => type === 'agent.message'));
  const checks = {
    signals: [[...new Set(notifying.map(({ kind }) => kind))].sort(), story.signals],
    prompts: [
      ofType(events, 'user.message').map(({ text }) => text),
      story.turns.map(({ prompt }) => prompt),
    ],
    'last words': [[...new Set(said.filter((text) => lastWords.includes(text)))], lastWords],
    'calls started': [ofType(events, 'action.started').length, story.actions],
    'calls finished': [ofType(events, 'action.finished').length, story.actions],
    'turn ended': [afterLastWords.some(({ type }) => type.endsWith('.ended')), true],
    'lost events': [ofType(events, 'events.dropped').length, 0],
    admitted: [
      [...new Set(admitted.map(({ text }) => text))],
      story.admitted ? [story.admitted] : [],
    ],
  };
  if (story.admitted) {
    const { memories } = await tenant.read('/v1/memories/review');
    const waiting = memories.filter((memory) => memory.session === session);
    checks['review items beyond one'] = [waiting.slice(1).map(({ text }) => text), []];
  }
  if (story.delegated) {
    const [task] = ofType(events, 'task.started');
    const child = task && (await sessionOf(tenant, task.delegatedTo));
    checks["subagent's parent"] = [child?.report.parent, session];
    checks["subagent's calls"] = [ofType(child?.events ?? [], 'action.finished').length, 1];
    checks['tasks finished'] = [ofType(events, 'task.finished').length, 1];
  }
  return Object.entries(checks)
    .filter(([, [got, wanted]]) => !isDeepStrictEqual(got, wanted))
    .map(
      ([what, [got, wanted]]) => `${what}: ${JSON.stringify(got)}, not ${JSON.stringify(wanted)}`,
    );
}

/** How the session differs from the story, once Debtwatch has had time to take it in. Empty if all is well. */
export async function faultsOf(tenant: Tenant, session: string, story: Story, waitMs: number) {
  let faults = ['the gateway did not answer'];
  const holds = async () => {
    faults = await differences(tenant, session, story);
    return faults.length === 0;
  };
  await until(holds, story.name, waitMs).catch(() => {});
  return faults;
}

/** The session's events, one a line, for whoever has to find out why a story failed. */
export async function timelineOf(tenant: Tenant, session: string): Promise<string[]> {
  const { events = [] } = (await sessionOf(tenant, session)) ?? {};
  return events.map(
    ({ type, id: _id, session: _session, agent: _agent, source: _source, at: _at, ...rest }) =>
      `${type} ${JSON.stringify(rest)}`.slice(0, 300),
  );
}
