import { useEffect, useLayoutEffect, useMemo } from 'preact/hooks';
import type { Report } from '../../../../lib/core/report.ts';
import { limits } from '../../limits.ts';
import { useResource, useTask } from '../api.ts';
import { ChooseTenant, useTenant } from '../filters.tsx';
import { focusSearch, useKeys } from '../keyboard.tsx';
import { Link, parameters, sessionUrl, setParameters, useTitle, withQuery } from '../location.tsx';
import { Empty, Loaded, Problem } from '../states.tsx';
import { Ago, Badge, counted, figure } from '../words.tsx';
import { type Audit, exportAudit, loadAudit } from './audit.ts';
import { Chart } from './chart.tsx';
import { IncidentCard } from './incident.tsx';
import { Inspector } from './inspector.tsx';
import { missingFrom, select, selectionOf, stepInAddress } from './selection.tsx';
import { type Step, storyOf, wentWrong } from './story.ts';
import { Tabs } from './tabs.tsx';

function Heading({ report }: { report: Report }) {
  const { tenant, agent, project, parent } = report;
  const task = useTask();
  return (
    <div class="heading">
      <div class="grow">
        <div class="line">
          <h1>{report.session}</h1>
          <Badge word={report.state} />
        </div>
        {report.title && <p class="cut">{report.title}</p>}
        <p class="meta">
          <Link href={withQuery('/console/', { tenant, agent })}>{agent}</Link>
          <span>tenant {tenant}</span>
          {project && <span>project {project}</span>}
          {parent && <Link href={sessionUrl(tenant, parent)}>child of {parent}</Link>}
          <span>{counted(report.events, 'event')}</span>
          {report.startedAt && (
            <span>
              started <Ago at={report.startedAt} />
            </span>
          )}
        </p>
      </div>
      <Problem error={task.error} />
      <button
        type="button"
        disabled={task.busy}
        onClick={() => task.run(() => exportAudit(report))}
      >
        Export audit
      </button>
    </div>
  );
}

function Parts({ audit: { from, timeline, report } }: { audit: Audit }) {
  const to = from + timeline.length;
  if (report.events <= limits.consoleEvents) return null;
  return (
    <p class="note line">
      This session is shown in parts. These are events {figure(from + 1)} to {figure(to)}.
      <button
        type="button"
        class="small"
        disabled={from === 0}
        onClick={() => select({ step: from - 1 })}
      >
        Earlier
      </button>
      <button
        type="button"
        class="small"
        disabled={to >= report.events}
        onClick={() => select({ step: to })}
      >
        Later
      </button>
    </p>
  );
}

/** Where the part of a very long session begins that holds what the address points at. */
function partOf(report: Report): number {
  const { incident, hypothesis } = parameters();
  const named =
    report.hypotheses.find(({ id }) => id === hypothesis) ??
    report.signals.find((it) => it.incident === incident);
  // An incident that a timer opened has the position of the next event, which may not exist.
  const seq = stepInAddress(report) ?? Math.max(0, Math.min(named?.seq ?? 0, report.events - 1));
  return seq - (seq % limits.consoleEvents);
}

function Session({ audit, reload }: { audit: Audit; reload(): void }) {
  const story = useMemo(() => storyOf(audit), [audit]);
  const { report, steps } = story;
  const selection = selectionOf(story);
  const wanted = parameters().incident;
  const incident = report.signals.find((signal) => signal.incident === wanted);
  // The address keeps the step that was shown first, so that later events do not move the selection.
  const isImplied = !parameters().step && !selection.lane && partOf(report) === audit.from;
  useLayoutEffect(() => {
    if (isImplied && selection.step) setParameters({ step: selection.step.moment.seq });
  });
  const move = (by: 1 | -1, stopAt = (_step: Step) => true) => {
    const at = selectionOf(story).step?.index ?? 0;
    const next =
      by > 0
        ? steps.find((step) => step.index > at && stopAt(step))
        : steps.findLast((step) => step.index < at && stopAt(step));
    if (next) select({ step: next.moment.seq });
  };
  useKeys({
    '/': focusSearch,
    j: () => move(1),
    k: () => move(-1),
    n: () => move(1, wentWrong),
    p: () => move(-1, wentWrong),
  });
  return (
    <>
      <Heading report={report} />
      {missingFrom(story).map((what) => (
        <p key={what} class="note" role="status">
          The {what} in the link is not in this session.
        </p>
      ))}
      {incident && (
        <IncidentCard key={incident.incident} incident={incident} story={story} onChange={reload} />
      )}
      <Parts audit={audit} />
      <div class="session">
        <Chart story={story} selection={selection} move={move} />
        <Inspector story={story} selection={selection} />
        <Tabs story={story} selection={selection} />
      </div>
    </>
  );
}

function OfTenant({ tenant, id }: { tenant: string; id: string }) {
  const audit = useResource<Audit>(
    `${tenant}/${id}`,
    (last) => loadAudit(tenant, id, partOf, last),
    true,
  );
  const part = audit.data && partOf(audit.data.report);
  const elsewhere = part !== audit.data?.from;
  useEffect(() => {
    if (elsewhere) audit.reload();
  }, [elsewhere, part]);
  if (audit.error?.status === 404) {
    return (
      <Empty title="There is no such session">
        The tenant {tenant} has no session <code>{id}</code> that this token can see. It may have
        been deleted, or have expired with nothing to audit.{' '}
        <Link href="/console/">Go to the fleet</Link>
      </Empty>
    );
  }
  return <Loaded from={audit}>{(data) => <Session audit={data} reload={audit.reload} />}</Loaded>;
}

export function SessionPage({ id }: { id: string }) {
  const { tenant, known } = useTenant();
  useTitle(id);
  return tenant ? <OfTenant tenant={tenant} id={id} /> : known && <ChooseTenant known={known} />;
}
