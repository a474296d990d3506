import { randomUUID } from 'node:crypto';
import { unfitMemory } from '../core/memory/notices.ts';
import { limits as eventLimits } from '../events/limits.ts';
import { redactText } from '../events/redaction.ts';
import { quoted } from './advice.ts';
import type { Draft, Sender } from './delivery.ts';
import { type Gateway, messageOf } from './gateway.ts';
import { limits } from './limits.ts';

export type Verdict = 'admitted' | 'held' | 'rejected' | 'retracted';

export interface Judgement {
  /** The stored memory's id. It is missing when no verdict could be had. */
  id?: string;
  verdict: Verdict;
  reason: string;
  /** From `remember`, once admitted: the wording that is stored, which is the verifier's or the user's. */
  text?: string;
  /** With a denial: the admitted words that come nearest, to save instead. */
  offer?: string;
}

export interface Memory {
  id: string;
  text: string;
}

/** Who asks, which decides whose own sentences can be found. */
interface Reader {
  agent: string;
  user?: string;
}

/** Follows a verdict's reason, which says what that statement lacks. */
export const howToGetAdmitted = (session: string): string =>
  `You cannot verify a statement yourself. Ask the user to run "debtwatch verify ${session} HYPOTHESIS -- COMMAND", or to ` +
  'approve it in the review queue. Once it is admitted, save the same words again.';

export async function remember(
  gateway: Gateway,
  { session, agent }: Sender,
  given: string,
  basis?: string[],
): Promise<Judgement> {
  const text = redactText(given);
  if (!text.trim() || text.length > eventLimits.statementChars) return unfitMemory;
  return gateway.request('/v1/memories', { session, agent, text, basis });
}

export async function search(gateway: Gateway, query: Reader & { q: string; limit?: number }) {
  const given = Object.entries(query).flatMap(([name, value]) =>
    value === undefined ? [] : [[name, `${value}`] as [string, string]],
  );
  return (
    await gateway.request<{ memories: Memory[] }>(`/v1/memories?${new URLSearchParams(given)}`)
  ).memories;
}

/** The event id makes a second recall in one session a repeat. */
export const recallOf = ({ id, text }: Memory): Draft => ({
  type: 'memory.recalled',
  memory: id,
  text,
  id: `recall.${id}`,
});

/** Of a text that is too long, the gateway gets just enough to find that out. */
function* requestsOf(texts: string[]): Generator<string[]> {
  for (let at = 0; at < texts.length; at += limits.gateRequestTexts)
    yield texts
      .slice(at, at + limits.gateRequestTexts)
      .map((text) => redactText(text).slice(0, eventLimits.statementChars + 1));
}

/** What is stored for each of these texts. It records nothing. */
export async function lookUp(
  gateway: Gateway,
  reader: Reader,
  given: string[],
): Promise<Map<string, Partial<Judgement>>> {
  const texts = [...new Set(given)];
  const results: Partial<Judgement>[] = [];
  for (const some of requestsOf(texts)) {
    const reply = await gateway.request<{ results: Partial<Judgement>[] }>('/v1/memories/lookup', {
      ...reader,
      texts: some,
    });
    results.push(...reply.results);
  }
  return new Map(texts.map((text, i) => [text, results[i] ?? {}]));
}

export const unjudged = (why: unknown): string =>
  `Debtwatch could not judge this memory, so nothing was saved (${messageOf(why)}). Try again later.`;

/** For the lines of one denial. Claude Code cuts a hook's reply at 10,000 characters. */
const denialChars = 8500;

type Denied = Judgement & { text: string };

function lineOf({ text, verdict, reason, offer }: Denied): string {
  const instead =
    offer && `- ${quoted(text)} is ${verdict}. Write instead: ${JSON.stringify(offer)}`;
  return instead || `- ${quoted(text)} is ${verdict}: ${reason}`;
}

/** An offer is of no use if it is cut, so the list ends where the next line would not fit. */
function worded(denied: Denied[], session: string): string {
  const lines: string[] = [];
  let room: number = denialChars;
  const offersFirst = [
    ...denied.filter(({ offer }) => offer),
    ...denied.filter(({ offer }) => !offer),
  ];
  for (const line of offersFirst.slice(0, limits.deniedTexts).map(lineOf)) {
    room -= line.length;
    if (room < 0) break;
    lines.push(line);
  }
  const more = denied.length - lines.length;
  const retry = denied.some(({ offer }) => offer)
    ? [
        'To save it now, write again with the offered words exactly as they are, and leave out the other lines above. For anything more:',
      ]
    : [];
  return [
    'Debtwatch did not admit this to memory, so nothing was saved:',
    ...lines,
    ...(more > 0 ? [`- and ${more} more`] : []),
    ...retry,
    howToGetAdmitted(session),
  ].join('\n');
}

/** Why a write that adds these texts to an outside memory must not happen, in words for the agent. No verdict is a denial. */
export async function denialOf(
  gateway: Gateway,
  { session, agent }: Sender,
  added: string[],
): Promise<string | undefined> {
  const texts = [...new Set(added)];
  if (texts.length > limits.judgedTexts)
    return `Debtwatch judges at most ${limits.judgedTexts} new statements in one write, so nothing was saved. Save fewer at a time.`;
  const signal = AbortSignal.timeout(limits.gateMs);
  const write = randomUUID();
  const denied: Denied[] = [];
  let isAllowed = true;
  try {
    for (const some of requestsOf(texts)) {
      const { allowed, results } = await gateway.request<{ allowed: boolean; results: Denied[] }>(
        '/v1/memories/gate',
        { session, agent, texts: some, write },
        { signal },
      );
      isAllowed &&= allowed === true;
      denied.push(...results.filter(({ verdict }) => verdict !== 'admitted'));
    }
  } catch (error) {
    return unjudged(error);
  }
  return isAllowed ? undefined : worded(denied, session);
}
