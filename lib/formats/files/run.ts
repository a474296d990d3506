import { beginsTurn } from '../../core/turns.ts';
import type { Event } from '../../events/events.ts';
import { atif } from '../atif/atif.ts';
import { claudeCode } from '../claude-code/transcript.ts';
import { codex } from '../codex/rollout.ts';
import { embedded, isObject, type Json, parseJson } from '../common/json.ts';
import type { Format, Reader } from '../common/transcript.ts';
import { gemini } from '../gemini/session.ts';
import { limits } from '../limits.ts';
import { conversations, messages } from '../messages/messages.ts';
import { events } from '../native/events.ts';
import { openClaw } from '../openclaw/session.ts';
import { otlp } from '../otlp/events.ts';
import { unsupportedIn } from './unsupported.ts';

const formats = [events, atif, claudeCode, codex, gemini, openClaw, otlp, messages, conversations];

export const reasonOf = (error: unknown): string =>
  error instanceof SyntaxError
    ? `not valid JSON (${error.message.replace(/[\s\p{Cc}]+/gu, ' ')})`
    : error instanceof Error
      ? error.message
      : String(error);

/** One file being read, from its bytes or its records. The first record that a format recognises decides the format. */
export class Run {
  readonly #origin: string;
  #format: Format | undefined;
  #reader: Reader | undefined;
  #unsupported: string | undefined;
  #hasRecords = false;
  /** Whether there has been a message or a call. */
  #hasConduct = false;
  #events: Event[] = [];
  #problems: string[] = [];
  #problemCount = 0;
  #damaged = false;
  #line = 0;
  #place = '';
  #held: Buffer[] = [];
  #heldBytes = 0;

  constructor(origin: string) {
    this.#origin = origin;
  }

  /** Whether all so far is sound JSON that no format recognises. */
  get foreign(): boolean {
    return !this.#reader && !this.#damaged && !this.#unsupported;
  }

  get blank(): boolean {
    return !this.#hasRecords && !this.#damaged;
  }

  get holdsPartOfLine(): boolean {
    return this.#held.some((bytes) => /\S/.test(bytes.toString()));
  }

  /** Says that the file is a known agent's and cannot be read, once that is clear. */
  get refusal(): string | undefined {
    return this.#unsupported && `is ${this.#unsupported}, which Debtwatch does not support`;
  }

  /** Whether the format is known, and yet nothing was found in it that a rule could judge. */
  get hollow(): boolean {
    return this.#format !== undefined && !this.#format.mayBeEmpty && !this.#hasConduct;
  }

  #problem(place: string, reason: string): void {
    if (this.#unsupported) return;
    if (++this.#problemCount <= limits.fileProblems) this.#problems.push(`${place}: ${reason}`);
  }

  /** `place` says where the value is in the file, should it be unusable. */
  record(value: unknown, place: string): void {
    if (Array.isArray(value)) {
      const isConversation = value.some((item) => isObject(item) && messages.recognises(item));
      for (const [n, item] of (isConversation ? [{ messages: value }] : value).entries())
        this.#read(item, `${place}, item ${n + 1}`);
    } else this.#read(value, place);
  }

  #open(first: Json): void {
    this.#unsupported ??= unsupportedIn(first);
    if (this.#unsupported) return;
    const emit = (event: Event) => {
      this.#hasConduct ||= beginsTurn(event);
      this.#events.push(event);
    };
    const report = (problem: string) => this.#problem(this.#place, problem);
    this.#format = formats.find((format) => format.recognises(first));
    this.#reader = this.#format?.open(emit, this.#origin, report, first);
  }

  #read(value: unknown, place: string): void {
    this.#hasRecords = true;
    try {
      if (!isObject(value)) throw new Error('not a JSON object');
      this.#place = place;
      if (!this.#reader) this.#open(value);
      if (this.#reader) this.#reader.read(value);
      else if (typeof value.type !== 'string' || 'session' in value)
        throw new Error('not a record of a known format');
    } catch (error) {
      this.#problem(place, reasonOf(error));
    }
  }

  /** Reads the JSON Lines in the next bytes of the file, and holds back a line that has no end yet. */
  write(bytes: Buffer): void {
    let start = 0;
    for (let end = bytes.indexOf(10); end >= 0; end = bytes.indexOf(10, start)) {
      if (this.#heldBytes === 0 && end - start <= limits.jsonBytes)
        this.#readLine(bytes.toString('utf8', start, end));
      else {
        this.#hold(bytes.subarray(start, end));
        this.endLine();
      }
      start = end + 1;
    }
    this.#hold(bytes.subarray(start));
  }

  #hold(bytes: Buffer): void {
    this.#heldBytes += bytes.length;
    if (this.#heldBytes > limits.jsonBytes) this.#held = [];
    else if (bytes.length > 0) this.#held.push(bytes);
  }

  /** Takes what is held back as a whole line. */
  endLine(): void {
    const [held, heldBytes] = [this.#held, this.#heldBytes];
    this.#held = [];
    this.#heldBytes = 0;
    this.#readLine(heldBytes > limits.jsonBytes ? undefined : Buffer.concat(held).toString());
  }

  /** `line` is undefined if it was too long to keep. */
  #readLine(line: string | undefined): void {
    const place = `line ${++this.#line}`;
    try {
      if (line === undefined) throw new Error(`longer than ${limits.jsonBytes / 2 ** 20} MiB`);
      const text = line.trim();
      if (text) this.record(parseJson(text), place);
    } catch (error) {
      const endsInCr = line !== undefined && /\}\r+\{/.test(line);
      this.#problem(place, endsInCr ? 'lines end with CR alone: save with LF' : reasonOf(error));
      this.#damaged = true;
    }
  }

  /** Reads what is held back if it lacks only its newline. No whole object is the start of a longer line. */
  readIfWhole(): void {
    const record = embedded(Buffer.concat(this.#held).toString());
    if (!record) return;
    this.#held = [];
    this.#heldBytes = 0;
    this.record(record, `line ${this.#line + 1}`);
  }

  /** See `Reader.end`. */
  end(quiet: boolean): void {
    this.#reader?.end(quiet);
    const unnamed = this.#problemCount - limits.fileProblems;
    if (unnamed > 0) this.#problems.push(`${unnamed} more records could not be read`);
    this.#problemCount = 0;
  }

  /** The events since the last call. */
  takeEvents(): Event[] {
    return this.#events.splice(0);
  }

  /** The problems since the last call, each naming its place. */
  takeProblems(): string[] {
    return this.#problems.splice(0);
  }
}
