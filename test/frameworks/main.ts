// `npm run test:frameworks -- [SETUP...] [--story NAME] [--jobs N] [--record] [--timelines]`
import { parseArgs } from 'node:util';
import { cleanUp } from '../servers/process.ts';
import { startGateway, type Tenant } from './common/gateway.ts';
import { faultsOf, timelineOf } from './common/judge.ts';
import { play, storiesOf } from './common/play.ts';
import { save } from './common/recording.ts';
import type { Setup } from './common/setup.ts';
import { settings, setups } from './common/setups.ts';
import { type Story, stories } from './common/stories.ts';

const { values: flags, positionals: prefixes } = parseArgs({
  allowPositionals: true,
  options: {
    story: { type: 'string', multiple: true },
    jobs: { type: 'string', default: '1' },
    record: { type: 'boolean' },
    timelines: { type: 'boolean' },
  },
});

const isNamed = (name: string, starts: string[] = []) =>
  starts.length === 0 || starts.some((start) => name.startsWith(start));
const chosenSetups = setups.filter(({ name }) => isNamed(name, prefixes));
const chosenStories = stories.filter(({ name }) => isNamed(name, flags.story));
if (chosenSetups.length === 0 || chosenStories.length === 0) {
  const names = (all) => all.map(({ name }) => name).join(', ');
  console.error(`The setups are ${names(setups)}.\nThe stories are ${names(stories)}.`);
  process.exit(2);
}

async function works(setup: Setup, story: Story, tenant: Tenant): Promise<boolean> {
  let faults: string[];
  let timeline: string[] = [];
  try {
    const played = await play(setup, story, tenant);
    faults = await faultsOf(tenant, played.session, story, 30_000);
    if (flags.timelines || faults.length > 0) timeline = await timelineOf(tenant, played.session);
    if (flags.record && faults.length === 0) save(setup, { [story.name]: played });
  } catch (error) {
    faults = [error.message];
  }
  const verdict = `${setup.name}, ${story.name}: ${faults.length === 0 ? 'works' : 'FAILS'}`;
  console.error([verdict, ...faults, ...timeline.map((line) => `| ${line}`)].join('\n  '));
  return faults.length === 0;
}

async function rowOf(setup: Setup, tenant: Tenant): Promise<string[]> {
  const installed = await setup.install().then(
    () => true,
    (error) => console.error(`${setup.name} could not be installed: ${error.message}`),
  );
  const cells = chosenStories.map(() => '-');
  const left = chosenStories.entries();
  async function playWhatIsLeft() {
    for (const [i, story] of left)
      if (storiesOf(setup).includes(story))
        cells[i] = installed && (await works(setup, story, tenant)) ? 'yes' : 'NO';
  }
  await Promise.all(Array.from({ length: Number(flags.jobs) || 1 }, playWhatIsLeft));
  return [setup.name, ...cells];
}

function print(rows: string[][]): void {
  const head = ['', ...chosenStories.map(({ name }) => name)];
  const widths = head.map((name, i) => Math.max(name.length, ...rows.map((row) => row[i].length)));
  for (const row of [head, widths.map((width) => '-'.repeat(width)), ...rows])
    console.log(`| ${row.map((cell, i) => cell.padEnd(widths[i])).join(' | ')} |`);
  for (const { name, cannot = {} } of chosenSetups)
    for (const [story, why] of Object.entries(cannot)) console.log(`${name}, ${story}: ${why}`);
}

for (const signal of ['SIGINT', 'SIGTERM'])
  process.once(signal, () => cleanUp().then(() => process.exit(1)));

try {
  const openTenant = await startGateway(settings);
  const rows = [];
  for (const setup of chosenSetups) rows.push(await rowOf(setup, await openTenant(setup.name)));
  print(rows);
  process.exitCode = rows.flat().includes('NO') ? 1 : 0;
} finally {
  await cleanUp();
}
