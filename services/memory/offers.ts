import { statements } from '../../lib/core/debt/hypotheses.ts';
import { checkOf, wordingsChecked } from '../../lib/core/memory/checks.ts';
import { storedId } from '../../lib/core/memory/notices.ts';
import { sentencesSaid, speakerOf } from '../../lib/core/memory/said.ts';
import type { Session } from '../../lib/core/session.ts';
import { limits as eventLimits } from '../../lib/events/limits.ts';
import { holdsSecret } from '../../lib/events/redaction.ts';
import { normalise } from '../../lib/events/text.ts';
import { nearness, topicOf } from '../../lib/reading/memory/terms.ts';
import { isSameText, oneLine } from '../../lib/reading/memory/wording.ts';
import type { ReadingRules } from '../../lib/reading/rules.ts';
import type { MemoryReader } from '../../lib/state/memories/reader.ts';
import { audiencesOf } from '../../lib/state/memories/rows.ts';
import { limits } from './limits.ts';
import { search } from './search.ts';

interface Candidate {
  text: string;
  topic: Set<string>;
}

const candidateOf = (text: string): Candidate => ({ text: oneLine(text), topic: topicOf(text) });

/** Finds admitted words that a denied caller could store instead. It is no part of a verdict: an offer is judged like any text. */
export class Offers {
  private readonly rows: MemoryReader;
  private readonly session: Session;
  private readonly audiences: string[];
  /** What the user said or a verifier checked in this session, newest first. */
  private readonly own: Candidate[];

  constructor(rows: MemoryReader, session: Session, rules: ReadingRules) {
    this.rows = rows;
    this.session = session;
    this.audiences = audiencesOf(speakerOf(session));
    const checked = wordingsChecked(session).filter((text) => checkOf(session, normalise(text)));
    this.own = [...sentencesSaid(session, rules), ...checked].reverse().map(candidateOf);
  }

  async nearestTo(denied: string): Promise<string | undefined> {
    const topic = topicOf(denied);
    const found = await search(this.rows, this.audiences, denied, limits.offerCandidates, true);
    const nearest = [...this.own, ...found.map(({ text }) => candidateOf(text))]
      .map(({ text, topic: other }) => ({ text, score: nearness(topic, other) }))
      .filter(({ text, score }) => score > 0 && !isSameText(text, denied))
      .sort((a, b) => b.score - a.score);
    for (const { text } of nearest.slice(0, limits.offerCandidates))
      if (await this.wouldPass(text)) return text;
    return undefined;
  }

  private async wouldPass(text: string): Promise<boolean> {
    const { rows, session, audiences } = this;
    const statement = normalise(text);
    if (text.length > eventLimits.statementChars || holdsSecret(text)) return false;
    if (statements.get(session, statement)?.refutation) return false;
    const id = storedId(session, statement);
    const [own, deletion, veto, refuted, admitted] = await Promise.all([
      rows.get('memory', id),
      rows.get('memory-deletion', id),
      rows.veto(audiences, text),
      rows.twin('refuted', audiences, text),
      rows.admitted(audiences, text),
    ]);
    const hasFallen = own?.verdict === 'rejected' || own?.verdict === 'retracted';
    return !hasFallen && !deletion && !veto && (!refuted || admitted !== undefined);
  }
}
