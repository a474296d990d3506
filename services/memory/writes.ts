import { hash, randomUUID } from 'node:crypto';

const prefix = 'write:';

/** Stands for one write to an outside memory. The caller's name for it need only be unique in its session. */
export const writeId = (session: string, name: string = randomUUID()): string =>
  hash('sha256', JSON.stringify([session, name])).slice(0, 24);

/** The id of a `memory.requested` event. It comes back with the verdict, and so carries the write that asked. */
export const requestId = (write?: string): string =>
  write ? `${prefix}${write}:${randomUUID()}` : randomUUID();

export const writeOf = (request: string | undefined): string | undefined =>
  request?.startsWith(prefix) ? request.split(':')[1] : undefined;
