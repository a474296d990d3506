import { expect, test } from 'vitest';
import { Phrases } from '../../lib/reading/outputs/errors/phrases.ts';

test.each([
  [/[Nn]o such (?:queue|topic): NAME/, ['No such queue: a', 'no such topic: b'], 'no such luck'],
  [/NAME (?:is|was)(?: now)? retired/, ['a is retired', 'a was now retired'], 'a is tired'],
  [/(?:gone \d+|lost \w+) items?/, ['gone 3 item', 'lost all items'], 'nothing here'],
  [/(?!skipped)\w+ \(404\)|没有该NAME/, ['page (404)', '没有该订单'], 'skipped'],
])('the search derived from %s finds all that fits it', (pattern, fitting, other) => {
  const phrases = new Phrases([pattern.source]);
  expect(fitting.filter((text) => phrases.find(text, 0) < 0)).toEqual([]);
  expect(phrases.find(other, 0)).toBe(-1);
});

test('a wording without fixed text is refused, since it could never be found', () => {
  expect(() => new Phrases([/\d+: NAME/.source])).toThrow('three fixed letters');
});

test('a line is tried against every pattern whose phrase it holds, even where phrases overlap', () => {
  const phrases = new Phrases([/such queue/, /is retired/, /no such/].map(({ source }) => source));
  expect(phrases.patternsFor('no such queue, no such topic')).toEqual([0, 2]);
});
