import { z } from 'zod';

const text = z.string();
const whole = (min: number, max = Number.MAX_SAFE_INTEGER) => {
  const expected =
    max === Number.MAX_SAFE_INTEGER
      ? `a whole number, at least ${min}`
      : `a whole number from ${min} to ${max}`;
  return text
    .refine(
      (value) => /^-?\d+$/.test(value) && +value >= min && +value <= max,
      `must be ${expected}`,
    )
    .transform(Number);
};
const flag = z.stringbool({ error: 'must be true or false' });
const oneOf = <const T extends [string, ...string[]]>(...names: T) =>
  text.toLowerCase().pipe(z.enum(names, `must be one of ${names.join(', ')}`));
const url = (...schemes: string[]) =>
  z.url({
    protocol: new RegExp(`^(${schemes.join('|')})$`),
    hostname: /./,
    error: `must be a URL that starts with ${schemes.map((scheme) => `${scheme}://`).join(' or ')}`,
  });
const webUrl = url('http', 'https').transform((value) => value.replace(/\/$/, ''));
const prefix = text.regex(
  /^[\w.:-]{1,100}$/,
  'must be up to 100 letters, digits, dots, colons, dashes and underscores',
);
const kafkaPrefix = text.regex(
  /^[\w.-]{1,100}$/,
  'must be up to 100 letters, digits, dots, dashes and underscores',
);
const addresses = text
  .transform((list) => list.split(',').map((address) => address.trim()))
  .refine(
    (list) => list.every((address) => /^[\w.-]+:\d{1,5}$/.test(address)),
    'must be host:port, with commas between several',
  );

const hourMs = 3_600_000;
const dayMs = 24 * hourMs;

/** Every setting. Its variable is its name in upper snake case: `sessionIdleMs` is `DEBTWATCH_SESSION_IDLE_MS`. */
const table = z.object({
  host: text.default('127.0.0.1'),
  port: whole(0, 65_535).default(7440),
  dataDir: text.default('.debtwatch'),
  publicUrl: webUrl.optional(),
  routesFile: text.optional(),
  logLevel: oneOf('trace', 'debug', 'info', 'warn', 'error', 'fatal', 'silent').default('info'),
  requireSigned: flag.default(false),
  sessionIdleMs: whole(1).default(dayMs),
  sessionEndedMs: whole(1).default(hourMs),
  auditMs: whole(1).default(90 * dayMs),
  projectorThreads: whole(1, 64).optional(),
  projectorCacheMb: whole(1, 1024).optional(),
  metricSeries: whole(1).default(500),
  tenantEventsPerSecond: whole(1).default(50_000),
  traceGraceMs: whole(1).default(10_000),
  traceIdleMs: whole(1).default(hourMs / 2),

  archiveDir: text.optional(),
  archiveUrl: webUrl.optional(),
  archiveRegion: text.default('us-east-1'),
  archiveAccessKey: text.optional(),
  archiveSecretKey: text.optional(),

  topicPrefix: kafkaPrefix.default('debtwatch.'),
  groupPrefix: kafkaPrefix.default('debtwatch.'),
  keyPrefix: prefix.default('debtwatch:'),
  partitions: whole(1, 1024).optional(),
  replication: whole(1, 9).optional(),
  retentionMs: whole(1).default(7 * dayMs),

  kafkaBrokers: addresses.optional(),
  kafkaTls: flag.optional(),
  kafkaCaFile: text.optional(),
  kafkaCertFile: text.optional(),
  kafkaKeyFile: text.optional(),
  kafkaSasl: oneOf('plain', 'scram-sha-256', 'scram-sha-512', 'oauthbearer').optional(),
  kafkaUsername: text.optional(),
  kafkaPassword: text.optional(),
  kafkaTokenFile: text.optional(),
  kafkaTokenCommand: text.optional(),
  kafkaSessionTimeoutMs: whole(1000, 300_000).default(15_000),

  redisUrl: url('redis', 'rediss')
    .refine(
      (value) => !URL.canParse(value) || /^\/?\d*$/.test(new URL(value).pathname),
      'may end only in a database number',
    )
    .optional(),
  redisCluster: flag.default(false),
  redisCaFile: text.optional(),
  redisCertFile: text.optional(),
  redisKeyFile: text.optional(),
  redisUsername: text.optional(),
  redisPassword: text.optional(),

  schemaRegistryUrl: webUrl.optional(),
  schemaRegistryCaFile: text.optional(),
  schemaRegistryCertFile: text.optional(),
  schemaRegistryKeyFile: text.optional(),
  schemaRegistryUsername: text.optional(),
  schemaRegistryPassword: text.optional(),
});

type Table = z.output<typeof table>;
type Name = keyof Table;

export type Settings = Table & {
  /** Whether the Log, the Store and the Registry are in `dataDir`. */
  embedded: boolean;
};

/** Settings that make no sense without each other. */
const together: Name[][] = [
  ['kafkaBrokers', 'redisUrl', 'schemaRegistryUrl'],
  ['kafkaCertFile', 'kafkaKeyFile'],
  ['archiveUrl', 'archiveAccessKey', 'archiveSecretKey'],
  ['redisCertFile', 'redisKeyFile'],
  ['schemaRegistryCertFile', 'schemaRegistryKeyFile'],
  ['schemaRegistryUsername', 'schemaRegistryPassword'],
];

const passwordLogin: Name[] = ['kafkaSasl', 'kafkaUsername', 'kafkaPassword'];

export const settingNames = table.keyof().options;

export const variableOf = (name: string) =>
  `DEBTWATCH_${name.replace(/[A-Z]/g, '_$&').toUpperCase()}`;

function conflicts(values: Table): string[] {
  const found: string[] = [];
  const bearer = values.kafkaSasl === 'oauthbearer';
  if ([values.kafkaTokenFile, values.kafkaTokenCommand].filter(Boolean).length !== Number(bearer))
    found.push(
      'DEBTWATCH_KAFKA_SASL=oauthbearer goes with either DEBTWATCH_KAFKA_TOKEN_FILE or DEBTWATCH_KAFKA_TOKEN_COMMAND',
    );
  for (const names of bearer ? together : [...together, passwordLogin]) {
    const missing = names.filter((name) => values[name] === undefined);
    if (missing.length > 0 && missing.length < names.length) {
      found.push(
        `${names.map(variableOf).join(', ')} go together: also set ${missing.map(variableOf).join(' and ')}`,
      );
    }
  }
  if (values.archiveDir && values.archiveUrl)
    found.push('Set DEBTWATCH_ARCHIVE_DIR or DEBTWATCH_ARCHIVE_URL, and not both');
  // A certificate that went unused would leave traffic in the clear that its owner believes to be encrypted.
  if ((values.kafkaCaFile || values.kafkaCertFile) && !values.kafkaTls) {
    found.push('Certificates for Kafka need DEBTWATCH_KAFKA_TLS=true');
  }
  if ((values.redisCaFile || values.redisCertFile) && !/^rediss:/i.test(values.redisUrl ?? '')) {
    found.push('Certificates for Redis need a DEBTWATCH_REDIS_URL that starts with rediss://');
  }
  if (
    (values.schemaRegistryCaFile || values.schemaRegistryCertFile) &&
    !/^https:/i.test(values.schemaRegistryUrl ?? '')
  ) {
    found.push(
      'Certificates for the schema registry need a DEBTWATCH_SCHEMA_REGISTRY_URL that starts with https://',
    );
  }
  return found;
}

/** An empty variable counts as unset. The error names every fault, and never a value, since some are secrets. */
export function readSettings(
  env: Record<string, string | undefined>,
  flags: { data?: string; port?: string | number } = {},
): Settings {
  const given = Object.fromEntries(
    settingNames.map((name) => [name, env[variableOf(name)]?.trim() || undefined]),
  );
  const parsed = table.safeParse({
    ...given,
    dataDir: flags.data ?? given.dataDir,
    port: flags.port?.toString() ?? given.port,
  });
  const nameOf = (name: string) =>
    name === 'port' && flags.port !== undefined ? '--port' : variableOf(name);
  const faults = parsed.success
    ? conflicts(parsed.data)
    : parsed.error.issues.map((issue) => `${nameOf(String(issue.path[0]))} ${issue.message}`);
  if (!parsed.success || faults.length > 0) throw new Error(faults.join('\n'));
  return { ...parsed.data, embedded: parsed.data.kafkaBrokers === undefined };
}
