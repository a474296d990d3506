import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { root, run, tempDir } from './process.ts';
import { until } from './wait.ts';

const cache = join(root, '.cache');

/** Each program's package on Debian and, where one will do, on conda-forge. */
const packages = {
  java: { apt: 'default-jre-headless', conda: 'openjdk=17' },
  mvn: { apt: 'maven', conda: 'maven' },
  openssl: { apt: 'openssl', conda: 'openssl' },
  'redis-server': { apt: 'redis-server', conda: 'redis-server' },
  'redis-cli': { apt: 'redis-tools', conda: 'redis-server' },
  // The alert rules need 2.42, and conda-forge stops at 2.34.
  prometheus: { apt: 'prometheus', conda: undefined },
  promtool: { apt: 'prometheus', conda: undefined },
  'prometheus-alertmanager': { apt: 'prometheus-alertmanager', conda: undefined },
  'docker-compose': { apt: 'docker-compose', conda: 'docker-compose' },
  pip3: { apt: 'python3-pip', conda: 'pip' },
  kcat: { apt: 'kcat', conda: undefined },
  weed: { apt: undefined, conda: 'seaweedfs=4.18' },
  chromium: { apt: 'chromium', conda: undefined },
};
export type Program = keyof typeof packages;

const onPath = (name: string) =>
  (process.env.PATH ?? '')
    .split(delimiter)
    .map((folder) => join(folder, name))
    .find(existsSync);

/** Test files run side by side, and package managers cannot. */
async function exclusively(job: () => Promise<void>): Promise<void> {
  const lock = join(cache, 'install.lock');
  mkdirSync(cache, { recursive: true });
  const take = () => {
    if (existsSync(lock) && Date.now() > Number(readFileSync(lock, 'utf8') || Number.NaN))
      rmSync(lock);
    writeFileSync(lock, String(Date.now() + 600_000), { flag: 'wx' });
    return true;
  };
  await until(take, `another install to let go of ${lock}`, 900_000);
  await job().finally(() => rmSync(lock, { force: true }));
}

const quietly = { maxBuffer: 1 << 26, timeout: 600_000 };

async function aptInstall(name: string): Promise<void> {
  if (!onPath('apt-get') || process.getuid?.() !== 0) return;
  const options = { ...quietly, env: { ...process.env, DEBIAN_FRONTEND: 'noninteractive' } };
  await run('apt-get', ['update'], options);
  await run('apt-get', ['install', '-y', '--no-install-recommends', name], options);
}

/** The program's path. One that is missing is installed: from conda-forge into the cache, or else, as root, with apt-get. */
export async function install(name: Program): Promise<string> {
  const { apt, conda } = packages[name];
  const prefix = join(cache, 'conda', conda?.split('=')[0] ?? name);
  const find = () => onPath(name) ?? [join(prefix, 'bin', name)].find(existsSync);
  if (!find()) {
    await exclusively(async () => {
      // The system's own Java and Maven know its certificates and mirrors, which conda-forge's do not.
      if (!find() && apt && (name === 'java' || name === 'mvn'))
        await aptInstall(apt).catch(console.warn);
      if (!find() && conda && onPath('micromamba')) {
        await run(
          'micromamba',
          ['create', '-y', '-q', '-p', prefix, '-c', 'conda-forge', conda],
          quietly,
        ).catch(console.warn);
      }
      if (!find() && apt) await aptInstall(apt);
    });
  }
  const path = find();
  if (!path)
    throw new Error(
      `${name} is missing and could not be installed. ${apt ? `Debian has it in the package ${apt}` : `conda-forge has it as ${conda}, which micromamba installs`}.`,
    );
  return path;
}

/** A folder of the cache. It appears only once it is complete. */
async function fromMaven(
  name: string,
  fill: (mvn: (...args: string[]) => Promise<unknown>, folder: string) => Promise<unknown>,
) {
  const folder = join(cache, name);
  if (existsSync(folder)) return folder;
  const [java, mvn] = [await install('java'), await install('mvn')];
  await exclusively(async () => {
    if (existsSync(folder)) return;
    const partial = `${folder}.partial`;
    const options = {
      ...quietly,
      cwd: tempDir(),
      env: { ...process.env, PATH: process.env.PATH + delimiter + dirname(java) },
    };
    mkdirSync(partial, { recursive: true });
    // Maven reports its errors on stdout.
    const failed = (error: Error & { stdout?: string }) =>
      Promise.reject(new Error(`Maven could not fetch ${name}:\n${error.stdout || error.message}`));
    await fill(
      (...args) =>
        run(mvn, ['-B', '-q', `-DoutputDirectory=${partial}`, ...args], options).catch(failed),
      partial,
    );
    renameSync(partial, folder);
  });
  return folder;
}

/** The folder of Kafka's jars. */
export const installKafka = () =>
  fromMaven('kafka-4.4.0', (mvn) =>
    mvn('-f', join(root, 'test/servers/kafka.pom.xml'), 'dependency:copy-dependencies'),
  );

/** The jar of Apicurio Registry, which speaks Confluent's API. */
export async function installRegistry(): Promise<string> {
  const version = '2.3.1.Final';
  const folder = await fromMaven(`apicurio-${version}`, async (mvn, cwd) => {
    const archive = `apicurio-registry-app-${version}-all.tar.gz`;
    await mvn(
      'dependency:copy',
      `-Dartifact=io.apicurio:apicurio-registry-app:${version}:tar.gz:all`,
    );
    await run('tar', ['xzf', archive], { cwd });
    rmSync(join(cwd, archive));
  });
  return join(folder, `apicurio-registry-app-${version}-runner.jar`);
}

/** What cannot be had skips its tests with a warning. Under CI it is a failure. */
export async function orSkip<T>(installing: Promise<T>): Promise<T | undefined> {
  try {
    return await installing;
  } catch (error) {
    if (process.env.CI && process.env.CI !== 'false') throw error;
    console.warn(`\n!!! SKIPPING TESTS: ${(error as Error).message}\n`);
    return undefined;
  }
}

/** The path of a program, for `test.skipIf(!path)`. Call it at the top of a file, where no timeout cuts an install short. */
export const program = (name: Program) => orSkip(install(name));
