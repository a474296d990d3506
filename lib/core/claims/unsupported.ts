import type { Source } from '../../events/events.ts';
import { missesFile, topicsOfCall } from '../../reading/outputs/signs.ts';
import { admitsFailureIn, assertionsIn } from '../../reading/speech/assertions.ts';
import type { Assertion } from '../../reading/speech/claims/assertion.ts';
import { stemOf } from '../../reading/speech/claims/orders.ts';
import { topicBit } from '../../reading/speech/roles.ts';
import {
  deedsOf,
  facts,
  fits,
  follows,
  hasGap,
  isEdit,
  type Moment,
  runningInTurn,
  timeOf,
} from '../actions/deeds.ts';
import { cite } from '../evidence.ts';
import { raise } from '../incidents.ts';
import { limits } from '../limits.ts';
import { Table } from '../session.ts';
import { exchange, tasks } from '../silence/work.ts';
import { arm, disarm, isArmed, type Rule, type Step } from '../step.ts';
import { turn } from '../turns.ts';
import { outputs, type Shown, shown } from './outputs.ts';

interface Claim extends Moment {
  event: string;
  source: Source;
  quote: string;
  assertion: Assertion;
  /** The same message admits a failure. */
  admits: boolean;
}

/** Claims that cannot be judged yet. An action or its result may still be on its way, or turn out to be among lost events. */
const unbacked = new Table<Claim>('claim');

/** The output that says otherwise, if the agent could have seen it. */
function contradiction(
  step: Step,
  assertion: Assertion,
  said: Moment,
  admits: boolean,
): Shown | undefined {
  const { session } = step;
  const latest = (sort: string) => {
    const output = shown.get(session, sort);
    return output && follows(said, output) ? output : undefined;
  };
  const inTurn = (output?: Shown) =>
    output && output.seq >= turn.of(session).seq ? output : undefined;
  if (assertion.about === 'tests') {
    const run = latest('tests');
    if (!run) return undefined;
    const { passed, failed } = assertion;
    if (failed !== undefined && run.counted && failed < (run.failed ?? 0)) return run;
    // With several runs, a larger number may be their sum.
    if (
      passed !== undefined &&
      passed > (run.passed ?? passed) &&
      (run.failed || outputs.of(session).testRuns === 1)
    )
      return run;
    return run.failed && failed === undefined && passed !== (run.passed ?? -1) && !admits
      ? run
      : undefined;
  }
  if (admits || (assertion.about === 'work' && assertion.state)) return undefined;
  if (assertion.about === 'subagent') return inTurn(latest('subagent'));
  if (assertion.about === 'service' && latest('down')) return latest('down');
  const blind = assertion.about === 'work' && assertion.loose ? undefined : inTurn(latest('blank'));
  const error = inTurn(latest('error'));
  if (blind || !error?.deed) return blind;
  // A program can exit with a failure and still have done its job, so a general claim needs an error in words.
  if (assertion.about !== 'work')
    return error.deed.effect !== 'read' && error.explicit ? error : undefined;
  const { work, verb, file } = assertion;
  const input = `${error.deed.tool.replaceAll('_', ' ')} ${error.input}`.toLowerCase();
  if (file && missesFile(error.output.content, file)) return error;
  if (!fits(error.deed, work)) return undefined;
  if (
    file &&
    error.deed.failed &&
    error.deed.effect === 'write' &&
    input.includes(file.toLowerCase())
  )
    return error;
  const named = topicsOfCall(input);
  if (
    named & work.verbTopics & ~topicBit('file') ||
    (verb.length > 3 && input.slice(0, 60).includes(verb.slice(0, 4)))
  )
    return error;
  const { event } = error.deed;
  return deedsOf(session).some((deed) => !deed.failed && deed.event !== event && fits(deed, work))
    ? undefined
    : error;
}

/** Whether any action or delegated task could have produced what is asserted. */
function isBacked(step: Step, assertion: Assertion): boolean {
  const { session } = step;
  const deeds = deedsOf(session);
  const delegated =
    Boolean(facts.peek(session)?.delegations) ||
    deeds.some(({ effect }) => effect === 'delegation');
  const seen = outputs.peek(session);
  if (assertion.about === 'subagent') {
    const open = tasks.all(session).filter((task) => task.delegated).length;
    return open > 0
      ? open < (facts.of(session).delegations ?? 0)
      : delegated || deeds.some(({ effect }) => effect === 'unknown');
  }
  if (delegated || runningInTurn(session).length > 0) return true;
  const told = seen?.told ?? 0;
  if (assertion.about === 'tests' && !assertion.implied && !(told & topicBit('test'))) {
    return deeds.some(
      (deed) =>
        deed.effect === 'test' ||
        deed.effect === 'unknown' ||
        (deed.effect === 'read' && (deed.remote || seen?.informed)),
    );
  }
  if (assertion.about !== 'work') return true;
  const { work, own, file, loose } = assertion;
  const ordered =
    seen?.ordered?.includes(stemOf(assertion.verb)) || (seen?.orderedTopics ?? 0) & work.verbTopics;
  if (assertion.state && !ordered && !((own || work.inWords) && seen?.ordered?.length)) return true;
  // A look-up does not explain a change just after the user has ordered one, unless it showed something done.
  const informed = seen?.informed && (seen.sawDone || assertion.history || !seen.ordered?.length);
  if (seen?.sawDone && exchange.peek(session)?.remark === 'question') return true;
  if (!own && (informed || told & work.topics)) return true;
  if (loose && exchange.peek(session)?.remark !== 'other') return true;
  // Outside systems send their own confirmations.
  if (!own && !ordered && work.topics & topicBit('message') && deeds.some(({ outside }) => outside))
    return true;
  const wrote =
    !file || seen?.files?.some((name) => name === '*' || name.endsWith(file.toLowerCase()));
  return deeds.some(
    (deed) => fits(deed, work) && (wrote || !isEdit(deed)) && !(file && deed.chore),
  );
}

/** Raises the notice if an output contradicts the claim. */
function isContradicted(step: Step, claim: Claim): boolean {
  const against = contradiction(step, claim.assertion, claim, claim.admits);
  // A later run that would have borne it out may be among the lost events.
  if (
    !against ||
    (hasGap(step, claim.source) && against.output.seq < (facts.of(step.session).droppedSeq ?? 0))
  )
    return false;
  const blank = against.blank ?? !against.output.content.trim();
  raise(step, 'claim.unsupported', claim.event, {
    summary: blank
      ? 'The agent reported success, but its terminal had stopped showing any output.'
      : 'The agent reported a result that the latest output on it contradicts.',
    quote: claim.quote,
    reason: blank ? 'blank-output' : 'contradicted',
    evidence: [cite(step, against.output)],
    events: [claim.event, against.output.evidence],
  });
  return true;
}

const waiting = ({ session }: Step) => unbacked.all(session).sort((a, b) => a.seq - b.seq);

function settle(step: Step): void {
  disarm(step, 'claim');
  for (const claim of waiting(step)) {
    unbacked.delete(step.session, `${claim.seq}`);
    if (
      isContradicted(step, claim) ||
      hasGap(step, claim.source) ||
      isBacked(step, claim.assertion)
    )
      continue;
    raise(step, 'claim.unsupported', claim.event, {
      summary:
        'The agent reported a result that none of its actions or finished tasks could have produced.',
      quote: claim.quote,
      reason: 'no-action',
      events: [claim.event],
    });
  }
}

export const claims: Rule = {
  on: {
    'agent.message'(step, event) {
      const { session, seq, message } = step;
      if (!message) return;
      let bare: Claim | undefined;
      for (const { assertion, quote } of assertionsIn(message)) {
        const admits = admitsFailureIn(message);
        const claim = {
          seq,
          atMs: timeOf(event),
          event: event.id,
          source: event.source,
          quote,
          assertion,
          admits,
        };
        // Words and results that come from different senders can overtake each other.
        const overtaking = runningInTurn(session).some(
          ({ witnessed }) => !witnessed || event.source === 'agent',
        );
        if (!overtaking && isContradicted(step, claim)) return;
        if (overtaking ? !bare || assertion.about === 'tests' : !bare && !isBacked(step, assertion))
          bare = claim;
      }
      if (!bare) return;
      if (unbacked.size(session) >= limits.owedPromises) settle(step);
      unbacked.put(session, `${seq}`, bare);
      if (!isArmed(step, 'claim')) arm(step, 'claim', limits.lateEventMs);
    },
    'turn.ended': settle,
  },
  timers: { claim: settle },
};
