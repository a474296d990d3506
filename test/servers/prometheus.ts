import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { install, type Program } from './install.ts';
import { Server, tempDir } from './process.ts';
import { answers, freePort } from './wait.ts';

async function start(name: Program, config: string | object, args: (folder: string) => string[]) {
  const [program, folder, address] = [
    await install(name),
    tempDir(),
    `127.0.0.1:${await freePort()}`,
  ];
  const file = join(folder, 'config.yml');
  writeFileSync(file, typeof config === 'string' ? config : JSON.stringify(config));
  const command = [
    program,
    `--config.file=${file}`,
    `--web.listen-address=${address}`,
    ...args(join(folder, 'data')),
  ];
  const url = `http://${address}`;
  return Object.assign(await new Server(command, () => answers(`${url}/-/ready`)).start(), {
    url,
    address,
  });
}

/** `config` is YAML, or the object that it stands for. `query` gives an instant query's series. */
export async function startPrometheus(config: string | object) {
  // An alert that fires before Prometheus has found its Alertmanager would otherwise wait a minute.
  const server = await start('prometheus', config, (data) => [
    `--storage.tsdb.path=${data}`,
    '--rules.alert.resend-delay=1s',
  ]);
  const query = async (
    expression: string,
  ): Promise<{ metric: Record<string, string>; value: number }[]> => {
    const reply = await (
      await fetch(`${server.url}/api/v1/query?${new URLSearchParams({ query: expression })}`)
    ).json();
    if (reply.status !== 'success') throw new Error(reply.error);
    return reply.data.result.map(({ metric, value }) => ({ metric, value: Number(value[1]) }));
  };
  return Object.assign(server, { query });
}

export const startAlertmanager = (config: string | object) =>
  start('prometheus-alertmanager', config, (data) => [
    `--storage.path=${data}`,
    '--cluster.listen-address=',
  ]);
