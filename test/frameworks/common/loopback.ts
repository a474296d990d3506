import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';

/** An HTTP server on a free port of this machine. */
export async function listen(
  handle: (request: IncomingMessage, body: Buffer, response: ServerResponse) => unknown,
) {
  const server = createServer(async (request, response) => {
    try {
      await handle(request, await buffer(request), response);
    } catch (error) {
      console.error(`${request.method} ${request.url}: ${error}`);
      response.destroy();
    }
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    close: () => server.close().closeAllConnections(),
  };
}
