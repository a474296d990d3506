import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { root, run, tempDir } from '../servers/index.ts';

const program = `
  import { Debtwatch, subscribe } from 'debtwatch';
  import { GatedStore } from 'debtwatch/langgraph';

  const session = new Debtwatch({ agent: 'coder' }).session();
  const length: Promise<number> = session.tool('measure', async (text: string) => text.length)('four');
  // @ts-expect-error
  session.tool('measure', (text: string) => text.length)(4);
  // @ts-expect-error
  session.emit({ type: 'turn.ended', how: 'somehow' });
  // @ts-expect-error
  new GatedStore({}, session);
  await subscribe({ group: 'g', kinds: ['debt.exposure'] }, (signal) => {
    const kind: 'debt.exposure' = signal.kind;
    // @ts-expect-error
    signal.unheardOf;
  });
`;

test("a user's TypeScript project gets the package's types", async () => {
  const project = tempDir();
  mkdirSync(join(project, 'node_modules'));
  symlinkSync(root, join(project, 'node_modules/debtwatch'));
  writeFileSync(join(project, 'agent.mts'), program);
  const flags = [
    '--ignoreConfig',
    '--noEmit',
    '--strict',
    '--skipLibCheck',
    '--module',
    'nodenext',
    '--types',
    'node',
  ];
  const { stdout } = await run('npx', ['tsc', ...flags, join(project, 'agent.mts')], {
    cwd: root,
  }).catch((error) => ({
    stdout: error.stdout || error.message,
  }));
  expect(stdout).toBe('');
});
