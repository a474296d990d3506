import { inject, TestRunner, test } from 'vitest';

/** Without servers, a file that needs them is reported as skipped and is not loaded. */
export default class extends TestRunner {
  override importFile(path: string, source: 'collect' | 'setup'): unknown {
    if (source === 'setup' || inject('servers')) return super.importFile(path, source);
    return test.todo('needs Kafka, Redis and a schema registry, which could not be started');
  }
}
