import { AwsClient } from 'aws4fetch';
import { install } from './install.ts';
import { Server, tempDir } from './process.ts';
import { freePort } from './wait.ts';

const account = { accessKeyId: 'debtwatch', secretAccessKey: 'a-secret-for-tests' };

/** A private SeaweedFS with one bucket. Spread its `env` over an installation's. `names` lists the objects. */
export async function startS3() {
  const ports = [];
  for (const part of ['master', 'volume', 'filer', 's3'])
    for (const port of ['port', 'port.grpc']) ports.push([`${part}.${port}`, await freePort()]);
  const url = `http://127.0.0.1:${Object.fromEntries(ports)['s3.port']}/audits`;
  const command = [
    await install('weed'),
    'server',
    `-dir=${tempDir()}`,
    '-ip=127.0.0.1',
    '-ip.bind=127.0.0.1',
    '-master.telemetry=false',
    '-master.volumeSizeLimitMB=64',
    '-s3',
    '-s3.port.iceberg=0',
    ...ports.map(([name, port]) => `-${name}=${port}`),
  ];
  const client = new AwsClient({ ...account, service: 's3', region: 'us-east-1', retries: 0 });
  async function takesObjects() {
    await client.fetch(url, { method: 'PUT' });
    return (await client.fetch(`${url}/probe`, { method: 'PUT', body: 'x' })).ok;
  }
  const server = await new Server(command, () => takesObjects().catch(() => false), {
    PATH: process.env.PATH,
    AWS_ACCESS_KEY_ID: account.accessKeyId,
    AWS_SECRET_ACCESS_KEY: account.secretAccessKey,
  }).start();
  async function names() {
    const listing = await (await client.fetch(`${url}?list-type=2&prefix=sessions/`)).text();
    return [...listing.matchAll(/<Key>([^<]+[^/])</g)].map(([, name]) => name);
  }
  const env = {
    DEBTWATCH_ARCHIVE_URL: url,
    DEBTWATCH_ARCHIVE_ACCESS_KEY: account.accessKeyId,
    DEBTWATCH_ARCHIVE_SECRET_KEY: account.secretAccessKey,
  };
  return Object.assign(server, { env, names });
}
