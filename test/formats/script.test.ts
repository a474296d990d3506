// biome-ignore-all lint/suspicious/noTemplateCurlyInString: the strings are JavaScript source
import { expect, test } from 'vitest';
import { callsInScript, unknownPart } from '../../lib/formats/common/script.ts';

test.each([
  ['await tools.run({ cmd: "a\\x20b", wait: 5 })', [{ cmd: 'a b', wait: 5 }]],
  ['const dir = "/srv", cmd = `ls ${dir}`; return tools["run"]({ cmd })', [{ cmd: 'ls /srv' }]],
  ['tools.run({ cmd: "rm " + names[0] })', [{ cmd: `rm ${unknownPart}` }]],
  ['tools.run(String.raw`a\\b`)', ['a\\b']],
  ['/"/.test(x); /* tools.run("no") */ log("tools.run(1)"); tools.run("yes")', ['yes']],
  ['Promise.all([tools.run("first"), tools.run("second")])', ['first', 'second']],
  ["tools.run({ cmd: 'echo 'broken'' })", []],
])('the calls in %s', (code, args) => {
  expect(callsInScript(code)).toEqual(args.map((given) => ({ tool: 'run', args: given })));
});

test('a script that nests or doubles without end is no burden', () => {
  expect(callsInScript(`tools.run(${'['.repeat(100_000)})`)).toEqual([]);
  const doubling = Array.from({ length: 200 }, (_, n) => `const s${n + 1} = s${n} + s${n};`);
  const [{ args }] = callsInScript(`const s0 = "x"; ${doubling.join('')} tools.run(s200)`);
  expect(args.length).toBeLessThan(2 ** 20);
});
