import { useState } from 'preact/hooks';
import { request, storedToken, storeToken, useTask } from './api.ts';
import { useTitle } from './location.tsx';
import { Problem } from './states.tsx';
import { toast } from './toast.tsx';

/** Signs in with `#token=…`, and takes it out of the address and the history. A bad one replaces no stored token. */
export async function takeTokenFromAddress(): Promise<void> {
  const given = new URLSearchParams(location.hash.slice(1)).get('token');
  if (given === null) return;
  history.replaceState(null, '', location.pathname + location.search);
  const token = tokenIn(given);
  try {
    if (storedToken()) await request('/v1/whoami', undefined, 'GET', token);
    storeToken(token);
  } catch (error) {
    toast({
      text: `The token in that link was not taken: ${(error as Error).message}. You are signed in as before.`,
    });
  }
}

/** A token as people paste it: with space, quotes or "Bearer" around it. */
const tokenIn = (text: string) => text.replace(/^\s*bearer\s/i, '').replace(/[^\w-]/g, '');

/** Shown in place of any page, so the address that was asked for opens afterwards. */
export function SignIn({ refusal }: { refusal?: Error }) {
  const [text, setText] = useState('');
  const task = useTask();
  useTitle('Sign in');
  const submit = (event: Event) => {
    event.preventDefault();
    const token = tokenIn(text);
    task.run(() => request('/v1/whoami', undefined, 'GET', token).then(() => storeToken(token)));
  };
  return (
    <main class="sign-in">
      <form class="card" onSubmit={submit}>
        <img src="/console/assets/icon.svg" alt="" width="40" height="40" />
        <h1>Sign in to Debtwatch</h1>
        <label class="field">
          Token
          <input
            type="password"
            autocomplete="current-password"
            placeholder="dw_…"
            required
            autofocus
            value={text}
            onInput={(event) => setText(event.currentTarget.value)}
          />
        </label>
        <Problem error={task.error ?? refusal} />
        <button type="submit" class="primary" disabled={task.busy}>
          Sign in
        </button>
        <p class="muted">No token yet? Whoever runs Debtwatch can make one:</p>
        <pre>{'debtwatch token create --tenant TENANT \\\n  --role human --name YOU'}</pre>
      </form>
    </main>
  );
}
