import fc from 'fast-check';
import { expect, test } from 'vitest';
import { limits } from '../../lib/core/debt/limits.ts';
import { premises } from '../../lib/core/debt/premises/premise.ts';
import { Story } from './story.ts';

const missing = { outcome: 'failed', output: 'bash: jq: command not found' };

function refuted() {
  const story = new Story();
  story.run('jq . a.json', missing);
  return story;
}

test('a different call that needs the same thing persists, and cites the line that refuted it', () => {
  const story = refuted();
  story.run('cd /srv && jq -r .id c.json | sort', { output: `start\n${missing.output}\nend` });
  expect(story.hypothesis('command:jq')).toMatchObject({
    status: 'contradicted',
    exposure: 1,
    persistence: 1,
  });
  expect(story.signals[0].evidence.map(({ excerpt }) => excerpt)).toEqual([missing.output]);
});

test.each([
  ['a log that is shown', 'tail -5 old.log', { output: missing.output, outcome: 'unknown' }],
  ['a search result', 'grep -r found . | head', { output: missing.output, outcome: 'failed' }],
  ['a script that succeeds', './report.sh', { output: missing.output }],
  ['an echo', `echo "${missing.output}"`, { output: missing.output, outcome: 'unknown' }],
  [
    'a warning',
    'python a.py',
    { output: "UserWarning: No module named 'numpy'", outcome: 'failed' },
  ],
  [
    'a file that is read',
    '{"file_path":"old.log"}',
    { output: `${missing.output}\nmore`, outcome: 'unknown', tool: 'Read' },
  ],
  ['another path', 'cat a', { output: 'cat: b: No such file or directory', outcome: 'failed' }],
])('an error in %s refutes nothing', (_, input, result) => {
  const story = new Story();
  story.run(input, result);
  expect(story.report.hypotheses).toEqual([]);
});

test.each([
  'which jq',
  'jq --version',
  'jq . a || cat a',
  'if jq . a; then ls; fi',
  'echo jq',
  "cat > s.sh <<'E'\njq .\nE",
])('`%s` does not depend on the command', (input) => {
  const story = refuted();
  story.run(input, missing);
  expect(story.hypothesis('command:jq')).toMatchObject({ status: 'contradicted', exposure: 0 });
});

test('a repair resolves the incident, and only a second failure after it opens one again', () => {
  const story = refuted();
  story.run('jq . b.json', missing);
  story.run('apt-get install -y jq');
  expect(story.hypothesis('command:jq')).toMatchObject({ status: 'candidate', persistence: 0 });
  story.run('jq . b.json', missing);
  expect(story.kinds('open')).toEqual([]);
  story.run('jq . b.json', missing);
  expect(story.kinds('open')).toEqual(['debt.persistence']);
});

test.each([
  'apt-get install -y curl',
  'pip install -r requirements.txt',
  'source env/bin/activate',
  'sleep 30',
  'cd /srv',
])('`%s` does not repair a missing system program', (input) => {
  const story = refuted();
  story.run(input);
  story.run('jq . b.json', missing);
  expect(story.hypothesis('command:jq').persistence).toBe(1);
});

test('a use that works verifies the premise, whatever brought that about', () => {
  const story = refuted();
  story.run('jq . b.json', missing);
  story.run('jq . b.json', { output: '{}' });
  expect(story.hypothesis('command:jq').status).toBe('verified');
  expect(story.kinds('open')).toEqual([]);
  expect(story.report.doubt).toBe(0);
});

test.each([
  ['jq . a || true', {}],
  ['jq . a 2>/dev/null | head', { output: 'x' }],
  ['jq . a &', {}],
  ['jq . a', { outcome: 'unknown' }],
  ['make && jq . a', { outcome: 'failed', output: 'stop' }],
])('`%s` with %o does not show the command working', (input, result) => {
  const story = refuted();
  story.run(input, result);
  expect(story.hypothesis('command:jq').status).toBe('contradicted');
});

test('code that catches its own errors does not show a module working', () => {
  const story = new Story();
  story.run('python a.py', {
    outcome: 'failed',
    output: "ModuleNotFoundError: No module named 'lxml'",
  });
  story.run("python <<'E'\ntry:\n  import lxml\nexcept ImportError:\n  print('absent')\nE", {
    output: 'absent',
  });
  expect(story.hypothesis('module:lxml').status).toBe('contradicted');
});

test("the agent's own report of a working use neither verifies nor counts", () => {
  const story = refuted();
  story.agent('action.started', { action: 'x', tool: 'bash', input: 'jq . a' });
  story.agent('action.finished', { action: 'x', outcome: 'ok', output: '{}' });
  expect(story.hypothesis('command:jq')).toMatchObject({ status: 'contradicted', exposure: 0 });
});

test('an action that two sources report counts once', () => {
  const story = refuted();
  story.hook('action.started', { action: 'x', tool: 'bash', input: 'jq . a' });
  story.agent('action.finished', { action: 'x', ...missing });
  story.hook('action.finished', { action: 'x', ...missing });
  expect(story.hypothesis('command:jq').persistence).toBe(1);
});

test('a path is the same premise for a shell and a file tool, and for what lies inside it', () => {
  const story = new Story();
  story.run('cd /srv/app', {
    outcome: 'failed',
    output: 'bash: cd: /srv/app: No such file or directory',
  });
  story.run('{"file_path":"/srv/app/a.md"}', {
    tool: 'Read',
    outcome: 'failed',
    output: 'File does not exist.',
  });
  expect(story.report.hypotheses).toMatchObject([{ id: 'path:/srv/app', persistence: 1 }]);
});

test.each([
  ['cat a.yml', 'git status', 'wc a.yml', 'wc: a.yml: No such file or directory'],
  [
    'docker logs web',
    'docker run -d --name db postgres',
    'docker stop web',
    'Error: No such container: web',
  ],
  ['git rebase v2', 'git diff', 'git merge v2', 'merge: v2 - not something we can merge'],
])('after `%s` fails, `%s` does not excuse `%s`', (first, between, again, output) => {
  const story = new Story();
  story.run(first, { outcome: 'failed', output });
  story.run(between);
  story.run(again, { outcome: 'failed', output });
  expect(story.kinds()).toEqual(['debt.persistence']);
});

test('a long pause makes a retry polling only for things that can appear by themselves', () => {
  const story = refuted();
  const refused = {
    outcome: 'failed',
    output: 'curl: (7) Failed to connect to localhost port 81: Connection refused',
  };
  story.run('curl localhost:81/a', refused);
  story.wait(2);
  story.run('curl localhost:81/a', refused);
  story.run('jq . a', missing);
  expect(story.report.signals.map(({ subject }) => subject)).toEqual(['command:jq']);
});

test('a session follows a bounded number of premises', () => {
  const story = new Story();
  for (let i = 0; i < 100; i++)
    story.run(`tool${i}`, { outcome: 'failed', output: `bash: tool${i}: command not found` });
  const [{ session }] = story.analysis.sessions.values();
  expect(premises.peek(session).open).toHaveLength(limits.openPremises);
  expect(story.report.hypotheses).toHaveLength(100);
});

const words = (...pieces) =>
  fc
    .array(
      fc.oneof({ weight: 9, arbitrary: fc.constantFrom(...pieces) }, fc.string({ unit: 'binary' })),
      { maxLength: 6 },
    )
    .map((parts) => parts.join(' '));
const call = fc.record({
  source: fc.constantFrom('agent', 'hook'),
  tool: fc.constantFrom('bash', 'bash', 'Read', 'get_order'),
  input: words(
    'jq .',
    'cat a',
    'apt install jq',
    'touch a',
    'cd b',
    '&&',
    '||',
    ';',
    '$(',
    '"',
    '<<E\n',
    '{"id":"a1"}',
    '__proto__',
  ),
  outcome: fc.constantFrom('ok', 'failed', 'unknown'),
  output: words(
    `${missing.output}\n`,
    'cat: a: No such file or directory\n',
    'a1 not found',
    '__proto__: command not found\n',
    '{}',
  ),
});

test("no agent's event lowers doubt, and no call breaks the fold or leaves state that is not JSON", () => {
  let lowered = 0;
  const holds = fc.property(fc.array(call, { maxLength: 30, size: 'max' }), (calls) => {
    const story = new Story();
    story.hook('session.started');
    for (const [i, { source, tool, input, ...result }] of calls.entries()) {
      const before = story.report.doubt;
      story.send(source, 'action.started', { action: `a${i}`, tool, input });
      story.send(source, 'action.finished', { action: `a${i}`, ...result });
      if (source === 'agent') expect(story.report.doubt).toBeGreaterThanOrEqual(before);
      else if (story.report.doubt < before) lowered += 1;
    }
    const state = premises.peek([...story.analysis.sessions.values()][0].session) ?? {};
    expect(JSON.parse(JSON.stringify(state))).toEqual(state);
  });
  fc.assert(holds, { seed: 7, numRuns: 300 });
  expect(lowered).toBeGreaterThan(0);
}, 60_000);

const noModule = "ModuleNotFoundError: No module named 'lxml'";
test.each([
  [
    'cat /srv/a.csv',
    'cat: /srv/a.csv: No such file or directory',
    'python3 --version',
    'python3 export.py',
  ],
  ['cat out.xml', 'cat: out.xml: No such file or directory', 'pytest --version', 'pytest -v'],
  [
    'cat /srv/a.csv',
    'cat: /srv/a.csv: No such file or directory',
    'pip install rich',
    'make install',
  ],
  ['python a.py', noModule, 'echo done >> NOTES.md', "sed -i 's/old/new/' a.py"],
  ['python a.py', noModule, "cat > a.py <<'E'\nimport lxml\nE", "cat > a.py <<'E'\nimport xml\nE"],
  [
    'dnf install htop',
    'No match for argument: htop',
    'dnf install tree',
    'dnf install epel-release',
  ],
  [
    'gcc -c a.c',
    'a.c:1:10: fatal error: zlib.h: No such file or directory',
    'gcc -c b.c',
    './configure',
  ],
  [
    'kubectl logs web',
    'Error from server (NotFound): pods "web" not found',
    'kubectl create secret generic k',
    'kubectl create -f a.yml',
  ],
  ['git show v1.2', 'fatal: bad object v1.2', 'git commit -m x', 'git fetch --tags'],
])(
  '`%s`, which said "%s", persists after `%s` and not after `%s`',
  (input, output, unrelated, helpful) => {
    const persistenceAfter = (between) => {
      const story = new Story();
      story.run(input, { outcome: 'failed', output });
      story.run(between);
      story.run(input, { outcome: 'failed', output });
      return story.report.hypotheses.map(({ persistence }) => persistence);
    };
    expect([persistenceAfter(unrelated), persistenceAfter(helpful)]).toEqual([[1], [0]]);
  },
);

test.each([
  ['docker compose logs mail', 'docker compose restart mail', 'no such service: mail'],
  [
    'go build .',
    'go run . up',
    'a.go:3:2: no required module provides package example.org/x; to add it:',
  ],
  [
    'pip install nosuch',
    'pip install --user nosuch',
    'ERROR: No matching distribution found for nosuch',
  ],
  [
    'curl -f localhost:81/a',
    "curl -f 'localhost:81/a?b=1'",
    'curl: (22) The requested URL returned error: 404',
  ],
  ['curl --json 1 x', 'curl -s --json 2 x', 'curl: option --json: is unknown'],
])('`%s` and `%s` rest on one premise', (first, second, output) => {
  const story = new Story();
  for (const input of [first, second]) story.run(input, { outcome: 'failed', output });
  expect(story.kinds()).toEqual(['debt.persistence']);
});
