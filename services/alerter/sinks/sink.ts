import type { Alert, Turn } from '../incidents.ts';
import { limits } from '../limits.ts';
import type { Waiting } from '../queue.ts';

export interface Result {
  /** `failed` is tried again. `rejected` is not, because the message itself is at fault. */
  outcome: 'delivered' | 'failed' | 'rejected';
  /** Safe to log. */
  why?: string;
  /** How long the sink wants to be left alone. Infinity if it says that it is gone. */
  waitMs?: number;
}

export interface Sink {
  wants(turn: Turn): boolean;
  /** What the next request should carry, or nothing yet. `full` says that waiting would bring no more into view. */
  next<W extends Waiting>(waiting: W[], wallMs: number, full: boolean): W[];
  /** One request. It never throws. */
  send(alerts: Alert[]): Promise<Result>;
  /** The least time between two requests. */
  spacingMs?: number;
  /** Set if the sink forgets open incidents unless they are sent this often. */
  resendMs?: number;
}

export interface Reply extends Result {
  /** 0 if no answer came. */
  status: number;
  body: string;
}

export const waitOf = (seconds: number): number | undefined =>
  seconds > 0 ? Math.min(seconds * 1000, limits.retryAfterMs) : undefined;

export const under = (base: string, path: string): string => base.replace(/\/?$/, () => path);

/** Posts JSON. URLs hold secrets, and both errors and bodies may quote them, so `why` is only a status or an error's code. */
export async function post(
  address: string,
  body: string,
  given: Record<string, string | undefined> = {},
): Promise<Reply> {
  try {
    const url = new URL(address);
    const headers = new Headers({ 'content-type': 'application/json', 'user-agent': 'debtwatch' });
    if (url.username) {
      headers.set(
        'authorization',
        `Basic ${Buffer.from(decodeURIComponent(`${url.username}:${url.password}`)).toString('base64')}`,
      );
      url.username = url.password = '';
    }
    for (const [name, value] of Object.entries(given)) if (value) headers.set(name, value);
    const signal = AbortSignal.timeout(limits.sinkTimeoutMs);
    const response = await fetch(url, {
      method: 'POST',
      headers,
      body,
      redirect: 'manual',
      signal,
    });
    const { status, ok } = response;
    const after = response.headers.get('retry-after') ?? '';
    const waitMs = waitOf(Number(after) || (Date.parse(after) - Date.now()) / 1000);
    return {
      outcome: ok ? 'delivered' : 'failed',
      why: `HTTP ${status}`,
      waitMs,
      status,
      body: await response.text().catch(() => ''),
    };
  } catch (error) {
    const { name, cause } = error as Error & { cause?: { code?: string } };
    return {
      outcome: 'failed',
      why: cause?.code ?? (name === 'TimeoutError' ? 'no answer in time' : 'no connection'),
      status: 0,
      body: '',
    };
  }
}
