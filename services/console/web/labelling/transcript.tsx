import { useMemo, useState } from 'preact/hooks';
import type { BlindEpisode } from '../../labelling/blind.ts';
import { describe } from '../session/describe.ts';
import { type Step, stepsOf } from '../session/story.ts';
import { Badge, clock, counted, duration } from '../words.tsx';

const firstContextSteps = 3;

/** A step in full, with only what its sender said: there are no findings here to show. */
function Passage({ step: { moment, result, gap } }: { step: Step }) {
  const { event, at } = moment;
  const [label, text] = describe(event);
  return (
    <li class={event.type.replace('.', '-')}>
      <div>
        <b class="cut">{label}</b>
        <span class="meta">{clock(at)}</span>
      </div>
      <div class="said">
        {event.type === 'action.started' ? (
          <pre>{event.input || '(no input)'}</pre>
        ) : (
          <p class={label ? 'prose' : 'muted'}>{text}</p>
        )}
        {result && event.type === 'action.started' && (
          <pre class="output">{result.event.output || '(no output)'}</pre>
        )}
        <p class="meta">
          {result?.event.outcome === 'failed' && <Badge word="failed" />}
          {'risk' in event && event.risk && <Badge word="high risk" />}
          {'hypothesis' in event && (
            <span>
              hypothesis {event.hypothesis}, reported by the {event.source}
            </span>
          )}
          {'dependsOn' in event && event.dependsOn && (
            <span>depends on {event.dependsOn.join(', ')}</span>
          )}
          {'tests' in event && event.tests && (
            <span>
              tests {event.tests.hypothesis}, and expects <code>{event.tests.expect}</code>
            </span>
          )}
        </p>
        {gap && <p class="note">Then nothing for {duration(gap.ms)}.</p>}
      </div>
    </li>
  );
}

export function Transcript({ episode }: { episode: BlindEpisode }) {
  const { steps } = useMemo(() => stepsOf(episode.timeline, episode.endAt), [episode]);
  const [whole, setWhole] = useState(false);
  const earlier = steps.filter(({ moment }) => moment.seq < episode.from);
  const passages = (list: Step[]) => (
    <ol class="passages">
      {list.map((step) => (
        <Passage key={step.index} step={step} />
      ))}
    </ol>
  );
  return (
    <div class="transcript">
      {episode.request && (
        <section class="card request" aria-label="The request">
          <header>
            <h2>The request</h2>
            <span class="meta">{clock(episode.request.at)}</span>
          </header>
          <p class="prose">{episode.request.text}</p>
        </section>
      )}
      {earlier.length > 0 && (
        <section class="card context" aria-label="Before the episode">
          <header>
            <h2 class="muted">Before, for context only</h2>
            {earlier.length > firstContextSteps && (
              <button type="button" class="small" onClick={() => setWhole(!whole)}>
                {whole ? 'Show fewer' : `Show all ${counted(earlier.length, 'step')}`}
              </button>
            )}
          </header>
          {passages(whole ? earlier : earlier.slice(-firstContextSteps))}
        </section>
      )}
      <section class="card" aria-label="Episode">
        <header>
          <h2>Episode</h2>
        </header>
        {passages(steps.slice(earlier.length))}
      </section>
    </div>
  );
}
