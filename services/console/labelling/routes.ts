import { Readable } from 'node:stream';
import type { FastifyInstance, FastifyRequest } from 'fastify';
import { z } from 'zod';
import { kindNames } from '../../../lib/core/signals.ts';
import { limits as eventLimits } from '../../../lib/events/limits.ts';
import type { Role } from '../../../lib/state/directory/tokens.ts';
import { bodyOf, callerOf, HttpError, tenantOf } from '../../../lib/state/requests.ts';
import type { Runtime } from '../../../lib/state/runtime.ts';
import { limits } from '../limits.ts';
import { type BlindEpisode, blinded } from './blind.ts';
import { Book, type Episode } from './book.ts';
import { draw, wasAdvised } from './draw.ts';
import { exportLines } from './export.ts';

const answer = z.object({
  episode: z.string().max(eventLimits.idChars),
  faults: z.array(z.enum(kindNames)).nullable(),
});

/** One episode in three goes to a second labeller, which is what agreement is measured on. */
const labelsWanted = ({ episode }: Episode) =>
  Number.parseInt(episode.slice(-4), 16) % 3 === 0 ? 2 : 1;

/** The first of the episodes that can still be shown. Ids are hashes, so their order mixes the strata. */
async function firstOf(book: Book, episodes: Episode[]): Promise<BlindEpisode | undefined> {
  for (const episode of episodes.toSorted(
    (a, b) => a.draw.id.localeCompare(b.draw.id) || a.episode.localeCompare(b.episode),
  )) {
    const head = await book.headOf(episode);
    if (!head || wasAdvised(head)) continue;
    const { from, to } = episode.span;
    return blinded(
      episode.episode,
      await book.events(episode.session, Math.max(0, from - limits.contextEvents), to),
      episode.span,
    );
  }
  return undefined;
}

export function labellingRoutes(runtime: Runtime, app: FastifyInstance): void {
  async function open(request: FastifyRequest, ...roles: Role[]) {
    const caller = await callerOf(runtime.tokens, request, ...roles);
    if (caller.agent !== undefined)
      throw new HttpError(403, 'labels span a tenant’s agents, and the token is bound to one');
    return { by: caller.name, book: new Book(runtime, tenantOf(caller, request)) };
  }

  app.post('/console/api/episodes/next', async (request) => {
    const { by, book } = await open(request, 'human');
    const [episodes, labels] = await Promise.all([book.episodes(), book.labels()]);
    const counts = new Map<string, number>();
    for (const { episode } of labels) counts.set(episode, (counts.get(episode) ?? 0) + 1);
    const mine = new Set(labels.filter((label) => label.by === by).map(({ episode }) => episode));
    const unseen = episodes.filter(({ episode }) => !mine.has(episode));
    const next =
      (await firstOf(
        book,
        unseen.filter((episode) => (counts.get(episode.episode) ?? 0) < labelsWanted(episode)),
      )) ??
      (await firstOf(book, await draw(book, episodes))) ??
      (await firstOf(book, unseen));
    return { next, yours: mine.size, all: labels.length };
  });

  app.post('/console/api/labels', async (request, reply) => {
    const { by, book } = await open(request, 'human');
    const { episode, faults } = await bodyOf(request, answer);
    if (!(await book.episode(episode))) throw new HttpError(404, 'there is no such episode');
    const label = {
      episode,
      by,
      at: new Date().toISOString(),
      faults: faults && [...new Set(faults)],
    };
    await book.addLabel(label);
    return reply.code(201).send(label);
  });

  app.get('/console/api/labels', async (request, reply) => {
    const { book } = await open(request, 'human', 'reader');
    const text = Readable.from(exportLines(book), { highWaterMark: 1 }).map(
      (line) => `${JSON.stringify(line)}\n`,
    );
    return reply.type('application/jsonl; charset=utf-8').send(text);
  });
}
