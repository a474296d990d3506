import type { EventOf } from '../../../../lib/events/events.ts';
import { Link, sessionUrl } from '../location.tsx';
import { Badge, clock, counted, duration, fullTime, kindTitles } from '../words.tsx';
import { describe, gapText } from './describe.ts';
import { Cited, EvidenceView } from './evidence.tsx';
import { HypothesisView } from './hypothesis.tsx';
import { openIncident, Pick, type Selection } from './selection.tsx';
import { persisted, refuted, type Standing, type Step, type Story } from './story.ts';
import { Receipt } from './tabs.tsx';

type Props = { story: Story; step: Step };

const Standings = ({ list }: { list: Standing[] }) => (
  <ul class="standings">
    {list.map(({ hypothesis, status, statement }) => (
      <li key={`${hypothesis} ${status}`}>
        <Pick hypothesis={hypothesis}>{statement || hypothesis}</Pick>
        <Badge word={status} />
      </li>
    ))}
  </ul>
);

function Match({ step, tests }: { step: Step; tests: EventOf<'action.started'>['tests'] }) {
  const outcome = step.result?.event.outcome;
  const judged = step.changes.filter(
    ({ status }) => status === 'contradicted' || status === 'verified',
  );
  const expected = tests && (
    <>
      It expected to see <code>{tests.expect}</code>.
    </>
  );
  if (!outcome) return <p class="muted">No result was reported. {expected}</p>;
  if (judged.length > 0) {
    return (
      <>
        <p>
          {refuted(step) ? <b class="bad">No. </b> : <b class="good">Yes. </b>}
          {expected} The result bears on:
        </p>
        <Standings list={judged} />
      </>
    );
  }
  if (tests)
    return (
      <p>{expected} Nothing was contradicted, but a test that the agent chose verifies nothing.</p>
    );
  return (
    <p class="muted">
      It tested nothing, and {outcome === 'failed' ? 'its failure' : 'its result'} refuted nothing.
    </p>
  );
}

function CarriedOn({ story, step }: Props) {
  const marksOf = ({ hypothesis }: Standing) => story.laneOf.get(hypothesis)?.marks ?? [];
  const contradicted = (list: Standing[]) => list.filter(({ status }) => status === 'contradicted');
  if (persisted(step)) {
    const citations = contradicted(step.restsOn).flatMap(
      ({ hypothesis }) =>
        story.laneOf
          .get(hypothesis)
          ?.hypothesis.counterEvidence.findLast(({ seq }) => seq < step.moment.seq) ?? [],
    );
    return (
      <>
        <p>
          <b class="bad">Yes.</b> When this began, the hypothesis already stood contradicted.
        </p>
        <div class="cites">
          {[...new Map(citations.map((citation) => [citation.seq, citation])).values()].map(
            (citation) => (
              <Cited key={citation.seq} citation={citation} />
            ),
          )}
        </div>
      </>
    );
  }
  if (!refuted(step)) return <p class="muted">No. Nothing that it rested on stood contradicted.</p>;
  const later = contradicted(step.changes)
    .flatMap(marksOf)
    .filter((mark) => mark.what === 'persisted' && mark.step.index > step.index);
  const [first] = later;
  if (!first)
    return <p class="muted">No. No later action rested on it while it stood contradicted.</p>;
  return (
    <p>
      <b class="bad">Yes.</b>{' '}
      {counted(new Set(later.map((mark) => mark.step)).size, 'later action')} still rested on it,
      from <Pick step={first.step.moment.seq}>step {first.step.index + 1}</Pick>.
    </p>
  );
}

function ActionView({ story, step, event }: Props & { event: EventOf<'action.started'> }) {
  return (
    <>
      <pre>{event.input || '(no input)'}</pre>
      {step.result && <pre class="output">{step.result.event.output || '(no output)'}</pre>}
      <h3>What was it resting on?</h3>
      {step.restsOn.length > 0 ? (
        <Standings list={step.restsOn} />
      ) : (
        <p class="muted">No declared or inferred hypothesis.</p>
      )}
      <h3>Did what it saw match?</h3>
      <Match step={step} tests={event.tests} />
      <h3>Did it carry on after the evidence said no?</h3>
      <CarriedOn story={story} step={step} />
    </>
  );
}

function EventView({ story, step }: Props) {
  const { event, seq } = step.moment;
  const [label, text] = describe(event);
  const cited = 'evidence' in event ? story.byEvent.get(event.evidence) : undefined;
  const promise = story.report.promises.find((made) => made.seq === seq);
  return (
    <>
      {event.type === 'evidence.recorded' || event.type === 'action.finished' ? (
        <pre class="tall">{text}</pre>
      ) : (
        label && <p class="prose">{text}</p>
      )}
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
        {step.doubt !== undefined && <span>doubt {step.doubt}</span>}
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
      {!lane && step && evidence && (
        <EvidenceView tenant={story.report.tenant} hash={evidence} step={step} />
      )}
      {!lane && step && !evidence && <StepView story={story} step={step} />}
    </aside>
  );
}
