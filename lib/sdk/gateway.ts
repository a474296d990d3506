import type { IncomingMessage } from 'node:http';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Report } from '../core/report.ts';
import type { Entry } from '../core/timeline.ts';
import type { Event } from '../events/events.ts';
import { embedded, string } from '../formats/common/json.ts';
import { limits as stateLimits } from '../state/limits.ts';
import { Refusal } from './delivery.ts';
import { limits } from './limits.ts';

export interface Address {
  /** By default `DEBTWATCH_URL`, or else `http://127.0.0.1:7440`. */
  url?: string;
  /** By default `DEBTWATCH_TOKEN`. */
  token?: string;
}

export interface Patience {
  signal?: AbortSignal;
  /** The request does not keep the process alive. */
  background?: boolean;
}

export class GatewayError extends Error {
  /** Undefined when there was no answer. */
  readonly status: number | undefined;
  /** The field of the request that was at fault. */
  readonly field: string | undefined;

  constructor(message: string, status?: number, field?: string) {
    super(message);
    this.status = status;
    this.field = field;
  }
}

export type TimelineEntry = Omit<Entry, 'timeMs'>;

/** An entry of a session's outline. */
export type Folded = Pick<Entry, 'seq' | 'refused'> & {
  event: Pick<Event, 'id' | 'type'>;
  changes?: { hypothesis: string; status: string }[];
};

export const messageOf = (error: unknown): string =>
  // A connection that failed on every address of a host has only a code.
  error instanceof Error
    ? error.message || ((error as NodeJS.ErrnoException).code ?? error.name)
    : String(error);

const pathOf = (session: string) => `/v1/sessions/${encodeURIComponent(session)}`;

/** The HTTP API. It uses `node:http`, since `fetch` is slow to load for a hook and cannot let a process end. */
export class Gateway {
  readonly url: string;
  readonly token: string;

  constructor({ url, token }: Address = {}) {
    this.url = (url ?? process.env.DEBTWATCH_URL)?.trim() || 'http://127.0.0.1:7440';
    this.token = (token ?? process.env.DEBTWATCH_TOKEN ?? '').trim();
  }

  /** A GET, or with a body a POST. */
  async request<Reply>(
    path: string,
    body?: unknown,
    { signal, background }: Patience = {},
  ): Promise<Reply> {
    if (!/^https?:\/\//i.test(this.url) || !URL.canParse(this.url))
      throw new GatewayError('DEBTWATCH_URL must be a URL that starts with http:// or https://');
    if (!this.token) throw new GatewayError('there is no token: set DEBTWATCH_TOKEN');
    const base = new URL(this.url);
    const { request } = await (base.protocol === 'https:'
      ? import('node:https')
      : import('node:http'));
    const options = {
      path: base.pathname.replace(/\/$/, '') + path,
      method: body === undefined ? 'GET' : 'POST',
      headers: {
        authorization: `Bearer ${this.token}`,
        ...(body !== undefined && { 'content-type': 'application/json' }),
      },
      signal: signal ?? AbortSignal.timeout(limits.answerMs),
    };
    let status: number;
    let answer: string;
    try {
      const response = await new Promise<IncomingMessage>((resolve, reject) => {
        request(base, options, resolve)
          .on('error', reject)
          .on('socket', (socket) => background && socket.unref())
          .end(JSON.stringify(body));
      });
      status = response.statusCode ?? 0;
      answer = await text(response);
    } catch (error) {
      const why = options.signal.aborted ? 'no answer in time' : messageOf(error);
      throw new GatewayError(`cannot reach the gateway at ${base.origin}: ${why}`);
    }
    const reply = embedded(answer);
    if (reply && status < 300) return reply as Reply;
    const why = string(reply?.error) ?? "the answer is not Debtwatch's";
    throw new GatewayError(
      `the gateway at ${base.origin} answered ${status}: ${why}`,
      status,
      string(reply?.field),
    );
  }

  /** Resolves once the log has the events. Rejects with `Refusal` when the events themselves are at fault. */
  async send(events: Event[], patience?: Patience): Promise<void> {
    await this.request('/v1/events', events, patience).catch((error: GatewayError) => {
      throw error.field || error.status === 413 ? new Refusal(error.message) : error;
    });
  }

  async role(): Promise<string> {
    return (await this.request<{ role: string }>('/v1/whoami')).role;
  }

  /** Undefined for a session of which nothing has been folded. */
  report(session: string, signal?: AbortSignal): Promise<Report | undefined> {
    return this.#found(pathOf(session), signal);
  }

  async timeline(
    session: string,
    from: number,
    count: number,
    signal?: AbortSignal,
  ): Promise<TimelineEntry[]> {
    const path = `${pathOf(session)}/timeline?cursor=${Math.max(0, from)}&limit=${count}`;
    return (await this.#found<{ timeline: TimelineEntry[] }>(path, signal))?.timeline ?? [];
  }

  /** Waits for an event to be folded at position `from` or later. Undefined if it is not by the time that `signal` aborts. */
  async folded(
    session: string,
    event: string,
    from: number,
    signal: AbortSignal,
  ): Promise<Folded | undefined> {
    for (let cursor = Math.max(0, from); !signal.aborted; await sleep(limits.timelinePollMs)) {
      const path = `${pathOf(session)}/outline?cursor=${cursor}&limit=${stateLimits.pageItems}`;
      const page = await this.#found<{ timeline: Folded[] }>(path, signal).catch(() => undefined);
      const entries = page?.timeline ?? [];
      const entry = entries.find((it) => it.event.id === event);
      if (entry) return entry;
      cursor += entries.length;
    }
    return undefined;
  }

  #found<Reply>(path: string, signal?: AbortSignal): Promise<Reply | undefined> {
    return this.request<Reply>(path, undefined, { signal }).catch((error: GatewayError) => {
      if (error.status === 404) return undefined;
      throw error;
    });
  }
}
