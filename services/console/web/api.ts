import { createContext } from 'preact';
import { useContext, useEffect, useRef, useState } from 'preact/hooks';
import type { Grant } from '../../../lib/state/directory/tokens.ts';
import { limits } from '../limits.ts';

const tokenKey = 'debtwatch.token';

/** Kept for the browser and not for the tab, since an alert's link opens a new one. */
export const storedToken = () => localStorage.getItem(tokenKey) ?? undefined;

export function storeToken(token: string | undefined): void {
  if (token) localStorage.setItem(tokenKey, token);
  else localStorage.removeItem(tokenKey);
  dispatchEvent(new StorageEvent('storage', { key: tokenKey }));
}

export const Caller = createContext<Grant>({ tenant: '', role: 'reader', name: '' });
export const useCaller = () => useContext(Caller);

export class ApiError extends Error {
  /** Zero when the server could not be reached. */
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

const notAnswering = 'Debtwatch is not answering';

export async function respond(
  path: string,
  body?: unknown,
  method = body ? 'POST' : 'GET',
  token = storedToken(),
) {
  const giveUp = new AbortController();
  const timer = setTimeout(() => giveUp.abort(), limits.answerMs);
  const response = await fetch(path, {
    method,
    signal: giveUp.signal,
    headers: {
      authorization: `Bearer ${token}`,
      ...(body ? { 'content-type': 'application/json' } : {}),
    },
    body: body ? JSON.stringify(body) : undefined,
    cache: 'no-store',
  })
    .catch(() => {
      throw new ApiError(0, giveUp.signal.aborted ? notAnswering : 'Debtwatch cannot be reached');
    })
    .finally(() => clearTimeout(timer));
  if (response.ok) return response;
  if (response.status === 401 && token === storedToken()) dispatchEvent(new Event('refused'));
  const { error = `the server answered ${response.status}` } = await response
    .json()
    .catch(() => ({}));
  throw new ApiError(response.status, error);
}

export const request = async <T>(...call: Parameters<typeof respond>): Promise<T> =>
  (await respond(...call)).json();

export interface Resource<T> {
  data?: T;
  /** With `data` too, when only a refresh failed. */
  error?: ApiError;
  reload(): void;
}

/** Loads when `key` changes, and if `live` again and again while the tab is visible. `load` is given the last result. */
export function useResource<T>(
  key: string,
  load: (last?: T) => Promise<T>,
  live = false,
): Resource<T> {
  const [state, setState] = useState<{ key?: string; data?: T; error?: ApiError }>({});
  const [round, setRound] = useState(0);
  const latest = useRef({ state, load });
  latest.current = { state, load };
  useEffect(() => {
    let current = true;
    let timer: ReturnType<typeof setTimeout> | undefined;
    const next = (waitMs: number = limits.consoleRefreshMs) => {
      // News could take away the row whose dialog someone is typing in.
      const paused = () => document.hidden || document.querySelector('dialog[open]');
      if (live) timer = setTimeout(() => (paused() ? next() : run()), waitMs);
    };
    const run = async () => {
      const last = latest.current.state.key === key ? latest.current.state.data : undefined;
      const startedMs = performance.now();
      // A server that hangs sends no error, and the page would go on looking current.
      const stalled = () => setState({ key, data: last, error: new ApiError(0, notAnswering) });
      if (last !== undefined) timer = setTimeout(stalled, limits.stalledMs);
      const result = await latest.current.load(last).then(
        (data) => ({ data }),
        (error: ApiError) => ({ data: error.status === 404 ? undefined : last, error }),
      );
      if (!current) return;
      clearTimeout(timer);
      setState({ key, ...result });
      // A filter that makes the server look through a whole index is asked less often.
      const pauseMs = Math.min(4 * (performance.now() - startedMs), limits.slowestRefreshMs);
      next(Math.max(limits.consoleRefreshMs, pauseMs));
    };
    run();
    return () => {
      current = false;
      clearTimeout(timer);
    };
  }, [key, live, round]);
  return { ...(state.key === key ? state : {}), reload: () => setRound((count) => count + 1) };
}

export const useGet = <T>(path: string, live = false) =>
  useResource(path, () => request<T>(path), live);

/** Something that a button does: whether it is under way, and why it failed. */
export function useTask() {
  const [state, setState] = useState<{ busy?: boolean; error?: Error }>({});
  const run = (task: () => Promise<unknown>) => {
    if (state.busy) return;
    setState({ busy: true });
    task().then(
      () => setState({}),
      (error: Error) => setState({ error }),
    );
  };
  return { ...state, run };
}

export function download(name: string, content: Blob): void {
  const href = URL.createObjectURL(content);
  Object.assign(document.createElement('a'), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
