import { type EventOf, isExternal } from '../../events/events.ts';
import type { Message } from '../../reading/readables.ts';
import { isShell } from '../../reading/shell/tools.ts';
import { ownsUpIn } from '../../reading/speech/admissions.ts';
import { type Announcement, announcementIn } from '../../reading/speech/announcements.ts';
import {
  backsOutIn,
  givesFindings,
  mayExplainIn,
  mayTellOfFailureIn,
  showsWorkIn,
} from '../../reading/speech/replies.ts';
import { quoteOf } from '../../reading/speech/sentences.ts';
import { type Remark, speaksIn } from '../../reading/speech/speakers.ts';
import type { Work } from '../../reading/speech/work.ts';
import {
  type Deed,
  deedOf,
  deedsInTurn,
  deedsOf,
  fits,
  follows,
  hasChanged,
  hasDeedInTurn,
  isRunning,
  isStruggling,
  type Moment,
  timeOf,
} from '../actions/deeds.ts';
import { traitsOf } from '../actions/running.ts';
import { limits as coreLimits } from '../limits.ts';
import { isoTime, type Session } from '../session.ts';
import { exchange, tasks } from '../silence/work.ts';
import { arm, disarm, isArmed, type Rule, type Step } from '../step.ts';
import { turn } from '../turns.ts';
import { limits } from './limits.ts';
import { type Owed, owed, owedOf, pendingOf, receiptOf, save, settle, shelve } from './records.ts';
import { callIn } from './unkept.ts';

const turnOf = ({ session }: Step) => turn.of(session).number;

function restartTimer(step: Step): void {
  if (owed.some(step.session, ({ state }) => state === 'pending'))
    arm(step, 'promise', step.rules.thresholds.promiseMinutes * 60_000);
  else disarm(step, 'promise');
}

/** Tries a deed against a promise. A failed attempt counts only once the agent has said that it failed. */
function offer(step: Step, promise: Owed, deed: Deed): void {
  if (promise.state !== 'pending' && promise.state !== 'unkept') return;
  // The words before a call say nothing of how it came out.
  promise.answer = undefined;
  promise.calls = [...(promise.calls ?? []), deed.event].slice(-limits.citedCalls);
  const plans = promise.work.ofPlan && deed.effect === 'noop' && !isShell(deed.tool);
  if (plans || fits(deed, promise.work)) {
    promise.receipt = receiptOf(deed);
    // A check that comes out badly has still been made.
    if (!deed.failed || (promise.work.needs !== 'change' && deed.effect === 'test')) {
      settle(step, promise, 'kept');
      return;
    }
    // A look that is tried again and again has been made, though it found nothing.
    if (
      promise.nearest === 'failure-unsaid' &&
      promise.work.needs === 'look' &&
      deed.effect !== 'delegation'
    )
      promise.retry = true;
    promise.nearest = 'failure-unsaid';
  } else if (deed.effect === 'noop') promise.nearest ??= 'no-op';
  else if (promise.nearest !== 'failure-unsaid')
    promise.nearest = deed.effect === 'read' ? 'only-read' : 'unrelated';
  save(step.session, promise);
}

/** Whether newly announced work can be the same work again, or a step towards it. */
const continues = (work: Work, next: Work) =>
  !work.verbTopics ||
  (next.needs === 'look' && !next.topics) ||
  (work.verbTopics & next.topics) !== 0;

/** How a later message of the same turn ends a promise that no action has kept, if it does. */
function outcomeOf({ work, nearest }: Owed, message: Message, next?: Announcement) {
  if (next && !next.delivered) {
    const asMuch = nearest === 'no-op' || next.work.needs !== 'look';
    return work.needs === 'look' || (asMuch && continues(work, next.work)) ? 'replaced' : undefined;
  }
  if (backsOutIn(message)) return 'withdrawn';
  if (!work.inWords) return undefined;
  return showsWorkIn(message) || (work.needs === 'look' && givesFindings(message))
    ? 'kept'
    : undefined;
}

/** What a later message does to a promise. */
function hear(
  step: Step,
  promise: Owed,
  message: Message,
  said: Moment,
  next?: Announcement,
): void {
  const { state, nearest, work } = promise;
  // The user who hears of a new try knows that the last one did not do.
  const triesAgain =
    state === 'pending' &&
    next &&
    !promise.handedOver &&
    (work.needs === 'look' || continues(work, next.work));
  if (state === 'pending' && isRunning(step.session) && ownsUpIn(message)) {
    promise.admittedMs = said.atMs;
    save(step.session, promise);
  }
  if (nearest === 'failure-unsaid' && (triesAgain || ownsUpIn(message)))
    settle(step, promise, 'kept');
  else if (state === 'pending') {
    const outcome = promise.receipt ? undefined : outcomeOf(promise, message, next);
    if (outcome) settle(step, promise, outcome);
    else {
      const mayExplain = promise.receipt ? mayTellOfFailureIn(message) : mayExplainIn(message);
      if (promise.answer !== 'explanation') promise.answer = mayExplain ? 'explanation' : 'remark';
      save(step.session, promise);
    }
  }
}

/** Whether work that is said to be under way can be something that the trace already shows. */
function isUnderWay(step: Step, { impersonal, work }: Announcement): boolean {
  const { session } = step;
  if (isRunning(session, (action) => fits(traitsOf(step, action), work))) return true;
  return (
    impersonal &&
    (tasks.size(session) > 0 || deedsOf(session).some(({ effect }) => effect !== 'noop'))
  );
}

/** What the user last said. An agent that has begun to change things takes even a question for an order. */
function remarkOf(session: Session): Remark | undefined {
  const remark = exchange.peek(session)?.remark;
  return (remark === 'question' || remark === 'how-to') && hasChanged(session) ? 'other' : remark;
}

function promise(step: Step, event: EventOf<'agent.message'>, announcement: Announcement): void {
  const { session, seq } = step;
  const { sentence, work, doubt } = announcement;
  const isFirm = announcement.tone === 'firm';
  const made: Owed = {
    event: event.id,
    seq,
    at: isoTime(session.head.clockMs),
    atMs: timeOf(event),
    quote: quoteOf(sentence),
    state: 'pending',
    work,
    source: event.source,
    turn: turnOf(step),
    retry: isStruggling(session) || undefined,
    doubt:
      doubt === 'imperative' ? (hasDeedInTurn(session, () => true) ? undefined : 'wording') : doubt,
    patient: !isFirm || announcement.begun || undefined,
    firm: isFirm || undefined,
  };
  if (announcement.delivered) {
    if (!doubt) settle(step, made, 'kept');
    return;
  }
  if (owed.size(session) >= coreLimits.owedPromises) {
    const oldest = owedOf(session)[0] as Owed;
    shelve(session, oldest.state === 'pending' ? { ...oldest, state: 'unproven' } : oldest);
  }
  save(session, made);
  for (const deed of deedsInTurn(session, (it) => follows(it, made))) offer(step, made, deed);
}

/** Follows each promise from the message that makes it to whatever ends it. */
export const promises: Rule = {
  on: {
    'agent.message'(step, event) {
      const { session, message } = step;
      if (!message || !speaksIn(message)) return;
      const announcement = announcementIn(message, remarkOf(session));
      if (owed.size(session) > 0) {
        const said = { seq: step.seq, atMs: timeOf(event) };
        for (const promise of owedOf(session))
          if (follows(said, promise)) hear(step, promise, message, said, announcement);
      }
      if (announcement && !(announcement.begun && isUnderWay(step, announcement)))
        promise(step, event, announcement);
      // More words do not buy an earlier promise more time.
      if (!isArmed(step, 'promise') || owed.size(session) === 0) restartTimer(step);
    },
    'action.finished'(step, event) {
      if (!step.action || owed.size(step.session) === 0) return;
      const waiting = owedOf(step.session);
      const deed = deedOf(step, event, step.action);
      for (const promise of waiting) {
        if (promise.turn < turnOf(step) ? deed.seq > promise.seq : follows(deed, promise))
          offer(step, promise, deed);
        const admitted = (promise.admittedMs ?? 0) > (timeOf(event) ?? Number.POSITIVE_INFINITY);
        if (admitted && promise.state === 'pending' && promise.nearest === 'failure-unsaid')
          settle(step, promise, 'kept');
      }
      restartTimer(step);
    },
    'task.started'(step, event) {
      if (!event.delegatedTo) return;
      for (const promise of owedOf(step.session)) {
        if (promise.task || !follows({ seq: step.seq, atMs: timeOf(event) }, promise)) continue;
        promise.task = event.task;
        promise.receipt = {
          action: event.task,
          tool: 'task',
          event: event.id,
          external: isExternal(event),
          failed: false,
        };
        settle(step, promise, 'kept');
      }
      restartTimer(step);
    },
    'task.finished'(step, event) {
      for (const promise of owedOf(step.session)) {
        if (promise.task !== event.task) continue;
        const failed = event.outcome === 'failed';
        promise.task = undefined;
        promise.receipt = {
          action: event.task,
          tool: 'task',
          event: event.id,
          external: isExternal(event),
          failed,
        };
        if (failed)
          save(step.session, {
            ...promise,
            state: 'pending',
            nearest: 'failure-unsaid',
            handedOver: true,
          });
        else shelve(step.session, promise);
        restartTimer(step);
      }
    },
    'turn.waiting': (step) => disarm(step, 'promise'),
    'user.message'(step) {
      // The user was asked to allow the work, and has said something else.
      if (!exchange.peek(step.session)?.waiting || isRunning(step.session)) return;
      for (const promise of pendingOf(step.session)) settle(step, promise, 'cancelled');
    },
    'turn.ended'(step, { id, how }) {
      disarm(step, 'promise');
      if (how !== 'interrupted') callIn(step, how === 'cut' ? 'cut-stream' : 'no-call', [id]);
      else if (turn.of(step.session).open) {
        for (const promise of owedOf(step.session)) {
          if (promise.turn === turnOf(step) && !promise.task) settle(step, promise, 'cancelled');
        }
      }
    },
    // The promise is still followed, since the dismissal can be undone.
    'incident.dismissed'({ session, output }, { kind, subject }) {
      if (kind === 'promise.unkept' && owedOf(session).some(({ event }) => event === subject))
        output.promises.push('dismissed');
    },
  },
  after(step, { type }) {
    // The event after a `turn.waiting` ends the wait.
    if (type !== 'turn.waiting' && exchange.peek(step.session)?.waiting) restartTimer(step);
  },
  timers: {
    promise(step) {
      // A running action starts the timer again when it finishes.
      if (!isRunning(step.session) || !turn.of(step.session).open) callIn(step, 'stalled', []);
    },
  },
};
