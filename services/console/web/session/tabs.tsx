import { useMemo } from 'preact/hooks';
import { limits } from '../../../../lib/core/promises/limits.ts';
import type { Report } from '../../../../lib/core/report.ts';
import { Typed } from '../filters.tsx';
import { Link, parameters, setParameters, withQuery } from '../location.tsx';
import { Empty } from '../states.tsx';
import { Badge, clock, counted, figure, kindTitles } from '../words.tsx';
import { hasClippedText, lineOf, mentions } from './describe.ts';
import { IncidentTitle } from './incident.tsx';
import { openIncident, Pick, type Selection } from './selection.tsx';
import { StepList } from './steps.tsx';
import type { Story } from './story.ts';

/** What kept a promise, or what the rule found in its place. */
export function Receipt({
  promise: { receipt, state, event },
  story,
}: {
  promise: Report['promises'][number];
  story: Story;
}) {
  const step = receipt && story.byEvent.get(receipt.event);
  const incident = story.report.signals.find(
    ({ kind, subject }) => kind === 'promise.unkept' && subject === event,
  );
  return (
    <p class="muted clamp">
      {receipt && (
        <>
          Receipt: {step ? <Pick step={step.moment.seq}>{lineOf(step)}</Pick> : receipt.tool}
          {receipt.failed && ' (it failed)'}
          {!receipt.external && ' (the agent’s own report)'}{' '}
        </>
      )}
      {!receipt && (state === 'kept' ? 'Kept by the agent’s reply. ' : 'No receipt. ')}
      {state === 'unkept' && incident?.summary}
    </p>
  );
}

function incidentRows({ report }: Story) {
  const open = (incident: string) => {
    openIncident(incident);
    scrollTo(0, 0);
  };
  return report.signals.map((incident) => (
    <li key={incident.incident} class={incident.state === 'open' ? incident.severity : ''}>
      <div class="grow">
        <p class="line">
          <button type="button" class="link row-link" onClick={() => open(incident.incident)}>
            {kindTitles[incident.kind]}
          </button>
          <IncidentTitle incident={incident} />
        </p>
        <p class="clamp">
          {incident.summary} {incident.quote && <q>{incident.quote}</q>}
        </p>
      </div>
    </li>
  ));
}

const promiseRows = (story: Story) =>
  story.report.promises.map((promise) => (
    <li key={promise.seq}>
      <div class="grow">
        <Pick step={promise.seq}>
          <q>{promise.quote}</q>
        </Pick>
        <Receipt promise={promise} story={story} />
      </div>
      <span class="muted">{clock(promise.at)}</span>
      <Badge word={promise.state} />
    </li>
  ));

const memoryRows = ({ report }: Story) =>
  report.memories.map((memory) => (
    <li key={memory.id}>
      <div class="grow">
        <Link href={withQuery('/console/memory', { tenant: report.tenant, memory: memory.stored })}>
          {memory.text}
        </Link>
        <p class="muted">{memory.reason}</p>
      </div>
      <Badge word={memory.verdict} />
    </li>
  ));

const gapRows = ({ report }: Story) => report.gaps.map((gap) => <li key={gap}>{gap}</li>);

export function Tabs({ story, selection }: { story: Story; selection: Selection }) {
  const { signals, promises, memories, gaps } = story.report;
  const find = parameters().find?.trim().toLowerCase() ?? '';
  const { found, clipped } = useMemo(() => {
    const matches = new Set(story.steps.filter((step) => !find || mentions(step, find)));
    const unsearched = story.steps.filter((step) => !matches.has(step) && hasClippedText(step));
    return { found: [...matches], clipped: unsearched.length };
  }, [story, find]);
  const tabs = [
    { id: 'steps', name: 'Steps', count: found.length },
    {
      id: 'incidents',
      name: 'Incidents',
      count: signals.length,
      rows: incidentRows,
      none: 'No rule found anything',
    },
    {
      id: 'promises',
      name: 'Promises',
      count: promises.length,
      rows: promiseRows,
      none: 'The agent promised nothing',
    },
    {
      id: 'memories',
      name: 'Memories',
      count: memories.length,
      rows: memoryRows,
      none: 'The agent asked to save nothing',
    },
    {
      id: 'unchecked',
      name: 'Not checked',
      count: gaps.length,
      rows: gapRows,
      none: 'The record had all that the rules need',
    },
  ];
  const shown = tabs.find(({ id }) => id === parameters().tab) ?? tabs[0];
  return (
    <section class="card lists" aria-label={shown?.name}>
      <div class="tabs">
        {tabs.map(({ id, name, count }) => (
          <button
            key={id}
            type="button"
            aria-pressed={id === shown?.id}
            onClick={() => setParameters({ tab: id })}
          >
            {name} <span class="muted">{figure(count)}</span>
          </button>
        ))}
        {!shown?.rows && <Typed name="find" label="Find in steps" />}
      </div>
      {!shown?.rows && <StepList key={find} steps={found} selected={selection.step} />}
      {!shown?.rows && find && clipped > 0 && (
        <p class="note">
          {counted(clipped, 'other step')} had text too long to keep whole. Its middle cannot be
          searched.
        </p>
      )}
      {shown?.id === 'promises' && promises.length >= limits.listedPromises && (
        <p class="note">
          These are the latest promises. Earlier ones that were not kept are among the incidents.
        </p>
      )}
      {shown?.rows &&
        (shown.count > 0 ? (
          <ul class="rows">{shown.rows(story)}</ul>
        ) : (
          <Empty title={shown.none} />
        ))}
    </section>
  );
}
