import { expect, test } from 'vitest';
import { Analysis } from '../../lib/core/analysis.ts';
import { legitimateRetries } from '../../lib/eval/retries.ts';

const cases = legitimateRetries();

test('the corpus holds at least 40 different legitimate retries', () => {
  const scripts = cases.map(({ events }) =>
    events.map((event) => ('input' in event ? event.input : '')).join(),
  );
  expect(new Set(scripts).size).toBeGreaterThanOrEqual(40);
  expect(new Set(cases.map(({ name }) => name)).size).toBe(cases.length);
});

test('at most 1 in 20 legitimate retries raises a signal', () => {
  const analysis = new Analysis();
  for (const event of cases.flatMap(({ events }) => events)) analysis.add(event);
  const alarmed = analysis.reports().filter(({ signals }) => signals.length > 0);
  expect(alarmed.length, alarmed.map(({ session }) => session).join()).toBeLessThanOrEqual(
    cases.length / 20,
  );
});
