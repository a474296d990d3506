import { mark as redacted } from '../../events/redaction.ts';
import { type Block, blocksOf, isFinished, type Span, sentenceSpans } from './blocks.ts';
import * as cues from './cues.ts';
import { pastedMark, shapeOf } from './masks.ts';

/** A sentence that introduces what follows it, and so may change what that means. */
interface LeadIn {
  /** It may forbid or quote, so without a list to show its end it covers the rest of the message. */
  distances: boolean;
  /** It may be no lead-in at all, like a line without a full stop. */
  unsure?: boolean;
  /** It ends in a colon. Prose after it may be pasted, and then nothing shows where that ends. */
  opens?: boolean;
  covers?: 'text' | 'item';
}

/** Walks through a message, and keeps the sentences that nothing around them turns around or narrows. */
class Walk {
  readonly kept: Span[] = [];
  private readonly message: string;
  private readonly shape: string;
  /** The headings and the list items that the walk is under. */
  private readonly headings: Block[] = [];
  private readonly items: Block[] = [];
  private readonly plain = new Set<Block>();
  private leadIn: LeadIn | undefined;
  private previous: { block: Block; sentence: Span } | undefined;

  constructor(message: string) {
    this.message = message;
    this.shape = shapeOf(message);
    for (const block of blocksOf(this.shape)) this.read(block);
  }

  private textOf({ start, end }: Span): string {
    return this.message.slice(start, end);
  }

  private read(block: Block): void {
    const { kind } = block;
    if (cues.isPlainHeading(this.textOf(block))) this.plain.add(block);
    if (this.endsLeadIn(block)) this.leadIn = undefined;
    if (kind === 'pasted') {
      this.previous = { block, sentence: block };
      return;
    }
    if (kind === 'item') this.startItem();
    else this.items.length = 0;
    const outline = kind === 'heading' ? this.headings : this.items;
    while ((outline.at(-1)?.depth ?? -1) >= block.depth) outline.pop();

    const parent = this.items.at(-1);
    // A nested item may narrow the one above it.
    if (parent && !this.plain.has(parent)) this.dropFrom(parent.start);
    const isUnder = (outer: Block) => !this.plain.has(outer);
    let covered = this.headings.some(isUnder) || this.items.some(isUnder);
    for (const sentence of sentenceSpans(this.shape, block)) {
      this.readSentence(block, sentence, covered);
      // A label within an item, as in "- Editor: vim", says nothing of the next item.
      covered ||= kind === 'item' && this.hasColon(sentence);
    }
    if (kind !== 'text') outline.push(block);
  }

  private endsLeadIn(block: Block): boolean {
    const { distances, opens, covers } = this.leadIn ?? {};
    if (block.kind === 'pasted') return !distances;
    if (!covers || block.kind === 'item') return false;
    if (this.plain.has(block)) return block.kind === 'heading' || !isFinished(this.shape, block);
    return block.afterBlank && block.depth === 0 && (covers === 'item' || !(distances || opens));
  }

  /** Whatever stands before a list introduces it, with or without a colon. */
  private startItem(): void {
    const { block, sentence } = this.previous ?? {};
    if (!sentence || block?.kind === 'item' || block?.kind === 'heading') return;
    if (!cues.isPlainHeading(this.textOf(sentence))) this.leadIn ??= { distances: false };
  }

  private readSentence(block: Block, sentence: Span, covered: boolean): void {
    const text = this.textOf(sentence);
    if (this.leadIn?.unsure && block.kind === 'text' && cues.firstPerson.test(text))
      this.leadIn = undefined;
    const asks = cues.question.test(text);
    // Redaction can swallow the end of a sentence.
    const isWhole = !this.shapeAt(sentence).includes(pastedMark) && !text.endsWith(redacted);
    if (this.previous && this.takesBack(text, this.textOf(this.previous.sentence))) {
      const many = this.previous.block.kind === 'item' || cues.manyThings.test(text);
      this.dropFrom(many ? 0 : this.previous.sentence.start);
    }
    if (!covered && !this.leadIn && !asks && isWhole) this.kept.push(sentence);
    if (this.leadIn && block.kind !== 'heading') {
      this.leadIn.covers ??= block.kind === 'item' ? 'item' : 'text';
      this.leadIn.unsure = false;
    }
    if (block.kind !== 'heading') {
      const next = this.leadInOf(block, sentence, asks);
      const isOpen = this.leadIn?.distances || (this.leadIn?.opens && !next?.distances);
      if (next && !isOpen) this.leadIn = next;
    }
    this.previous = { block, sentence };
  }

  private takesBack(text: string, previous: string): boolean {
    if (/[:：]\W{0,3}$/.test(text)) return false;
    const turnsAround = cues.disapproves.test(text) && !cues.prohibition.test(previous);
    return turnsAround || cues.takesBack.test(text);
  }

  private leadInOf(block: Block, sentence: Span, asks: boolean): LeadIn | undefined {
    const text = this.textOf(sentence);
    if (cues.isPlainHeading(text)) return undefined;
    const distances = cues.distancing.test(text);
    if (/[:：][*_]{0,3}$/.test(text.slice(-4))) return { distances, opens: true };
    if (cues.warningLabel.test(text)) return { distances: true };
    if (block.kind === 'item') return undefined;
    if (cues.presents.test(text)) return { distances: true };
    if (cues.announcesSeveral.test(text) || cues.bareCondition.test(text))
      return { distances, unsure: !distances };
    if (this.hasColon(sentence)) return { distances, covers: 'text' };
    if (cues.pointsAhead.test(text)) return { distances, unsure: !distances };
    if (!isFinished(this.shape, sentence)) return { distances, unsure: !distances };
    // "What must you never do? Force push."
    return asks && distances ? { distances: false, unsure: true } : undefined;
  }

  private shapeAt({ start, end }: Span): string {
    return this.shape.slice(start, end);
  }

  private hasColon(sentence: Span): boolean {
    return /:[*_]{0,3}\s|：|:\p{sc=Han}/u.test(this.shapeAt(sentence));
  }

  /** Gives up the latest kept sentences, as far back as `start`. */
  private dropFrom(start: number): void {
    while ((this.kept.at(-1)?.start ?? -1) >= start) this.kept.pop();
  }
}

/** The sentences that the user asserts as they stand alone. When in doubt, a sentence is left out. */
export const standaloneSpans = (message: string): Span[] => new Walk(message).kept;
