// A thread that analyses files until none is left.
import { parentPort, workerData } from 'node:worker_threads';
import { Rules } from '../../lib/core/rules/rules.ts';
import { analyseFile } from './file.ts';
import type { Job } from './threads.ts';
import { Tickets } from './tickets.ts';

const { files, rulesFile, tenant, shared } = workerData as Job;
const rules = new Rules(rulesFile);
const tickets = new Tickets(shared);

for (;;) {
  const n = tickets.takeWhenFree();
  const found = files[n];
  if (!found) break;
  parentPort?.postMessage([n, await analyseFile(found, rules, tenant, () => {})]);
}
