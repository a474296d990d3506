import fc from 'fast-check';
import { expect, test } from 'vitest';
import { commandsOf } from '../../lib/reading/shell/commands.ts';
import { limits } from '../../lib/reading/shell/limits.ts';
import { plainCommandsOf } from '../../lib/reading/shell/plain.ts';
import { isShell } from '../../lib/reading/shell/tools.ts';

const names = (line) => commandsOf(line).map(({ name }) => name);

test('shell tools are told from others by name', () => {
  expect(
    ['Bash', 'exec', 'run_shell_command', 'mcp__box__shell', 'execute_bash'].filter(
      (tool) => !isShell(tool),
    ),
  ).toEqual([]);
  expect(['Read', 'BashOutput', 'git_push', 'execute_sql'].filter(isShell)).toEqual([]);
});

test('wrappers are taken off a command', () => {
  expect(
    commandsOf(`sudo -u app env A=1 timeout 5 bash -lc './bin/sync "a b" > out.txt' &`),
  ).toMatchObject([
    {
      name: 'sync',
      program: './bin/sync',
      args: ['a b'],
      env: ['A=1'],
      writes: ['out.txt'],
      background: true,
    },
  ]);
  expect(names('command -v jq')).toEqual(['command']);
});

test('substitutions run, and heredocs and quoted text do not', () => {
  expect(names(`echo "$(date) rm x" 'ls'; cat <<E\nrm -rf y\nE`)).toEqual(['date', 'echo', 'cat']);
});

test('a command is guarded only where the line allows for its failure', () => {
  const guarded = commandsOf('a && b || c; if d; then e; fi; until f; do g; done').filter(
    (command) => command.guarded,
  );
  expect(guarded.map(({ name }) => name)).toEqual(['a', 'b', 'd', 'f']);
});

test("a line sent as the tool's JSON arguments is read", () => {
  expect(names('{"command":"ls | wc"}')).toEqual(['ls', 'wc']);
  expect(names(`{"command":["bash","-c","echo 'a'; ls"]}`)).toEqual(['echo', 'ls']);
});

test('a plain line gives the same commands as the parser would', () => {
  const word = fc.constantFrom(
    ...['ls', 'cd', 'sudo', 'bash -c', 'a/b', '-n', 'A=1', 'B="x y"', '*.ts', '[', ']', '12', 'é'],
    ...["'a b'", '"a;b"', `"it's"`, '"a\\|b"', "a'|'b", "''", "'x || y'", 'if', 'export', 'time'],
    ...['2>&1', '> out', '>>log', '2>/dev/null', '<in', '>&2', '12>x', "<<'E'", '<< E', '#', '$x'],
  );
  const joint = fc.constantFrom(
    ' ',
    ' ',
    ' ',
    ' ',
    '',
    ' && ',
    ' || ',
    '|',
    '; ',
    '\n',
    '\nx\nE\n',
  );
  const lines = fc.array(fc.tuple(word, joint), { minLength: 1, maxLength: 7 });
  const plain = fc
    .sample(lines, { seed: 7, numRuns: 6000 })
    .map((pieces) => pieces.flat().join(''))
    .filter((line) => plainCommandsOf(line, limits.shellCommands));
  expect(plain.length).toBeGreaterThan(1000);
  // A comment changes no command, and sends the line to the parser.
  const same = (line) =>
    JSON.stringify(commandsOf(line)) === JSON.stringify(commandsOf(`#\n${line}`));
  expect(plain.filter((line) => !same(line))).toEqual([]);
}, 60_000);

test('any text gives a bounded list', () => {
  const piece = fc.constantFrom(
    '$(',
    '(',
    '{ ',
    'a;',
    'a|',
    'sudo ',
    'bash -c ',
    '"',
    '`',
    '<<E\n',
    'if a; then ',
    '>x ',
    '${',
    '\\',
  );
  const line = fc.array(fc.tuple(piece, fc.integer({ min: 1, max: 3000 })), { maxLength: 4 });
  fc.assert(
    fc.property(
      line,
      (runs) =>
        commandsOf(runs.map(([text, count]) => text.repeat(count)).join('')).length <=
        limits.shellCommands,
    ),
    { seed: 7, numRuns: 200 },
  );
  expect(names('a;'.repeat(5000))).toHaveLength(limits.shellCommands);
}, 60_000);
