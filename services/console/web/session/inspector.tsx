import { isClipped } from '../../../../lib/events/text.ts';
import { Link, sessionUrl } from '../location.tsx';
import { Badge, clock, doubtMeaning, duration, fullTime, kindTitles } from '../words.tsx';
import { ActionView, Standings } from './action.tsx';
import { describe, gapText } from './describe.ts';
import { EvidenceView, excerptsOf } from './evidence.tsx';
import { HypothesisView } from './hypothesis.tsx';
import { ClippedNote, LongText } from './long-text.tsx';
import { openIncident, Pick, type Selection } from './selection.tsx';
import type { Step, Story } from './story.ts';
import { Receipt } from './tabs.tsx';

type Props = { story: Story; step: Step };

function EventView({ story, step }: Props) {
  const { event, seq } = step.moment;
  const [label, text] = describe(event);
  const cited = 'evidence' in event ? story.byEvent.get(event.evidence) : undefined;
  const promise = story.report.promises.find((made) => made.seq === seq);
  return (
    <>
      {event.type === 'evidence.recorded' || event.type === 'action.finished' ? (
        <LongText name={label} text={text} excerpts={excerptsOf(story, step)} />
      ) : (
        label && <p class="prose">{text}</p>
      )}
      {event.type.endsWith('.message') && isClipped(text) && <ClippedNote />}
      {cited && (
        <p>
          It cites <Pick step={cited.moment.seq}>step {cited.index + 1}</Pick> as its evidence.
        </p>
      )}
      {event.type === 'task.started' && event.delegatedTo && (
        <Link href={sessionUrl(story.report.tenant, event.delegatedTo)}>
          Open the session that took it on
        </Link>
      )}
      {step.changes.length > 0 && <h3>Hypotheses afterwards</h3>}
      <Standings list={step.changes} />
      {promise && (
        <>
          <h3>
            Promise <Badge word={promise.state} />
          </h3>
          <q>{promise.quote}</q>
          <Receipt promise={promise} story={story} />
        </>
      )}
    </>
  );
}

function StepView({ story, step }: Props) {
  const { event, at, by, refused } = step.moment;
  const [label, text] = describe(event);
  const tookMs = Date.parse(step.result?.at ?? '') - Date.parse(at ?? '');
  return (
    <>
      <div class="line">
        <h2>{label || text}</h2>
        {step.result && <Badge word={step.result.event.outcome} />}
        {'risk' in event && event.risk && <Badge word="high risk" />}
      </div>
      <p class="meta">
        <span>Step {step.index + 1}</span>
        {at && <span title={fullTime(at)}>{clock(at)}</span>}
        {tookMs >= 1000 && <span>took {duration(tookMs)}</span>}
        <span title={by}>
          reported by {event.source === 'agent' ? 'the agent' : `the ${event.source}`}
        </span>
        {step.doubt !== undefined && <span title={doubtMeaning}>doubt {step.doubt}</span>}
      </p>
      {refused && <p class="problem">Refused: {refused}.</p>}
      {event.type === 'action.started' ? (
        <ActionView story={story} step={step} event={event} />
      ) : (
        <EventView story={story} step={step} />
      )}
      {step.gap && <p class="note">Then {gapText(step.gap)}.</p>}
      {step.incidents.length > 0 && <h3>Incidents</h3>}
      <ul class="standings">
        {step.incidents.map((incident) => (
          <li key={incident.incident}>
            <button type="button" class="link" onClick={() => openIncident(incident.incident)}>
              {kindTitles[incident.kind]}
            </button>
            <Badge word={incident.severity} />
          </li>
        ))}
      </ul>
    </>
  );
}

export function Inspector({
  story,
  selection: { step, lane, evidence },
}: {
  story: Story;
  selection: Selection;
}) {
  return (
    <aside class="card inspector" aria-label="Details">
      {lane && <HypothesisView lane={lane} story={story} />}
      {!lane && evidence && <EvidenceView story={story} citation={evidence} />}
      {!lane && step && !evidence && <StepView key={step.moment.seq} story={story} step={step} />}
    </aside>
  );
}
