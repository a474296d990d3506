import { setTimeout as sleep } from 'node:timers/promises';
import type { Event } from '../lib/events/events.ts';
import { embedded, string } from '../lib/formats/common/json.ts';
import { limits as stateLimits } from '../lib/state/limits.ts';
import type { Publisher } from '../lib/state/publisher.ts';
import type { Role } from '../lib/state/roles.ts';
import { limits as gatewayLimits } from '../services/gateway/limits.ts';
import { limits } from './limits.ts';

/** Where a replay's events go. */
export interface Destination {
  /** Tells one pipeline and tenant from another. */
  name: string;
  /** The token's role, which decides each event's source. The log itself has none. */
  role?: Role;
  /** Resolves once the log has them all, in order. */
  send(events: Event[]): Promise<void>;
}

/** Events as JSON Lines, in pieces that the gateway accepts. */
function* bodiesOf(events: Event[]): Generator<string> {
  let lines: string[] = [];
  let bytes = 0;
  for (const event of events) {
    const line = JSON.stringify(event);
    const more = Buffer.byteLength(line) + 1;
    if (bytes + more > stateLimits.bodyBytes || lines.length === gatewayLimits.requestEvents) {
      yield lines.join('\n');
      [lines, bytes] = [[], 0];
    }
    lines.push(line);
    bytes += more;
  }
  if (lines.length > 0) yield lines.join('\n');
}

export interface Patience {
  /** How long to keep trying a gateway that is down or busy. */
  forMs: number;
  signal?: AbortSignal;
  onRetry(reason: string): void;
}

const passing = new Set([408, 429, 500, 502, 503, 504]);

async function request(
  url: string,
  init: RequestInit,
  { forMs, signal, onRetry }: Patience,
): Promise<string> {
  const deadlineMs = performance.now() + forMs;
  for (let attempt = 0; ; attempt += 1) {
    const timeout = AbortSignal.timeout(stateLimits.requestMs);
    const answer = await fetch(url, {
      ...init,
      redirect: 'manual',
      signal: signal ? AbortSignal.any([signal, timeout]) : timeout,
    })
      .then(async (response) => ({ response, text: await response.text() }))
      .catch((error: Error) => ({
        response: undefined,
        text: ((error.cause ?? error) as Error).message || 'no connection',
      }));
    const { response, text } = answer;
    if (response?.ok) return text;
    signal?.throwIfAborted();

    const said = string(embedded(text)?.error) ?? response?.statusText;
    const reason = response
      ? `${url} answered ${response.status}: ${said}`
      : `cannot reach ${url}: ${text}`;
    if ((response && !passing.has(response.status)) || performance.now() >= deadlineMs)
      throw new Error(reason);
    if (attempt === 0 && response?.status !== 429) onRetry(reason);
    const pauseMs = 1000 * Number(response?.headers.get('retry-after')) || 250 * 2 ** attempt;
    await sleep(Math.min(pauseMs, limits.replayPauseMs), undefined, { signal });
  }
}

/** A gateway. The first request is not retried, so that a wrong address or token is known at once. */
export async function overHttp(
  url: string,
  token: string,
  patience: Patience,
): Promise<Destination> {
  if (!/^https?:\/\/[^@]+$/i.test(url) || !URL.canParse(url))
    throw new Error('the URL must be like http://host:7440, with no password in it');
  if (!/^[!-~]+$/.test(token))
    throw new Error('the token must be one word, as "debtwatch token create" prints it');
  const base = url.replace(/\/$/, '');
  const headers = { authorization: `Bearer ${token}` };
  const { tenant, role } =
    embedded(await request(`${base}/v1/whoami`, { headers }, { ...patience, forMs: 0 })) ?? {};
  if (typeof role !== 'string') throw new Error(`${base} is not a Debtwatch gateway`);
  if (role === 'reader') throw new Error('a reader token cannot send events: use a sender token');
  const post = { method: 'POST', headers: { ...headers, 'content-type': 'application/x-ndjson' } };
  return {
    name: `${tenant} at ${base}`,
    role: role as Role,
    async send(events) {
      for (const body of bodiesOf(events))
        await request(`${base}/v1/events`, { ...post, body }, patience);
    },
  };
}

/** The Log itself, which takes sources as they are written. */
export const ontoLog = (publisher: Publisher, tenant: string, place: string): Destination => ({
  name: `${tenant} in ${place}`,
  async send(events) {
    for (let start = 0; start < events.length; start += gatewayLimits.requestEvents) {
      await publisher.publish(
        tenant,
        events.slice(start, start + gatewayLimits.requestEvents),
        'replay',
      );
    }
  },
});
