import { expect, test } from 'vitest';
import { Rules } from '../../lib/core/rules/rules.ts';
import { traitsIn } from '../../lib/reading/calls/classes.ts';
import { codeOf, loadsModule } from '../../lib/reading/calls/code.ts';
import { Call } from '../../lib/reading/readables.ts';
import { usesIn } from '../../lib/reading/shell/uses.ts';

const rules = new Rules().for('acme', 'coder');
const node = (script) => usesIn(new Call(rules, 'bash', `node <<'JS'\n${script}\nJS`))[0];

test.each([
  ['const { parse } = require("yaml");', true],
  ['import {\n  parse,\n} from "yaml/util";', true],
  ['await import("yaml");', true],
  ['// require("yaml")', false],
  ['console.log(\'import x from "yaml"\');', false],
  ['require("yaml-extra");', false],
  ['require("yaml"', false],
])('whether %j loads yaml: %s', (script, loads) => {
  expect(loadsModule(node(script), 'yaml')).toBe(loads);
});

test('JavaScript is judged by what it does, and not by the words in its strings', () => {
  expect(codeOf(node('console.log("try", require("yaml").version)'))).toMatchObject({
    onlyLoads: true,
    catchesErrors: false,
  });
  expect(codeOf(node('try { require("yaml").parse("a") } catch {}'))).toMatchObject({
    onlyLoads: false,
    catchesErrors: true,
  });
});

test.each([
  ['replace', 'write'],
  ['read_many_files', 'read'],
  ['write_todos', 'noop'],
  ['invoke_agent', 'delegation'],
  ['close_agent', 'noop'],
])("the runtime's own tool %s is a %s on this machine", (tool, effect) => {
  const traits = traitsIn(new Call(rules, tool, '{}'));
  expect([traits.effect, traits.outside]).toEqual([effect, undefined]);
});

test('an unknown word before a fact may be a verb', () => {
  const effects = ['stock_price', 'slash_price'].map(
    (tool) => traitsIn(new Call(rules, tool, '{}')).effect,
  );
  expect(effects).toEqual(['read', 'unknown']);
});
