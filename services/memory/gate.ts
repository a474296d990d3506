import { randomUUID } from 'node:crypto';
import type { FastifyInstance, FastifyRequest } from 'fastify';
import { z } from 'zod';
import { storedId, unfitMemory } from '../../lib/core/memory/notices.ts';
import { type EventOf, eventFields } from '../../lib/events/events.ts';
import { limits as eventLimits } from '../../lib/events/limits.ts';
import { redactText } from '../../lib/events/redaction.ts';
import { normalise } from '../../lib/events/text.ts';
import { limits as sdkLimits } from '../../lib/sdk/limits.ts';
import { currentRules } from '../../lib/state/directory/applied-rules.ts';
import type { Token } from '../../lib/state/directory/tokens.ts';
import { senders } from '../../lib/state/intake.ts';
import { limits as stateLimits } from '../../lib/state/limits.ts';
import type { MemoryShards } from '../../lib/state/memories/reader.ts';
import { anyone, audiencesOf } from '../../lib/state/memories/rows.ts';
import { bodyOf, callerOf, checked, HttpError, tenantOf } from '../../lib/state/requests.ts';
import type { Runtime } from '../../lib/state/runtime.ts';
import type { Answers } from './answers.ts';
import { search } from './search.ts';
import { foundView } from './views.ts';

const { memory: id, text, basis } = eventFields['memory.requested'];
const texts = z.array(z.string()).max(sdkLimits.judgedTexts);
const name = z.string().max(eventLimits.idChars).optional();
const requestBody = z.object({
  session: id,
  agent: id,
  text,
  basis: basis.nullable(),
  memory: id.nullish(),
});
const gateBody = z.object({ session: id, agent: id, texts });
const lookupBody = z.object({ texts, user: name, agent: name });
const searchQuery = z.object({
  q: z.string().max(eventLimits.statementChars).default(''),
  user: name,
  agent: name,
  limit: z.coerce.number().int().min(1).max(stateLimits.pageItems).default(20),
});

type Asked = Pick<EventOf<'memory.requested'>, 'session' | 'agent' | 'text' | 'basis'> & {
  memory?: string;
};

/** The routes by which agents save and find memories. */
export function gateRoutes(
  runtime: Runtime,
  app: FastifyInstance,
  shards: MemoryShards,
  answers: Answers,
): void {
  const { tokens, intake, directory } = runtime;

  /** A request is an event, so it is judged after all that its session published before it. */
  async function judge(caller: Token, tenant: string, asked: Asked[]) {
    const events = asked.map((fields): EventOf<'memory.requested'> => {
      const request = randomUUID();
      return {
        ...fields,
        id: request,
        memory: fields.memory ?? request.slice(-12),
        type: 'memory.requested',
        source: 'agent',
      };
    });
    const heard = await answers.to(
      events.map((event) => event.id),
      () => intake.accept(caller, tenant, events),
    );
    return asked.map(({ session, text }, i) => {
      const reason = 'No verdict came in time, so it is not admitted. Ask again.';
      return (
        heard[i] ?? {
          id: storedId({ tenant, id: session }, normalise(redactText(text))),
          verdict: 'held',
          reason,
        }
      );
    });
  }

  async function reader(request: FastifyRequest) {
    const caller = await callerOf(tokens, request);
    const rows = await shards.of(tenantOf(caller, request));
    const audiences = (named: { user?: string; agent?: string }) => {
      if (named.agent && (caller.agent ?? named.agent) !== named.agent)
        throw new HttpError(
          403,
          `agent: the token is bound to the agent ${JSON.stringify(caller.agent)}`,
          { field: 'agent' },
        );
      return audiencesOf(named);
    };
    return { rows, audiences };
  }

  app.post('/v1/memories', async (request) => {
    const caller = await callerOf(tokens, request, ...senders);
    const tenant = tenantOf(caller, request);
    const { memory, basis, ...asked } = await bodyOf(request, requestBody);
    return (
      await judge(caller, tenant, [
        { ...asked, basis: basis ?? undefined, memory: memory ?? undefined },
      ])
    )[0];
  });

  app.post('/v1/memories/gate', async (request) => {
    const caller = await callerOf(tokens, request, ...senders);
    const tenant = tenantOf(caller, request);
    const { session, agent, texts } = await bodyOf(request, gateBody);
    const fit = [...new Set(texts)].filter((given) => text.safeParse(given).success);
    const [verdicts, rules] = await Promise.all([
      judge(
        caller,
        tenant,
        fit.map((text) => ({ session, agent, text })),
      ),
      currentRules(directory),
    ]);
    const byText = new Map(fit.map((text, i) => [text, verdicts[i]]));
    const results = texts.map((text) => ({ text, ...(byText.get(text) ?? unfitMemory) }));
    // An agent names itself, so its name can tighten the gate, and only a token that is bound to it can loosen it.
    const mode =
      rules.for(tenant, agent).memoryGate === 'audit'
        ? rules.for(tenant, caller.agent ?? '').memoryGate
        : 'enforce';
    return {
      allowed: mode === 'audit' || results.every(({ verdict }) => verdict === 'admitted'),
      mode,
      results,
    };
  });

  app.post('/v1/memories/lookup', async (request) => {
    const { rows, audiences } = await reader(request);
    const { texts, ...named } = await bodyOf(request, lookupBody);
    const whose = named.user || named.agent ? audiences(named) : [anyone];
    const results = texts.map(async (text) => {
      const stored = redactText(text);
      const memory =
        (await rows.twin('admitted', whose, stored)) ??
        (await rows.twin('retracted', whose, stored));
      if (memory) return { text, id: memory.id, verdict: memory.verdict };
      const id = await rows.withheld(whose, stored);
      return { text, id, verdict: id && 'retracted' };
    });
    return { results: await Promise.all(results) };
  });

  app.get('/v1/memories', async (request) => {
    const { rows, audiences } = await reader(request);
    const { q, limit, ...named } = checked(searchQuery, request.query);
    return { memories: (await search(rows, audiences(named), q, limit)).map(foundView) };
  });
}
