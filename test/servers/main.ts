// `npm run servers`: keeps one set of servers running, for many test runs to share.
import { cleanUp } from './process.ts';
import { sharedServers } from './shared.ts';

for (const signal of ['SIGINT', 'SIGTERM'])
  process.once(signal, () => cleanUp().then(() => process.exit()));

const servers = await sharedServers({
  DEBTWATCH_TEST_NATIVE: process.env.DEBTWATCH_TEST_NATIVE,
}).catch(async (error) => {
  await cleanUp();
  throw error;
});
if (!servers) process.exit(1);
for (const [name, value] of Object.entries(servers))
  console.log(`export DEBTWATCH_TEST_${name}=${value}`);
console.error('Running until interrupted.');
setInterval(() => {}, 3_600_000);
