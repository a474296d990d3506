import { join } from 'node:path';
import { root, run, Server, tempDir } from '../../servers/process.ts';
import { answers, freePort } from '../../servers/wait.ts';

/** The built command. `DEBTWATCH_TEST_PACKAGE` names an installed package to try in its place. */
export const installation = process.env.DEBTWATCH_TEST_PACKAGE ?? root;
export const debtwatch = [process.execPath, join(installation, 'dist/cli/main.js')];

/** A new embedded installation, in which each setup is a tenant. */
export async function startGateway(settings: Record<string, string>) {
  const env = { DEBTWATCH_DATA_DIR: tempDir(), DEBTWATCH_TRACE_GRACE_MS: '1500', ...settings };
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const command = [...debtwatch, 'serve', '--port', `${port}`];
  await new Server(command, () => answers(`${url}/readyz`), env).start();

  async function tokenOf(tenant: string, role: string) {
    const [node, main] = debtwatch;
    const args = [main, 'token', 'create', '--tenant', tenant, '--role', role];
    return (await run(node, args, { env })).stdout.trim();
  }

  return async function openTenant(name: string) {
    const [token, reader] = await Promise.all([tokenOf(name, 'sender'), tokenOf(name, 'reader')]);
    const headers = { authorization: `Bearer ${reader}` };
    async function read(path: string) {
      const reply = await fetch(url + path, { headers });
      const body = await reply.json();
      return reply.ok ? body : undefined;
    }
    return { url, token, read };
  };
}

export type Tenant = Awaited<ReturnType<Awaited<ReturnType<typeof startGateway>>>>;
