import { Command } from 'commander';
import { exampleFleet } from '../../examples/fleet/fleet.ts';
import { allTenants } from '../../lib/state/directory/tokens.ts';
import type { Runtime } from '../../lib/state/runtime.ts';
import { dataOption, withRuntime } from '../connect.ts';
import { styled } from '../print/terminal.ts';
import { serve } from './serve.ts';
import { followSignals, signalLine } from './tail.ts';

const tenant = 'demo';
const names = { agent: 'the agent', hook: 'runtime hook', observer: 'probe', human: 'on-call' };

async function play(runtime: Runtime, url: string, stopping: AbortSignal): Promise<void> {
  const operator = await runtime.tokens.create({
    tenant: allTenants,
    role: 'human',
    name: 'demo operator',
  });
  console.log(`
Debtwatch is running. Open the console, signed in:

  ${styled('cyan', `${runtime.settings.publicUrl ?? url}/console/#token=${operator}`)}

An example fleet plays under the tenant "${tenant}". Signals follow as they come; Ctrl-C stops.
`);
  for (const event of exampleFleet())
    await runtime.publisher.publish(tenant, [event], names[event.source]);
  for await (const signal of followSignals(runtime, { signal: stopping, fromStart: true }))
    console.log(signalLine(signal));
}

export const demoCommand = () =>
  new Command('demo')
    .description('serve everything, and play a small example fleet')
    .option('--port <n>', 'the one port of all services (default: 7440)')
    .addOption(dataOption())
    .action((flags) => {
      process.env.DEBTWATCH_LOG_LEVEL ||= 'warn';
      return withRuntime(flags, (runtime) =>
        serve(runtime, [], (url, stopping) => play(runtime, url, stopping)),
      );
    });
