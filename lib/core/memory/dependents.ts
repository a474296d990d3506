import { openingOf } from '../../reading/memory/sentences.ts';
import { hypotheses } from '../debt/hypotheses.ts';
import type { Session } from '../session.ts';
import { Links } from './links.ts';
import { type Memory, memories } from './records.ts';

/** Finds the few memories that an event bears on. It follows from the session's rows, so it is not stored. */
class Dependents {
  /** Ids of memories: by the opening of their statement, their own hypothesis, and each direct source. */
  readonly byOpening = new Links();
  readonly byHypothesis = new Links();
  private readonly bySource = new Links();
  /** From a hypothesis to those that derive from it, among the sources of memories. */
  private readonly children = new Links();
  private readonly sources = new Set<string>();
  private readonly session: Session;

  constructor(session: Session) {
    this.session = session;
    for (const memory of memories.all(session)) this.add(memory);
  }

  add({ id, statement, hypothesis, derivedFrom }: Memory): void {
    this.byOpening.add(openingOf(statement), id);
    this.byHypothesis.add(hypothesis, id);
    for (const source of derivedFrom) {
      this.bySource.add(source, id);
      if (!this.sources.has(source)) this.follow(source);
    }
  }

  isSource(hypothesis: string): boolean {
    return this.sources.has(hypothesis);
  }

  /** Takes in all that a source derives from. To be called again when it is declared after it was first named. */
  follow(source: string): void {
    const queue = new Set([source]);
    for (const id of queue) {
      this.sources.add(id);
      for (const parent of hypotheses.get(this.session, id)?.derivedFrom ?? []) {
        this.children.add(parent, id);
        if (!this.sources.has(parent)) queue.add(parent);
      }
    }
  }

  /** The memories that derive from a hypothesis, at any remove. */
  builtOn(source: string): Set<string> {
    const found = new Set<string>();
    const queue = new Set([source]);
    for (const id of queue) {
      for (const memory of this.bySource.of(id)) found.add(memory);
      for (const child of this.children.of(id)) queue.add(child);
    }
    return found;
  }
}

const known = new WeakMap<Session, Dependents>();

export function dependentsOf(session: Session): Dependents {
  const dependents = known.get(session) ?? new Dependents(session);
  known.set(session, dependents);
  return dependents;
}
