import {
  type FastifyError,
  type FastifyInstance,
  type FastifyReply,
  type FastifyRequest,
  fastify,
} from 'fastify';
import { limits as eventLimits } from '../events/limits.ts';
import { RecordTooLarge } from '../platform/log/partition.ts';
import type { Logger } from '../platform/logger.ts';
import { limits } from './limits.ts';
import { HttpError, tooLarge } from './requests.ts';
import type { Runtime, Service } from './runtime.ts';
import { ArchiveUnavailable } from './sessions/archived.ts';

/** Sets the status and the headers that answer an error, and gives the message for the body. */
export function refuse(
  error: FastifyError,
  request: FastifyRequest,
  reply: FastifyReply,
  logger: Logger,
): string {
  // Whichever route made the record, sending the request again cannot help.
  if (error instanceof RecordTooLarge) {
    reply.code(413);
    return error.message;
  }
  const refused =
    error instanceof HttpError ||
    (error.code?.startsWith?.('FST_') && (error.statusCode ?? 500) < 500);
  // 503 and not 500, because senders retry only the first.
  const status = refused ? (error.statusCode as number) : 503;
  if (!refused) logger.error({ err: error, route: request.routeOptions.url }, 'a request failed');
  if (status === 401) reply.header('www-authenticate', 'Bearer');
  if (status === 429 || status === 503) reply.header('retry-after', '1');
  // Hanging up on a sender that is still writing would look like an outage, which it retries.
  if (status === 413) reply.removeHeader('connection');
  reply.code(status);
  if (error instanceof ArchiveUnavailable)
    return 'the session is in the archive, which cannot be read just now';
  if (!refused) return 'the log or the store is unavailable; try again';
  return error.code === 'FST_ERR_CTP_BODY_TOO_LARGE'
    ? tooLarge(request.routeOptions.bodyLimit)
    : error.message;
}

/** The one HTTP server of a process, with the routes that every service has. */
export function createServer(
  runtime: Runtime,
  services: ReadonlyMap<string, Service>,
): FastifyInstance {
  const { log, store, metrics, logger } = runtime;
  // Percent-encoding makes up to nine characters of one.
  const app = fastify({
    bodyLimit: limits.bodyBytes,
    requestTimeout: limits.requestMs,
    routerOptions: { maxParamLength: 9 * eventLimits.idChars },
  });
  app.removeAllContentTypeParsers();
  app.addContentTypeParser('*', { parseAs: 'buffer' }, (_request, body, done) => done(null, body));

  const durations = metrics.histogram(
    'http_request_duration_seconds',
    'Time to answer a request.',
    ['route', 'status'],
  );
  app.addHook('onResponse', (request, reply, done) => {
    durations.observe(
      { route: request.routeOptions.url ?? 'none', status: reply.statusCode },
      reply.elapsedTime / 1000,
    );
    done();
  });

  app.setNotFoundHandler((_request, reply) =>
    reply.code(404).send({ error: 'there is no such route' }),
  );
  app.setErrorHandler((error: FastifyError, request, reply) => {
    reply.send({
      error: refuse(error, request, reply, logger),
      ...(error instanceof HttpError && error.details),
    });
  });

  app.get('/healthz', () => ({ status: 'ok' }));
  app.get('/readyz', async (_request, reply) => {
    const [logUp, storeUp] = await Promise.allSettled([log.ping(), store.ping()]);
    const checks = [
      ['log', logUp.status === 'fulfilled'],
      ['store', storeUp.status === 'fulfilled'],
      ...[...services].map(([name, service]) => [name, service.ready?.() ?? true]),
    ];
    const waitingFor = checks.filter(([, ready]) => !ready).map(([name]) => name);
    return waitingFor.length === 0
      ? { status: 'ready' }
      : reply.code(503).send({ status: 'not ready', waitingFor });
  });
  app.get('/metrics', async (_request, reply) => {
    const { contentType, text } = await metrics.exposition();
    return reply.type(contentType).send(text);
  });
  return app;
}
