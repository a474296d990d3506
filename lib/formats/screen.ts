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
const debianPrompt = /(?:\(+[\w.-]{1,60}\)+ )?(?:root|(?<![\w-])[\w-]{1,32})@[\w.-]{1,80}:[~/][^#$\n]{0,300}[#$](?: |$)/;
const otherPrompt = /^(?:\([\w.-]{1,60}\) )?(?:\[[\w-]{1,32}@[^\]]{1,300}\]|(?:ba)?sh-[\d.]{1,8})[#$](?: |$)/;
const continuation = /^>(?: |$)/;
/** Lines are wrapped at the terminal's width, so no prompt starts further right. */
const widest = 1000;

/** Terminals wrap lines and swallow tabs, so text is compared without its white space. */
export const squeeze = (text: string): string => text.replace(/\s+/g, '');

export function parseScreen(text: string): Screen {
  const head: string[] = [];
  const entries: Entry[] = [];
  const lines = text.trimEnd().split(/\r?\n/);
  for (const line of lines) {
    const match = (line.includes('@') && debianPrompt.exec(line.slice(0, widest))) || otherPrompt.exec(line);
    if (!match || match.index > 0) (entries.at(-1)?.lines ?? head).push(line.slice(0, match?.index));
    if (match) entries.push({ typed: squeeze(line.slice(match.index + match[0].length)), lines: [] });
  }
  const last = entries.at(-1);
  return {
    head,
    entries,
    state: last?.typed === '' && last.lines.length === 0 ? 'idle' : continuation.test(lines.at(-1) ?? '') ? 'incomplete' : 'busy',
  };
}

/** Whether an entry shows this squeezed line being typed, allowing for its wrapping. */
export function echoes({ typed, lines }: Entry, line: string): boolean {
  if (typed === '' || !line.startsWith(typed)) return false;
  if (typed === line) return true;
  const next = squeeze(lines[0]?.slice(0, widest) ?? '');
  return next !== '' && (typed + next).startsWith(line.slice(0, typed.length + next.length));
}

/** Text that was sent to the terminal, and so may come back as an echo among the output. */
export class Typed {
  readonly lines: Set<string>;
  /** The full line for each start by which a wrapped line can be known. */
  readonly #wrapped = new Map<string, string>();
  static readonly #start = 40;

  constructor(text: string) {
    this.lines = new Set(text.split('\n').map(squeeze));
    for (const line of this.lines) if (line.length > Typed.#start) this.#wrapped.set(line.slice(0, Typed.#start), line);
  }

  /** The typed line that a screen line shows or starts to show. */
  lineShownBy(shown: string): string | undefined {
    if (this.lines.has(shown)) return shown;
    const line = this.#wrapped.get(shown.slice(0, Typed.#start));
    return line?.startsWith(shown) ? line : undefined;
  }
}

/**
 * What a command printed. `own` is its own text, echoed after prompts. `later` was typed while it ran,
 * and the terminal echoes that as it comes.
 */
export function outputIn({ typed, lines }: Entry, own: Typed, later?: Typed): string[] {
  let output: string[] = [];
  let unechoed = own.lineShownBy(typed)?.slice(typed.length) ?? '';
  for (const line of lines) {
    if (!unechoed && !later && line[0] !== '>') {
      output.push(line);
      continue;
    }
    const shown = squeeze(line);
    const continued = continuation.test(line) ? own.lineShownBy(shown.slice(1)) : undefined;
    const ahead = shown === '' ? undefined : later?.lineShownBy(shown);
    if (unechoed && shown && unechoed.startsWith(shown)) unechoed = unechoed.slice(shown.length);
    else if (continued !== undefined) {
      // Nothing runs before the last continuation line, so all above it is echo, however garbled.
      output = [];
      unechoed = continued.slice(shown.length - 1);
    } else if (ahead !== undefined) unechoed = ahead.slice(shown.length);
    else {
      unechoed = '';
      output.push(line);
    }
  }
  return output;
}
