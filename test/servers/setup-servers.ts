import type { TestProject } from 'vitest/node';
import { cleanUp } from './process.ts';
import { type SharedServers, sharedServers } from './shared.ts';

declare module 'vitest' {
  interface ProvidedContext {
    servers?: SharedServers;
  }
}

/** Runs only when a `*.kafka.test.ts` file is among those chosen. */
export async function setup(project: TestProject): Promise<void> {
  project.provide('servers', await sharedServers());
}

export const teardown = cleanUp;
