// An agent that reports to Debtwatch. It needs DEBTWATCH_TOKEN, and DEBTWATCH_URL unless the gateway is local.
// With DEBTWATCH_KEY and DEBTWATCH_TENANT, and the settings for Kafka, it signs its events and writes them there.
import { readFile } from 'node:fs/promises';
import { Debtwatch } from 'debtwatch';

const { DEBTWATCH_KEY: key, DEBTWATCH_TENANT: tenant } = process.env;
const debtwatch = new Debtwatch({ agent: 'release-bot', kafka: key ? { tenant, key } : undefined });
const session = debtwatch.session({ project: 'examples' });
const read = session.tool('read_file', ({ path }) =>
  readFile(new URL(path, import.meta.url), 'utf8'),
);

await session.turn(async () => {
  session.user('Which test runner does this project use?');
  const guess = session.declare('The tests run on Jest');
  session.adopt(guess);

  // The output lacks what the test expects, so it contradicts the guess.
  const manifest = await session.call(
    'read_file',
    { path: '../package.json' },
    () => readFile(new URL('../package.json', import.meta.url), 'utf8'),
    {
      tests: { hypothesis: guess, expect: '"jest"' },
    },
  );

  // The guess is still adopted, so this call raises debt.persistence.
  await read({ path: '../jest.config.js' }).catch(() => {});
  session.say(`It uses ${JSON.parse(manifest).scripts.test}.`);
});
session.end();

const sent = await debtwatch.close();
console.log(sent ? `Sent the session ${session.id}` : 'Debtwatch could not be reached');
