import { Dismiss, Dismissals, type Incident, standingOf } from '../dismiss.tsx';
import { setParameters } from '../location.tsx';
import { Ago, Badge, kindTitles } from '../words.tsx';
import type { Story } from './story.ts';
import { Trail } from './trail.tsx';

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
  const { dismissal, resolution } = incident;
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
      <Trail incident={incident} story={story} />
    </section>
  );
}
