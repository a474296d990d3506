import { withoutColours } from '../../events/text.ts';

/** A shell prompt, what follows it on its line (squeezed), and the lines up to the next prompt. */
export interface Entry {
  typed: string;
  lines: string[];
}

export interface Screen {
  /** The lines above the first prompt. */
  head: string[];
  entries: Entry[];
  /** Where the cursor is: at an empty prompt, in a command that lacks its end, or in a program's hands. */
  state: 'idle' | 'incomplete' | 'busy';
}

// Also found in mid-line, where it lands after output that has no final newline.
const debianPrompt =
  /(?:\(+[\w.-]{1,60}\)+ )?(?:root|(?<![\w-])[\w-]{1,32}(?<!root))@[\w.-]{1,80}:[~/][^#$\n]{0,300}[#$](?: |$)/;
const otherPrompt =
  /^(?:\([\w.-]{1,60}\) )?(?:\[[\w-]{1,32}@[^\]]{1,300}\]|(?:ba)?sh-[\d.]{1,8})[#$](?: |$)/;
const continuation = /^>(?: |$)/;
/** Lines are wrapped at the terminal's width, so no prompt starts further right. */
const widest = 1000;

/** Terminals wrap lines and swallow tabs, so text is compared without its white space. */
export const squeeze = (text: string): string => text.replace(/\s+/g, '');

export function parseScreen(text: string): Screen {
  const head: string[] = [];
  const entries: Entry[] = [];
  const lines = withoutColours(text).trimEnd().split(/\r?\n/);
  for (const line of lines) {
    const match =
      (line.includes('@') && debianPrompt.exec(line.slice(0, widest))) || otherPrompt.exec(line);
    if (!match || match.index > 0)
      (entries.at(-1)?.lines ?? head).push(line.slice(0, match?.index));
    if (match)
      entries.push({ typed: squeeze(line.slice(match.index + match[0].length)), lines: [] });
  }
  const last = entries.at(-1);
  return {
    head,
    entries,
    state:
      last?.typed === '' && last.lines.length === 0
        ? 'idle'
        : continuation.test(lines.at(-1) ?? '')
          ? 'incomplete'
          : 'busy',
  };
}

/** Whether an entry shows this squeezed line being typed, allowing for its wrapping. */
export function echoes({ typed, lines }: Entry, line: string): boolean {
  if (typed === '' || !line.startsWith(typed)) return false;
  if (typed === line) return true;
  const next = squeeze(lines[0]?.slice(0, widest) ?? '');
  return next !== '' && (typed + next).startsWith(line.slice(0, typed.length + next.length));
}

/** The start by which a line can be known after it was wrapped. */
const startChars = 40;

/** Texts that were sent to the terminal, in order. They may come back as echoes among the output. */
export class Typed {
  /** For each line, and each start of a long one, the whole line and the last text that has it. */
  readonly #lines = new Map<string, { line: string; index: number }>();

  readonly #texts: string[];
  readonly count: number;

  constructor(texts: string[]) {
    this.#texts = texts;
    this.count = texts.length;
  }

  #index(): void {
    for (const [index, text] of this.#texts.splice(0).entries()) {
      for (const line of text.split('\n').map(squeeze))
        this.#lines.set(line, { line, index }).set(line.slice(0, startChars), { line, index });
    }
  }

  /** What a screen line leaves to be shown of a line from text `from` on, or undefined if it echoes none. */
  restOf(shown: string, from = 0): string | undefined {
    if (this.#texts.length > 0) this.#index();
    const found = this.#lines.get(shown) ?? this.#lines.get(shown.slice(0, startChars));
    return found && found.index >= from && found.line.startsWith(shown)
      ? found.line.slice(shown.length)
      : undefined;
  }
}

/** A command, and what was typed while it ran, which the terminal echoes as it comes. */
export interface Echoes {
  own: Typed;
  opening: string;
  batch: Typed;
  /** The index in `batch` of the first text typed after the command. */
  next: number;
}

/** What a command printed in an entry. */
export function outputIn({ typed, lines }: Entry, { own, opening, batch, next }: Echoes): string[] {
  let output: string[] = [];
  let unechoed =
    typed && opening.startsWith(typed) ? opening.slice(typed.length) : own.restOf(typed);
  for (const line of lines) {
    const shown = unechoed || line[0] === '>' || next < batch.count ? squeeze(line) : '';
    const continued = continuation.test(line) ? own.restOf(shown.slice(1)) : undefined;
    if (shown && unechoed?.startsWith(shown)) unechoed = unechoed.slice(shown.length);
    else if (continued !== undefined) {
      // Nothing runs before the last continuation line, so all above it is echo, however garbled.
      output = [];
      unechoed = continued;
    } else {
      unechoed = shown.length > 8 ? batch.restOf(shown, next) : undefined;
      if (unechoed !== undefined && own.restOf(shown) !== undefined) unechoed = undefined;
      if (unechoed === undefined) output.push(line);
    }
  }
  return output;
}
