import { Dismiss, Dismissals, type Incident, standingOf } from '../dismiss.tsx';
import { setParameters } from '../location.tsx';
import { Ago, Badge, kindTitles } from '../words.tsx';
import { lineOf } from './describe.ts';
import { Cited } from './evidence.tsx';
import { Pick } from './selection.tsx';
import type { Story } from './story.ts';

export function IncidentTitle({ incident }: { incident: Incident }) {
  return (
    <>
      <Badge word={incident.severity} />
      <Badge word={standingOf(incident)} />
      {incident.mode === 'shadow' && <Badge word="shadow" />}
      <span class="meta">
        <span>{incident.kind}</span>
        <Ago at={incident.openedAt} />
      </span>
    </>
  );
}

/** The incident that a link opened, with the way to everything that it cites. */
export function IncidentCard({
  incident,
  story,
  onChange,
}: {
  incident: Incident;
  story: Story;
  onChange(): void;
}) {
  const { evidence = [], dismissal, resolution } = incident;
  const others = incident.events.filter(
    (id) => !evidence.some((citation) => citation.evidence === id),
  );
  const steps = [...new Set(others.flatMap((id) => story.byEvent.get(id) ?? []))];
  return (
    <section
      class={`card incident ${incident.state === 'open' ? incident.severity : ''}`}
      aria-label="Incident"
    >
      <div class="line">
        <h2>{kindTitles[incident.kind]}</h2>
        <IncidentTitle incident={incident} />
        <span class="grow" />
        <Dismiss incident={incident} of={story.report} onDone={onChange} />
        <button
          type="button"
          class="quiet small"
          aria-label="Hide the incident"
          onClick={() => setParameters({ incident: undefined })}
        >
          ×
        </button>
      </div>
      <p>
        {incident.summary} {incident.quote && <q>{incident.quote}</q>}
      </p>
      <Dismissals incident={incident} />
      {!dismissal && resolution && <p class="muted">Closed because {resolution}.</p>}
      <div class="cites">
        {evidence.map((citation) => (
          <Cited key={citation.seq} citation={citation} />
        ))}
        {steps.slice(-3).map((step) => (
          <Pick key={step.index} step={step.moment.seq}>
            <small>Step {step.index + 1}</small>
            <span class="cut">{lineOf(step)}</span>
          </Pick>
        ))}
      </div>
    </section>
  );
}
