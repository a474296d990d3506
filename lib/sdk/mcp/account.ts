import type { Report } from '../../core/report.ts';
import { redact } from '../../events/redaction.ts';
import { limits as stateLimits } from '../../state/limits.ts';
import { incidentLine, openIncidents, quoted } from '../advice.ts';
import { type Draft, eventOf, type Sender } from '../delivery.ts';
import type { Gateway, TimelineEntry } from '../gateway.ts';
import { limits } from '../limits.ts';
import { howToGetAdmitted, recallOf, remember, search } from '../memory.ts';

type Hypothesis = Report['hypotheses'][number];

function hypothesisLine({
  id,
  statement,
  status,
  exposure,
  persistence,
  counterEvidence,
}: Hypothesis): string {
  const against = status === 'contradicted' ? counterEvidence.at(-1) : undefined;
  const since = against
    ? `, ${persistence} of them after ${against.evidence} showed ${quoted(against.excerpt)}`
    : '';
  return `- ${id} is ${status}: ${quoted(statement)}. Actions that rested on it: ${exposure}${since}.`;
}

/** What an agent may say and ask about one session. Answers are words for the agent, and so are errors. */
export class Account {
  readonly #gateway: Gateway;
  readonly #sender: Sender;

  constructor(gateway: Gateway, sender: Sender) {
    this.#gateway = gateway;
    this.#sender = sender;
  }

  #report(): Promise<Report | undefined> {
    return this.#gateway.report(this.#sender.session);
  }

  /** Sends events and waits for what the fold makes of them. Throws if it refuses one. */
  async record(...bodies: Draft[]): Promise<string> {
    const { session } = this.#sender;
    const from = (await this.#report())?.events ?? 0;
    const events = bodies.map((body) => redact(eventOf(this.#sender, body)));
    await this.#gateway.send(events);
    const signal = AbortSignal.timeout(limits.answerMs);
    const changes = new Map<string, string>();
    for (const { id } of events) {
      const entry = await this.#gateway.folded(session, id, from, signal);
      if (!entry)
        return 'Sent, but not judged yet, so it may still be refused. The tool "debts" will show how things stand.';
      if (entry.refused) throw new Error(`Refused: ${entry.refused}.`);
      for (const { hypothesis, status } of entry.changes ?? [])
        changes.set(hypothesis, `${hypothesis} is now ${status}.`);
    }
    return ['Recorded.', ...changes.values()].join(' ');
  }

  /** The fold takes an unknown id for a new hypothesis, where an agent has more likely mistyped. */
  async known(id: string): Promise<Hypothesis> {
    const found = (await this.#report())?.hypotheses.find((hypothesis) => hypothesis.id === id);
    if (!found) throw new Error(`This session has no hypothesis ${quoted(id)}. Declare it first.`);
    return found;
  }

  async debts(): Promise<string> {
    const report = await this.#report();
    const owed =
      report?.hypotheses.filter(
        ({ status }) => status === 'candidate' || status === 'contradicted',
      ) ?? [];
    const list = (title: string, lines: string[]) =>
      lines.length > 0 ? [title, ...lines.slice(-limits.toolListItems)] : [];
    const lines = [
      ...list('Hypotheses that nobody has verified:', owed.map(hypothesisLine)),
      ...list('Open incidents:', report ? openIncidents(report).map(incidentLine) : []),
    ];
    return lines.join('\n') || 'You owe nothing: no unverified hypothesis and no open incident.';
  }

  async evidence(count: number): Promise<string> {
    const end = (await this.#report())?.events ?? 0;
    const entries = await this.#gateway.timeline(
      this.#sender.session,
      end - stateLimits.pageItems,
      stateLimits.pageItems,
    );
    const calls = new Map<string, string>();
    const lineOf = ({ event, refused }: TimelineEntry): string | undefined => {
      if (refused) return undefined;
      if (event.type === 'action.started')
        calls.set(event.action, `${event.tool} ${quoted(event.input)}`);
      if (event.type === 'action.finished')
        return `- ${event.id}: ${calls.get(event.action) ?? 'a call'} gave (${event.outcome}) ${quoted(event.output)}`;
      if (event.type === 'evidence.recorded')
        return `- ${event.id}: the ${event.source} recorded ${quoted(event.content)}`;
      return event.type === 'user.message'
        ? `- ${event.id}: the user wrote ${quoted(event.text)}`
        : undefined;
    };
    const lines = entries.flatMap((entry) => lineOf(entry) ?? []).slice(-count);
    return lines.join('\n') || 'This session has no evidence yet.';
  }

  async remember(text: string, basis?: string[]): Promise<string> {
    const { id, verdict, reason, offer } = await remember(this.#gateway, this.#sender, text, basis);
    const outcome = `The memory ${id} is ${verdict}: ${reason}`;
    return verdict === 'admitted' || offer
      ? outcome
      : `${outcome}\n${howToGetAdmitted(this.#sender.session)}`;
  }

  async recall(q: string, limit: number): Promise<string> {
    const report = await this.#report();
    const found = await search(this.#gateway, {
      q,
      agent: this.#sender.agent,
      user: report?.user,
      limit,
    });
    if (found.length === 0) return 'No admitted memory matches.';
    const known = new Set(report?.hypotheses.map(({ id }) => id));
    const fresh = found.filter(({ id }) => !known.has(`recall:${id}`));
    if (fresh.length > 0) await this.record(...fresh.map(recallOf));
    const lines = found.map(({ id, text }) => `- recall:${id}: ${JSON.stringify(text)}`);
    return [
      'These held when they were stored. Each is now a candidate hypothesis of this session:',
      ...lines,
    ].join('\n');
  }
}
