// `npm run bench`. docs/performance.md describes the method.
import { existsSync } from 'node:fs';
import { availableParallelism, cpus, loadavg, totalmem } from 'node:os';
import { resolve } from 'node:path';
import { cleanUp } from '../test/servers/process.ts';
import { analyze } from './analyze.ts';
import { type Costs, type Figure, markdown, type Row } from './figure.ts';
import { describeFleet } from './fleet.ts';
import { gateway } from './gateway.ts';
import { latency } from './latency.ts';
import { overload } from './overload.ts';
import { crowd, length, projector, sessions } from './projector.ts';
import { search } from './search.ts';
import { sizing } from './sizing.ts';
import { storage } from './storage.ts';
import { traces } from './traces.ts';

const words = process.argv.slice(2);
const figures: Record<string, Figure> = {
  projector,
  crowd,
  gateway,
  traces,
  latency,
  overload,
  storage,
  search,
  length,
  sessions,
  analyze: analyze(),
};
const named = words.filter((word) => Object.hasOwn(figures, word));
const [folder, ...unknown] = words
  .filter((word) => !named.includes(word))
  .map((word) => resolve(process.env.INIT_CWD ?? '', word));
if (unknown.length > 0 || (folder && !existsSync(folder))) {
  console.error(
    `Usage: npm run bench -- [${Object.keys(figures).join('|')}]... [a folder of runs for analyze]`,
  );
  process.exit(2);
}
figures.analyze = analyze(folder);

const fail = (error: unknown) => {
  console.error(error);
  void cleanUp().finally(() => process.exit(1));
};
for (const event of ['SIGINT', 'SIGTERM', 'uncaughtException']) process.once(event, fail);

const machine = `${availableParallelism()} cores of ${cpus()[0]?.model.trim()} and ${Math.round(totalmem() / 2 ** 30)} GiB`;
const setting = `Node ${process.versions.node} on ${machine}, with a load average of ${loadavg()[0]?.toFixed(1)} before the run.`;
const rows: Row[] = [];
const costs: Partial<Costs> = {};
for (const name of named.length > 0 ? named : Object.keys(figures)) {
  console.error(`${Math.round(performance.now() / 1000)} s: ${name}`);
  const result = await (figures[name] as Figure)();
  for (const { figure, measured, ratio } of result.rows)
    console.error(`  ${figure}: ${measured} ${ratio}`);
  rows.push(...result.rows);
  Object.assign(costs, result.costs);
}
await cleanUp();

const cells = rows.map(({ met, ...row }) => [
  row.figure,
  row.measured,
  row.baseline,
  row.ratio,
  row.target,
  met === undefined ? '' : met ? 'met' : '**missed**',
]);
console.log(`## Figures\n\n${setting}\nThe fleet: ${describeFleet()}.\n`);
console.log(
  markdown([['Figure', 'Debtwatch', 'Baseline', 'Ratio', 'Target', 'Verdict'], ...cells]),
);
if (costs.projectorRate && costs.gatewayRate && costs.liveBytes)
  console.log(`\n## Sizing\n\n${sizing(costs as Costs)}`);
process.exit();
