import type { AnchorHTMLAttributes } from 'preact';
import { useEffect, useLayoutEffect, useState } from 'preact/hooks';

export type Query = Record<string, string | number | undefined>;

/** A path with those parameters that have a value. */
export function withQuery(path: string, query: Query): string {
  const given = Object.entries(query).flatMap(([name, value]) =>
    value === undefined || value === '' ? [] : [[name, `${value}`]],
  );
  return given.length > 0 ? `${path}?${new URLSearchParams(given)}` : path;
}

export const sessionUrl = (tenant: string, session: string, query: Query = {}) =>
  withQuery(`/console/sessions/${encodeURIComponent(session)}`, { tenant, ...query });

export const parameters = (): Record<string, string | undefined> =>
  Object.fromEntries(new URLSearchParams(location.search));

const moved = () => dispatchEvent(new PopStateEvent('popstate'));

/** Where someone was on a page that they left, kept with its entry in the history. */
interface Place {
  scrollY: number;
  link?: string | null;
}

history.scrollRestoration = 'manual';

/** Adds a step to the Back button, which returns to the present place. */
export function keepPlace(): void {
  const place: Place = { scrollY, link: document.activeElement?.getAttribute('href') };
  history.replaceState(place, '');
  history.pushState(null, '');
}

export function go(url: string): void {
  keepPlace();
  history.replaceState(null, '', url);
  scrollTo(0, 0);
  moved();
}

/** Filters and selections live in the address, so that it can be shared. They add no step to the Back button. */
export function setParameters(query: Query): void {
  history.replaceState(null, '', withQuery(location.pathname, { ...parameters(), ...query }));
  moved();
}

/** After Back, once the page has drawn its remembered rows. */
function returnTo({ scrollY, link }: Place): void {
  const links = [...document.querySelectorAll<HTMLElement>('a')];
  links.find((it) => it.getAttribute('href') === link)?.focus({ preventScroll: true });
  scrollTo(0, scrollY);
}

/** Renders the component again whenever the address changes. */
export function useAddress(): void {
  const [, setAddress] = useState(location.href);
  useLayoutEffect(() => {
    const follow = ({ state }: PopStateEvent) => {
      setAddress(location.href);
      if (state) requestAnimationFrame(() => returnTo(state));
    };
    addEventListener('popstate', follow);
    return () => removeEventListener('popstate', follow);
  }, []);
}

export function useTitle(title: string): void {
  useEffect(() => {
    document.title = `${title} · Debtwatch`;
  }, [title]);
}

export function Link({
  href,
  ...rest
}: Pick<AnchorHTMLAttributes, 'class' | 'children' | 'title' | 'aria-current'> & { href: string }) {
  const follow = (event: MouseEvent) => {
    if (event.metaKey || event.ctrlKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    go(href);
  };
  return <a {...rest} href={href} onClick={follow} />;
}
