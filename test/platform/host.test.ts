import { createRequire } from 'node:module';
import avsc from 'avsc';
import { expect, test } from 'vitest';

const require = createRequire(import.meta.url);

/** Every method of every class that the libraries' loaded files export. */
function methods() {
  const found = new Map();
  for (const [file, { exports }] of Object.entries(require.cache)) {
    if (!/node_modules\/(avsc|kafkajs)\//.test(file) || !exports) continue;
    const classes = [exports, ...Object.values(exports), ...Object.values(exports.builtins ?? {})];
    for (const { name, prototype } of classes.filter((it) => it?.prototype))
      for (const [key, { value }] of Object.entries(Object.getOwnPropertyDescriptors(prototype)))
        found.set(`${file} ${name}.${key}`, value);
  }
  return found;
}

test("loading all that the SDK can load leaves the host's avsc and kafkajs as they were", async () => {
  require('kafkajs');
  const before = methods();
  expect([...before.keys()].join()).toMatch(/Tap\.readLong.*RequestQueue\.scheduleCheck/s);
  await import('../../lib/sdk/index.ts');
  await import('../../lib/sdk/kafka.ts');
  await import('../../lib/platform/kafka/log.ts');
  const after = methods();
  expect([...before.keys()].filter((name) => before.get(name) !== after.get(name))).toEqual([]);

  const type = avsc.Type.forSchema({ type: 'array', items: 'string' });
  const decoder = new avsc.streams.RawDecoder(type);
  for (const byte of type.toBuffer(['in', 'small', 'pieces'])) decoder.write(Buffer.of(byte));
  expect(await decoder.end().toArray()).toEqual([['in', 'small', 'pieces']]);
});
