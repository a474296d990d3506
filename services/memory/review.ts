import { randomUUID } from 'node:crypto';
import type { FastifyInstance, FastifyRequest } from 'fastify';
import { z } from 'zod';
import { limits } from '../../lib/events/limits.ts';
import { redactText } from '../../lib/events/redaction.ts';
import { wordsOf } from '../../lib/reading/memory/terms.ts';
import type { Token } from '../../lib/state/directory/tokens.ts';
import type { MemoryReader, MemoryShards } from '../../lib/state/memories/reader.ts';
import {
  bodyOf,
  callerOf,
  checked,
  HttpError,
  scopeOf,
  tenantOf,
} from '../../lib/state/requests.ts';
import type { Role } from '../../lib/state/roles.ts';
import type { Runtime } from '../../lib/state/runtime.ts';
import { list, pageQuery } from '../../lib/state/sessions/lists.ts';
import type { Codec } from '../../lib/state/wire/codec.ts';
import type { Decision, MemoryRecord } from '../../lib/state/wire/memory.ts';
import type { Answers } from './answers.ts';
import { conflictWith, isSettled, latestEntry } from './decisions.ts';
import { limits as ownLimits } from './limits.ts';
import { wordsIn } from './search.ts';
import { detailView, entryView, historyOf, itemView, memoryView } from './views.ts';

const listQuery = pageQuery.extend({ agent: z.string().optional() });
const wordsQuery = z.object({ q: z.string().max(limits.statementChars).default('') });
const versionQuery = z.object({ version: z.coerce.number().int().positive().optional() });
const decisionBody = z.object({
  reason: z.string().max(limits.statementChars).nullish(),
  version: z.int().positive().optional(),
});

const isVisible = (caller: Token, { agent }: { agent: string }) =>
  (caller.agent ?? agent) === agent;

/** The routes by which people see and govern memories. */
export function reviewRoutes(
  { tokens, log }: Runtime,
  app: FastifyInstance,
  shards: MemoryShards,
  answers: Answers,
  codec: Codec,
): void {
  async function page<Item>(
    request: FastifyRequest,
    index: 'review' | 'audit' | 'retracted' | 'rejected',
    fetch: (rows: MemoryReader, name: string) => Promise<Item | undefined>,
  ) {
    const caller = await callerOf(tokens, request, 'reader', 'human');
    const { agent: named, cursor, limit } = checked(listQuery, request.query);
    const { items, next } = await list(await shards.shards(), {
      index,
      scope: scopeOf(caller, request),
      after: cursor,
      limit,
      wanted: ([, , agent]) => (named || agent) === agent && (caller.agent ?? agent) === agent,
      fetch: async ([tenant, , , name = '']) => fetch(await shards.of(tenant), name),
    });
    return { items, next: next?.join('.') };
  }

  async function named(request: FastifyRequest, ...roles: Role[]) {
    const caller = await callerOf(tokens, request, ...roles);
    const rows = await shards.of(tenantOf(caller, request));
    const { id } = request.params as { id: string };
    const memory = await rows.get('memory', id);
    if (memory && isVisible(caller, memory)) return { caller, rows, memory };
    const last = memory ? undefined : await latestEntry(rows, id);
    const why = last && isVisible(caller, last) ? ` any more: ${last.reason}` : '';
    throw new HttpError(404, `there is no such memory${why}`);
  }

  async function decide(request: FastifyRequest, decision: Decision) {
    const { caller, rows, memory } = await named(request, 'human');
    const { reason, version: seen = checked(versionQuery, request.query).version } = await bodyOf(
      request,
      decisionBody,
    );
    const { id, verdict, version } = memory;
    const latest = await latestEntry(rows, id);
    // Without a version, nothing shows that the caller knows of a rejection, unless it is their own.
    const isOwnRejection = latest?.change === 'rejected' && latest.by === caller.name;
    const isUnaware =
      seen === undefined && decision === 'approve' && memory.vetoed && !isOwnRejection;
    if ((seen ?? version) !== version || isSettled(memory, decision) || isUnaware)
      throw new HttpError(409, conflictWith(latest), { latest: latest && entryView(latest) });
    if (decision === 'restore' && verdict === 'held')
      throw new HttpError(409, 'a held memory is approved, not restored');
    if (decision === 'approve' && verdict === 'retracted')
      throw new HttpError(409, 'a retracted memory is restored, not approved');

    const { tenant } = rows;
    const message = {
      type: 'memory.decided',
      ...{ tenant, id, version, decision, by: caller.name },
      reason: redactText(reason?.trim() ?? ''),
      request: randomUUID(),
    } satisfies MemoryRecord;
    const [answer] = await answers.to([message.request], () =>
      log.append('memory', [{ key: tenant, value: codec.encode(message) }]),
    );
    if (!answer)
      throw new HttpError(
        503,
        'the decision is on the log, but has not been carried out yet; look again',
      );
    if (answer.verdict === 'outdated') throw new HttpError(409, answer.reason);
    return answer;
  }

  app.get('/v1/memories/review', async (request) => {
    const { items, next } = await page(request, 'review', async (rows, id) => {
      const memory = await rows.get('memory', id);
      return memory && itemView(rows, memory);
    });
    return { memories: items, next };
  });

  for (const verdict of ['retracted', 'rejected'] as const) {
    app.get(`/v1/memories/${verdict}`, async (request) => {
      const words = wordsOf(checked(wordsQuery, request.query).q).slice(0, ownLimits.searchWords);
      const { items, next } = await page(request, verdict, async (rows, id) => {
        const memory = await rows.get('memory', id);
        const matches = memory && wordsIn(memory.text, words) === words.length;
        return matches ? memoryView(rows.tenant, memory) : undefined;
      });
      return { memories: items, next };
    });
  }

  app.get('/v1/memories/audit', async (request) => {
    const { items, next } = await page(request, 'audit', async (rows, name) => {
      const entry = await rows.get('memory-verdict', name);
      return (
        entry && {
          tenant: rows.tenant,
          ...entryView(entry),
          text: (await rows.get('memory', entry.id))?.text,
        }
      );
    });
    return { verdicts: items, next };
  });

  app.get('/v1/memories/:id', async (request) => {
    const { caller, rows, memory } = await named(request, 'reader', 'human');
    return detailView(rows, memory, caller.agent);
  });

  app.get<{ Params: { id: string } }>('/v1/memories/:id/history', async (request) => {
    const caller = await callerOf(tokens, request, 'reader', 'human');
    const all = await historyOf(await shards.of(tenantOf(caller, request)), request.params.id);
    return { history: all.filter((entry) => isVisible(caller, entry)) };
  });

  for (const decision of ['approve', 'reject', 'restore'] as const) {
    app.post(`/v1/memories/:id/${decision}`, (request) => decide(request, decision));
  }
  app.delete('/v1/memories/:id', (request) => decide(request, 'delete'));
}
