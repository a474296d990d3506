import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseEvent } from '../../lib/events/events.ts';
import { Run } from '../../lib/formats/files/run.ts';
import { brief, lines } from './files.ts';
import { atif, samples } from './samples.ts';

const seeded = { seed: 20260302, numRuns: 300 };

function read(...chunks) {
  const run = new Run('/runs/a');
  for (const chunk of chunks) run.write(Buffer.from(chunk));
  run.endLine();
  run.end(false);
  return { events: run.takeEvents(), problems: run.takeProblems() };
}

/** Every field in a value, as its owner and its name. */
const fieldsOf = (value) =>
  typeof value === 'object' && value
    ? Object.keys(value).flatMap((name) => [[value, name], ...fieldsOf(value[name])])
    : [];

const oddValue = fc.oneof(
  fc.jsonValue({ maxDepth: 2 }),
  fc.constantFrom('', '__proto__', 'constructor', 'x'.repeat(5000), '\ud800', 1e300, -1),
);

test.each(Object.entries(samples))(
  '%s with any fields replaced gives valid events and no crash',
  (_, records) => {
    fc.assert(
      fc.property(
        fc.array(fc.tuple(fc.nat(), oddValue), { minLength: 1, maxLength: 4 }),
        (changes) => {
          const changed = structuredClone(records);
          const fields = fieldsOf(changed);
          for (const [n, value] of changes) Reflect.set(...fields[n % fields.length], value);
          const { events, problems } = read(lines(changed));
          for (const event of events) expect(parseEvent(event)).toEqual(event);
          expect(problems.join()).not.toMatch(
            /Cannot |is not a function|is not iterable|Invalid time/,
          );
        },
      ),
      seeded,
    );
  },
);

test.each(Object.entries(samples))(
  '%s reads the same wherever its bytes are split',
  (_, records) => {
    const bytes = Buffer.from(lines(records));
    fc.assert(
      fc.property(fc.nat(bytes.length), (at) => {
        expect(read(bytes.subarray(0, at), bytes.subarray(at))).toEqual(read(bytes));
      }),
      seeded,
    );
  },
);

test('whatever a terminal shows, each action starts once and finishes at most once, afterwards', () => {
  const pieces = (...choices) => fc.array(fc.constantFrom(...choices), { maxLength: 8 });
  const keys = pieces('ls\n', 'make all\n', 'cat <<E\nx\n', 'E\n', 'C-c', 'ec', 'a\nb', '', '\n');
  const screen = pieces(
    '% ls',
    '% make all',
    '% cat <<E',
    '> x',
    '> E',
    '>',
    'text',
    '% ',
    'make all',
  );
  const step = fc.tuple(
    keys,
    screen,
    fc.constantFrom('New Terminal Output', 'Current Terminal Screen'),
  );
  fc.assert(
    fc.property(fc.array(step, { maxLength: 6 }), (steps) => {
      const run = atif.file(
        'terminus-2',
        ...steps.map(([typed, shown, heading]) => atif.types(typed, shown.join('\n'), heading)),
      );
      const { events, problems } = read(lines([run]));
      expect(problems).toEqual([]);
      const stage = new Map();
      for (const { type, action } of events.filter((event) => event.action)) {
        expect(stage.get(action)).toBe(type === 'action.started' ? undefined : 'action.started');
        stage.set(action, type);
      }
    }),
    seeded,
  );
});

test('a command that an idle shell echoes gets exactly what it printed', () => {
  const word = fc.stringMatching(/^[a-z]{1,6}$/);
  fc.assert(
    fc.property(fc.array(fc.tuple(word, word), { minLength: 1, maxLength: 6 }), (pairs) => {
      const screen = `${pairs.map(([command, output]) => `% ${command}\n=${output}\n`).join('')}% `;
      const { events } = read(
        lines([
          atif.file(
            'terminus-2',
            atif.types(
              pairs.map(([command]) => `${command}\n`),
              screen,
            ),
          ),
        ]),
      );
      expect(brief(events)).toEqual([
        ...pairs.map(([command]) => `action.started bash_command ${command}`),
        ...pairs.map(([, output]) => `action.finished unknown =${output}`),
      ]);
    }),
    seeded,
  );
});
