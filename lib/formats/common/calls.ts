import type { EventOf } from '../../events/events.ts';
import { limits } from '../../events/limits.ts';
import { clip, withoutColours } from '../../events/text.ts';
import { isShell } from '../../reading/shell/tools.ts';
import { compact, embedded, isObject, type Json, object, string, stringAt } from './json.ts';

export type Outcome = EventOf<'action.finished'>['outcome'];
export interface Result {
  outcome: Outcome;
  output: string;
}

const pathField =
  /^(?:(?:.*_)?(?:path|file|dir|directory|filename|url)s?|.*[a-z](?:Path|File|Dir)s?)$/;

const quoted = (word: string) =>
  /^[\w@%+=:,./~-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;

function commandOf(args: Json): string | undefined {
  const given = args.command ?? args.cmd ?? args.keystrokes ?? args.script;
  let command = string(given);
  if (Array.isArray(given)) {
    const words = given.filter((word) => typeof word === 'string');
    const [shell = '', flag = '', script] = words;
    command =
      words.length === 3 && /(?:^|\/)(?:ba|z|da)?sh$/.test(shell) && /^-l?c$/.test(flag)
        ? script
        : words.map(quoted).join(' ');
  }
  const directory = string(args.workdir ?? args.cwd ?? args.working_directory ?? args.dir_path);
  return command && directory ? `cd ${quoted(directory)} && ${command}` : command;
}

/**
 * The `input` of an action: a shell tool's bare command line, or else the arguments as JSON.
 * Paths come first, so that they survive when a long input is clipped. `args` may be a value or its JSON text.
 */
export function inputOf(tool: string, args: unknown): string {
  const fields = embedded(args);
  if (!fields) return clip(typeof args === 'string' ? args : compact(args ?? {}), limits.textChars);
  const command = isShell(tool) && commandOf(fields);
  if (command) return clip(command, limits.textChars);
  const paths = Object.entries(fields).filter(([name]) => pathField.test(name));
  return clip(compact(Object.fromEntries([...paths, ...Object.entries(fields)])), limits.textChars);
}

/** The words in a message's content, which is a string or a list of parts. Reasoning, images and calls are left out. */
export function textOf(content: unknown): string {
  if (!Array.isArray(content)) return string(content) ?? '';
  return content.flatMap((part) => wordsIn(part) ?? []).join('\n');
}

function wordsIn(part: unknown): string | undefined {
  if (!isObject(part)) return string(part);
  return /^(?:(?:input_|output_)?text|refusal)$/i.test(string(part.type) ?? 'text')
    ? string(part.text ?? part.refusal)
    : undefined;
}

export const outcomeOfExit = (code: unknown): Outcome =>
  (typeof code === 'number' || typeof code === 'string') && /^-?\d+$/.test(`${code}`)
    ? +code === 0
      ? 'ok'
      : 'failed'
    : 'unknown';

const streams = (stdout: unknown, stderr: unknown) =>
  [string(stdout)?.trimEnd(), string(stderr)].filter(Boolean).join('\n');

/** A process's result in one of the JSON wrappers that runtimes put around it. */
function unwrap(fields: Json): Result | undefined {
  const outcome = outcomeOfExit(
    fields.exitCode ?? fields.exit_code ?? fields.returncode ?? object(fields.metadata).exit_code,
  );
  if (typeof (fields.stdout ?? fields.stderr) === 'string')
    return { outcome, output: streams(fields.stdout, fields.stderr) };
  return outcome !== 'unknown' && typeof fields.output === 'string'
    ? { outcome, output: fields.output }
    : undefined;
}

/** The same, when the runtime cut the wrapper short and left it invalid. */
function unwrapCut(text: string): Result {
  const stream = (name: string) => {
    const at = text.indexOf(`"${name}":"`);
    return at < 0 ? '' : stringAt(text, at + name.length + 3);
  };
  const code = /","exitCode":(-?\d+)/.exec(text)?.[1];
  return { outcome: outcomeOfExit(code), output: streams(stream('stdout'), stream('stderr')) };
}

const isPart = (part: unknown) =>
  /^(?:(?:input_|output_)?(?:text|image|audio)|image_url|document|resource|tool_reference)$/.test(
    string(object(part).type) ?? '',
  );

function readResult(result: unknown): Result {
  if (isObject(result)) {
    const unwrapped = unwrap(result);
    if (unwrapped) return unwrapped;
    const failed = result.isError === true || result.is_error === true;
    return {
      outcome: failed ? 'failed' : 'unknown',
      output: textOf(result.content) || compact(result),
    };
  }
  const isText = typeof result === 'string' || (Array.isArray(result) && result.every(isPart));
  const text = isText ? textOf(result) : compact(result ?? undefined);
  if (/^\{\s*"(?:stdout|stderr|output|exit_?code|returncode)"/i.test(text)) {
    const fields = embedded(text);
    const unwrapped = fields ? unwrap(fields) : text.startsWith('{"stdout":"') && unwrapCut(text);
    if (unwrapped) return unwrapped;
  }
  return {
    outcome: /^(?:Error:|<tool_use_error>)/.test(text) ? 'failed' : 'unknown',
    output: text,
  };
}

/** Output that is known to have no wrapper around it. */
export const plainResult = (output: string, outcome: Outcome = 'unknown'): Result => ({
  outcome,
  output: withoutColours(clip(output, limits.textChars)),
});

/** What a tool returned, as plain text, and the outcome if the result itself states one. */
export function resultOf(result: unknown): Result {
  const { outcome, output } = readResult(result);
  return plainResult(output, outcome);
}

/** The `output` of an action. */
export const outputOf = (result: unknown): string => resultOf(result).output;
