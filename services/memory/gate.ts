import { randomUUID } from 'node:crypto';
import type { FastifyInstance } from 'fastify';
import { z } from 'zod';
import { storedId, unfitMemory } from '../../lib/core/memory/notices.ts';
import { type EventOf, eventFields } from '../../lib/events/events.ts';
import { holdsSecret, redactText } from '../../lib/events/redaction.ts';
import { normalise } from '../../lib/events/text.ts';
import { isSameText, oneLine } from '../../lib/reading/memory/wording.ts';
import { limits as sdkLimits } from '../../lib/sdk/limits.ts';
import { currentRules } from '../../lib/state/directory/applied-rules.ts';
import type { Token } from '../../lib/state/directory/tokens.ts';
import type { MemoryShards } from '../../lib/state/memories/reader.ts';
import { bodyOf, callerOf, mayRead, tenantOf } from '../../lib/state/requests.ts';
import { senders } from '../../lib/state/roles.ts';
import type { Runtime } from '../../lib/state/runtime.ts';
import type { Answer } from '../../lib/state/wire/memory.ts';
import type { Answers } from './answers.ts';
import { limits } from './limits.ts';
import { Offers } from './offers.ts';
import { afterTracedWords } from './traced-words.ts';
import { requestId, writeId } from './writes.ts';

const { memory: id, text, basis } = eventFields['memory.requested'];
const requestBody = z.object({
  session: id,
  agent: id,
  text,
  basis: basis.nullable(),
  memory: id.nullish(),
});
const gateBody = z.object({
  session: id,
  agent: id,
  texts: z.array(z.string()).max(sdkLimits.judgedTexts),
  write: id.nullish(),
});

/** Who asks, and for which session. */
interface Asker {
  caller: Token;
  tenant: string;
  session: string;
  agent: string;
}
type Asked = Pick<EventOf<'memory.requested'>, 'text' | 'basis'> & { memory?: string };
type Result = Partial<Pick<Answer, 'id' | 'text'>> &
  Pick<Answer, 'verdict' | 'reason'> & { offer?: string };

const late = 'No verdict came in time, so it is not admitted. Ask again.';
const secretMemory = {
  verdict: 'rejected',
  reason:
    'It holds a key, a token or a password. Debtwatch keeps none, so nobody can have stood behind this text. Leave the secret out.',
} as const;

/** Offers and reasons quote the session, so a caller that may not read it gets this instead. */
const unexplained = ({ id, verdict, reason }: Result): Result => ({
  id,
  verdict,
  reason: reason === late ? late : 'The session is another sender’s, so no reason is given.',
});

const offering = (result: Result, offer: string): Result => ({
  ...result,
  offer,
  reason: `${result.reason} These words are admitted, and can be saved as they are: ${JSON.stringify(offer)}`,
});

/** An outside store writes the caller's own text, so another spelling of an admitted one does not pass. */
function exactly(given: string, { text = '', ...result }: Result): Result {
  if (result.verdict !== 'admitted' || isSameText(given, text)) return result;
  const held = {
    id: result.id,
    verdict: 'held',
    reason: 'Nobody stood behind this very text.',
  } as const;
  return text && !holdsSecret(text) ? offering(held, oneLine(text)) : held;
}

/** The routes by which agents save memories. */
export function gateRoutes(
  runtime: Runtime,
  app: FastifyInstance,
  shards: MemoryShards,
  answers: Answers,
): void {
  const { tokens, intake, directory, sessions } = runtime;

  /** A request is an event, so it is judged after all that its session published before it. */
  async function verdictsOn(
    { caller, tenant, session, agent }: Asker,
    asked: (Asked & { memory: string })[],
    write?: string,
  ): Promise<Result[]> {
    const events = asked.map(
      (fields): EventOf<'memory.requested'> => ({
        ...fields,
        ...{ session, agent, type: 'memory.requested', source: 'agent' },
        id: requestId(write),
      }),
    );
    const heard = await answers.to(
      events.map((event) => event.id),
      () => intake.accept(caller, tenant, events),
    );
    return asked.map(({ text }, i) => {
      const id = storedId({ tenant, id: session }, normalise(redactText(text)));
      return heard[i] ?? { id, verdict: 'held', reason: late };
    });
  }

  /** With traces, the user's message can still be on its way when the gate is asked. */
  function judge(asker: Asker, asked: Asked[], write?: string): Promise<Result[]> {
    const named = asked.map((it) => ({ ...it, memory: it.memory ?? randomUUID().slice(-12) }));
    return afterTracedWords(
      runtime,
      asker,
      () => verdictsOn(asker, named, write),
      (results) => results.some(({ verdict, reason }) => verdict === 'held' && reason !== late),
    );
  }

  /** Adds the nearest admitted words to denials, or for a stranger to the session takes all its words out. */
  async function withOffers(
    { caller, tenant, ...asker }: Asker,
    texts: string[],
    results: Result[],
  ): Promise<Result[]> {
    const head = caller.role === 'sender' && (await sessions.head(tenant, asker.session));
    if (head && !mayRead(caller, head)) return results.map(unexplained);
    const denied = results
      .filter(({ verdict, offer, reason }) => verdict !== 'admitted' && !offer && reason !== late)
      .slice(0, limits.offeredTexts);
    const session = denied.length > 0 && (await sessions.session(tenant, asker.session));
    if (!session || !mayRead(caller, session.head)) return results;
    const rules = (await currentRules(directory)).for(tenant, session.head.agent);
    const offers = new Offers(await shards.of(tenant), session, rules);
    return Promise.all(
      results.map(async (result, i) => {
        const offer = denied.includes(result) && (await offers.nearestTo(texts[i] as string));
        return offer ? offering(result, offer) : result;
      }),
    );
  }

  app.post('/v1/memories', async (request) => {
    const caller = await callerOf(tokens, request, ...senders);
    const tenant = tenantOf(caller, request);
    const { session, agent, text, memory, basis } = await bodyOf(request, requestBody);
    const asker = { caller, tenant, session, agent };
    const results = await judge(asker, [
      { text, basis: basis ?? undefined, memory: memory ?? undefined },
    ]);
    return (await withOffers(asker, [text], results))[0];
  });

  app.post('/v1/memories/gate', async (request) => {
    const caller = await callerOf(tokens, request, ...senders);
    const tenant = tenantOf(caller, request);
    const { session, agent, texts, write } = await bodyOf(request, gateBody);
    const asker = { caller, tenant, session, agent };
    const faultOf = (given: string) =>
      !text.safeParse(given).success ? unfitMemory : holdsSecret(given) ? secretMemory : undefined;
    const fit = [...new Set(texts)].filter((given) => !faultOf(given));
    const [heard, rules] = await Promise.all([
      judge(
        asker,
        fit.map((text) => ({ text })),
        writeId(session, write ?? undefined),
      ),
      currentRules(directory),
    ]);
    const verdicts = await withOffers(
      asker,
      fit,
      heard.map((result, i) => exactly(fit[i] as string, result)),
    );
    const byText = new Map(fit.map((text, i) => [text, verdicts[i]]));
    const results = texts.map((text) => ({
      text,
      ...(byText.get(text) ?? faultOf(text) ?? unfitMemory),
    }));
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
}
