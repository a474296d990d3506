import { on } from 'node:events';
import type { Server as HttpServer } from 'node:http';
import type { Socket } from 'node:net';
import type { Server, ServerReadableStream, sendUnaryData } from '@grpc/grpc-js';
import { protobufResponse } from '../../lib/formats/otlp/protobuf.ts';
import { type Signal, signals } from '../../lib/formats/otlp/schema.ts';
import type { Logger } from '../../lib/platform/logger.ts';
import { allTenants, type Token } from '../../lib/state/directory/tokens.ts';
import { HttpError } from '../../lib/state/requests.ts';
import { limits } from './limits.ts';
import type { Receiver } from './receiver.ts';

const services: Record<Signal, string> = {
  traces: 'trace.v1.TraceService',
  logs: 'logs.v1.LogsService',
  metrics: 'metrics.v1.MetricsService',
};

/** By HTTP's status. Anything else is `UNAVAILABLE`, the one code that every exporter retries. */
const codes = {
  400: 'INVALID_ARGUMENT',
  401: 'UNAUTHENTICATED',
  403: 'PERMISSION_DENIED',
} as const;

type Call = ServerReadableStream<Buffer, Uint8Array>;

async function serverOf(receiver: Receiver, logger: Logger) {
  const { Server, ServerCredentials, status } = await import('@grpc/grpc-js');
  const server: Server = new Server({
    'grpc.max_receive_message_length': limits.traceBodyBytes,
    'grpc.max_concurrent_streams': limits.grpcCalls,
    'grpc.enable_channelz': 0,
  });

  async function handle(signal: Signal, call: Call, answer: sendUnaryData<Uint8Array>) {
    let caller: Token | undefined;
    try {
      caller = await receiver.callerOf(call.metadata.get('authorization')[0]?.toString());
      if (caller.tenant === allTenants) throw new HttpError(403, 'the token spans tenants');
      receiver.admit(caller.tenant);
      for await (const [bytes] of on(call, 'data', { close: ['close'] })) {
        const taken = await receiver.take(caller, caller.tenant, signal, 'protobuf', bytes);
        return answer(null, protobufResponse(taken.rejected, taken.warning));
      }
      throw new HttpError(400, 'no whole message came, or it was too large');
    } catch (error) {
      const refused = error instanceof HttpError;
      if (!refused) logger.error({ err: error, signal }, 'a gRPC export failed');
      const details = refused ? error.message : 'the log or the store is unavailable; try again';
      if (caller) receiver.noteRefusal(caller, signal, details);
      const code = refused ? codes[error.statusCode as keyof typeof codes] : undefined;
      answer({ code: status[code ?? 'UNAVAILABLE'], details });
    }
  }

  for (const signal of signals) {
    const path = `/opentelemetry.proto.collector.${services[signal]}/Export`;
    const handler = (call: Call, answer: sendUnaryData<Uint8Array>) => handle(signal, call, answer);
    // On the wire a unary call is a stream of one message. As a stream, its token is checked before its body is read.
    server.register(
      path,
      handler,
      (bytes: Uint8Array) => Buffer.from(bytes),
      (bytes) => bytes,
      'clientStream',
    );
  }
  return { server, injector: server.createConnectionInjector(ServerCredentials.createInsecure()) };
}

/** How every connection of HTTP/2 starts, and no request of HTTP/1. */
const preface = 'PRI';

/** OTLP/gRPC, on the port of the HTTP server. Gives the function that stops it. */
export function serveGrpc(receiver: Receiver, http: HttpServer, logger: Logger) {
  const listeners = http.listeners('connection');
  const undecided = new Set<Socket>();
  // Most processes never get a gRPC call, so the library is loaded at the first.
  let grpc: ReturnType<typeof serverOf> | undefined;

  function route(socket: Socket): void {
    const start: Buffer | null = socket.read(preface.length);
    if (!start) {
      socket.once('readable', () => route(socket));
      return;
    }
    socket.unshift(start);
    socket.setTimeout(0);
    undecided.delete(socket);
    if (start.toString() !== preface) {
      for (const listener of listeners) listener.call(http, socket);
      return;
    }
    grpc ??= serverOf(receiver, logger);
    grpc.then(({ injector }) => injector.injectConnection(socket));
  }

  http.removeAllListeners('connection').on('connection', (socket: Socket) => {
    const drop = () => undecided.has(socket) && socket.destroy();
    undecided.add(socket);
    socket
      .on('error', drop)
      .once('end', drop)
      .once('close', () => undecided.delete(socket));
    socket.setTimeout(limits.firstBytesMs, drop);
    route(socket);
  });

  return async function stop(): Promise<void> {
    for (const socket of undecided) socket.destroy();
    const { server } = (await grpc) ?? {};
    if (server) await new Promise((done) => server.tryShutdown(done));
  };
}
