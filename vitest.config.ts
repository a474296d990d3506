import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';

const onServers = ['test/**/*.kafka.test.ts'];
if (process.env.CONSOLE_ON_KAFKA) onServers.push('test/console/*.test.ts');
const shared = {
  setupFiles: 'test/servers/setup-file.ts',
  testTimeout: 300_000,
  hookTimeout: 300_000,
};

export default defineConfig({
  test: {
    globalSetup: 'test/servers/setup-build.ts',
    // Most tests wait on a server, so even two cores keep two files going.
    maxWorkers: Math.max(availableParallelism() - 1, 2),
    projects: [
      { test: { ...shared, name: 'unit', include: ['test/**/*.test.ts'], exclude: onServers } },
      {
        test: {
          ...shared,
          name: 'kafka',
          include: onServers,
          globalSetup: 'test/servers/setup-servers.ts',
          runner: 'test/servers/runner.ts',
        },
      },
    ],
  },
});
