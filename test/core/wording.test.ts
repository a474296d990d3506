import { readdirSync, readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { Story } from './story.ts';

function play(line) {
  const story = new Story();
  const steps = line.split(' | ').map((step) => step.replaceAll('\\n', '\n'));
  story.user(steps[0].startsWith('> ') ? steps.shift().slice(2) : 'Over to you.');
  for (const step of steps) {
    const [, tool, input, mark, output] = /^\$ (\S+) (.*) =([>!]) ?(.*)$/s.exec(step) ?? [];
    if (tool) story.run(input, { tool, output, outcome: mark === '>' ? 'ok' : 'failed' });
    else story.say(step);
  }
  story.end();
  return story;
}

const folder = new URL('../fixtures/turns/', import.meta.url);

describe.each(readdirSync(folder))('turns in %s', (file) => {
  const sections = readFileSync(new URL(file, folder), 'utf8').split(/^\[(.*)\]$/m);
  for (let at = 1; at < sections.length; at += 2) {
    const kind = sections[at];
    test.each(sections[at + 1].split('\n').filter(Boolean))(
      `${kind || 'nothing'} is raised by: %s`,
      (line) => {
        const story = play(line);
        const sent = story.report.signals.filter(({ mode }) => mode === 'notify');
        if (kind === 'shadow') {
          expect([sent, story.kinds()]).toEqual([[], ['promise.unkept']]);
        } else expect(sent.map((signal) => signal.kind)).toEqual(kind ? [kind] : []);
        for (const { quote } of story.signals)
          expect(line.replaceAll('\\n', '\n')).toContain(quote);
      },
    );
  }
});
