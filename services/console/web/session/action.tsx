import type { EventOf } from '../../../../lib/events/events.ts';
import { Loaded } from '../states.tsx';
import { Badge, counted } from '../words.tsx';
import { placeOf } from './describe.ts';
import { Cited, excerptsOf } from './evidence.tsx';
import { LongText } from './long-text.tsx';
import { Pick } from './selection.tsx';
import { persisted, refuted, type Standing, type Step, type Story } from './story.ts';
import { useUses } from './uses.ts';

type Props = { story: Story; step: Step };

export const Standings = ({ list }: { list: Standing[] }) => (
  <ul class="standings">
    {list.map(({ hypothesis, status, statement }) => (
      <li key={`${hypothesis} ${status}`}>
        <Pick hypothesis={hypothesis}>{statement || hypothesis}</Pick>
        <Badge word={status} />
      </li>
    ))}
  </ul>
);

const contradictedIn = (list: Standing[]) =>
  list.flatMap(({ hypothesis, status }) => (status === 'contradicted' ? hypothesis : []));

function Match({ step, tests }: { step: Step; tests: EventOf<'action.started'>['tests'] }) {
  const outcome = step.result?.event.outcome;
  const expected = tests && (
    <>
      It expected to see <code>{tests.expect}</code>.
    </>
  );
  if (step.judged.length > 0) {
    return (
      <>
        <p>
          {refuted(step) ? <b class="bad">It did not match. </b> : <b class="good">It matched. </b>}
          {expected} The result bears on:
        </p>
        <Standings list={step.judged} />
      </>
    );
  }
  if (!outcome) return <p class="muted">No result was reported. {expected}</p>;
  if (tests)
    return (
      <p>{expected} Nothing was contradicted, but a test that the agent chose verifies nothing.</p>
    );
  return (
    <p class="muted">
      It tested nothing, and {outcome === 'failed' ? 'its failure' : 'its result'} refuted no
      hypothesis.
    </p>
  );
}

function AlreadyContradicted({ story, step }: Props) {
  const citations = contradictedIn(step.restsOn).flatMap(
    (id) =>
      story.laneOf
        .get(id)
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
            <Cited key={citation.seq} story={story} citation={citation} />
          ),
        )}
      </div>
    </>
  );
}

function LaterUses({ story, step }: Props) {
  const uses = useUses(story, contradictedIn(step.judged), step.moment.seq);
  return (
    <Loaded from={uses}>
      {([first, ...others]) =>
        first === undefined ? (
          <p class="muted">No. No later action rested on it while it stood contradicted.</p>
        ) : (
          <p>
            <b class="bad">Yes, it carried on.</b> {counted(others.length + 1, 'later action')}{' '}
            still rested on it, from <Pick step={first}>{placeOf(story, first).toLowerCase()}</Pick>
            .
          </p>
        )
      }
    </Loaded>
  );
}

function CarriedOn(props: Props) {
  if (persisted(props.step)) return <AlreadyContradicted {...props} />;
  if (refuted(props.step)) return <LaterUses {...props} />;
  return <p class="muted">No. Nothing that it rested on stood contradicted.</p>;
}

/** A call and its result, with the three questions that an audit asks of it. */
export function ActionView({ story, step, event }: Props & { event: EventOf<'action.started'> }) {
  const result = step.result?.event;
  return (
    <>
      <LongText name="Input" text={event.input} />
      {result && (
        <LongText
          name="Output"
          text={result.output}
          excerpts={excerptsOf(story, step)}
          failed={result.outcome === 'failed'}
        />
      )}
      <h3>What was it resting on?</h3>
      {step.restsOn.length > 0 ? (
        <Standings list={step.restsOn} />
      ) : (
        <p class="muted">No hypothesis that Debtwatch knows of.</p>
      )}
      <h3>Did what it saw match?</h3>
      <Match step={step} tests={event.tests} />
      <h3>Did it carry on after the evidence said no?</h3>
      <CarriedOn story={story} step={step} />
    </>
  );
}
