import type { ComponentChildren } from 'preact';
import type { Resource } from './api.ts';
import { sentence } from './words.tsx';

export const Empty = ({ title, children }: { title: string; children?: ComponentChildren }) => (
  <div class="empty">
    <strong>{title}</strong>
    {children && <p>{children}</p>}
  </div>
);

export const Problem = ({ error }: { error: Error | undefined }) =>
  error ? (
    <p class="problem" role="alert">
      {sentence(error.message)}
    </p>
  ) : null;

/** The resource's data, or why there is none. Data that could not be refreshed stays, and is marked as stale. */
export function Loaded<T>({
  from,
  children,
}: {
  from: Resource<T>;
  children: (data: T) => ComponentChildren;
}) {
  const { data, error, reload } = from;
  if (data !== undefined) {
    return (
      <>
        {error && (
          <p class="stale" role="status">
            This may be out of date. {sentence(error.message)}
          </p>
        )}
        {children(data)}
      </>
    );
  }
  if (!error) return <div class="loading" role="status" aria-label="Loading" />;
  return (
    <div class="empty" role="alert">
      <strong>{error.status === 403 ? 'This token cannot see that' : 'That did not load'}</strong>
      <p>{sentence(error.message)}</p>
      <button type="button" onClick={reload}>
        Try again
      </button>
    </div>
  );
}

/** Whether what a live page shows is current. */
export function Liveness({ of: { data, error } }: { of: Resource<unknown> }) {
  if (error)
    return (
      <span class="live lost" role="status">
        Not live: {sentence(error.message)}
      </span>
    );
  return data === undefined ? null : <span class="live">Live</span>;
}
