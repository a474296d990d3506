import { expect, test } from 'vitest';
import { parseRules } from '../../lib/core/rules/file.ts';
import { Rules } from '../../lib/core/rules/rules.ts';

const nowMs = Date.parse('2026-05-04T08:00:00Z');

/** The modes of a sure reason and of a guess, with these settings of their kind for all and for one agent. */
function modes(forAll, forAgent = {}) {
  const level = (handling) => ({ signals: { 'promise.unkept': handling } });
  const file = JSON.stringify({ default: level(forAll), agents: { coder: level(forAgent) } });
  const ruleset = new Rules(parseRules(file)).for('acme', 'coder');
  return ['no-call', 'unrelated'].map((why) => ruleset.handling('promise.unkept', nowMs, why).mode);
}

const guessNotifies = { reasons: { unrelated: { mode: 'notify' } } };

test.each([
  ['a guess is in shadow by default', [{}], ['notify', 'shadow']],
  ['a kind that notifies leaves it there', [{ mode: 'notify' }], ['notify', 'shadow']],
  ['its reason can bring it out', [guessNotifies], ['notify', 'notify']],
  ["a reason's mode beats its kind's", [{ mode: 'off', ...guessNotifies }], ['off', 'notify']],
  ['a more specific kind beats a reason', [guessNotifies, { mode: 'off' }], ['off', 'off']],
  ['an agent can opt back in', [{ mode: 'off' }, { mode: 'notify' }], ['notify', 'shadow']],
  [
    "a reason's mode ends at its time",
    [{ reasons: { 'no-call': { mode: 'off', until: '2026-05-01T00:00:00Z' } } }],
    ['notify', 'shadow'],
  ],
])('%s', (_, settings, expected) => expect(modes(...settings)).toEqual(expected));

test('a reason that the kind does not have is refused by name', () => {
  expect(() => modes({ reasons: { 'no-reply': { mode: 'off' } } })).toThrow('no-reply');
});
