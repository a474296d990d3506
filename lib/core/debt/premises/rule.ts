import { type Action, running } from '../../actions/running.ts';
import { isShell } from '../../actions/shell.ts';
import { type EventOf, isExternal } from '../../events.ts';
import { citable, cite } from '../../evidence.ts';
import { limits } from '../../limits.ts';
import { part } from '../../session.ts';
import type { Rule, Step } from '../../step.ts';
import { contradict, declare, type Hypothesis, hasRoom, hypotheses, lean, repair, verify } from '../hypotheses.ts';
import { baseName, edits, isMove, machineOf, mentions, runsCode, type Use, usesOf } from './call.ts';
import { complaintsIn } from './complaints.ts';
import type { KindName } from './errors.ts';
import { kinds } from './kinds.ts';
import { isError, type Refutation, refutationsIn, showsWorking } from './result.ts';

/** A premise that was refuted and has not been seen to work since. */
interface Premise {
  kind: KindName;
  name: string;
  /** The position of the refutation that stands. Calls that started earlier could not know of it. */
  seq: number;
  /** Where it was refuted. */
  scopes: string[];
  /** The command whose code needed it, if no line named it. */
  runner?: string;
  /** Since the latest refutation: something happened that may have brought it about; a file was edited. */
  excused?: boolean;
  edited?: boolean;
}

/** The open premises, least recently refuted first, and for each kind when work that brings such things about last started. */
const watch = part('premises', () => ({ open: [] as Premise[], started: {} as Partial<Record<KindName, number>> }));

interface Call {
  step: Step;
  event: EventOf<'action.finished'>;
  action: Action;
  uses: Use[];
}

const idOf = ({ kind, name }: { kind: KindName; name: string }) => `${kind}:${name}`;
const short = (text: string) => text.trim().slice(0, limits.premiseChars);
const scopeOf = ({ kind, name }: Premise | Refutation, use: Use) =>
  short(`${kind === 'container' || kind === 'resource' ? '' : machineOf(use)} ${kinds[kind].scope?.(use, name) ?? ''}`);
const runnerOf = (use: Use) => short(use.fields ? use.name : `${use.program} ${use.args.join(' ')}`);
const isDiagnosis = (use: Use) =>
  /^(?:strace|ltrace|gdb|ldd)$/.test(use.name) ||
  use.args.some((arg) => /^(?:-v+|-x|--verbose|--debug|--tb=.*|--trace.*|pdb)$/.test(arg));

/** Whether the call only tested the premise: it asked, allowed for failure, or polled. */
function isTest({ step, action, uses }: Call, premise: Premise, by: Use[], indirect: boolean): boolean {
  const { asks, excuses } = kinds[premise.kind];
  const started = watch.of(step.session).started[premise.kind];
  if (premise.excused || action.tests?.hypothesis === idOf(premise)) return true;
  if (started !== undefined && action.seq - started <= limits.pollingEvents) return true;
  const before = uses.slice(0, uses.indexOf(by[0] as Use));
  if (indirect && !by[0]?.fields && (premise.edited || before.some(edits) || by.some(isDiagnosis))) return true;
  return (
    before.some((use) => !isMove(use) && excuses?.(use, premise.name)) ||
    by.every((use) => use.guarded || asks?.(use, premise.name))
  );
}

function count({ step, action }: Call, hypothesis: Hypothesis): void {
  if (action.counted?.includes(hypothesis.id)) return;
  action.counted = [...(action.counted ?? []), hypothesis.id];
  running.put(step.session, action.id, action);
  lean(step, hypothesis, action, hypothesis.standing === 'contradicted');
}

/** Contradicts the premise, and moves it to the end of the open ones. */
function refute({ step, event, uses }: Call, refutation: Refutation, known?: Premise): void {
  const { kind, name } = known ?? refutation;
  const id = idOf({ kind, name });
  const held = hypotheses.get(step.session, id);
  if (!held && !hasRoom(step.session)) return;
  const hypothesis = held?.statement
    ? held
    : declare(step, id, kinds[kind].statement.split('%').join(name), { origin: 'inferred' });
  const stands = known && hypothesis.standing === 'contradicted' && !known.excused;
  const scopes = [...new Set([...(known?.scopes ?? []), ...refutation.by.map((use) => scopeOf(known ?? refutation, use))])];
  // What follows the failed command in its line ran too, unless the line stopped there.
  const after = event.outcome === 'failed' ? [] : uses.slice(uses.indexOf(refutation.by.at(-1) as Use) + 1);
  const premise: Premise = { kind, name, seq: stands ? known.seq : step.seq, scopes: scopes.slice(-limits.premiseScopes) };
  if (refutation.indirect) premise.runner = runnerOf(refutation.by[0] as Use);
  contradict(step, hypothesis, cite(step, citable(step, event), refutation.line));
  if (after.some((use) => kinds[kind].excuses?.(use, name))) premise.excused = true;
  if (uses.some((use) => use.guarded && refutation.by.includes(use)) || event.outcome !== 'failed') {
    if (after.some((use) => kinds[kind].repairs?.(use, name))) repair(step, hypothesis);
  }
  const state = watch.of(step.session);
  state.open = [...state.open.filter((other) => idOf(other) !== id), premise].slice(-limits.openPremises);
}

/** Follows an open premise through one call. */
function follow(call: Call, premise: Premise, refutation: Refutation | undefined): void {
  const { step, event, action, uses } = call;
  const kind = kinds[premise.kind];
  const { name } = premise;
  const hypothesis = hypotheses.get(step.session, idOf(premise)) as Hypothesis;
  const isHere = (use: Use) => premise.scopes.includes(scopeOf(premise, use));
  const named = refutation?.by ?? uses.filter((use) => kind.needs(use, name) || runnerOf(use) === premise.runner);
  const by = kind.confined ? named.filter(isHere) : named;
  const moved = by.length > 0 && !by.some(isHere);
  // A command that failed for want of the thing did not make it, and neither did one that the line never reached.
  const reached = refutation ? uses.slice(0, uses.indexOf(refutation.by.at(-1) as Use)) : uses;
  const repaired =
    reached.some((use) => !refutation?.by.includes(use) && kind.repairs?.(use, name)) ||
    reached.some((use) => use.writes.length > 0 && !use.fields && kind.repairs?.(use, name));
  if (hypothesis.standing === 'contradicted' && (moved || repaired)) repair(step, hypothesis);

  const last = by.at(-1);
  const silent = last !== undefined && last === uses.at(-1) && event.outcome === 'failed' && event.output.trim() === '';
  const informed = action.seq > premise.seq && hypothesis.standing !== 'verified';
  if ((refutation || silent) && by.length > 0 && informed && !moved && !isTest(call, premise, by, refutation?.indirect ?? false))
    count(call, hypothesis);

  if (refutation) refute(call, refutation, premise);
  else if (
    informed &&
    by.some(
      (use) =>
        (kind.needs(use, name) || (event.outcome === 'ok' && !premise.edited)) &&
        showsWorking(use, uses, event, hypothesis.standing === 'candidate'),
    )
  ) {
    if (isExternal(event)) verify(step, hypothesis, cite(step, citable(step, event)));
    else premise.excused = true;
  } else {
    const wanders = kind.scope && !name.startsWith('/') && premise.kind !== 'command' && uses.length === 1 && uses.some(isMove);
    if (wanders && hypothesis.standing === 'contradicted') repair(step, hypothesis);
    if (uses.some((use) => kind.excuses?.(use, name))) premise.excused = true;
    if (uses.some((use) => edits(use) || (use.heredoc !== undefined && runsCode(use)))) premise.edited = true;
  }
}

const startCue = /(?<![&>|])&(?![&>\w])|nohup|start|serve|docker|podman|kubectl|helm|nginx|tmux|screen| dev\b/;
const startingTool = /create|add|insert|register|submit|upload|put|import|restore|start|launch|deploy/i;
const repairCue =
  /install|\badd\b|\b(?:npm|pnpm|yarn|uv|go|conda|dpkg|pacman|ssh|su|source|alias|eval|cd|sh|bash)\b|PATH=|(?:^|\s)\. /;

/** Whether a call without complaints can bear on this premise, decided without parsing it. */
function mayBearOn({ kind, name, excused, edited, runner }: Premise, { tool, input }: Action): boolean {
  if (kinds[kind].excuses && !excused) return true;
  if (runner !== undefined && (!edited || tool === runner || input.includes(runner))) return true;
  return input.includes(baseName(name) || name) || (kind !== 'command' && kind !== 'path' && kind !== 'module');
}

const retryAsked = /again|retry|install|fixed|created|started|should (?:now )?work|再试|重试|装好|安装|修好|启动|创建/i;

/** Infers hypotheses from what actions took for granted and their outputs refuted. */
export const premises: Rule = {
  on: {
    'user.message'({ session }, { text }) {
      for (const premise of watch.peek(session)?.open ?? []) {
        if (retryAsked.test(text) || mentions(text, premise.name)) premise.excused = true;
      }
    },
    'action.finished'(step, event) {
      const { session, action } = step;
      if (!action) return;
      const shell = isShell(action.tool);
      const complaints = shell || isError(event) ? complaintsIn(event.output) : [];
      const starts = event.outcome !== 'failed' && (shell ? startCue.test(action.input) : startingTool.test(action.tool));
      const open = watch.peek(session)?.open ?? [];
      const broad = open.length > 0 && (complaints.length > 0 || (shell && repairCue.test(action.input)));
      const touched = broad ? open : open.filter((premise) => mayBearOn(premise, action));
      if (complaints.length === 0 && touched.length === 0 && !starts) return;

      const call = { step, event, action, uses: usesOf(action) };
      for (const kind of starts ? (Object.keys(kinds) as KindName[]) : []) {
        if (call.uses.some((use) => kinds[kind].starts?.(use))) watch.of(session).started[kind] = step.seq;
      }
      let refutations = refutationsIn(complaints, call.uses, event);
      for (const premise of touched) {
        const { covers = Object.is } = kinds[premise.kind];
        const isAbout = ({ kind, name }: Refutation) => kind === premise.kind && covers(premise.name, name);
        follow(call, premise, refutations.find(isAbout));
        refutations = refutations.filter((refutation) => !isAbout(refutation));
      }
      for (const refutation of new Map(refutations.map((it) => [idOf(it), it])).values()) refute(call, refutation);
      const state = watch.peek(session);
      if (state) state.open = state.open.filter((premise) => hypotheses.get(session, idOf(premise))?.standing !== 'verified');
    },
  },
};
