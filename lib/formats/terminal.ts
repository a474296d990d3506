import { limits } from '../core/limits.ts';
import type { Transcript } from './transcript.ts';

export interface Keys {
  id: string;
  text: string;
}

/** A shell prompt, what was typed at it, and the lines up to the next one. */
interface Entry {
  typed: string;
  lines: string[];
}

interface Command extends Keys {
  output: string[];
}

// The long form is also found in mid-line, where it lands after output that has no final newline.
const prompt =
  /(?:\(+[\w.-]{1,60}\)+ )?(?:root|(?<![\w-])[\w-]{1,32})@[\w.-]{1,80}:[~/][^#$\n]{0,300}[#$](?: |$)|^(?:\[[\w-]{1,32}@[^\]]{1,300}\]|(?:ba)?sh-[\d.]{1,8})[#$](?: |$)/;
const keyName = /^(?:[CM]-.|Escape|Enter|Tab|Up|Down|Left|Right|BSpace|Space)$/;

/** The text above the first prompt, and the entries from there on. */
function split(screen: string): { head: string[]; entries: Entry[] } {
  const head: string[] = [];
  const entries: Entry[] = [];
  for (const line of screen.trimEnd().split(/\r?\n/)) {
    const match = line.includes('@') || line.includes('sh-') ? prompt.exec(line) : null;
    const above = entries.at(-1)?.lines ?? head;
    if (!match || match.index > 0) above.push(line.slice(0, match?.index));
    if (match) entries.push({ typed: line.slice(match.index + match[0].length), lines: [] });
  }
  return { head, entries };
}

/** Terminals wrap lines and swallow tabs, so text is compared without its white space. */
const squeeze = (text: string) => text.replace(/\s+/g, '');
const firstLine = (text: string) => squeeze(text.trimStart().split('\n', 1)[0] ?? '');

function echoes({ typed, lines }: Entry, line: string): boolean {
  const shown = squeeze(typed);
  if (shown === line || !line.startsWith(shown)) return shown === line && shown !== '';
  const next = squeeze(lines[0] ?? '');
  return next !== '' && (shown + next).startsWith(line.slice(0, shown.length + next.length));
}

/** An entry's lines without the echo of what was typed: its wrapped remainder and its continuation lines. */
function outputIn({ typed, lines }: Entry, keys: string): string[] {
  let at = Math.max(0, keys.indexOf(squeeze(typed))) + squeeze(typed).length;
  let echoed = 0;
  for (const line of lines) {
    const continued = line === '>' || line.startsWith('> ');
    const shown = squeeze(continued ? line.slice(1) : line);
    if (keys.startsWith(shown, at) && at < keys.length) at += shown.length;
    else if (!continued || (at >= keys.length && line !== '>')) break;
    echoed += 1;
  }
  return lines.slice(echoed);
}

/** Recovers shell commands and their outputs from batches of keystrokes that each share one screen. */
export class Terminal {
  readonly #transcript: Transcript;
  /** The command that had not given the prompt back when the last screen was taken. */
  #running: Command | undefined;
  #busy = false;
  /** Lines typed while it was busy, which the shell may yet run. */
  #ahead: Keys[] = [];

  constructor(transcript: Transcript) {
    this.#transcript = transcript;
  }

  /** `fresh` says that the screen holds only what appeared since the last one. */
  read(batch: Keys[], screen: string, fresh: boolean): void {
    const { head, entries } = split(screen);
    const typed = batch.filter(({ text }) => text.trim() !== '');
    const all = [...this.#ahead, ...typed];
    const places = locate(all, entries, fresh);
    const starts = [...places.values()].sort((a, b) => a - b);
    const ends = new Map(starts.map((start, n) => [start, starts[n + 1] ?? entries.length]));
    const idle = entries.at(-1)?.typed.trim() === '' && entries.at(-1)?.lines.length === 0;
    const continuations = new Set(entries.flatMap(({ lines }) => lines.filter((line) => line[0] === '>').map(squeeze)));
    const lastFound = all.findLastIndex((keys) => places.has(keys));
    const anyPrompt = entries.length > 0;

    const commands: Command[] = [];
    const input: Keys[] = [];
    const ahead: Keys[] = [];
    let busy = this.#busy;
    for (const [n, keys] of all.entries()) {
      const isNew = n >= this.#ahead.length;
      const previous = commands.at(-1);
      if (places.has(keys)) {
        commands.push({ ...keys, output: [] });
        busy = n === lastFound && !idle;
      } else if (!isNew) {
        if (!idle && n > lastFound) ahead.push(keys);
      } else if (keyName.test(keys.text.trim())) input.push(keys);
      else if (previous && (!previous.text.endsWith('\n') || continuations.has(`>${firstLine(keys.text)}`)))
        previous.text += keys.text;
      else if (!busy && (!fresh || !anyPrompt || screen.includes('[... output limited'))) commands.push({ ...keys, output: [] });
      else {
        input.push(keys);
        ahead.push({ ...keys, id: `${keys.id}.run` });
      }
    }

    const placeOf = new Map([...places].map(([keys, place]) => [keys.id, place]));
    for (const command of commands) {
      const start = placeOf.get(command.id);
      const keys = squeeze(command.text);
      if (start !== undefined) command.output = entries.slice(start, ends.get(start)).flatMap((entry) => outputIn(entry, keys));
    }
    // The top of the screen belongs to a command whose echo has scrolled away, or to one from an earlier batch.
    const scrolled = commands.findLast(({ id }, n) => !placeOf.has(id) && !placeOf.has(commands[n - 1]?.id ?? ''));
    const earlier =
      this.#running && entries.slice(0, starts[0]).findLast((entry) => echoes(entry, firstLine(this.#running?.text ?? '')));
    if (this.#running && earlier) this.#running.output = outputIn(earlier, squeeze(this.#running.text));
    else if (this.#running && input.length === 0) this.#running.output = fresh ? this.#running.output.concat(head) : head;
    else if (scrolled && !this.#busy && (starts[0] ?? entries.length - 1) <= 0)
      scrolled.output = outputIn({ typed: '', lines: head }, '');
    const answer = this.#busy && fresh && !earlier ? head : [];

    if (anyPrompt || input.length > 0) this.close();
    for (const { id, text } of commands) this.#transcript.call(id, 'bash_command', { command: text.trim() });
    for (const { id, text } of input) this.#transcript.call(id, 'send_keys', { keys: text });
    this.#busy = anyPrompt ? !idle : this.#busy || commands.length > 0;
    if (this.#busy && commands.length > 0) this.#running = commands.pop();
    for (const command of commands) this.#finish(command);
    for (const keys of input) this.#finish({ ...keys, output: keys === input.at(-1) ? answer : [] });
    this.#ahead = idle ? [] : ahead.slice(-limits.typedAhead);
  }

  #finish({ id, output }: Command): void {
    this.#transcript.result(id, { outcome: 'unknown', output: output.join('\n').trim() });
  }

  /** Finishes the running command with what it has printed so far. */
  close(): void {
    if (this.#running) this.#finish(this.#running);
    this.#running = undefined;
  }
}

/** The entry at which each line was echoed. A whole screen is searched from the bottom, as its top may be stale. */
function locate(batch: Keys[], entries: Entry[], fresh: boolean): Map<Keys, number> {
  const places = new Map<Keys, number>();
  const step = fresh ? 1 : -1;
  let from = fresh ? 0 : entries.length - 1;
  for (const keys of fresh ? batch : batch.toReversed()) {
    const line = firstLine(keys.text);
    for (let at = from, left = limits.typedAhead; left > 0; at += step, left -= 1) {
      const entry = entries[at];
      if (!entry) break;
      if (!echoes(entry, line)) continue;
      places.set(keys, at);
      from = at + step;
      break;
    }
  }
  return places;
}
