import { limits as eventLimits } from '../../events/limits.ts';
import type { Transcript } from '../common/transcript.ts';
import { limits } from '../limits.ts';
import {
  type Echoes,
  type Entry,
  echoes,
  outputIn,
  parseScreen,
  type Screen,
  squeeze,
  Typed,
} from './screen.ts';

export interface Keys {
  id: string;
  text: string;
}

interface Line extends Keys {
  /** Its first line, squeezed. */
  opening: string;
  /** The entry of the current screen at which it was echoed. */
  place?: number;
  output: string[];
  /** Its text, kept indexed for as long as it runs. */
  own?: Typed;
}

interface Sorted {
  commands: Line[];
  input: Line[];
}

const keyName = /^(?:[CM]-.|Escape|Tab|Up|Down|Left|Right|BSpace)$/;

/** Finds where each line was echoed. A whole screen is searched from the bottom, as its top may be stale. */
function locate(lines: Line[], entries: Entry[], fresh: boolean): void {
  const step = fresh ? 1 : -1;
  let from = fresh ? 0 : entries.length - 1;
  for (const line of fresh ? lines : lines.toReversed()) {
    for (
      let at = from;
      line.place === undefined && Math.abs(at - from) < limits.typedAhead;
      at += step
    ) {
      const entry = entries[at];
      if (!entry) break;
      if (echoes(entry, line.opening)) line.place = at;
    }
    if (line.place !== undefined) from = line.place + step;
  }
}

/** Recovers shell commands and their outputs from batches of keystrokes that each share one screen. */
export class Terminal {
  readonly #transcript: Transcript;
  #state: Screen['state'] = 'idle';
  /** The command that had not given the prompt back when the last screen was taken. */
  #running: Line | undefined;
  /** Lines typed while the shell was busy, which it may yet run. */
  #ahead: Line[] = [];
  /** Typed, but not yet entered. */
  #partial = '';

  constructor(transcript: Transcript) {
    this.#transcript = transcript;
  }

  /** Keystrokes with no newline join those that follow, unless a running program takes them. */
  #entered(batch: Keys[]): Line[] {
    const lines: Line[] = [];
    for (const keys of batch) {
      const text = keys.text === 'Enter' ? '\n' : keys.text;
      const isKey = keyName.test(text) || (this.#state === 'busy' && text.length === 1);
      const whole = isKey ? text : this.#partial + text;
      const entered = isKey || /\n[ \t]*$/.test(text.slice(-80));
      this.#partial = entered ? '' : whole;
      if (!entered || whole.trim() === '') continue;
      lines.push({
        id: keys.id,
        text: whole,
        opening: isKey ? '' : squeeze(whole.trimStart().split('\n', 1)[0] ?? ''),
        output: [],
      });
    }
    // The lines before an unentered one have been entered.
    const cut = batch.at(-1)?.text.includes('\n') ? this.#partial.lastIndexOf('\n') + 1 : 0;
    if (cut === 0) return lines;
    const [done, rest] = [this.#partial.slice(0, cut), this.#partial.slice(cut)];
    this.#partial = '';
    const last = this.#entered([{ id: batch.at(-1)?.id ?? '', text: done }]);
    this.#partial = rest;
    return [...lines, ...last];
  }

  /** Tells the shell's commands from input to a program. `gapped` says that echoes may be missing from the screen. */
  #sort(typed: Line[], screen: Screen, gapped: boolean): Sorted {
    const commands = this.#ahead.filter(({ place }) => place !== undefined);
    const input: Line[] = [];
    const lastEchoed = typed.findLast(({ place }) => place !== undefined) ?? commands.at(-1);
    const continued = new Set(
      screen.entries.flatMap(({ lines }) => lines.filter((line) => line[0] === '>').map(squeeze)),
    );
    let busy = this.#state !== 'idle';
    for (const line of typed) {
      const previous = commands.at(-1);
      if (line.place !== undefined) {
        commands.push(line);
        busy = line === lastEchoed && screen.state !== 'idle';
      } else if (previous && line.opening && continued.has(`>${line.opening}`))
        previous.text += line.text;
      // A background job's output can push the next echo off its prompt.
      else if (line.opening && !busy && (gapped || previous?.text.endsWith('&\n')))
        commands.push(line);
      else input.push(line);
    }
    return { commands, input };
  }

  /** `fresh` says that the text holds only what appeared since the last screen. */
  read(batch: Keys[], text: string, fresh: boolean): void {
    const screen = parseScreen(text);
    const { entries } = screen;
    const typed = this.#entered(batch);
    const waiting = [...this.#ahead, ...typed];
    locate(waiting, entries, fresh);
    const { commands, input } = this.#sort(
      typed,
      screen,
      !fresh || entries.length === 0 || text.includes('[... output limited'),
    );

    const echoed = commands.filter(({ place }) => place !== undefined);
    const all = new Typed([
      ...this.#ahead.map(({ opening }) => opening.slice(0, eventLimits.excerptChars)),
      ...typed.map(({ text }) => text),
    ]);
    const order = new Map(waiting.map((line, n) => [line, n]));
    const echoesOf = (line?: Line): Echoes => {
      if (!line) return { own: new Typed([]), opening: '', batch: all, next: 0 };
      line.own ??= new Typed([line.text]);
      return {
        own: line.own,
        opening: line.opening,
        batch: all,
        next: (order.get(line) ?? -1) + 1,
      };
    };
    for (const [n, command] of echoed.entries()) {
      const own = echoesOf(command);
      command.output = entries
        .slice(command.place, echoed[n + 1]?.place)
        .flatMap((entry) => outputIn(entry, own));
    }
    this.#readTop(screen, fresh, { commands, input }, echoesOf);

    const last = entries.at(-1);
    const returned =
      last !== undefined && (echoed.length > 0 || !echoes(last, this.#running?.opening ?? ''));
    if (returned || (input.length > 0 && screen.state === 'busy')) this.#finishRunning();
    for (const { id, text } of commands)
      this.#transcript.call(id, 'bash_command', { command: text.trim() });
    for (const { id, text } of input) this.#transcript.call(id, 'send_keys', { keys: text });
    if (text.trim() !== '') this.#state = screen.state;
    if (this.#state !== 'idle' && commands.length > 0 && !this.#running)
      this.#running = commands.pop();
    for (const line of [...commands, ...input]) this.#finish(line);

    const unread = waiting.slice(waiting.findLastIndex(({ place }) => place !== undefined) + 1);
    const [wasAhead, isInput] = [new Set(this.#ahead), new Set(input)];
    this.#ahead = (this.#state === 'busy' ? unread.slice(-limits.typedAhead) : []).flatMap(
      (line) =>
        wasAhead.has(line)
          ? line
          : isInput.has(line)
            ? { ...line, id: `${line.id}.run`, output: [] }
            : [],
    );
  }

  /** The top of a screen belongs to a command of an earlier batch, or to one whose echo has scrolled away. */
  #readTop(
    screen: Screen,
    fresh: boolean,
    { commands, input }: Sorted,
    echoesOf: (line?: Line) => Echoes,
  ): void {
    const first = commands.findIndex(({ place }) => place !== undefined);
    const above = screen.entries.slice(
      0,
      commands[first]?.place ?? (screen.state === 'idle' ? -1 : undefined),
    );
    const running = this.#running;
    const answered = input.at(-1);
    const again = running && above.findLast((entry) => echoes(entry, running.opening));
    const top = (line?: Line) => {
      const known = echoesOf(line);
      // At a continuation prompt, any of the batch can be echoed.
      return outputIn(
        { typed: '', lines: screen.head },
        this.#state === 'incomplete' ? { ...known, own: known.batch } : known,
      );
    };
    if (running && again) running.output = outputIn(again, echoesOf(running));
    else if (this.#state === 'idle') {
      const scrolled = commands[(first < 0 ? commands.length : first) - 1];
      if (scrolled && above.length === 0) scrolled.output = top(scrolled);
    } else if (running && (input.length === 0 || screen.entries.length > 0)) {
      if (!fresh) running.output = [];
      for (const line of top()) running.output.push(line);
    } else if (fresh && answered && this.#state === 'busy') answered.output = top();
  }

  #finish({ id, output }: Line): void {
    this.#transcript.result(id, { outcome: 'unknown', output: output.join('\n').trim() });
  }

  #finishRunning(): void {
    if (this.#running) this.#finish(this.#running);
    this.#running = undefined;
  }

  /** A running command gives what it has printed so far. One that lacks its end never ran, so it gets no result. */
  close(): void {
    if (this.#state === 'busy') this.#finishRunning();
  }
}
