import { createHash } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { api, createToken, debtwatch, kafkaEnv, root, run, serve } from '../servers/index.ts';
import { install, orSkip } from '../servers/install.ts';

const example = join(root, 'examples/python');

/** An environment for each version of the requirements. It counts only once they are all installed. */
async function installPython() {
  const requirements = join(example, 'requirements.txt');
  const folder = join(
    root,
    '.cache',
    `python-${createHash('sha256').update(readFileSync(requirements)).digest('hex').slice(0, 12)}`,
  );
  const [python, done] = [join(folder, 'bin/python'), join(folder, 'installed')];
  if (!existsSync(done)) {
    // Debian's python3 comes without the means to put pip in an environment, and then an outside pip fills it.
    const pip = await run('python3', ['-m', 'venv', '--clear', folder]).then(
      () => [python, '-m', 'pip'],
      async () => {
        await run('python3', ['-m', 'venv', '--clear', '--without-pip', folder]);
        return [await install('pip3'), '--python', python];
      },
    );
    await run(pip[0], [...pip.slice(1), 'install', '--quiet', '-r', requirements], {
      timeout: 600_000,
    });
    writeFileSync(done, '');
  }
  return python;
}

const python = await orSkip(installPython());

test.skipIf(!python)(
  "a Python client's sessions find their partitions, and only its signed events verify",
  async () => {
    const env = kafkaEnv();
    const { url } = await serve(['gateway', 'projector'], env);
    const key = await debtwatch(
      ['key', 'create', '--tenant', 'acme', '--role', 'observer', '--name', 'db-probe'],
      env,
    );
    const reader = api(url, await createToken(env, 'reader'));

    for (const session of ['first', 'second', '迁移-3']) {
      const options = { env: { ...process.env, ...env, DEBTWATCH_SIGNING_KEY: key.stdout } };
      await run(python, [join(example, 'produce.py'), 'acme', session], options);
      expect(await reader.report(session, ({ events }) => events === 6)).toMatchObject({
        hypotheses: [{ id: 'h1', status: 'verified', exposure: 1 }],
        signals: [{ kind: 'verification.refused' }],
      });
      const { timeline } = (
        await reader.get(`/v1/sessions/${encodeURIComponent(session)}/timeline`)
      ).body;
      expect(timeline.map(({ event, by }) => by ?? event.source)).toEqual([
        ...Array(4).fill('agent'),
        'db-probe',
        'db-probe',
      ]);
    }
  },
);
