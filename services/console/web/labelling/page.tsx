import { useState } from 'preact/hooks';
import type { Kind } from '../../../../lib/core/signals.ts';
import type { BlindEpisode } from '../../labelling/blind.ts';
import { download, request, respond, useCaller, useResource, useTask } from '../api.ts';
import { ChooseTenant, TenantFilter, useTenant } from '../filters.tsx';
import { useTitle, withQuery } from '../location.tsx';
import { Empty, Loaded, Problem } from '../states.tsx';
import { counted, figure } from '../words.tsx';
import { Questions } from './questions.tsx';
import { Transcript } from './transcript.tsx';

function Export({ tenant }: { tenant: string }) {
  const task = useTask();
  const save = async () =>
    download(
      `labels-${tenant}.jsonl`,
      await (await respond(withQuery('/console/api/labels', { tenant }))).blob(),
    );
  return (
    <>
      <Problem error={task.error} />
      <button type="button" disabled={task.busy} onClick={() => task.run(save)}>
        Export labels
      </button>
    </>
  );
}

/** Shows one episode after another, and saves their labels. */
function EpisodeQueue({ tenant }: { tenant: string }) {
  const { name } = useCaller();
  const [saved, setSaved] = useState(0);
  const [last, setLast] = useState<{ shown: BlindEpisode; faults: Kind[] | null }>();
  /** The ticks on the next episode, and while the last one is being redone, those on that. */
  const [ticks, setTicks] = useState<Kind[]>([]);
  const [redone, setRedone] = useState<Kind[]>();
  const queue = useResource(`${tenant} ${saved}`, () =>
    request<{ next?: BlindEpisode; yours: number; all: number }>(
      withQuery('/console/api/episodes/next', { tenant }),
      {},
    ),
  );
  const episode = redone ? last?.shown : queue.data?.next;
  const label = async (shown: BlindEpisode, faults: Kind[] | null) => {
    await request(withQuery('/console/api/labels', { tenant }), { episode: shown.episode, faults });
    setLast({ shown, faults });
    if (redone) setRedone(undefined);
    else {
      setSaved(saved + 1);
      setTicks([]);
    }
    scrollTo(0, 0);
  };
  return (
    <>
      <div class="heading">
        <p class="muted grow intro">
          Flagged and unflagged episodes come mixed. What the rules found, and how the run came out,
          stay hidden.{' '}
          {queue.data &&
            `${counted(queue.data.yours, 'label')} by ${name}, ${figure(queue.data.all)} in all.`}
        </p>
        {last && !redone && (
          <button type="button" onClick={() => setRedone(last.faults ?? [])}>
            Redo the last one
          </button>
        )}
        {redone && (
          <>
            <strong role="status">
              Changing your last label{!last?.faults && ', which was “Cannot tell”'}
            </strong>
            <button type="button" onClick={() => setRedone(undefined)}>
              Cancel
            </button>
          </>
        )}
        <Export tenant={tenant} />
      </div>
      <Loaded from={queue}>
        {() =>
          episode ? (
            <div class="labelling" key={episode.episode}>
              <Transcript episode={episode} />
              <Questions
                faults={redone ?? ticks}
                onTick={redone ? setRedone : setTicks}
                onAnswer={(faults) => label(episode, faults)}
                followsAnswer={last !== undefined && !redone}
              />
            </div>
          ) : (
            <div class="card">
              <Empty title="Nothing left to label">
                New episodes come from sessions that have not expired and got no advice. To score
                the rules, export the labels and run <code>debtwatch eval</code> on the file.
              </Empty>
            </div>
          )
        }
      </Loaded>
    </>
  );
}

function OfTenant({ tenant }: { tenant: string }) {
  if (useCaller().role === 'human') return <EpisodeQueue tenant={tenant} />;
  return (
    <div class="card">
      <Empty title="Labelling needs a token with the role human">
        <span class="actions">
          <Export tenant={tenant} />
        </span>
      </Empty>
    </div>
  );
}

export function LabellingPage() {
  useTitle('Labelling');
  const spansTenants = useCaller().tenant === '*';
  const { tenant, known } = useTenant();
  return (
    <>
      <div class="heading">
        <h1>Labelling</h1>
        {spansTenants && <TenantFilter known={known} />}
      </div>
      {tenant ? <OfTenant key={tenant} tenant={tenant} /> : known && <ChooseTenant known={known} />}
    </>
  );
}
