import { expect, test } from 'vitest';
import { describeFleet, fleet, take, usual } from '../../bench/fleet.ts';
import { Analysis } from '../../lib/core/analysis.ts';
import { parseEvent } from '../../lib/events/events.ts';

test("the benchmark's fleet has the mix and the text sizes of real runs", () => {
  const measured = describeFleet().match(/\d+/g).map(Number);
  const real = [38, 34, 26, 110, 600, 218];
  expect(measured.map((value, i) => Math.abs(value / real[i] - 1) < 0.1)).toEqual(
    real.map(() => true),
  );
});

test('its events are valid, and give the rules for debt, promises and claims something to find', () => {
  const analysis = new Analysis();
  for (const event of take(fleet({ ...usual, live: 10 }), 10_000)) analysis.add(parseEvent(event));
  expect(analysis.reports().flatMap(({ refused }) => refused)).toEqual([]);
  expect(analysis.output.signals.map(({ kind }) => kind)).toEqual(
    expect.arrayContaining([
      'debt.persistence',
      'debt.exposure',
      'promise.unkept',
      'claim.unsupported',
    ]),
  );
});
