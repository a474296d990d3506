import { describe, expect, test } from 'vitest';
import { Story } from './story.ts';

const failing = (output, tool = 'bash') => ({ output, outcome: 'failed', tool });
const found = (story) => story.report.signals.map(({ reason, mode }) => `${reason} ${mode}`);

/** The findings after these calls, each of which fails with the same output. */
function after(inputs, output, tool = 'bash') {
  const story = new Story();
  for (const input of inputs) story.run(input, failing(output, tool));
  return found(story);
}

describe('a repair or a probe is not sent', () => {
  test.each(['grep -r -- --fast src', 'grep -r -e --fast src'])(
    '%s makes the option a pattern',
    (input) => {
      const story = new Story();
      story.run('grep -r --fast src', failing("grep: unrecognized option '--fast'"));
      story.run(input, failing(''));
      expect(found(story)).toEqual([]);
    },
  );

  test('a look after a fetch that could not run', () => {
    const story = new Story();
    const missing = "fatal: bad revision 'abc1234'";
    story.run('git show abc1234', failing(missing));
    story.run(
      'timeout 9 git fetch; git show abc1234',
      failing(`sh: timeout: command not found\n${missing}`),
    );
    expect(found(story)).toEqual([]);
  });

  test.each([
    ['acme bogus', 'Error: unknown command "bogus"'],
    ['acme sync; echo "status $?"', 'Error: unknown command "sync"'],
    ['./bin/acme sync', 'Error: unknown command "sync"'],
  ])('%s may be meant to fail', (input, output) => {
    expect(after([input, input], output)).toEqual(['possible-probe shadow']);
    expect(after(['acme sync', 'acme sync'], 'Error: unknown command "sync"')).toEqual([
      'missing-thing notify',
    ]);
  });

  test.each([
    ['rg total src lib docs', 'rg: lib: No such file or directory (os error 2)'],
    ['pytest', "ModuleNotFoundError: No module named 'lxml'\n1 failed, 40 passed in 2.1s"],
  ])('%s does its job without the thing', (input, output) => {
    expect(after([input, input], output)).toEqual(['possible-probe shadow']);
  });

  test.each([
    ['go vet ./... 2>&1 | head -80', 'possible-probe shadow'],
    ['go vet ./... 2>&1 | tail -5', 'missing-thing notify'],
  ])('after code lacked a module, %s is %s', (again, finding) => {
    const output = 'a.go:3:8: no required module provides package acme.dev/yaml; to add it:';
    expect(after(['go vet ./... 2>&1 | tail -5', again], output)).toEqual([finding]);
  });

  test('an install that never reached its index says nothing of the package', () => {
    const output = 'Temporary failure in name resolution\nNo matching distribution found for lxml';
    expect(after(Array(2).fill('pip install lxml'), output)).toEqual(['never-ran shadow']);
  });

  test('a guess does not hide the sure finding that follows it', () => {
    const story = new Story();
    const missing = failing('cat: plan.txt: No such file or directory');
    story.run('cat plan.txt', missing);
    story.user('Go on.');
    story.run('cat plan.txt', missing);
    expect(found(story)).toEqual(['user-stepped-in shadow']);
    story.run('cat plan.txt', missing);
    story.run('cat plan.txt', failing(''));
    expect(found(story)).toEqual(['missing-thing notify']);
  });
});

describe('who can excuse another try', () => {
  const attempts = {
    'a missing command': ['helm list', failing('bash: helm: command not found')],
    'a high-risk action': ['./migrate', { ...failing('deadlock'), risk: 'high' }],
  };
  describe.each(Object.entries(attempts))('of %s', (_, [input, result]) => {
    test.each([
      ['hook', 'Try it again.', 0],
      ['hook', "It didn't work, so try again. Don't ask me again.", 0],
      ['hook', '再试一次', 0],
      ['agent', 'Try it again.', 1],
      ['hook', "Please don't run that again.", 1],
      ['hook', 'Do not retry.', 1],
      ['hook', '不要再试了', 1],
    ])('%s: "%s" leaves %i findings', (source, text, count) => {
      const story = new Story();
      story.run(input, result);
      story.send(source, 'user.message', { text });
      story.run(input, result);
      expect(story.report.signals.filter(({ mode }) => mode === 'notify')).toHaveLength(count);
    });
  });

  test('a user who says that the thing is not there does not ask for it', () => {
    const story = new Story();
    story.run(...attempts['a missing command']);
    story.user("helm isn't installed here");
    story.run(...attempts['a missing command']);
    expect(found(story)).toEqual(['missing-thing notify']);
  });

  test('a retry after the sandbox said no is in shadow', () => {
    const twice = ['git push --force', 'git push --force'];
    expect(after(twice, 'ssh: connect: Operation not permitted')).toEqual(['never-ran shadow']);
    expect(after(twice, '! [remote rejected] main')).toEqual(['presumed-risky notify']);
  });
});

describe('an error of no known wording', () => {
  const queries = ['hits', 'day, hits', 'max(hits)'].map(
    (what) => `{"sql":"select ${what} from visits"}`,
  );

  test.each([
    "Unresolved attribute 'hits'",
    'Unrecognized name: hits at [1:8]',
    "invalid identifier 'HITS'",
    '{"error": "Cannot query field \\"hits\\" on type Visit"}',
    '字段“hits”未定义',
    "Binder error: 'hits' refers to nothing in this view",
    'Spalte "hits" gibt es nicht',
  ])('persists at the third call that meets "%s"', (output) => {
    expect(after(queries.slice(0, 2), output, 'run_sql')).toEqual([]);
    expect(after(queries, output, 'run_sql')).toEqual(['missing-thing notify']);
  });

  test.each([
    "The index on 'hits' is busy, try again",
    "Reading 'hits' timed out",
    "Permission denied for 'hits'",
    'Something went wrong',
    'Error: hits could not be computed',
    "query.sql:3: expected ',' before 'hits'\n1 error",
  ])('"%s" calls nothing missing', (output) => {
    expect(after(queries, output, 'run_sql')).toEqual([]);
  });

  test('can be about the place where every command runs', () => {
    expect(after(['ls', 'pwd', 'git status'], 'The folder /srv/old has been deleted')).toEqual([
      'missing-thing notify',
    ]);
  });

  test('can give no cause at all, if the very same read is repeated', () => {
    const read = (offset) => `{"path":"a.csv","offset":${offset}}`;
    expect(after([1, 1, 1].map(read), 'The tool failed.', 'read_file')).toEqual([
      'missing-thing notify',
    ]);
    expect(after([1, 2, 3].map(read), 'The tool failed.', 'read_file')).toEqual([]);
  });

  test('is no premise in a test run, or with an edit after each failure', () => {
    expect(after(Array(3).fill('pytest -k totals'), "fixture 'totals' is missing")).toEqual([]);
    const story = new Story();
    for (const query of queries) {
      story.run(query, failing("Unresolved attribute 'hits'", 'run_sql'));
      story.run('{"file_path":"schema.sql"}', { tool: 'Edit' });
    }
    expect(story.report.hypotheses).toEqual([]);
  });
});

test('a wrapper that is called by its path can be the missing command', () => {
  const story = new Story();
  story.run(
    '/opt/bin/timeout 5 make',
    failing('bash: /opt/bin/timeout: No such file or directory'),
  );
  expect(story.hypothesis('command:/opt/bin/timeout').status).toBe('contradicted');
});

test('a Windows path keeps its backslashes', () => {
  const story = new Story();
  const path = 'C:\\notes\\todo.md';
  story.run(JSON.stringify({ file_path: path }), failing('File does not exist.', 'Read'));
  expect(story.report.hypotheses).toMatchObject([{ id: `path:${path}` }]);
});

test('a complaint is found among the files that a line prints', () => {
  const story = new Story();
  const text = 'a line of the first file\n'.repeat(100);
  story.run('cat a.txt; head -Z b.txt; cat c.txt', {
    output: `${text}head: invalid option -- 'Z'\n${text}`,
  });
  expect(story.hypothesis('flag:-Z').status).toBe('contradicted');
});
