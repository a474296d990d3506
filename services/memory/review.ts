import { randomUUID } from 'node:crypto';
import type { FastifyInstance, FastifyRequest } from 'fastify';
import { z } from 'zod';
import { limits } from '../../lib/events/limits.ts';
import { redactText } from '../../lib/events/redaction.ts';
import type { Role } from '../../lib/state/directory/tokens.ts';
import type { MemoryReader, MemoryShards } from '../../lib/state/memories/reader.ts';
import {
  bodyOf,
  callerOf,
  checked,
  HttpError,
  scopeOf,
  tenantOf,
} from '../../lib/state/requests.ts';
import type { Runtime } from '../../lib/state/runtime.ts';
import { list, pageQuery } from '../../lib/state/sessions/lists.ts';
import type { Codec } from '../../lib/state/wire/codec.ts';
import type { Decision, MemoryRecord } from '../../lib/state/wire/memory.ts';
import type { Answers } from './answers.ts';
import { isSettled } from './decisions.ts';
import { detailView, entryView, memoryView } from './views.ts';

const listQuery = pageQuery.extend({ agent: z.string().optional() });
const decisionBody = z.object({
  reason: z.string().max(limits.statementChars).nullish(),
  version: z.int().positive().optional(),
});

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
    index: 'review' | 'audit',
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
    const memory = await rows.get('memory', (request.params as { id: string }).id);
    if (!memory || (caller.agent ?? memory.agent) !== memory.agent)
      throw new HttpError(404, 'there is no such memory');
    return { caller, rows, memory };
  }

  async function decide(request: FastifyRequest, decision: Decision) {
    const { caller, rows, memory } = await named(request, 'human');
    const { reason, version = memory.version } = await bodyOf(request, decisionBody);
    const { id, verdict } = memory;
    if (isSettled(memory, decision)) return { id, verdict, reason: memory.reason };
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
      return memory && memoryView(rows.tenant, memory);
    });
    return { memories: items, next };
  });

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

  for (const decision of ['approve', 'reject', 'restore'] as const) {
    app.post(`/v1/memories/:id/${decision}`, (request) => decide(request, decision));
  }
  app.delete('/v1/memories/:id', (request) => decide(request, 'delete'));
}
