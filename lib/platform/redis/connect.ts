import { Cluster, Redis, type RedisOptions } from 'ioredis';
import { limits } from '../limits.ts';
import { Fatal } from '../log/log.ts';
import type { Logger } from '../logger.ts';
import type { Settings } from '../settings.ts';
import { certificates } from '../tls.ts';

export type Client = Redis | Cluster;

/** Nothing is queued while Redis is away and nothing is resent: the caller knows whether a repeat is safe. */
function newClient(settings: Settings, url: URL): Client {
  const node = { host: url.hostname.replace(/^\[|\]$/g, ''), port: Number(url.port || 6379) };
  const reconnectMs = (attempt: number) => Math.min(50 * attempt, limits.retryPauseMs);
  const options = {
    username: settings.redisUsername ?? (decodeURIComponent(url.username) || undefined),
    password: settings.redisPassword ?? (decodeURIComponent(url.password) || undefined),
    tls: url.protocol === 'rediss:' ? certificates(settings, 'redis') : undefined,
    protocol: 2,
    connectTimeout: limits.serverTimeoutMs,
    commandTimeout: limits.serverTimeoutMs,
    socketTimeout: limits.serverTimeoutMs,
    maxRetriesPerRequest: 0,
    autoResendUnfulfilledCommands: false,
    // After a failover the name leads to the new primary, while the open connection stays with the old one.
    reconnectOnError: (error: Error) => error.message.includes('READONLY'),
  } satisfies RedisOptions;
  const shared = { lazyConnect: true, enableOfflineQueue: false };
  if (!settings.redisCluster) {
    return new Redis({
      ...node,
      ...options,
      ...shared,
      db: Number(url.pathname.slice(1)),
      retryStrategy: reconnectMs,
    });
  }
  return new Cluster([node], {
    ...shared,
    redisOptions: options,
    clusterRetryStrategy: reconnectMs,
    retryDelayOnFailover: 0,
    // A certificate names the host, not its address.
    dnsLookup: (host, found) => found(null, host),
  });
}

export const primariesOf = (client: Client): Redis[] =>
  client instanceof Cluster ? client.nodes('master') : [client];

/**
 * An evicted key would silently take part of a session's state with it. The volatile policies evict only keys that expire,
 * and none of Debtwatch's do. `INFO` works where hosts switch off `CONFIG`.
 */
async function requireNoEviction(client: Client, logger: Logger): Promise<void> {
  for (const node of primariesOf(client)) {
    const info = await node
      .info()
      .catch((err: unknown) =>
        logger.warn({ err }, 'cannot check that Redis has maxmemory-policy noeviction'),
      );
    const policy = info?.match(/^maxmemory_policy:(\S+)/m)?.[1] ?? 'noeviction';
    if (policy !== 'noeviction' && !policy.startsWith('volatile-'))
      throw new Fatal(
        `Redis has maxmemory-policy ${policy}, and Debtwatch needs noeviction or a volatile one.`,
      );
    if (node === client && info?.includes('cluster_enabled:1'))
      throw new Fatal('Redis is a cluster. Set DEBTWATCH_REDIS_CLUSTER=true.');
  }
}

export async function connectRedis(settings: Settings, logger: Logger): Promise<Client> {
  const url = new URL(settings.redisUrl ?? '');
  const client = newClient(settings, url);
  let outage: Error | undefined;
  let opened = false;
  const failed = (err: Error) => {
    if (opened && !outage) logger.warn({ err }, 'lost Redis, will reconnect');
    outage ??= err;
  };
  client.on('error', failed).on('ready', () => {
    outage = undefined;
  });
  try {
    await client.connect();
    await requireNoEviction(client, logger);
    opened = true;
    return client;
  } catch (error) {
    client.disconnect();
    if (error instanceof Fatal) throw error;
    throw new Error(`Cannot reach Redis at ${url.host}: ${(outage ?? (error as Error)).message}`);
  }
}
