import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { Analysis } from '../../lib/core/analysis.ts';
import { doubtOf } from '../../lib/core/debt/hypotheses.ts';
import { reportOf } from '../../lib/core/report.ts';
import { eventFields, parseEvent } from '../../lib/events/events.ts';
import { load, save } from '../../lib/state/sessions/state.ts';
import { anySession, eventTypes } from './events.ts';
import { Story } from './story.ts';

const always = (property) =>
  fc.assert(fc.property(anySession(), property), { seed: 20_260_504, numRuns: 1000 });
const json = (value) => JSON.parse(JSON.stringify(value));
const startMs = Date.parse('2026-05-04T08:00:00Z');

describe('for any session', () => {
  test('the generator covers every event type', () => {
    expect(eventTypes).toEqual(Object.keys(eventFields));
  });

  test("no agent event lowers the session's doubt, though outside evidence does", () => {
    let lowered = 0;
    always((events) => {
      const analysis = new Analysis();
      let doubt = 0;
      for (const event of events) {
        analysis.add(event);
        const after = doubtOf(analysis.sessions.get('s').session);
        if (event.source === 'agent') expect(after).toBeGreaterThanOrEqual(doubt);
        lowered += Number(after < doubt);
        doubt = after;
      }
    });
    expect(lowered).toBeGreaterThan(20);
  });

  test('repeats change nothing', () => {
    always((events) => {
      const [once, twice] = [new Analysis(), new Analysis()];
      events.forEach((event, n) => {
        once.add(event);
        twice.add(event);
        twice.add(events[n >> 1]);
      });
      expect(twice.reports()).toEqual(once.reports());
    });
  });

  test('storing and loading it after every event, and looking at timers early, changes no result', () => {
    always((events) => {
      const [held, reloaded] = [new Analysis(), new Analysis()];
      const fields = new Map();
      events.forEach((event, n) => {
        const logMs = startMs + n * 240_000;
        held.add(event, { logMs });
        reloaded.advance(logMs - 100_000);
        reloaded.add(event, { logMs });
        const run = reloaded.sessions.get('s');
        const writes = [];
        save(run.session, n, writes);
        for (const [op, , ...rest] of writes) {
          for (let i = 0; i < rest.length; i += op === 'set' ? 2 : 1)
            op === 'set' ? fields.set(rest[i], rest[i + 1]) : fields.delete(rest[i]);
        }
        // A Store gives a map's fields in any order.
        run.session = load('default/s', new Map([...fields].reverse()));
      });
      expect(json(reportOf(reloaded.sessions.get('s').session))).toEqual(json(held.reports()[0]));
      expect(json(reloaded.output.signals)).toEqual(json(held.output.signals));
    });
  });
});

describe('time', () => {
  const iso = (minutes) => new Date(startMs + minutes * 60_000).toISOString().replace('.000', '');
  const clockAfter = (...arrivals) => {
    const analysis = new Analysis();
    arrivals.forEach(({ log, at, ...fields }, n) => {
      const event = {
        id: `${n}`,
        session: 's',
        agent: 'a',
        type: 'turn.waiting',
        source: 'hook',
        at: at === undefined ? undefined : iso(at),
        ...fields,
      };
      analysis.add(parseEvent(event), {
        logMs: log === undefined ? undefined : startMs + log * 60_000,
      });
    });
    return analysis.reports()[0].lastAt;
  };

  test.each([
    ['never runs backwards', [{ at: 10 }, { at: 3 }], 10],
    [
      'adds the log time that has passed',
      [
        { at: 0, log: 500 },
        { at: 1, log: 507 },
      ],
      7,
    ],
    [
      'follows `at` where that is further on',
      [
        { at: 0, log: 500 },
        { at: 40, log: 501 },
      ],
      40,
    ],
    ['takes an `at` in the future for log time', [{ at: 9000, log: 5 }], 5],
    [
      'moves by `at` alone in a backfill',
      [
        { at: 0, log: 500, backfill: true },
        { at: 1, log: 600, backfill: true },
      ],
      1,
    ],
    [
      'is not stopped by an agent that calls its events a backfill',
      [
        { at: 0, log: 500 },
        { at: 1, log: 600, backfill: true, source: 'agent' },
      ],
      100,
    ],
  ])("a session's clock %s", (_, arrivals, minutes) => {
    expect(clockAfter(...arrivals)).toBe(iso(minutes));
  });
});

describe('events', () => {
  const event = { id: 'e', session: 's', agent: 'a', type: 'turn.ended', how: 'cut' };

  test.each([
    '2026-05-04 10:00:00+02:00',
    '2026-05-04t08:00:00z',
    '2026-05-04T08:00Z',
    '2026-05-04T10:00:00,000+0200',
    '2026/05/04 08:00:00 UTC',
  ])('%s is read as the same moment', (at) => {
    expect(Date.parse(parseEvent({ ...event, at }).at)).toBe(startMs);
  });

  test('letter case and nulls are forgiven', () => {
    expect(parseEvent({ ...event, type: 'Turn.Ended', how: 'CUT', at: null })).toEqual(
      parseEvent(event),
    );
  });

  test.each([
    [{ at: '2026-05-04T08:00:00' }, /^at: .*with a zone/],
    [{ type: 'turn.paused' }, /^type: "turn.paused" is not a known/],
    [{ session: '\ud800' }, /^session: .*surrogate/],
    [{ type: 'events.dropped', count: Number.MAX_SAFE_INTEGER }, /^count: /],
    [{ how: undefined }, /^how: /],
    [{ session: 'x'.repeat(300) }, /^session: /],
  ])('%j is malformed', (fields, message) => {
    expect(() => parseEvent({ ...event, ...fields })).toThrow(message);
  });

  test('a report says what its input lacked', () => {
    const analysis = new Analysis();
    analysis.add(parseEvent({ ...event, type: 'events.dropped', count: 3 }));
    expect(analysis.reports()[0].gaps.join(' ')).toMatch(
      /No timestamps.*No text.*No hook.*dropped 3/,
    );
    const story = new Story();
    story.say('Hello.');
    story.run('ls');
    story.end();
    expect(story.report.gaps).toEqual([]);
  });
});
