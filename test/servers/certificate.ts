import { join } from 'node:path';
import { install } from './install.ts';
import { run, tempDir } from './process.ts';

/** A self-signed certificate for 127.0.0.1, which is also its own authority. */
export async function certificate(): Promise<{ cert: string; key: string }> {
  const folder = tempDir();
  const [cert, key] = [join(folder, 'cert.pem'), join(folder, 'key.pem')];
  const request =
    'req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=localhost -addext subjectAltName=IP:127.0.0.1,DNS:localhost';
  await run(await install('openssl'), [...request.split(' '), '-out', cert, '-keyout', key]);
  return { cert, key };
}
