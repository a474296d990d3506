import type { FastifyError, FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import { protobufResponse, protobufStatus } from '../../lib/formats/otlp/protobuf.ts';
import { signals } from '../../lib/formats/otlp/schema.ts';
import type { Logger } from '../../lib/platform/logger.ts';
import type { Token } from '../../lib/state/directory/tokens.ts';
import { bytesOf, HttpError, tenantOf } from '../../lib/state/requests.ts';
import { refuse } from '../../lib/state/server.ts';
import { limits } from './limits.ts';
import type { Encoding, Receiver } from './receiver.ts';

const protobufType = 'application/x-protobuf';
const encodings = new Map<string | undefined, Encoding>([
  [protobufType, 'protobuf'],
  ['application/json', 'json'],
]);
const encodingOf = ({ headers }: FastifyRequest) =>
  encodings.get(headers['content-type']?.split(';')[0]?.trim().toLowerCase());

/** OTLP answers in the encoding of the request. */
const answer = (
  request: FastifyRequest,
  reply: FastifyReply,
  json: object,
  protobuf: Uint8Array,
) =>
  encodingOf(request) === 'protobuf'
    ? reply.type(protobufType).send(Buffer.from(protobuf))
    : reply.send(json);

/** OTLP/HTTP: `POST /v1/traces`, `/v1/logs` and `/v1/metrics`. */
export function httpRoutes(receiver: Receiver, app: FastifyInstance, logger: Logger): void {
  const callers = new WeakMap<FastifyRequest, Token>();

  // A stranger, or a tenant over its rate, is turned away before the body is read.
  async function onRequest(request: FastifyRequest): Promise<void> {
    const caller = await receiver.callerOf(request.headers.authorization);
    callers.set(request, caller);
    receiver.admit(tenantOf(caller, request));
  }

  for (const signal of signals) {
    function errorHandler(error: FastifyError, request: FastifyRequest, reply: FastifyReply): void {
      const message = refuse(error, request, reply, logger);
      const caller = callers.get(request);
      if (caller) receiver.noteRefusal(caller, signal, message);
      answer(request, reply, { message }, protobufStatus(message));
    }

    const options = { bodyLimit: limits.traceBodyBytes, errorHandler, onRequest };
    app.post(`/v1/${signal}`, options, async (request, reply) => {
      const caller = callers.get(request) as Token;
      const encoding = encodingOf(request);
      if (!encoding)
        throw new HttpError(415, `the content type must be ${protobufType} or application/json`);
      const bytes = await bytesOf(request, limits.traceBodyBytes);
      const tenant = tenantOf(caller, request);
      const { rejected, warning } = await receiver.take(caller, tenant, signal, encoding, bytes);
      const count = { [signal === 'logs' ? 'rejectedLogRecords' : 'rejectedSpans']: `${rejected}` };
      const partialSuccess = warning && { ...count, errorMessage: warning };
      return answer(request, reply, { partialSuccess }, protobufResponse(rejected, warning));
    });
  }
}
