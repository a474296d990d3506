import type { EventOf } from '../../../events/events.ts';
import { complaintsIn } from '../../../reading/outputs/errors/complaints.ts';
import {
  isError,
  type Refutation,
  refutationsIn,
} from '../../../reading/outputs/errors/refutations.ts';
import type { KindName } from '../../../reading/outputs/errors/wordings.ts';
import { kinds } from '../../../reading/premises/kinds.ts';
import { baseName, isShell } from '../../../reading/shell/commands.ts';
import { mentions, type Use, usesOf } from '../../../reading/shell/uses.ts';
import type { Action } from '../../actions/running.ts';
import type { Rule, Step } from '../../step.ts';
import { hypotheses } from '../hypotheses.ts';
import { follow, refute } from './follow.ts';
import { idOf, type Premise, watch } from './premise.ts';

// These say only whether a line is worth parsing, so each has to let through all that the kinds would act on.
const startCue =
  /(?<![&>|])&(?![&>\w])|nohup|start|serve|boot|docker|podman|kubectl|helm|nginx|tmux|screen|sbatch|submit|deploy|terraform| dev\b/;
const startingTool =
  /create|add|insert|register|submit|upload|put|import|restore|start|launch|deploy|background/i;
const repairCue =
  /install|setup|\b(?:add|npm|pnpm|yarn|uv|go|conda|dpkg|pacman|ssh|su|source|alias|eval|sh|bash)\b|PATH=|(?:^|\s)\. |^cd \S+$/;

/** How a runtime says that it has left a command running. */
const leftRunning =
  /^.{0,60}(?:running in (?:the )?background|still running|running with session)/i;
const retryAsked =
  /again|retry|install|fixed|created|started|should (?:now )?work|再试|重试|装好|安装|修好|启动|创建/i;

/** Whether a call without complaints can bear on this premise, decided without parsing it. */
function mayBearOn({ session }: Step, premise: Premise, { input }: Action): boolean {
  const { kind, name, excused, edited, runner } = premise;
  if (kinds[kind].excuses && (!excused || hypotheses.get(session, idOf(premise))?.persistence))
    return true;
  if (runner !== undefined && !edited) return true;
  // A call may spell the thing with another folder, schema or host.
  const end =
    kind === 'path' || kind === 'command'
      ? baseName(name).replace(/^\./, '')
      : name.slice(Math.max(name.lastIndexOf('.'), name.lastIndexOf(':')) + 1);
  return mentions(input, end || name.replace(/\/$/, ''));
}

const startable = (Object.keys(kinds) as KindName[]).filter((kind) => kinds[kind].starts);

function noteStarts({ session, seq }: Step, uses: Use[]): void {
  for (const kind of startable) {
    if (uses.some((use) => kinds[kind].starts?.(use))) watch.of(session).started[kind] = seq;
  }
}

function noteBackgroundWork({ session, seq }: Step): void {
  Object.assign(watch.of(session).started, { path: seq, endpoint: seq });
}

function readResult(step: Step, event: EventOf<'action.finished'>, action: Action): void {
  const { session } = step;
  const shell = isShell(action.tool);
  if (shell && leftRunning.test(event.output)) noteBackgroundWork(step);
  const complaints = shell || isError(event) ? complaintsIn(event.output) : [];
  const starts = shell ? startCue.test(action.input) : startingTool.test(action.tool);
  const open = watch.peek(session)?.open ?? [];
  const all = open.length === 0 || complaints.length > 0 || (shell && repairCue.test(action.input));
  const touched = all ? open : open.filter((premise) => mayBearOn(step, premise, action));
  if (complaints.length === 0 && touched.length === 0 && !starts) return;

  const uses = usesOf(action);
  let refutations = refutationsIn(complaints, uses, event);
  const missing = refutations.flatMap(({ kind, indirect, by }) =>
    kind === 'command' && !indirect ? by : [],
  );
  const failed = event.outcome === 'failed';
  const acted = failed && !shell ? [] : uses.filter((use) => !missing.includes(use));
  const began = (use: Use) =>
    !refutations.some(({ by }) => by.includes(use)) &&
    (!failed || use.background || use !== uses.at(-1));
  if (starts) noteStarts(step, acted.filter(began));

  const call = { step, event, action, uses, acted };
  for (const premise of touched) {
    const { covers = Object.is } = kinds[premise.kind];
    const isAbout = ({ kind, name }: Refutation) =>
      kind === premise.kind && covers(premise.name, name);
    follow(call, premise, refutations.find(isAbout));
    refutations = refutations.filter((refutation) => !isAbout(refutation));
  }
  for (const refutation of new Map(refutations.map((it) => [idOf(it), it])).values())
    refute(call, refutation);
  const state = watch.peek(session);
  if (state)
    state.open = state.open.filter(
      (premise) => hypotheses.get(session, idOf(premise))?.standing !== 'verified',
    );
}

/** Infers hypotheses from what actions took for granted and their outputs refuted. */
export const premises: Rule = {
  on: {
    'action.finished'(step, event) {
      if (step.action) readResult(step, event, step.action);
    },
    'task.started': noteBackgroundWork,
    'user.message'({ session }, { text }) {
      for (const premise of watch.peek(session)?.open ?? []) {
        if (retryAsked.test(text) || mentions(text, premise.name)) premise.excused = true;
      }
    },
  },
};
