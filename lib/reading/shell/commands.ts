import { forEachChild, parse, type Redirection, type SyntaxNode } from 'unbash';
import type { Traits } from '../calls/effects.ts';
import { fact } from '../fact.ts';
import type { Call } from '../readables.ts';
import { limits } from './limits.ts';
import { plainCommandsOf, type Redirect } from './plain.ts';
import { isShell } from './tools.ts';

/** One simple command of a shell line, without its wrappers. Words are unquoted, and nothing is expanded. */
export interface Command {
  /** The program without its folder. Empty for a bare assignment or redirection. */
  name: string;
  /** The program as written. */
  program: string;
  args: string[];
  /** What was unwrapped to reach it, outermost first: `sudo`, `timeout`, `bash`. */
  wrappers: string[];
  /** The `NAME=value` words before it. */
  env: string[];
  /** Files that its output is redirected to, devices excepted. */
  writes: string[];
  /** Files that its input is redirected from. */
  reads: string[];
  heredoc?: string;
  background: boolean;
  /** The line allows for its failure: `||` follows it, or it is the condition of an `if` or a loop. */
  guarded: boolean;
  /** It is part of a `while` or `until` loop, or of the body of a `for`. */
  looped: boolean;
  /** Its error output is thrown away. */
  muted: boolean;
  /** Where the line last changed directory before this command. Empty if it has not. */
  directory: string;
  /** Where `traitsOfCommand` keeps its answer, since several readers ask for it. */
  traits: Traits | undefined;
}

/** What a command inherits from the syntax around it. It is shared, so it is never changed in place. */
type Setting = Omit<Command, 'name' | 'program' | 'args' | 'directory' | 'traits'>;

const plain: Setting = {
  wrappers: [],
  env: [],
  writes: [],
  reads: [],
  heredoc: undefined,
  background: false,
  guarded: false,
  looped: false,
  muted: false,
};

/** The one place where commands are built, which gives them all one shape and keeps reading them fast. */
export function commandOf(program: string, args: string[], setting = plain): Command {
  const { wrappers, env, writes, reads, heredoc, background, guarded, looped, muted } = setting;
  return {
    name: baseName(program),
    program,
    args,
    wrappers,
    env,
    writes,
    reads,
    heredoc,
    background,
    guarded,
    looped,
    muted,
    directory: '',
    traits: undefined,
  };
}

/** Programs that run the rest of their line: the options that take a value, and how many operands come before the command. */
const wrappers = new Map<string, { valued?: RegExp; operands?: number }>([
  ['sudo', { valued: /^-[ugChpDRT]$/ }],
  ['doas', { valued: /^-[uC]$/ }],
  ['env', { valued: /^-[uC]$/ }],
  ['timeout', { valued: /^-[sk]$/, operands: 1 }],
  ['nice', { valued: /^-n$/ }],
  ['stdbuf', { valued: /^-[ioe]$/ }],
  ['time', { valued: /^-[fo]$/ }],
  ['xargs', { valued: /^-[aIdnPLsE]$/ }],
  ['watch', { valued: /^-n$/ }],
  ...['nohup', 'setsid', 'exec', 'command', 'builtin'].map((name) => [name, {}] as const),
]);

const shells = new Set(['sh', 'bash', 'zsh', 'dash', 'ash']);

export const baseName = (path: string): string => path.slice(path.lastIndexOf('/') + 1);
const isAssignment = (word = '') => /^[A-Za-z_]\w*=/.test(word);

function redirectOf(node: Redirection): Redirect {
  return {
    operator: node.type === 'Redirect' ? node.operator : '<<',
    errors: node.descriptor?.type === 'FileDescriptor' && node.descriptor.value === 2,
    target: node.type === 'HereDoc' ? node.body.text : (node.target?.value ?? ''),
  };
}

function redirected(setting: Setting, redirects: Redirect[]): Setting {
  if (redirects.length === 0) return setting;
  const next = { ...setting, writes: [...setting.writes], reads: [...setting.reads] };
  let silent = false;
  for (const { operator, errors, target } of redirects.slice(0, limits.shellRedirects)) {
    if (operator === '<<') next.heredoc = target;
    else if (operator === '<') next.reads.push(target);
    else if (/^[<>]&$/.test(operator) && /^(?:\d+|-)$/.test(target))
      next.muted ||= errors && silent;
    else if (target === '/dev/null') {
      silent = true;
      next.muted ||= errors || operator.includes('&');
    } else if (!/^\/dev\/(?:std|tty|fd\/)/.test(target)) next.writes.push(target);
  }
  return next;
}

/** Where the wrapped command begins, or -1 if the word at `start` wraps nothing. */
function wrappedAt(words: string[], start: number): number {
  const name = baseName(words[start] ?? '');
  const wrapper = wrappers.get(name);
  if (!wrapper || (name === 'command' && /^-[vV]/.test(words[start + 1] ?? ''))) return -1;
  let at = start + 1;
  while (words[at]?.startsWith('-') || isAssignment(words[at]))
    at += wrapper.valued?.test(words[at] as string) ? 2 : 1;
  at += wrapper.operands ?? 0;
  return at < words.length ? at : -1;
}

function addCommand(words: string[], outer: Setting, depth: number, found: Command[]): void {
  let [setting, start] = [outer, 0];
  for (
    let at = wrappedAt(words, 0);
    at >= 0 && setting.wrappers.length < limits.shellDepth;
    at = wrappedAt(words, start)
  ) {
    const env = setting.env.concat(words.slice(start, at).filter(isAssignment));
    setting = {
      ...setting,
      wrappers: [...setting.wrappers, baseName(words[start] as string)],
      env,
    };
    start = at;
  }
  const command = commandOf(words[start] ?? '', words.slice(start + 1), setting);
  const { name, args } = command;
  const inline = shells.has(name) ? args.findIndex((arg) => /^-[a-z]{0,4}c$/.test(arg)) : -1;
  const script = inline < 0 ? undefined : args[inline + 1];
  if (script)
    addLine(script, { ...setting, wrappers: [...setting.wrappers, name] }, depth + 4, found);
  else if (found.length < limits.shellCommands) found.push(command);
}

const substitutes = /[`(]/;
/** A word without these is its own value, and asking the parser for it would have the word read a second time. */
const quoting = /["'\\$`({]/;

function visit(node: SyntaxNode, setting: Setting, depth: number, found: Command[]): void {
  if (depth > limits.shellDepth || found.length >= limits.shellCommands) return;
  let inner = setting;
  switch (node.type) {
    case 'Command': {
      const words = node.name ? [node.name, ...node.args] : [];
      const assignments = node.prefix.filter((word) => word.type === 'Assignment');
      for (const word of [...assignments, ...words]) {
        if (substitutes.test(word.text))
          visit(word, { ...setting, writes: [], heredoc: undefined }, depth + 1, found);
      }
      inner = redirected(setting, node.redirects.map(redirectOf));
      if (assignments.length > 0)
        inner = { ...inner, env: inner.env.concat(assignments.map(({ text }) => text)) };
      addCommand(
        words.map((word) =>
          word.type === 'Word' && quoting.test(word.text) ? word.value : word.text,
        ),
        inner,
        depth,
        found,
      );
      return;
    }
    case 'Redirected':
      visit(node.command, redirected(setting, node.redirects.map(redirectOf)), depth + 1, found);
      return;
    case 'AndOr': {
      const lastOr = node.operators.lastIndexOf('||');
      if (lastOr < 0) break;
      for (const [i, command] of node.commands.entries())
        visit(command, i <= lastOr ? { ...setting, guarded: true } : setting, depth + 1, found);
      return;
    }
    case 'Statement':
      if (node.background) inner = { ...setting, background: true };
      break;
    case 'While':
    case 'For':
    case 'ArithmeticFor':
      inner = { ...setting, looped: true };
  }
  const condition = 'clause' in node ? node.clause : undefined;
  forEachChild(node, (child) =>
    visit(child, child === condition ? { ...inner, guarded: true } : inner, depth + 1, found),
  );
}

/** The line up to where it has more substitutions than it can have commands. The parser is slow on deeply nested ones. */
function bounded(line: string): string {
  const opening = /[$<>]\(/g;
  for (let count = 0; opening.test(line); count += 1) {
    if (count >= limits.shellCommands) return line.slice(0, opening.lastIndex);
  }
  return line;
}

function addLine(line: string, outer: Setting, depth: number, found: Command[]): void {
  if (depth > limits.shellDepth) return;
  const written = plainCommandsOf(line, limits.shellCommands);
  if (!written) visit(parse(bounded(line)), outer, depth, found);
  for (const { words, env, redirects, guarded } of written ?? []) {
    const setting =
      guarded || env.length > 0
        ? { ...outer, env: outer.env.concat(env), guarded: guarded || outer.guarded }
        : outer;
    addCommand(words, redirected(setting, redirects), depth + 2, found);
  }
}

/** The command line, which an SDK may send as the tool's JSON arguments. */
function lineOf(input: string): string {
  if (!/^\s*\{\s*"/.test(input)) return input;
  try {
    const fields = JSON.parse(input);
    const line: unknown = fields.command ?? fields.cmd ?? fields.keystrokes ?? fields.script;
    if (Array.isArray(line))
      return line.map((word) => `'${String(word).replaceAll("'", "'\\''")}'`).join(' ');
    return typeof line === 'string' ? line : '';
  } catch {
    return input;
  }
}

export const isMove = ({ name }: Command): boolean =>
  name === 'cd' || name === 'pushd' || name === 'Set-Location';

function followMoves(commands: Command[]): void {
  let directory = '';
  for (const command of commands) {
    command.directory = directory;
    if (!isMove(command)) continue;
    const [target = '~'] = command.args;
    directory = /^[/~]/.test(target) ? target : `${directory}/${target}`;
  }
}

/** The simple commands of a line, in the order in which they start. Of a broken or oversized line, those that could be read. */
export function commandsOf(input: string): readonly Command[] {
  const commands: Command[] = [];
  try {
    addLine(lineOf(input).slice(0, limits.inputChars), plain, 0, commands);
  } catch {
    // No input may stop the fold: what was read before the parser gave up still counts.
  }
  followMoves(commands);
  return commands;
}

/** The commands of a call to a shell. Any other call has none. */
export const commandsIn = fact(({ tool, input }: Call) => (isShell(tool) ? commandsOf(input) : []));
