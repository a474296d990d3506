import { expect } from 'vitest';
import { shardName } from '../../lib/platform/commit/owner.ts';
import { consumers } from '../../services/recovery/consumers.ts';
import { fileOf, receiver, routed, secret } from '../alerter/fixture.ts';
import { tenantAt } from '../memory/office.ts';
import { debtwatch, serve, until } from '../servers/index.ts';
import { caughtUp, open } from './fleet.ts';

export const leaning = (times) =>
  Array.from({ length: times }, () => ({
    type: 'action.started',
    action: crypto.randomUUID(),
    tool: 'bash',
    input: './go',
    dependsOn: ['h'],
  }));

/** Every service in one process, with a webhook that gets every signal. */
export async function installation(settings) {
  const pager = await receiver();
  const env = { ...settings, ...routed({ pager: { type: 'webhook', url: pager.url, secret } }) };
  const runtime = await open(env);
  const server = await serve([], env);
  const acme = await tenantAt(runtime, server.url, 'acme');
  const pages = () => pager.taken.map(({ body }) => body.data);

  /** Runs a command that has to succeed, and gives what it printed. */
  async function command(...args) {
    const { code, stdout, stderr } = await debtwatch(args, env);
    expect(code, stderr).toBe(0);
    return stdout;
  }
  /** Waits until every service has read its topic and every alert has gone out. */
  async function settle() {
    for (const { service, topic } of [
      consumers.projector,
      consumers.memory,
      consumers.projector,
      consumers.alerter,
    ])
      await caughtUp(runtime, service, topic);
    for (const partition of (await runtime.log.bounds('signals')).keys())
      await until(
        async () =>
          (await runtime.store.shard(shardName('alerter', partition)).count('queue pager')) === 0,
      );
  }
  /** Removes all that the Store has, under this installation's names only. */
  async function wipe() {
    for (const name of ['directory', 'layout']) await runtime.store.shard(name).clear();
    for (const { service, topic } of Object.values(consumers))
      for (const partition of (await runtime.log.bounds(topic)).keys())
        await runtime.store.shard(shardName(service, partition)).clear();
  }
  const applyRules = (exposure) =>
    command('rules', 'apply', fileOf({ default: { thresholds: { exposure } } }));
  const stop = () => settle().then(() => server.stop());
  return { env, runtime, server, acme, pages, command, settle, stop, wipe, applyRules };
}

export function expectNobodyPagedTwice(pages) {
  expect(pages.length).toBeGreaterThan(0);
  expect(new Set(pages.map(({ id }) => id)).size).toBe(pages.length);
}
