import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Server, tempDir } from '../servers/process.ts';
import { answers, freePort } from '../servers/wait.ts';

/** Puts nginx, from the PATH, in front of a running server, whose `url` becomes the proxy's. */
export async function behindProxy(server) {
  const [folder, port] = [tempDir(), await freePort()];
  const folders = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'];
  writeFileSync(
    join(folder, 'nginx.conf'),
    `daemon off; master_process off; pid nginx.pid; events {}
    http {
      access_log off; client_max_body_size 8m;
      ${folders.map((name) => `${name}_temp_path ${name};`).join(' ')}
      server { listen 127.0.0.1:${port}; location / { proxy_pass ${server.url}; } }
    }`,
  );
  const url = `http://127.0.0.1:${port}`;
  const command = ['nginx', '-p', folder, '-c', 'nginx.conf', '-e', 'stderr'];
  await new Server(command, () => answers(`${url}/readyz`)).start();
  return Object.assign(server, { url });
}
