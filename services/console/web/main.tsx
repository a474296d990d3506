/*! Bundles Preact (MIT licence, © Jason Miller). The typeface is Inter (SIL Open Font License 1.1, © The Inter Project Authors). */
import { render } from 'preact';
import { useErrorBoundary, useLayoutEffect, useState } from 'preact/hooks';
import type { Grant } from '../../../lib/state/directory/tokens.ts';
import { Caller, request, storedToken, storeToken, useResource } from './api.ts';
import { FleetPage } from './fleet/page.tsx';
import { Shortcuts, useKeys } from './keyboard.tsx';
import { LabellingPage } from './labelling/page.tsx';
import { go, Link, parameters, useAddress, withQuery } from './location.tsx';
import { MemoryPage } from './memory/page.tsx';
import { SessionPage } from './session/page.tsx';
import { SignIn, takeTokenFromAddress } from './sign-in.tsx';
import { SourcesPage } from './sources/page.tsx';
import { Empty, Loaded } from './states.tsx';
import { Toast } from './toast.tsx';
import './styles/base.css';
import './styles/shell.css';
import './styles/lists.css';
import './styles/fleet.css';
import './styles/session.css';
import './styles/chart.css';
import './styles/labelling.css';

const sections = [
  { path: '/console/', name: 'Fleet', key: 'f', Page: FleetPage },
  { path: '/console/memory', name: 'Memory', key: 'm', Page: MemoryPage },
  { path: '/console/labelling', name: 'Labelling', key: 'l', Page: LabellingPage },
  { path: '/console/sources', name: 'Sources', key: 'o', Page: SourcesPage },
];

const root = document.documentElement;
const themeKey = 'debtwatch.theme';

function switchTheme(): void {
  const dark = root.dataset.theme
    ? root.dataset.theme === 'dark'
    : matchMedia('(prefers-color-scheme: dark)').matches;
  root.dataset.theme = dark ? 'light' : 'dark';
  localStorage.setItem(themeKey, root.dataset.theme);
}

function Shell({ caller }: { caller: Grant }) {
  useAddress();
  const [help, setHelp] = useState(false);
  const urlOf = (path: string) =>
    withQuery(path, { tenant: caller.tenant === '*' ? parameters().tenant : undefined });
  useKeys({
    ...Object.fromEntries(sections.map(({ key, path }) => [key, () => go(urlOf(path))])),
    t: switchTheme,
    '?': () => setHelp(true),
  });
  const session = /^\/console\/sessions\/(.+)$/.exec(location.pathname)?.[1];
  const section = sections.find(
    ({ path }) => path === location.pathname || `${path}/` === location.pathname,
  );
  return (
    <Caller.Provider value={caller}>
      <header class="top">
        <Link class="brand" href="/console/">
          <img src="/console/assets/icon.svg" alt="" width="24" height="24" />
          <span>Debtwatch</span>
        </Link>
        <nav aria-label="Sections">
          {sections.map(({ path, name }) => (
            <Link
              key={path}
              href={urlOf(path)}
              aria-current={path === (session ? '/console/' : section?.path) && 'page'}
            >
              {name}
            </Link>
          ))}
        </nav>
        <span class="who muted">
          {caller.name} · {caller.role} · {caller.tenant === '*' ? 'all tenants' : caller.tenant}
        </span>
        <button
          type="button"
          class="quiet keys"
          aria-label="Keyboard shortcuts"
          onClick={() => setHelp(true)}
        >
          <kbd>?</kbd>
        </button>
        <button
          type="button"
          class="quiet"
          aria-label="Switch between light and dark"
          onClick={switchTheme}
        >
          <span class="half-disc" />
        </button>
        <button type="button" class="quiet" onClick={() => storeToken(undefined)}>
          Sign out
        </button>
      </header>
      <main>
        {session && (
          <SessionPage key={`${parameters().tenant}/${session}`} id={decodeURIComponent(session)} />
        )}
        {section && <section.Page />}
        {!session && !section && (
          <Empty title="There is no such page">
            <Link href="/console/">Go to the fleet</Link>
          </Empty>
        )}
      </main>
      <Toast />
      {help && <Shortcuts onClose={() => setHelp(false)} />}
    </Caller.Provider>
  );
}

function App() {
  const [{ token, refusal }, setState] = useState<{ token?: string; refusal?: Error }>({
    token: storedToken(),
  });
  useLayoutEffect(() => {
    addEventListener('storage', () => setState({ token: storedToken() }));
    addEventListener('refused', () => {
      storeToken(undefined);
      setState({ refusal: new Error('the token is unknown or revoked') });
    });
  }, []);
  const caller = useResource(token ?? '', async () =>
    token ? request<Grant>('/v1/whoami') : undefined,
  );
  const [failure] = useErrorBoundary((error) => reportError(error));
  if (failure) {
    return (
      <Empty title="This page could not be shown">
        <a href="/console/">Go to the fleet</a>
      </Empty>
    );
  }
  return token ? (
    <Loaded from={caller}>{(known) => known && <Shell caller={known} />}</Loaded>
  ) : (
    <SignIn refusal={refusal} />
  );
}

root.dataset.theme = localStorage.getItem(themeKey) ?? '';
await takeTokenFromAddress();
addEventListener('hashchange', takeTokenFromAddress);
render(<App />, document.getElementById('app') as HTMLElement);
