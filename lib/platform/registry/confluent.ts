import { Agent } from 'node:https';
import { createRequire } from 'node:module';
import { setTimeout as sleep } from 'node:timers/promises';
import type api from '@kafkajs/confluent-schema-registry/dist/api/index.js';
import { limits } from '../limits.ts';
import { Fatal } from '../log/log.ts';
import type { Settings } from '../settings.ts';
import { certificates } from '../tls.ts';
import type { Registry } from './registry.ts';

// The package's HTTP layer alone. Its `register` would also rewrite the subject's compatibility, which is the operator's.
const { default: newClient }: typeof api = createRequire(import.meta.url)(
  '@kafkajs/confluent-schema-registry/dist/api',
);

interface Reply {
  id: number;
  schema: string;
  schemaType?: string;
}

class Forbidden extends Fatal {}

/** A registry that speaks Confluent's API. */
export function schemaRegistry(
  settings: Settings,
): Registry & { idOf: (...args: Parameters<Registry['register']>) => Promise<number | undefined> } {
  const url = new URL(settings.schemaRegistryUrl ?? '');
  const username = settings.schemaRegistryUsername ?? decodeURIComponent(url.username);
  const password = settings.schemaRegistryPassword ?? decodeURIComponent(url.password);
  const host = url.origin + url.pathname.replace(/\/$/, '');
  const client = newClient({
    host,
    auth: username ? { username, password } : undefined,
    agent:
      url.protocol === 'https:' ? new Agent(certificates(settings, 'schemaRegistry')) : undefined,
    retry: { retries: 0 },
    middlewares: [
      () => ({
        prepareRequest: async (next) => (await next()).enhance({ timeout: limits.serverTimeoutMs }),
      }),
    ],
  });

  /** Undefined for a 404. */
  async function replyOf(request: Promise<{ data(): Reply }>): Promise<Reply | undefined> {
    try {
      return (await request).data();
    } catch (error) {
      const { status, message } = error as Error & { status?: number };
      if (status === 404) return undefined;
      const refused = status === 401 || status === 403 || status === 409 || status === 422;
      const detail = message.replace(/^\S+ - /, '');
      throw refused
        ? new (status === 403 ? Forbidden : Fatal)(
            `The schema registry at ${host} answered ${status}: ${detail}`,
          )
        : new Error(`Cannot reach the schema registry at ${host}: ${detail}`);
    }
  }

  const subjectOf = (topic: string) => `${settings.topicPrefix}${topic}-value`;
  const requestOf = (topic: string, schema: object) => ({
    subject: subjectOf(topic),
    body: { schema: JSON.stringify(schema) },
  });
  const idOf = async (topic: string, schema: object) =>
    (await replyOf(client.Subject.registered(requestOf(topic, schema))))?.id;

  async function register(topic: string, schema: object, attempt = 1): Promise<number> {
    // Looking first lets a service run with read access only, once `setup` has registered the schemas.
    const known = await idOf(topic, schema);
    try {
      const id = known ?? (await replyOf(client.Subject.register(requestOf(topic, schema))))?.id;
      if (id === undefined)
        throw new Fatal(
          `${host} does not answer as a schema registry. Check DEBTWATCH_SCHEMA_REGISTRY_URL.`,
        );
      return id;
    } catch (error) {
      if (attempt === limits.registerAttempts) throw error;
      await sleep(Math.random() * 100 * attempt);
      return register(topic, schema, attempt + 1);
    }
  }

  return {
    idOf,
    register,
    async schema(id, topic = 'events') {
      // Ids are positive 32-bit integers, and a registry may answer any other with an error that looks like an outage.
      if (id < 0 || id > 0x7fffffff) return undefined;
      const reply = await replyOf(client.Schema.find({ id })).catch(async (error: unknown) => {
        if (!(error instanceof Forbidden)) throw error;
        // It is another team's schema, unless Debtwatch may not read its own either. Then no record is to blame.
        await replyOf(client.Subject.latestVersion({ subject: subjectOf(topic) }));
        return undefined;
      });
      return reply && (reply.schemaType ?? 'AVRO') === 'AVRO'
        ? JSON.parse(reply.schema)
        : undefined;
    },
  };
}
