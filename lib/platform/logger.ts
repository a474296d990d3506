import { type DestinationStream, destination, type Logger, pino, stdTimeFunctions } from 'pino';

export type { Logger };

const secrets = [
  'password',
  'token',
  'secret',
  'authorization',
  'cookie',
  'kafkaPassword',
  'redisPassword',
  'redisUrl',
  'schemaRegistryPassword',
  'schemaRegistryUrl',
];

/** Clients hang whole requests on their errors, credentials and agents' text included, so only the words and the stack are kept. */
function describe(error: unknown): unknown {
  if (!(error instanceof Error)) return error;
  const cause = error.cause instanceof Error ? error.cause.message : undefined;
  return { type: error.name, message: error.message, cause, stack: error.stack };
}

/** JSON lines on stderr, which leaves stdout to a command's result. Log an error as `{ err }`. */
export function createLogger(
  level: string,
  stream: DestinationStream = destination({ fd: 2, sync: true }),
): Logger {
  return pino(
    {
      level,
      timestamp: stdTimeFunctions.isoTime,
      formatters: { level: (label) => ({ level: label }) },
      serializers: { err: describe, error: describe },
      redact: secrets.flatMap((name) => [name, `*.${name}`, `*.headers.${name}`]),
    },
    stream,
  );
}
