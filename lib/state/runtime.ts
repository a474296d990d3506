import type { FastifyInstance } from 'fastify';
import type { Archive } from '../platform/archive/archive.ts';
import { Metrics } from '../platform/metrics.ts';
import type { Platform } from '../platform/open.ts';
import { Directory } from './directory/directory.ts';
import { Keys } from './directory/keys.ts';
import { Layout } from './directory/layout.ts';
import { Tokens } from './directory/tokens.ts';
import { Intake } from './intake.ts';
import { Publisher } from './publisher.ts';
import { SessionReader } from './sessions/reader.ts';
import { Sources } from './sources/sources.ts';

/** The platform, with all that services share on top of it. */
export interface Runtime extends Platform {
  metrics: Metrics;
  directory: Directory;
  layout: Layout;
  tokens: Tokens;
  keys: Keys;
  publisher: Publisher;
  sessions: SessionReader;
  sources: Sources;
  intake: Intake;
}

export function runtimeOf(
  platform: Platform & { archive?: Archive },
  metrics = new Metrics(platform.settings.metricSeries),
): Runtime {
  const { log, store, registry, settings } = platform;
  const directory = new Directory(log, store);
  const keys = new Keys(directory);
  const publisher = new Publisher(log, registry, keys);
  const sessions = new SessionReader(log, store, platform.archive);
  const sources = new Sources(store);
  const intake = new Intake(publisher, sessions, sources, metrics, settings.tenantEventsPerSecond);
  return {
    ...platform,
    metrics,
    directory,
    layout: new Layout({ store, directory }),
    tokens: new Tokens(directory),
    keys,
    publisher,
    sessions,
    sources,
    intake,
    close: () => sources.save().then(platform.close),
  };
}

/** A service that runs. One that only answers requests has nothing to say here. */
export interface Service {
  ready?(): boolean;
  /** Rejects when the service cannot go on. */
  done?: Promise<void>;
  stop?(): Promise<void>;
}

/** Adds the service's routes to the process's one HTTP server, and starts its consumers. */
export type StartService = (runtime: Runtime, app: FastifyInstance) => Promise<Service>;
