import { promisify } from 'node:util';
import { gunzip } from 'node:zlib';
import type { FastifyRequest } from 'fastify';
import type { z } from 'zod';
import { limits as eventLimits } from '../events/limits.ts';
import { allTenants, type Token, type Tokens } from './directory/tokens.ts';
import { limits } from './limits.ts';
import { type Role, readers } from './roles.ts';
import { isTenant, tenantRule } from './wire/messages.ts';

/** An answer that the caller can act on. Any other error that a route throws is answered as an outage. */
export class HttpError extends Error {
  readonly statusCode: number;
  /** Goes into the answer's body, beside `error`. */
  readonly details: Record<string, unknown>;

  constructor(statusCode: number, message: string, details: Record<string, unknown> = {}) {
    super(message);
    this.statusCode = statusCode;
    this.details = details;
  }
}

/** The token of a request, which has to have one of the roles. By default those are all that can read. */
export async function callerOf(
  tokens: Tokens,
  request: Pick<FastifyRequest, 'headers'>,
  ...roles: Role[]
): Promise<Token> {
  const secret = /^bearer +(\S+)$/i.exec(request.headers.authorization ?? '')?.[1];
  if (!secret) throw new HttpError(401, 'send a token as "Authorization: Bearer TOKEN"');
  const token = await tokens.find(secret);
  if (!token) throw new HttpError(401, 'the token is unknown or revoked');
  const allowed = roles.length > 0 ? roles : readers;
  if (!allowed.includes(token.role))
    throw new HttpError(
      403,
      `this needs a token with the role ${allowed.join(' or ')}, not ${token.role}`,
    );
  return token;
}

/** The token's tenant. An operator's token gives the one in `?tenant=`, or else `*`. */
export function scopeOf(caller: Token, request: FastifyRequest): string {
  const { tenant } = request.query as { tenant?: unknown };
  if (tenant === undefined || tenant === '' || tenant === caller.tenant) return caller.tenant;
  if (caller.tenant !== allTenants) throw new HttpError(403, 'the token belongs to another tenant');
  if (typeof tenant !== 'string' || !isTenant(tenant))
    throw new HttpError(400, `tenant: ${tenantRule}`);
  return tenant;
}

/** As `scopeOf`, for a request that concerns one tenant. */
export function tenantOf(caller: Token, request: FastifyRequest): string {
  const scope = scopeOf(caller, request);
  if (scope === allTenants)
    throw new HttpError(400, 'the token spans tenants, so name one with ?tenant=');
  return scope;
}

/** The value as the schema reads it, or a 400 that names the field. */
export function checked<Schema extends z.ZodType>(
  schema: Schema,
  value: unknown,
): z.output<Schema> {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const [issue] = result.error.issues;
  const field = issue?.path.join('.') || 'body';
  throw new HttpError(400, `${field}: ${issue?.message}`, { field });
}

export const tooLarge = (maxBytes: number) =>
  `a request has at most ${maxBytes / 2 ** 20} MiB, after any decompression`;

/** Every route gets its body as bytes, whatever the content type. */
export async function bytesOf(
  request: FastifyRequest,
  maxBytes: number = limits.bodyBytes,
): Promise<Buffer> {
  const body = (request.body as Buffer | undefined) ?? Buffer.alloc(0);
  const encoding = request.headers['content-encoding']?.toLowerCase() ?? 'identity';
  if (encoding === 'identity') return body;
  if (encoding !== 'gzip') throw new HttpError(415, 'the only content encoding is gzip');
  return promisify(gunzip)(body, { maxOutputLength: maxBytes }).catch(
    (error: NodeJS.ErrnoException) => {
      throw error.code === 'ERR_BUFFER_TOO_LARGE'
        ? new HttpError(413, tooLarge(maxBytes))
        : new HttpError(400, 'the body is not valid gzip');
    },
  );
}

const utf8 = new TextDecoder('utf-8', { fatal: true });

export async function textOf(request: FastifyRequest): Promise<string> {
  const bytes = await bytesOf(request);
  try {
    return utf8.decode(bytes);
  } catch {
    throw new HttpError(400, 'the body is not UTF-8');
  }
}

/** A small JSON body, as the schema reads it. */
export async function bodyOf<Schema extends z.ZodType>(
  request: FastifyRequest,
  schema: Schema,
): Promise<z.output<Schema>> {
  const text = await textOf(request);
  if (text.length > eventLimits.textChars)
    throw new HttpError(413, `this route takes at most ${eventLimits.textChars} characters`);
  let value: unknown;
  try {
    value = JSON.parse(text.trim() || '{}');
  } catch (error) {
    throw new HttpError(400, `the body is not JSON: ${(error as Error).message}`);
  }
  return checked(schema, value);
}

/** A token that is bound to an agent reads only that agent's sessions, and a sender only those opened under its name. */
export const mayRead = (caller: Token, { agent, openedBy }: { agent: string; openedBy?: string }) =>
  (caller.agent ?? agent) === agent && (caller.role !== 'sender' || openedBy === caller.name);
