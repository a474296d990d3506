// The steps behind an incident, in order, each with the part that it plays.
import type { ComponentChildren } from 'preact';
import type { Citation } from '../../../../lib/core/citation.ts';
import { limits } from '../../limits.ts';
import type { Incident } from '../dismiss.tsx';
import { Loaded } from '../states.tsx';
import { figure } from '../words.tsx';
import { lineOf, placeOf } from './describe.ts';
import { Cited } from './evidence.tsx';
import { Pick } from './selection.tsx';
import type { Step, Story } from './story.ts';
import { useUses } from './uses.ts';

type Props = { incident: Incident; story: Story };

const Row = ({ part, children }: { part: string; children: ComponentChildren }) => (
  <li>
    <span class="muted">{part}</span>
    {children}
  </li>
);

function StepRows({ part, seqs, story }: { part: string; seqs: number[]; story: Story }) {
  const unlisted = seqs.length - limits.trailSteps;
  return (
    <>
      {seqs.slice(0, limits.trailSteps).map((seq, n) => {
        const step = story.bySeq.get(seq);
        return (
          <Row key={seq} part={n === 0 ? part : ''}>
            <Pick step={seq}>
              <span class="cut">
                <small>{placeOf(story, seq)}</small>
                {step ? lineOf(step) : 'in another part of the session'}
                {step?.result?.event.outcome === 'failed' && <span class="bad"> (failed)</span>}
              </span>
            </Pick>
          </Row>
        );
      })}
      {unlisted > 0 && <Row part="">and {figure(unlisted)} more</Row>}
    </>
  );
}

const seqsOf = (...steps: (Step | undefined)[]) => steps.flatMap((step) => step?.moment.seq ?? []);
const isA = (type: string) => (step: Step) => step.moment.event.type === type;

function PromiseTrail({ story, made }: { story: Story; made: Step }) {
  const later = story.steps.slice(made.index + 1);
  const ending = later.find(isA('turn.ended'));
  const inTurn = (step: Step) => !ending || step.index < ending.index;
  const calls = later.filter(inTurn).filter(isA('action.started'));
  const reply = later.find((step) => isA('user.message')(step) && (!ending || !inTurn(step)));
  const answer = reply && later.slice(reply.index - made.index).find(isA('agent.message'));
  const none = story.isLast ? 'None' : 'None in this part of the session';
  const rows = (part: string, ...steps: (Step | undefined)[]) => (
    <StepRows part={part} seqs={seqsOf(...steps)} story={story} />
  );
  return (
    <>
      {rows('It said', made)}
      {calls.length > 0 ? (
        rows('Calls after that', ...calls)
      ) : (
        <Row part="Calls after that">{ending ? 'None' : none}</Row>
      )}
      {rows('Then', ending)}
      {reply ? rows('The user’s reply', reply) : <Row part="The user’s reply">{none}</Row>}
      {rows('Its next words', answer)}
    </>
  );
}

function PersistenceTrail({ story, id, cited }: { story: Story; id: string; cited: Citation }) {
  // A report lists only the latest evidence against a hypothesis.
  const first = story.steps.find(({ judged }) =>
    judged.some(({ hypothesis, status }) => hypothesis === id && status === 'contradicted'),
  );
  const earlier = first && first.moment.seq < cited.seq && first !== story.bySeq.get(cited.seq);
  const uses = useUses(story, [id], earlier ? first.moment.seq : cited.seq);
  return (
    <>
      {earlier && <StepRows part="First refuted" seqs={seqsOf(first)} story={story} />}
      <Row part={earlier ? 'Refuted again' : 'First refuted'}>
        <Cited story={story} citation={cited} />
      </Row>
      <Loaded from={uses}>
        {(seqs) => <StepRows part="Carried on" seqs={seqs} story={story} />}
      </Loaded>
    </>
  );
}

function CitedTrail({ incident: { events, evidence = [] }, story }: Props) {
  const others = events.filter((id) => !evidence.some((citation) => citation.evidence === id));
  const seqs = new Set(seqsOf(...others.map((id) => story.byEvent.get(id))));
  return (
    <>
      {evidence.map((citation, n) => (
        <Row key={citation.seq} part={n === 0 ? 'Evidence' : ''}>
          <Cited story={story} citation={citation} />
        </Row>
      ))}
      <StepRows part="Steps" seqs={[...seqs].sort((a, b) => a - b)} story={story} />
    </>
  );
}

function rowsOf({ incident, story }: Props) {
  const { kind, subject, evidence } = incident;
  const made = kind.startsWith('promise.') && story.byEvent.get(subject);
  if (made) return <PromiseTrail story={story} made={made} />;
  const cited = story.laneOf.get(subject)?.hypothesis.counterEvidence[0] ?? evidence?.[0];
  if (kind === 'debt.persistence' && cited)
    return <PersistenceTrail story={story} id={subject} cited={cited} />;
  return <CitedTrail incident={incident} story={story} />;
}

export const Trail = (props: Props) => <ol class="trail">{rowsOf(props)}</ol>;
