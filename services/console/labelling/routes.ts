import { Readable } from 'node:stream';
import type { FastifyInstance, FastifyRequest } from 'fastify';
import { z } from 'zod';
import { kindNames } from '../../../lib/core/signals.ts';
import { limits as eventLimits } from '../../../lib/events/limits.ts';
import { bodyOf, callerOf, HttpError, tenantOf } from '../../../lib/state/requests.ts';
import type { Role } from '../../../lib/state/roles.ts';
import type { Runtime } from '../../../lib/state/runtime.ts';
import { type BlindEpisode, blinded } from './blind.ts';
import { draw, wasAdvised } from './draw.ts';
import { exportLines } from './export.ts';
import { type Episode, LabelStore } from './store.ts';

const answer = z.object({
  episode: z.string().max(eventLimits.idChars),
  faults: z.array(z.enum(kindNames)).nullable(),
});

/** One episode in three goes to a second labeller, which is what agreement is measured on. */
const labelsWanted = ({ episode }: Episode) =>
  Number.parseInt(episode.slice(-4), 16) % 3 === 0 ? 2 : 1;

/** The first of the episodes that can still be shown. Ids are hashes, so their order mixes the strata. */
async function firstOf(store: LabelStore, episodes: Episode[]): Promise<BlindEpisode | undefined> {
  for (const episode of episodes.toSorted(
    (a, b) => a.draw.id.localeCompare(b.draw.id) || a.episode.localeCompare(b.episode),
  )) {
    const head = await store.headOf(episode);
    if (!head || wasAdvised(head)) continue;
    const events = await store.events(episode.session, 0, episode.span.to);
    return blinded(episode.episode, events, episode.span);
  }
  return undefined;
}

export function labellingRoutes(runtime: Runtime, app: FastifyInstance): void {
  async function open(request: FastifyRequest, ...roles: Role[]) {
    const caller = await callerOf(runtime.tokens, request, ...roles);
    if (caller.agent !== undefined)
      throw new HttpError(403, 'labels span a tenant’s agents, and the token is bound to one');
    return { by: caller.name, store: new LabelStore(runtime, tenantOf(caller, request)) };
  }

  app.post('/console/api/episodes/next', async (request) => {
    const { by, store } = await open(request, 'human');
    const [episodes, labels] = await Promise.all([store.episodes(), store.labels()]);
    const counts = new Map<string, number>();
    for (const { episode } of labels) counts.set(episode, (counts.get(episode) ?? 0) + 1);
    const mine = new Set(labels.filter((label) => label.by === by).map(({ episode }) => episode));
    const unseen = episodes.filter(({ episode }) => !mine.has(episode));
    const next =
      (await firstOf(
        store,
        unseen.filter((episode) => (counts.get(episode.episode) ?? 0) < labelsWanted(episode)),
      )) ??
      (await firstOf(store, await draw(store, episodes))) ??
      (await firstOf(store, unseen));
    return { next, yours: mine.size, all: labels.length };
  });

  app.post('/console/api/labels', async (request, reply) => {
    const { by, store } = await open(request, 'human');
    const { episode, faults } = await bodyOf(request, answer);
    if (!(await store.episode(episode))) throw new HttpError(404, 'there is no such episode');
    const label = {
      episode,
      by,
      at: new Date().toISOString(),
      faults: faults && [...new Set(faults)],
    };
    await store.addLabel(label);
    return reply.code(201).send(label);
  });

  app.get('/console/api/labels', async (request, reply) => {
    const { store } = await open(request, 'human', 'reader');
    const text = Readable.from(exportLines(store), { highWaterMark: 1 }).map(
      (line) => `${JSON.stringify(line)}\n`,
    );
    return reply.type('application/jsonl; charset=utf-8').send(text);
  });
}
