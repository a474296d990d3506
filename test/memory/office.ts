import { createServer } from '../../lib/state/server.ts';
import { startGateway } from '../../services/gateway/gateway.ts';
import { startMemory } from '../../services/memory/memory.ts';
import { startProjector } from '../../services/projector/projector.ts';
import { api, openRuntime, until } from '../servers/index.ts';

/** The gateway, a projector and the memory service in this process. Close it afterwards. */
export async function openOffice(env) {
  const runtime = await openRuntime(env);
  const services = new Map();
  const app = createServer(runtime, services);
  for (const [name, start] of Object.entries({ startGateway, startProjector, startMemory }))
    services.set(name, await start(runtime, app));
  const url = await app.listen({ host: '127.0.0.1', port: 0 });
  await until(async () => (await fetch(`${url}/readyz`)).ok);
  async function close() {
    app.server.closeAllConnections();
    await app.close();
    await Promise.all([...services.values()].map((service) => service.stop?.()));
    await runtime.close();
  }
  return {
    runtime,
    url,
    close,
    tenant: (name = `t${crypto.randomUUID()}`) => tenantAt(runtime, url, name),
  };
}

/** One tenant's tokens, and the steps that most memory tests take. */
export async function tenantAt(runtime, url, name) {
  const as = async (role, grant = {}) =>
    api(url, await runtime.tokens.create({ tenant: name, role, name: `the ${role}`, ...grant }));
  const [agent, hook, observer, human] = await Promise.all(
    ['agent', 'hook', 'observer', 'human'].map((role) => as(role)),
  );

  /** On a loaded machine a verdict can be late, and a caller then asks again. */
  const remember = (session, text, fields = {}) =>
    until(async () => {
      const { body } = await agent.post('/v1/memories', {
        session,
        agent: 'coder',
        text,
        ...fields,
      });
      return !body.reason.includes('in time') && body;
    });
  async function cite(sender, session, content, event) {
    const evidence = crypto.randomUUID();
    await sender.send(
      session,
      { id: evidence, type: 'evidence.recorded', content },
      { ...event, evidence },
    );
  }
  const verify = (session, hypothesis, statement) =>
    cite(observer, session, `probe of ${session} passed`, {
      type: 'hypothesis.verified',
      hypothesis,
      statement,
    });
  const memory = (id, condition = (_memory) => true) =>
    until(async () => {
      const { status, body } = await human.get(`/v1/memories/${id}`);
      return status === 200 && condition(body) && body;
    }, `${id} to meet ${condition}`);

  return {
    ...{ name, as, agent, hook, observer, human, remember, verify, memory },
    /** Declares a statement, has it verified and saves it. */
    async learn(session, text, derivedFrom = []) {
      const hypothesis = crypto.randomUUID();
      await agent.send(session, {
        type: 'hypothesis.declared',
        hypothesis,
        statement: text,
        derivedFrom,
      });
      await verify(session, hypothesis, text);
      const { id, verdict, reason } = await remember(session, text);
      if (verdict !== 'admitted') throw new Error(`${verdict}: ${reason}`);
      return { id, text, hypothesis, recall: `recall:${id}` };
    },
    recall: (session, { id, text }) =>
      agent.send(session, { type: 'memory.recalled', memory: id, text }),
    contradict: (sender, session, hypothesis, content = 'probe failed') =>
      cite(sender, session, content, { type: 'hypothesis.contradicted', hypothesis }),
    /** Resolves once the memory service has acted on all that the session sent before. */
    settled: (session) => remember(session, '...'),
    /** Asks the gate about one write, again while a verdict is late. */
    gate: (session, texts, fields = {}) =>
      until(async () => {
        const asked = { session, agent: 'coder', texts, ...fields };
        const { body } = await agent.post('/v1/memories/gate', asked);
        return !body.results.some(({ reason }) => reason.includes('in time')) && body;
      }),
    verdict: (id, wanted) => memory(id, ({ verdict }) => verdict === wanted),
    search: async (query) =>
      (await agent.get(`/v1/memories?${new URLSearchParams(query)}`)).body.memories.map(
        ({ text }) => text,
      ),
    queue: async () => (await human.get('/v1/memories/review')).body.memories.map(({ id }) => id),
    decide: (id, decision, body = {}) => human.post(`/v1/memories/${id}/${decision}`, body),
  };
}
