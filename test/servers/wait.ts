import { once } from 'node:events';
import { type AddressInfo, createServer } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';

/** Polls until the check gives something truthy, and returns that. A check that throws counts as "not yet". */
export async function until<T>(
  check: () => T | Promise<T>,
  what = check.toString(),
  timeoutMs = 60_000,
): Promise<NonNullable<T>> {
  const deadlineMs = Date.now() + timeoutMs;
  let cause: unknown;
  for (let pauseMs = 10; Date.now() < deadlineMs; pauseMs = Math.min(pauseMs * 1.5, 250)) {
    try {
      const result = await check();
      if (result) return result;
      cause = undefined;
    } catch (error) {
      cause = error;
    }
    await sleep(pauseMs);
  }
  throw new Error(`Waited ${timeoutMs} ms for ${what}`, { cause });
}

/** A port below those that the system gives to outgoing connections, so that it is still free when a server restarts. */
export async function freePort(): Promise<number> {
  const server = createServer().listen(12_000 + Math.floor(Math.random() * 20_000), '127.0.0.1');
  try {
    await once(server, 'listening');
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'EADDRINUSE') return freePort();
    throw error;
  }
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

export async function answers(url: string): Promise<boolean> {
  const response = await fetch(url, { signal: AbortSignal.timeout(10_000) });
  await response.arrayBuffer();
  return response.ok;
}
