import { type Event, isExternal } from '../../events/events.ts';
import { copyOf } from '../../events/text.ts';
import { openingOf, type Sentences, userSentencesIn } from '../../reading/memory/sentences.ts';
import { Message } from '../../reading/readables.ts';
import type { ReadingRules } from '../../reading/rules.ts';
import type { Citable } from '../citation.ts';
import { citable, cite } from '../evidence.ts';
import { part, type Session, Table } from '../session.ts';
import type { Rule, Step } from '../step.ts';
import { limits } from './limits.ts';
import { Links } from './links.ts';
import type { Speaker, Support } from './notices.ts';

type Said = Citable & { logMs: number; speaker: Speaker };
/** The user's latest messages, numbered from `first` to before `next`. They are only read once a memory is asked for. */
const messages = new Table<Said>('said');
const kept = part('said', () => ({ first: 0, next: 0, chars: 0 }));
/** The user that an outside source named, or null for none. It outranks whomever the agent names. */
const vouched = part('user', (): { user: string | null } => ({ user: null }));

export const speakerOf = (session: Session): Speaker => ({
  user: (vouched.peek(session) ?? session.head).user ?? undefined,
  agent: session.head.agent,
});

const readables = new WeakMap<Said, Message>();

function sentencesOf(rules: ReadingRules, said: Said): Sentences {
  let message = readables.get(said);
  if (message?.rules !== rules) message = new Message(rules, said.content);
  readables.set(said, message);
  return userSentencesIn(message);
}

/** The numbers of the messages that count. A subagent's user is another agent, so it has none. */
function windowOf(session: Session): { first: number; next: number } {
  return (!session.head.parent && kept.peek(session)) || { first: 0, next: 0 };
}

interface Index {
  rules: ReadingRules;
  /** Messages before this number are in it, and `chars` is their length. */
  next: number;
  chars: number;
  byOpening: Links<number>;
}
/** Not stored: it follows from the messages, and spares each request a look at all of them. */
const indexes = new WeakMap<Session, Index>();

function indexOf({ session, rules }: Step): Index {
  const { first, next } = windowOf(session);
  let index = indexes.get(session);
  // Starting again drops the messages that have left the window.
  if (index?.rules !== rules || index.chars > 2 * limits.saidChars)
    index = { rules, next: first, chars: 0, byOpening: new Links() };
  indexes.set(session, index);
  for (index.next = Math.max(index.next, first); index.next < next; index.next++) {
    const said = messages.get(session, `${index.next}`) as Said;
    index.chars += said.content.length;
    for (const opening of sentencesOf(rules, said).openings())
      index.byOpening.add(opening, index.next);
  }
  return index;
}

/** The latest time that the user said a normalised statement, from position `fromSeq` on. */
export function sayingOf(step: Step, statement: string, fromSeq: number): Support | undefined {
  if (step.session.head.parent) return undefined;
  for (const n of [...indexOf(step).byOpening.of(openingOf(statement))].reverse()) {
    const said = messages.get(step.session, `${n}`);
    if (!said || said.seq < fromSeq) break;
    const wording = sentencesOf(step.rules, said).wordingOf(statement);
    if (!wording) continue;
    const { logMs, speaker, ...message } = said;
    const evidence = cite(step, message, wording);
    const proof = { seq: said.seq, logMs, by: said.by, evidence, said: speaker };
    return { proof, wording, derivedFrom: [] };
  }
  return undefined;
}

/** The openings of the statements that the user makes in the event in hand. */
export function openingsJustSaid({ session, rules, seq }: Step): Iterable<string> {
  const said = messages.get(session, `${windowOf(session).next - 1}`);
  return said?.seq === seq ? sentencesOf(rules, said).openings() : [];
}

/** Every sentence that the user stands behind, oldest first. */
export function sentencesSaid(session: Session, rules: ReadingRules): string[] {
  const { first, next } = windowOf(session);
  return Array.from({ length: next - first }, (_, n) =>
    messages.get(session, `${first + n}`),
  ).flatMap((said) => (said ? sentencesOf(rules, said).all : []));
}

/** The start of a long message, up to a paragraph or a sentence that ends within the limit. */
function keptPartOf(text: string): string {
  if (text.length <= limits.messageChars) return text;
  const start = text.slice(0, limits.messageChars);
  const end = Math.max(...['\n\n', '. ', '.\n', '。'].map((mark) => start.lastIndexOf(mark)));
  return copyOf(start.slice(0, end + 1));
}

function keep(step: Step, event: Event): void {
  const { session, logMs } = step;
  if (!isExternal(event) || session.head.parent) return;
  const window = kept.of(session);
  const message = citable(step, event);
  const content = keptPartOf(message.content);
  const speaker = { ...speakerOf(session), agent: event.agent };
  messages.put(session, `${window.next++}`, { ...message, content, logMs, speaker });
  window.chars += content.length;
  while (window.chars > limits.saidChars || window.next - window.first > limits.saidMessages) {
    window.chars -= messages.get(session, `${window.first}`)?.content.length ?? 0;
    messages.delete(session, `${window.first++}`);
  }
}

/** Keeps the user's words, which may later admit a memory. */
export const userWords: Rule = {
  on: {
    'session.started'({ session }, event) {
      if (isExternal(event)) vouched.of(session).user ??= event.user ?? null;
    },
    'user.message': keep,
    'evidence.recorded'(step, event) {
      if (event.fromUser) keep(step, event);
    },
  },
};
