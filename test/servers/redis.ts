import { randomBytes } from 'node:crypto';
import { certificate } from './certificate.ts';
import { install } from './install.ts';
import { run, Server, tempDir } from './process.ts';
import { freePort, until } from './wait.ts';

interface RedisOptions {
  /** TLS and a password. */
  secure?: boolean;
  /** Come back empty from a restart. By default it keeps what it acknowledged. */
  forgetful?: boolean;
  args?: string[];
}

/** A private Redis. Spread its `env` over `kafkaEnv()`. `cli` runs one command of redis-cli against it. */
export async function startRedis({ secure, forgetful, args = [] }: RedisOptions = {}) {
  const [program, client, port] = [
    await install('redis-server'),
    await install('redis-cli'),
    String(await freePort()),
  ];
  const tls = secure
    ? { ...(await certificate()), password: randomBytes(12).toString('hex') }
    : undefined;
  const listen = tls
    ? [
        '--port',
        '0',
        '--tls-port',
        port,
        '--tls-cert-file',
        tls.cert,
        '--tls-key-file',
        tls.key,
        '--tls-auth-clients',
        'no',
        '--requirepass',
        tls.password,
      ]
    : ['--port', port];
  const login = tls ? ['--tls', '--cacert', tls.cert, '--no-auth-warning', '-a', tls.password] : [];
  const cli = async (...command: string[]) =>
    (await run(client, ['-h', '127.0.0.1', '-p', port, ...login, ...command])).stdout.trim();
  const storage = ['--dir', tempDir(), '--save', '', '--appendonly', forgetful ? 'no' : 'yes'];
  const command = [program, '--bind', '127.0.0.1', ...listen, ...storage, ...args];
  const server = await new Server(command, async () => (await cli('ping')) === 'PONG').start();
  const url = `${tls ? 'rediss' : 'redis'}://127.0.0.1:${port}`;
  const env = {
    DEBTWATCH_REDIS_URL: url,
    ...(tls && { DEBTWATCH_REDIS_CA_FILE: tls.cert, DEBTWATCH_REDIS_PASSWORD: tls.password }),
  };
  return Object.assign(server, { url, port, cli, env });
}

/** A private Redis Cluster of three primaries. */
export async function startRedisCluster({ nodeTimeoutMs = 15_000 } = {}) {
  async function start() {
    const busPort = String(await freePort());
    const settings = {
      'cluster-enabled': 'yes',
      'cluster-port': busPort,
      'cluster-node-timeout': String(nodeTimeoutMs),
      'cluster-replica-validity-factor': '0',
      'repl-diskless-sync-delay': '0',
    };
    const args = Object.entries(settings).flatMap(([name, value]) => [`--${name}`, value]);
    return Object.assign(await startRedis({ args }), { busPort });
  }
  const nodes = await Promise.all([start(), start(), start()]);
  await nodes[0].cli(
    '--cluster',
    'create',
    ...nodes.map(({ port }) => `127.0.0.1:${port}`),
    '--cluster-yes',
  );
  for (const node of nodes)
    await until(async () => (await node.cli('cluster', 'info')).includes('cluster_state:ok'));
  const stop = () => Promise.all(nodes.map((node) => node.stop()));

  /** Resolves once the new node has the primary's data, and every primary knows it as a replica. */
  async function addReplica(primary: (typeof nodes)[number]) {
    const [replica, id] = await Promise.all([start(), primary.cli('cluster', 'myid')]);
    for (const { port, busPort } of nodes)
      await replica.cli('cluster', 'meet', '127.0.0.1', port, busPort);
    await until(async () => (await replica.cli('cluster', 'replicate', id)) === 'OK');
    await until(async () => (await replica.cli('info')).includes('master_link_status:up'));
    for (const node of nodes)
      await until(async () => (await node.cli('cluster', 'replicas', id)).includes('slave'));
    return replica;
  }
  return { nodes, stop, addReplica, env: { ...nodes[0].env, DEBTWATCH_REDIS_CLUSTER: 'true' } };
}
