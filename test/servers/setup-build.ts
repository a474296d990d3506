import type { TestProject } from 'vitest/node';
import { root, run } from './process.ts';

declare module 'vitest' {
  interface ProvidedContext {
    buildFailure?: string;
  }
}

/** A failed build fails the tests that run the command, and leaves the others to run. */
export async function setup(project: TestProject): Promise<void> {
  await run('npm', ['run', 'build'], { cwd: root }).catch((error) =>
    project.provide('buildFailure', error.stdout + error.message),
  );
}
