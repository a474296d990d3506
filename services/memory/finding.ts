import type { FastifyInstance, FastifyRequest } from 'fastify';
import { z } from 'zod';
import { limits as eventLimits } from '../../lib/events/limits.ts';
import { holdsSecret, redactText } from '../../lib/events/redaction.ts';
import { limits as sdkLimits } from '../../lib/sdk/limits.ts';
import { limits as stateLimits } from '../../lib/state/limits.ts';
import type { MemoryReader, MemoryShards } from '../../lib/state/memories/reader.ts';
import { anyone, audiencesOf, everyone } from '../../lib/state/memories/rows.ts';
import { bodyOf, callerOf, checked, HttpError, tenantOf } from '../../lib/state/requests.ts';
import { roles } from '../../lib/state/roles.ts';
import type { Runtime } from '../../lib/state/runtime.ts';
import { limits } from './limits.ts';
import { search } from './search.ts';
import { foundView } from './views.ts';

const name = z.string().max(eventLimits.idChars).optional();
const lookupBody = z.object({
  texts: z.array(z.string()).max(sdkLimits.judgedTexts),
  user: name,
  agent: name,
});
const searchQuery = z.object({
  q: z.string().max(eventLimits.statementChars).default(''),
  user: name,
  agent: name,
  limit: z.coerce.number().int().min(1).max(stateLimits.pageItems).default(20),
  cursor: z.coerce.number().int().min(0).max(limits.searchedMemories).default(0),
});

/** Only the very text counts as admitted. Any spelling of it counts as retracted, unless that spelling is admitted. */
async function lookUp(rows: MemoryReader, audiences: string[], text: string) {
  const admitted = !holdsSecret(text) && (await rows.admitted(audiences, text));
  if (admitted) return { id: admitted.id, verdict: 'admitted' };
  const [retracted, veto, withheld] = await Promise.all([
    rows.twin('retracted', audiences, text),
    rows.looseVeto([everyone, ...audiences], text),
    rows.withheld(audiences, text),
  ]);
  const id = retracted?.id ?? veto?.id ?? withheld;
  return { id, verdict: id && 'retracted' };
}

/** The routes by which agents find memories. */
export function findingRoutes(
  { tokens }: Runtime,
  app: FastifyInstance,
  shards: MemoryShards,
): void {
  async function reader(request: FastifyRequest) {
    const caller = await callerOf(tokens, request, ...roles);
    const rows = await shards.of(tenantOf(caller, request));
    const audiences = (named: { user?: string; agent?: string }) => {
      if (named.agent && (caller.agent ?? named.agent) !== named.agent) {
        const why = `agent: the token is bound to the agent ${JSON.stringify(caller.agent)}`;
        throw new HttpError(403, why, { field: 'agent' });
      }
      return audiencesOf(named);
    };
    return { rows, audiences };
  }

  app.post('/v1/memories/lookup', async (request) => {
    const { rows, audiences } = await reader(request);
    const { texts, ...named } = await bodyOf(request, lookupBody);
    const whose = named.user || named.agent ? audiences(named) : [anyone];
    const results = texts.map(async (text) => ({
      text,
      ...(await lookUp(rows, whose, redactText(text))),
    }));
    return { results: await Promise.all(results) };
  });

  app.get('/v1/memories', async (request) => {
    const { rows, audiences } = await reader(request);
    const { q, limit, cursor, ...named } = checked(searchQuery, request.query);
    const end = cursor + limit;
    const found = await search(rows, audiences(named), q, end + 1);
    const more = found.length > end && end <= limits.searchedMemories;
    return { memories: found.slice(cursor, end).map(foundView), next: more ? `${end}` : undefined };
  });
}
