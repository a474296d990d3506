import { useState } from 'preact/hooks';
import type { Report } from '../../../lib/core/report.ts';
import { kinds } from '../../../lib/core/signals.ts';
import { limits } from '../limits.ts';
import { request, useCaller, useTask } from './api.ts';
import { Confirm } from './dialog.tsx';
import { withQuery } from './location.tsx';
import { toast } from './toast.tsx';
import { kindTitles } from './words.tsx';

export type Incident = Report['signals'][number];

interface Props {
  incident: Incident;
  of: { tenant: string; session: string; agent: string; title?: string };
  onDone(): void;
}

/** The one word for where an incident stands. A notice is a notice until someone has seen it. */
export function standingOf({ kind, state, seen, dismissal }: Incident): string {
  if (dismissal) return 'dismissed';
  if (!kinds[kind].notice) return state;
  return seen ? 'seen' : 'notice';
}

/** Sends a person's word on an incident, and gives the incident once it shows it, or after a short wait as it stands. */
async function review(
  { incident, of }: Props,
  body: object,
  shows: (incident: Incident) => unknown,
) {
  const { tenant, session, agent } = of;
  const { kind, subject } = incident;
  const id = `review:${crypto.getRandomValues(new Uint32Array(3)).join('-')}`;
  await request(withQuery('/v1/events', { tenant }), {
    id,
    session,
    agent,
    kind,
    subject,
    ...body,
  });
  const path = withQuery(`/v1/sessions/${encodeURIComponent(session)}`, { tenant });
  for (const endMs = Date.now() + limits.reviewMs; Date.now() < endMs; ) {
    const report = await request<Report>(path).catch(() => undefined);
    const now = report?.signals.find((it) => it.incident === incident.incident);
    if (now && shows(now)) return now;
    await new Promise((resolve) => setTimeout(resolve, limits.reviewPollMs));
  }
  return undefined;
}

/** Who dismissed an incident, and why. */
export const Dismissals = ({ incident: { dismissal } }: { incident: Incident }) => (
  <>
    {[...(dismissal ? [dismissal] : []), ...(dismissal?.others ?? [])].map(({ by, reason }, n) => (
      <p key={n} class="muted">
        {n === 0 ? 'Dismissed' : 'Also dismissed'} by {by}: {reason}
      </p>
    ))}
  </>
);

/** The buttons that mark a notice as seen, dismiss an incident and undo that. They are for a human's token only. */
export function Dismiss(props: Props) {
  const { incident, of, onDone } = props;
  const { role, name } = useCaller();
  const [asking, setAsking] = useState(false);
  const task = useTask();
  if (role !== 'human') return null;
  const what = `“${kindTitles[incident.kind]}” in ${of.session}`;

  const send = async (type: string, shows: (incident: Incident) => unknown) => {
    if (!(await review(props, { type }, shows)))
      toast({ text: `Your word on ${what} is on the log, and will show once it is read.` });
    onDone();
  };
  const restore = () => send('incident.restored', ({ dismissal }) => !dismissal);
  const dismiss = async (reason: string) => {
    const isMine = (it?: { by?: string; reason: string }) =>
      it?.by === name && it.reason === reason;
    const now = await review(props, { type: 'incident.dismissed', reason }, ({ dismissal }) =>
      [dismissal, ...(dismissal?.others ?? [])].some(isMine),
    );
    const first = now?.dismissal;
    if (!first || isMine(first)) toast({ text: `Dismissed ${what}.`, undo: restore });
    else
      toast({
        text: `${first.by} had already dismissed ${what}: ${first.reason}. Your reason is kept beside theirs.`,
      });
    onDone();
  };
  const act = (label: string, work: () => Promise<void>) => (
    <button
      type="button"
      class="small"
      disabled={task.busy}
      onClick={() =>
        task.run(() =>
          work().catch((error) => toast({ text: `That was not saved: ${error.message}.` })),
        )
      }
    >
      {label}
    </button>
  );

  return (
    <>
      {standingOf(incident) === 'notice' &&
        act('Mark seen', () => send('incident.seen', ({ seen }) => seen))}
      {incident.dismissal ? (
        act('Undo dismissal', restore)
      ) : (
        <button type="button" class="small" onClick={() => setAsking(true)}>
          Dismiss
        </button>
      )}
      {asking && (
        <Confirm
          title="Dismiss this incident?"
          verb="Dismiss it"
          reason="required"
          act={dismiss}
          onClose={() => setAsking(false)}
        >
          <dl class="facts">
            <dt>Incident</dt>
            <dd>{kindTitles[incident.kind]}</dd>
            <dt>Session</dt>
            <dd>
              <code>{of.session}</code> {of.title}
            </dd>
            <dt>Agent</dt>
            <dd>{of.agent}</dd>
          </dl>
          <blockquote>{incident.summary}</blockquote>
          <p class="muted">
            It will not open again unless someone undoes this. The audit keeps your reason under the
            name “{name}”.
          </p>
        </Confirm>
      )}
    </>
  );
}
