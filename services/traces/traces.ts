import type { FastifyError, FastifyReply, FastifyRequest } from 'fastify';
import { parseJson } from '../../lib/formats/common/json.ts';
import { limits as otlpLimits } from '../../lib/formats/otlp/limits.ts';
import { readSpan, type Span } from '../../lib/formats/otlp/span.ts';
import {
  fromProtobuf,
  invalidSpans,
  protobufResponse,
  protobufStatus,
  spansOf,
} from '../../lib/formats/otlp/wire.ts';
import { bytesOf, callerOf, HttpError, tenantOf } from '../../lib/state/requests.ts';
import { senders, sourceOf } from '../../lib/state/roles.ts';
import type { StartService } from '../../lib/state/runtime.ts';
import { refuse } from '../../lib/state/server.ts';
import { limits } from './limits.ts';
import { parcelsOf, type Sender } from './record.ts';
import { stageOf } from './stage.ts';

const protobufType = 'application/x-protobuf';
const typeOf = (request: FastifyRequest) =>
  request.headers['content-type']?.split(';')[0]?.trim().toLowerCase();

/** OTLP answers in the encoding of the request. */
const answer = (
  request: FastifyRequest,
  reply: FastifyReply,
  json: object,
  protobuf: Uint8Array,
) =>
  typeOf(request) === protobufType
    ? reply.type(protobufType).send(Buffer.from(protobuf))
    : reply.send(json);

async function spansIn(request: FastifyRequest) {
  const type = typeOf(request);
  if (type !== protobufType && type !== 'application/json') {
    throw new HttpError(415, `the content type must be ${protobufType} or application/json`);
  }
  const bytes = await bytesOf(request, limits.traceBodyBytes);
  try {
    return spansOf(
      type === protobufType
        ? fromProtobuf(bytes)
        : parseJson(new TextDecoder().decode(bytes), otlpLimits.traceContainers),
    );
  } catch (error) {
    throw new HttpError(
      400,
      `the body is not an OTLP trace request that can be read: ${(error as Error).message}`,
    );
  }
}

/** `POST /v1/traces`, and the consumer that turns what it accepted into events. */
export const startTraces: StartService = async (runtime, app) => {
  const { tokens, intake, keys, log, metrics, logger } = runtime;
  const accepted = metrics.counter(
    'spans_accepted_total',
    'Spans that the log has taken from this replica.',
  );

  async function senderOf(request: FastifyRequest): Promise<Sender> {
    const caller = await callerOf(tokens, request, ...senders);
    const tenant = tenantOf(caller, request);
    return { tenant, source: sourceOf(caller.role), by: caller.name, agent: caller.agent };
  }

  function errorHandler(error: FastifyError, request: FastifyRequest, reply: FastifyReply): void {
    const message = refuse(error, request, reply, logger);
    answer(request, reply, { message }, protobufStatus(message));
  }

  // A stranger, or a tenant over its rate, is turned away before the body is read.
  const onRequest = async (request: FastifyRequest) =>
    intake.throttle((await senderOf(request)).tenant, 0);

  app.post(
    '/v1/traces',
    { bodyLimit: limits.traceBodyBytes, errorHandler, onRequest },
    async (request, reply) => {
      const sender = await senderOf(request);
      const { spans, rejected } = await spansIn(request);
      intake.throttle(sender.tenant, spans.length);
      const read = spans.map((wire): [string, Span] => [wire.trace, readSpan(wire)]);
      await log.append('traces', parcelsOf(sender, read, await keys.own()));
      accepted.inc(spans.length);
      const partialSuccess =
        rejected > 0 ? { rejectedSpans: `${rejected}`, errorMessage: invalidSpans } : undefined;
      return answer(request, reply, { partialSuccess }, protobufResponse(rejected));
    },
  );

  // Readiness is left out: a rebalance of the stage is no reason to turn senders away.
  const { done, stop } = await stageOf(runtime).start();
  return { done, stop };
};
