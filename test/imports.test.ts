import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join, normalize } from 'node:path';
import { expect, test } from 'vitest';

/** Imports point down this list. */
const layers = [
  'cli',
  'services',
  'lib/sdk',
  'lib/eval',
  'lib/formats',
  'lib/state',
  'lib/platform',
  'lib/core',
  'lib/reading',
  'lib/events',
];
const layerOf = (path) => layers.findIndex((layer) => path.startsWith(`${layer}/`));

const sources = ['cli', 'services', 'lib']
  .flatMap((layer) => readdirSync(layer, { recursive: true }).map((name) => join(layer, name)))
  .filter((path) => /\.tsx?$/.test(path));
const imports = sources.flatMap((file) =>
  [...readFileSync(file, 'utf8').matchAll(/(?:from |import\()'([^']+)'/g)].map(([, name]) => ({
    file,
    target: name.startsWith('.') ? normalize(join(dirname(file), name)) : name,
  })),
);

test('imports point down, never up', () => {
  expect(imports.length).toBeGreaterThan(sources.length);
  expect(
    imports.filter(({ file, target }) => layerOf(target) >= 0 && layerOf(target) < layerOf(file)),
  ).toEqual([]);
});

test('no file imports itself through others, types included', () => {
  const circles = [];
  const cleared = new Set();
  function follow(file, path) {
    if (path.includes(file)) circles.push([...path.slice(path.indexOf(file)), file].join(' -> '));
    if (path.includes(file) || cleared.has(file)) return;
    for (const { target } of imports.filter((it) => it.file === file))
      follow(target, [...path, file]);
    cleared.add(file);
  }
  for (const file of sources) follow(file, []);
  expect(circles).toEqual([]);
});

test('the platform knows nothing of agents', () => {
  const aboutAgents = /^lib\/(?:core|reading|events\/events)/;
  expect(
    imports.filter(
      ({ file, target }) => file.startsWith('lib/platform/') && aboutAgents.test(target),
    ),
  ).toEqual([]);
});

test('no service imports another, but for recovery, which rebuilds the state of them all', () => {
  const serviceOf = (path) => /^services\/([^/]+)/.exec(path)?.[1];
  expect(
    imports.filter(
      ({ file, target }) =>
        serviceOf(file) &&
        serviceOf(file) !== 'recovery' &&
        serviceOf(target) &&
        serviceOf(file) !== serviceOf(target),
    ),
  ).toEqual([]);
});

test.each([
  ['kafkajs', 'lib/platform/kafka/'],
  ['ioredis', 'lib/platform/redis/'],
  ['prom-client', 'lib/platform/metrics.ts'],
])('only one place knows %s', (client, place) => {
  expect(
    imports.filter(
      ({ file, target }) => target.split('/')[0] === client && !file.startsWith(place),
    ),
  ).toEqual([]);
});

test('reading and judging have no clock, no randomness and no I/O', () => {
  const impure =
    /Date\.now|new Date\(\)|performance\.|Math\.random|random(?:UUID|Bytes|Int)|process\.[a-z]|'node:(?!crypto|path)/;
  expect(
    sources.filter(
      (file) =>
        /^lib\/(?:core|reading|events)\//.test(file) && impure.test(readFileSync(file, 'utf8')),
    ),
  ).toEqual([]);
});
