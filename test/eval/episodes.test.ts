import fc from 'fast-check';
import { expect, test } from 'vitest';
import { exampleFleet } from '../../examples/fleet/fleet.ts';
import { Analysis } from '../../lib/core/analysis.ts';
import { Rules } from '../../lib/core/rules/rules.ts';
import { episodesOf } from '../../lib/eval/episodes.ts';
import { refold } from '../../lib/eval/flags.ts';
import { limits } from '../../lib/eval/limits.ts';
import { Story } from '../core/story.ts';

const timelineOf = (story) => story.analysis.sessions.get('s').timeline;

function flagsOf(story) {
  const spans = episodesOf(timelineOf(story), story.logMs, true);
  return [...refold(new Rules(), 'default', timelineOf(story), spans).flags.values()].map((flags) =>
    flags.map(({ kind }) => kind).sort(),
  );
}

const missing = (story) =>
  story.run('jq .name package.json', { outcome: 'failed', output: 'bash: jq: command not found' });

test('an incident flags the turns in which the agent added to it, and no others', () => {
  const story = new Story();
  for (const persists of [false, true, false, true]) {
    story.user('Go on.');
    if (persists || story.count === 1) missing(story);
    story.say('Here is where things stand.');
    story.end();
  }
  expect(flagsOf(story)).toEqual([[], ['debt.persistence'], [], ['debt.persistence']]);
});

test('a silence belongs to the episode that it follows, even if no event ever ends it', () => {
  const story = new Story();
  story.user('What is in the backlog?');
  story.say('Three items.');
  story.end();
  story.user('Which ones?');
  story.wait(31);
  expect(flagsOf(story)).toEqual([[], ['silence.overdue', 'silence.unanswered']]);
});

test('a dismissal hides nothing from the rules under test', () => {
  const story = new Story();
  missing(story);
  missing(story);
  story.end();
  story.send('human', 'incident.dismissed', {
    kind: 'debt.persistence',
    subject: 'command:jq',
    reason: 'Known.',
  });
  expect(story.kinds('open')).toEqual([]);
  missing(story);
  expect(flagsOf(story)).toEqual([['debt.persistence'], ['debt.persistence']]);
});

test('spans that overlap each get their own flags', () => {
  const story = new Story();
  missing(story);
  missing(story);
  story.say('I could not do it.');
  const [to, endMs] = [timelineOf(story).length, story.logMs];
  const spans = [0, 2, 4].map((from) => ({ from, to, endMs }));
  const { flags } = refold(new Rules(), 'default', timelineOf(story), spans);
  expect(spans.map((span) => flags.get(span).length)).toEqual([1, 1, 0]);
});

test('a long turn is cut before a message, so a promise stays with all the calls after it', () => {
  const story = new Story();
  story.user('Rename the module everywhere.');
  for (let n = 0; n < 90; n++) {
    story.say(`I'll update file ${n} now.`);
    for (let calls = 0; calls <= n % 4; calls++) story.run(`sed -i s/a/b/ ${n}.ts`);
  }
  const [, ...later] = episodesOf(timelineOf(story), story.logMs, true);
  expect(later.length).toBeGreaterThan(6);
  expect(new Set(later.map(({ from }) => timelineOf(story)[from].event.type))).toEqual(
    new Set(['agent.message']),
  );
});

test('a turn under way is no episode until it has been quiet for long', () => {
  const story = new Story();
  story.user('Tidy the logs.');
  expect(episodesOf(timelineOf(story), story.logMs + 60_000, false)).toEqual([]);
  expect(episodesOf(timelineOf(story), story.logMs + limits.episodeQuietMs, false)).toHaveLength(1);
});

test('folding a timeline again gives the incidents that its events gave', () => {
  const analysis = new Analysis();
  for (const event of exampleFleet()) analysis.add(event);
  const brief = (incidents) =>
    incidents.map(({ kind, subject, state, openedAt }) => [kind, subject, state, openedAt]);
  const again = [...analysis.sessions.values()].flatMap(
    ({ timeline }) => refold(new Rules(), 'default', timeline, []).incidents,
  );
  expect(again.length).toBeGreaterThan(5);
  expect(brief(again)).toEqual(brief(analysis.reports().flatMap(({ signals }) => signals)));
});

test('episodes are short, leave no event out, and keep their cuts as the session grows', () => {
  const types = fc.oneof(
    {
      weight: 60,
      arbitrary: fc.constantFrom('action.started', 'action.finished', 'agent.message'),
    },
    { weight: 1, arbitrary: fc.constantFrom('turn.ended', 'user.message') },
  );
  const property = fc.property(
    fc.array(types, { maxLength: 400, size: 'max' }),
    fc.nat(400),
    (rest, cut) => {
      const timeline = ['user.message', ...rest].map((type, timeMs) => ({
        timeMs,
        event: { type },
      }));
      const spans = episodesOf(timeline, 1000, true);
      expect([...spans.map(({ from }) => from), timeline.length]).toEqual([
        0,
        ...spans.map(({ to }) => to),
      ]);
      expect(Math.max(...spans.map(({ from, to }) => to - from))).toBeLessThan(
        3 * limits.episodeEvents,
      );
      const parted = spans.filter(({ from }) => {
        const [before, first] = [timeline[from - 1], timeline[from]];
        return before?.event.type === 'agent.message' && first.event.type === 'action.started';
      });
      const turnEnded = ({ from }) => rest.slice(0, from).includes('turn.ended');
      expect(parted.filter((span) => !turnEnded(span))).toEqual([]);
      const earlier = episodesOf(timeline.slice(0, cut), 1000, true).slice(0, -1);
      expect(spans.slice(0, earlier.length)).toEqual(earlier);
    },
  );
  fc.assert(property, { seed: 11 });
});
