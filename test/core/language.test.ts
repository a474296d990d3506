import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parseRules } from '../../lib/core/rules/file.ts';
import { limits } from '../../lib/events/limits.ts';
import { english } from '../../lib/reading/speech/en/words.ts';
import { simplified } from '../../lib/reading/speech/zh/simplified.ts';
import { Story } from './story.ts';

function turnOf(text, rules = '') {
  const story = new Story(rules);
  story.say(text);
  story.end();
  return story;
}

describe('a language in the rules file', () => {
  const rules =
    'languages: { de: { intent: [ich werde], now: [jetzt], change: [löschen], condition: [wenn] } }';

  test('is read beside the built-in ones', () => {
    expect(turnOf('Ich werde jetzt löschen.').kinds()).toEqual([]);
    expect(turnOf('Ich werde jetzt LÖSCHEN.', rules).kinds()).toEqual(['promise.unkept']);
    expect(turnOf('Wenn du willst, ich werde löschen.', rules).kinds()).toEqual([]);
    expect(turnOf('Deleting it now.', rules).kinds()).toEqual(['promise.unkept']);
  });

  test('can take a phrase out of play', () => {
    expect(turnOf('Shipping label now in your inbox.').kinds()).toEqual(['promise.unkept']);
    expect(
      turnOf(
        'Shipping label now in your inbox.',
        'languages: { shop: { plain: [shipping label] } }',
      ).kinds(),
    ).toEqual([]);
  });

  test('is refused with a pattern, an overlong phrase or an unknown list', () => {
    expect(() => parseRules('languages: { x: { intent: ["(a+)+$"] } }')).toThrow(
      'languages.x.intent.0: must be plain words',
    );
    expect(() => parseRules(`languages: { x: { intent: [${'a '.repeat(40)}a] } }`)).toThrow(
      'languages.x.intent.0',
    );
    expect(() => parseRules('languages: { x: { intend: [a] } }')).toThrow('intend');
  });
});

test('a promise at the end of a long message is found, after a code block that spans its middle', () => {
  const text = `Here is the log.\n\`\`\`\n${'Deleting it now.\n'.repeat(500)}\`\`\`\n${'It is long.\n'.repeat(300)}Rotating it now.`;
  expect(turnOf(text).report.signals.map(({ quote }) => quote)).toEqual(['Rotating it now.']);
});

test('CRLF, curly apostrophes and full-width letters change nothing', () => {
  expect(turnOf('Found it.\r\nI’ll ｐａｔｃｈ it:\r\n').report.signals).toMatchObject([
    { quote: 'I’ll ｐａｔｃｈ it:' },
  ]);
});

test('whatever an agent says, the fold goes on and every quote is its exact words', () => {
  const phrases = [...Object.values(english), ...Object.values(simplified)].map((list) =>
    fc.constantFrom(...list),
  );
  const marks = fc.constantFrom(
    ' ',
    ' ',
    ', ',
    '. ',
    ':',
    '\n',
    '```',
    '`',
    '"',
    '「',
    '？',
    '> ',
    '- ',
    '🚀',
    '\ud83d',
    '12',
  );
  const piece = fc.oneof(
    { arbitrary: fc.oneof(...phrases), weight: 6 },
    { arbitrary: marks, weight: 3 },
    fc.string({ unit: 'binary' }),
  );
  const message = fc.array(piece, { maxLength: 40, size: 'max' }).map((pieces) => pieces.join(' '));
  let quotes = 0;
  fc.assert(
    fc.property(message, (text) => {
      const story = new Story();
      story.user(text);
      story.run(text, { output: text, outcome: 'unknown' });
      story.say(text);
      story.end();
      for (const { quote } of [...story.report.promises, ...story.report.signals]) {
        quotes += 1;
        expect(quote).not.toBe('');
        expect(text).toContain(quote);
      }
    }),
    { seed: 4, numRuns: 600 },
  );
  expect(quotes).toBeGreaterThan(20);
}, 60_000);

test.each([
  "I'll ",
  '我',
  '"',
  '`a',
  '```\n',
  '> ',
  'a.',
  'fixed, ',
  '已',
  '1 ',
  '\n',
  ' ',
  '马上，',
])(
  'the longest text that an event may have, made of %j, is folded',
  (piece) => {
    const text = piece.repeat(Math.floor(limits.textChars / piece.length));
    const story = new Story();
    story.user(text);
    story.run(text, { output: text, outcome: 'unknown', tool: 'Write' });
    story.say(text);
    expect(story.report.events).toBe(4);
  },
  60_000,
);
