import { hash } from 'node:crypto';
import type { Event, Source } from '../events/events.ts';
import { limits as eventLimits } from '../events/limits.ts';
import { clip } from '../events/text.ts';
import type { Citable, Citation } from './citation.ts';
import { limits } from './limits.ts';
import { isoTime, type Session, Table } from './session.ts';
import type { Step } from './step.ts';

/** The hashes that a session has put in the vault. */
export const cited = new Table<string>('cited');

function contentOf(event: Event): string | undefined {
  if (event.type === 'action.finished') return event.output;
  if (event.type === 'evidence.recorded') return event.content;
  return event.type === 'user.message' ? event.text : undefined;
}

const externalFirst: Source[] = ['human', 'observer', 'hook', 'agent'];

/** The positions of the session's events with this id, external ones first. */
export const seqsOf = (session: Session, id: string): number[] =>
  externalFirst.map((source) => session.seen.seqOf(source, id)).filter((seq) => seq >= 0);

/** The earlier event of this session that an `evidence` field names. */
export function findEvidence(step: Step, id: string): Citable | undefined {
  for (const seq of seqsOf(step.session, id)) {
    const entry = seq < step.seq ? step.earlier(seq) : undefined;
    const content = entry && !entry.refused ? contentOf(entry.event) : undefined;
    if (entry && content !== undefined) {
      return {
        evidence: id,
        seq,
        at: isoTime(entry.timeMs),
        source: entry.event.source,
        by: entry.by,
        content,
      };
    }
  }
  return undefined;
}

/** The event in hand, as evidence. */
export function citable(step: Step, event: Event): Citable {
  const at = isoTime(step.session.head.clockMs);
  return {
    evidence: event.id,
    seq: step.seq,
    at,
    source: event.source,
    by: step.by,
    content: contentOf(event) ?? '',
  };
}

/** Puts evidence in the vault. `excerpt` is the part that matters, where the rule knows it. */
export function cite(
  step: Step,
  { evidence, seq, at, source, by, content: whole }: Citable,
  excerpt = whole,
): Citation {
  const content = clip(whole, limits.evidenceChars);
  const digest = hash('sha256', content);
  if (!cited.get(step.session, digest)) {
    cited.put(step.session, digest, digest);
    step.output.evidence.push({ evidence, seq, at, source, by, hash: digest, content });
  }
  return {
    evidence,
    seq,
    at,
    source,
    by,
    hash: digest,
    excerpt: clip(excerpt.trim(), eventLimits.excerptChars),
  };
}
