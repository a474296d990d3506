import { type EventOf, isExternal } from '../../events/events.ts';
import { Sentences } from '../../reading/memory/sentences.ts';
import { limits as speechLimits } from '../../reading/speech/limits.ts';
import { remarkOf } from '../../reading/speech/speakers.ts';
import { type Hypothesis, hypotheses, statements } from '../debt/hypotheses.ts';
import { type Citable, citable, cite } from '../evidence.ts';
import { part, type Session, Table } from '../session.ts';
import type { Rule, Step } from '../step.ts';
import { limits } from './limits.ts';
import type { Proof, Speaker } from './notices.ts';

export interface Support {
  proof: Proof;
  /** As the verifier or the user put it. */
  wording: string;
  /** What the verified hypothesis derives from. */
  derivedFrom: string[];
}

/** By hypothesis, its latest `hypothesis.verified`. A premise that a tool's result verified has none: the agent worded it. */
const checks = new Table<{ seq: number; logMs: number; wording: string }>('check');

type Message = Citable & { logMs: number; speaker: Speaker };
/** The user's latest messages, numbered from `first` to before `next`. They are only split when a memory is asked for. */
const messages = new Table<Message>('said');
const kept = part('said', () => ({ first: 0, next: 0, chars: 0 }));
/** The user that an outside source named, or null for none. It outranks whomever the agent names. */
const vouched = part('user', (): { user: string | null } => ({ user: null }));

export function holdersOf(session: Session, statement: string): Hypothesis[] {
  return (statements.get(session, statement)?.holders ?? []).flatMap(
    (id) => hypotheses.get(session, id) ?? [],
  );
}

/** The latest standing verification of a normalised statement. */
export function checkOf(session: Session, statement: string): Support | undefined {
  let latest: Support | undefined;
  for (const { id, verification, derivedFrom } of holdersOf(session, statement)) {
    const check = checks.get(session, id);
    if (!verification || check?.seq !== verification.seq || check.seq < (latest?.proof.seq ?? 0))
      continue;
    latest = {
      proof: { ...verification, logMs: check.logMs },
      wording: check.wording,
      derivedFrom,
    };
  }
  return latest;
}

const split = new WeakMap<Message, Sentences>();

/** The latest time that the user said a normalised statement, from position `fromSeq` on. */
export function sayingOf(step: Step, statement: string, fromSeq: number): Support | undefined {
  const { session } = step;
  const { first = 0, next = 0 } = kept.peek(session) ?? {};
  // A subagent's user is another agent.
  for (let n = session.head.parent ? -1 : next - 1; n >= first; n--) {
    const message = messages.get(session, `${n}`) as Message;
    const { logMs, speaker, ...evidence } = message;
    if (message.seq < fromSeq) break;
    if (!split.has(message)) split.set(message, new Sentences(message.content));
    const wording = split.get(message)?.wordingOf(statement);
    if (!wording || remarkOf(step.rules.lexicon, message.content) === 'injected') continue;
    const proof = {
      seq: message.seq,
      logMs,
      by: message.by,
      evidence: cite(step, evidence, wording),
      said: speaker,
    };
    return { proof, wording, derivedFrom: [] };
  }
  return undefined;
}

/** The start of a long message, up to a line or a sentence that ends within the limit. */
function opening(text: string): string {
  if (text.length <= speechLimits.messageChars) return text;
  const start = text.slice(0, speechLimits.messageChars);
  const end = Math.max(...['\n\n', '. ', '.\n', '。'].map((mark) => start.lastIndexOf(mark)));
  // A copy, where a slice would keep the whole message alive.
  return Buffer.from(start.slice(0, end + 1)).toString();
}

function keep(step: Step, event: EventOf<'user.message'>): void {
  const { session, logMs } = step;
  if (!isExternal(event) || session.head.parent) return;
  const window = kept.of(session);
  const content = opening(event.text);
  const speaker = {
    user: (vouched.peek(session) ?? session.head).user ?? undefined,
    agent: event.agent,
  };
  messages.put(session, `${window.next++}`, { ...citable(step, event), content, logMs, speaker });
  window.chars += content.length;
  while (window.chars > limits.saidChars || window.next - window.first > limits.saidMessages) {
    window.chars -= messages.get(session, `${window.first}`)?.content.length ?? 0;
    messages.delete(session, `${window.first++}`);
  }
}

/** Keeps what may later admit a memory. */
export const proofs: Rule = {
  on: {
    'session.started'({ session }, event) {
      if (isExternal(event)) vouched.of(session).user ??= event.user ?? null;
    },
    'user.message': keep,
    'hypothesis.verified'({ session, seq, logMs }, { hypothesis, statement }) {
      checks.put(session, hypothesis, { seq, logMs, wording: statement });
    },
  },
};
