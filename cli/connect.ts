import { Option } from 'commander';
import { createLogger } from '../lib/platform/logger.ts';
import { openPlatform } from '../lib/platform/open.ts';
import { readSettings } from '../lib/platform/settings.ts';
import { type Runtime, runtimeOf } from '../lib/state/runtime.ts';

export const dataOption = () =>
  new Option('--data <dir>', 'the folder of the embedded log and store (default: .debtwatch)');

/** Runs a command against the Log and Store that the environment names, and lets go of them afterwards. */
export async function withRuntime<T>(
  flags: { data?: string; port?: string },
  work: (runtime: Runtime) => Promise<T>,
  env: Record<string, string | undefined> = process.env,
): Promise<T> {
  const settings = readSettings(env, flags);
  const runtime = runtimeOf(await openPlatform(settings, createLogger(settings.logLevel)));
  try {
    return await work(runtime);
  } finally {
    await runtime.close();
  }
}

/** Aborts at the first SIGINT or SIGTERM. A second one ends the process at once. */
export function interruption(): AbortSignal {
  const controller = new AbortController();
  for (const name of ['SIGINT', 'SIGTERM']) process.once(name, () => controller.abort());
  return controller.signal;
}
