import { expect, test } from 'vitest';
import { caughtUp, metric, open } from '../faults/fleet.ts';
import {
  api,
  createToken,
  debtwatch,
  kafkaEnv,
  program,
  serve,
  startPrometheus,
  until,
} from '../servers/index.ts';
import { folderOf, lines } from './files.ts';
import { samples } from './samples.ts';

const calls = (session) =>
  ['jq . a.json', 'jq . b.json', 'jq . c.json'].flatMap((input, n) => [
    { id: `s${n}`, session, type: 'action.started', tool: 'bash', action: `a${n}`, input },
    {
      id: `f${n}`,
      session,
      type: 'action.finished',
      action: `a${n}`,
      outcome: 'failed',
      output: 'sh: 1: jq: not found',
    },
  ]);

function ownRuns() {
  const { events: _, ...transcripts } = samples;
  const indebted = Array.from({ length: 20 }, (_, n) => calls(`s${n}`)).flat();
  const files = {
    ...transcripts,
    indebted: indebted.map((event) => ({ ...event, agent: 'coder', source: 'hook' })),
  };
  return folderOf(
    Object.fromEntries(
      Object.entries(files).map(([name, records]) => [`${name}.jsonl`, lines(records)]),
    ),
  );
}

const debtOf = ({ events, hypotheses, signals }) => ({
  events,
  hypotheses: hypotheses.map(({ id, status, exposure, persistence }) => [
    id,
    status,
    exposure,
    persistence,
  ]),
  incidents: signals
    .filter(({ kind }) => kind.startsWith('debt.'))
    .map(({ kind, subject, state }) => [kind, subject, state]),
});

test.skipIf(!(await program('prometheus')))(
  'runs replayed through two projectors have the debt that analyze finds, and Prometheus shows it',
  async () => {
    const [env, folder] = [kafkaEnv(), process.env.RUNS ?? ownRuns()];
    const replicas = await Promise.all([
      serve(['gateway', 'projector'], env),
      serve(['projector'], env),
    ]);
    const hook = {
      DEBTWATCH_URL: replicas[0].url,
      DEBTWATCH_TOKEN: await createToken(env, 'hook'),
    };
    const [analysis] = await Promise.all([
      debtwatch(['analyze', '--json', folder]),
      debtwatch(['replay', folder], hook),
    ]);
    await caughtUp(await open(env));

    const reports = analysis.stdout.trim().split('\n').map(JSON.parse);
    const reader = api(replicas[0].url, await createToken(env, 'reader'));
    for (const report of reports) {
      const { body } = await reader.get(`/v1/sessions/${encodeURIComponent(report.session)}`);
      expect(debtOf(body), report.file).toEqual(debtOf(report));
    }
    for (const replica of replicas) await until(() => metric('sessions', replica));

    const exposure = reports
      .flatMap(({ hypotheses }) =>
        hypotheses.filter(({ status }) => status === 'candidate' || status === 'contradicted'),
      )
      .reduce((sum, hypothesis) => sum + hypothesis.exposure, 0);
    expect(exposure).toBeGreaterThan(0);
    const prometheus = await startPrometheus({
      global: { scrape_interval: '1s' },
      scrape_configs: [
        {
          job_name: 'debtwatch',
          static_configs: [{ targets: replicas.map(({ url }) => new URL(url).host) }],
        },
      ],
    });
    await expect
      .poll(() => prometheus.query('sum(debtwatch_debt_exposure)'), { timeout: 60_000 })
      .toMatchObject([{ value: exposure }]);
  },
  480_000,
);
