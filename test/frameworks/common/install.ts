import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { install } from '../../servers/install.ts';
import { root, run } from '../../servers/process.ts';

const slowly = { maxBuffer: 1 << 26, timeout: 1_800_000 };

/** A folder of the cache, which is filled again whenever the list of packages changes. */
async function cached(
  name: string,
  packages: string[],
  fill: (folder: string) => Promise<unknown>,
) {
  const folder = join(root, '.cache', 'frameworks', name);
  const stamp = join(folder, 'installed.txt');
  if (existsSync(stamp) && readFileSync(stamp, 'utf8') === packages.join('\n')) return folder;
  console.error(`Installing ${packages.join(' ')}`);
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  await fill(folder);
  writeFileSync(stamp, packages.join('\n'));
  return folder;
}

/** The folder whose `node_modules` has these packages, each given as `name@version`. `nodeBin` holds another Node to install with. */
export const npmPackages = (name: string, packages: string[], nodeBin?: string) =>
  cached(name, packages, (cwd) => {
    writeFileSync(join(cwd, 'package.json'), '{"private": true}');
    const PATH = [nodeBin, process.env.PATH].filter(Boolean).join(delimiter);
    const env = { ...process.env, PATH };
    return run('npm', ['install', '--no-audit', '--no-fund', ...packages], { ...slowly, cwd, env });
  });

/** The interpreter of a virtual environment with these packages, each given as `name==version`. */
export async function pythonWith(name: string, packages: string[]): Promise<string> {
  const folder = await cached(name, packages, async (folder) => {
    const pip = await install('pip3');
    // Debian's Python cannot put pip into an environment by itself.
    await run(join(dirname(pip), 'python3'), ['-m', 'venv', '--without-pip', folder], slowly);
    const flags = ['--python', join(folder, 'bin/python'), 'install', '--quiet', '--no-compile'];
    await run(pip, [...flags, 'pip==25.2', ...packages], slowly);
  });
  return join(folder, 'bin/python');
}
