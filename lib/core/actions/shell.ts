import { forEachChild, parse, type Redirection, type SyntaxNode } from 'unbash';
import { limits } from '../limits.ts';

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
}

type Setting = Omit<Command, 'name' | 'program' | 'args'> & { depth: number };

const shellTool =
  /(?:^|[_.:/-])(?:(?:ba|z)?sh|shell|powershell|terminal|exec|cmd|(?:run|exec|execute|bash|shell|terminal)_?(?:shell_?|terminal_?|bash_?)?(?:command|cmd)s?|run_?(?:shell|bash)|execute_?(?:shell|bash))(?:_?tool)?$/i;

/** Whether the tool's input is a command line. */
export const isShell = (tool: string): boolean => shellTool.test(tool);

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

const baseName = (program: string) => program.slice(program.lastIndexOf('/') + 1);
const isAssignment = (word = '') => /^[A-Za-z_]\w*=/.test(word);

function redirected(setting: Setting, redirects: readonly Redirection[]): Setting {
  const next = { ...setting, writes: [...setting.writes], reads: [...setting.reads] };
  let silent = false;
  for (const redirect of redirects.slice(0, limits.shellRedirects)) {
    const target = redirect.type === 'HereDoc' ? redirect.body.text : (redirect.target?.value ?? '');
    const errors = redirect.descriptor?.type === 'FileDescriptor' && redirect.descriptor.value === 2;
    if (redirect.type !== 'Redirect') next.heredoc = target;
    else if (redirect.operator === '<') next.reads.push(target);
    else if (/^[<>]&$/.test(redirect.operator) && /^(?:\d+|-)$/.test(target)) next.muted ||= errors && silent;
    else if (target === '/dev/null') {
      silent = true;
      next.muted ||= errors || redirect.operator.includes('&');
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
  while (words[at]?.startsWith('-') || isAssignment(words[at])) at += wrapper.valued?.test(words[at] as string) ? 2 : 1;
  at += wrapper.operands ?? 0;
  return at < words.length ? at : -1;
}

function addCommand(words: string[], outer: Setting, found: Command[]): void {
  const { depth, ...setting } = { ...outer, wrappers: [...outer.wrappers], env: [...outer.env] };
  let start = 0;
  for (let at = wrappedAt(words, 0); at >= 0 && setting.wrappers.length < limits.shellDepth; at = wrappedAt(words, start)) {
    setting.wrappers.push(baseName(words[start] as string));
    setting.env = setting.env.concat(words.slice(start, at).filter(isAssignment));
    start = at;
  }
  const program = words[start] ?? '';
  const [name, args] = [baseName(program), words.slice(start + 1)];
  const inline = /^(?:ba|z|da|a)?sh$/.test(name) ? args.findIndex((arg) => /^-[a-z]{0,4}c$/.test(arg)) : -1;
  const script = inline < 0 ? undefined : args[inline + 1];
  if (script) visit(parse(script), { ...setting, wrappers: [...setting.wrappers, name], depth: depth + 4 }, found);
  else if (found.length < limits.shellCommands) found.push({ name, program, args, ...setting });
}

function visit(node: SyntaxNode, outer: Setting, found: Command[]): void {
  if (outer.depth > limits.shellDepth || found.length >= limits.shellCommands) return;
  const setting = { ...outer, depth: outer.depth + 1 };
  const children = (inner: Setting) => forEachChild(node, (child) => visit(child, inner, found));
  switch (node.type) {
    case 'Command': {
      children({ ...setting, writes: [], heredoc: undefined });
      const env = node.prefix.flatMap((word) => (word.type === 'Assignment' ? word.text : []));
      const args = node.args.map((word) => (word.type === 'Word' ? word.value : word.text));
      const own = { ...redirected(setting, node.redirects), env: setting.env.concat(env) };
      addCommand(node.name ? [node.name.value, ...args] : [], own, found);
      break;
    }
    case 'Statement':
      children({ ...setting, background: setting.background || Boolean(node.background) });
      break;
    case 'Redirected':
      visit(node.command, redirected(setting, node.redirects), found);
      break;
    case 'AndOr': {
      const lastOr = node.operators.lastIndexOf('||');
      for (const [i, command] of node.commands.entries())
        visit(command, { ...setting, guarded: setting.guarded || i <= lastOr }, found);
      break;
    }
    case 'If':
    case 'Elif':
    case 'While': {
      const looped = setting.looped || node.type === 'While';
      forEachChild(node, (child) =>
        visit(child, { ...setting, looped, guarded: setting.guarded || child === node.clause }, found),
      );
      break;
    }
    case 'For':
    case 'ArithmeticFor':
      children({ ...setting, looped: true });
      break;
    // A heredoc is data, however much it looks like commands.
    case 'HereDoc':
      break;
    case 'Word':
      if (/[`(]/.test(node.text)) children(setting);
      break;
    default:
      children(setting);
  }
}

/** The command line, which an SDK may send as the tool's JSON arguments. */
function lineOf(input: string): string {
  if (!/^\s*\{\s*"/.test(input)) return input;
  try {
    const fields = JSON.parse(input);
    const line: unknown = fields.command ?? fields.cmd ?? fields.keystrokes ?? fields.script;
    if (Array.isArray(line)) return line.map((word) => `'${String(word).replaceAll("'", "'\\''")}'`).join(' ');
    return typeof line === 'string' ? line : '';
  } catch {
    return input;
  }
}

let last: { input: string; commands: readonly Command[] } = { input: '', commands: [] };

/** The simple commands of a line, in the order in which they start. Of a broken or oversized line, those that could be read. */
export function commandsOf(input: string): readonly Command[] {
  if (input === last.input) return last.commands;
  const commands: Command[] = [];
  const flags = { background: false, guarded: false, looped: false, muted: false };
  try {
    const script = parse(lineOf(input).slice(0, limits.inputChars));
    visit(script, { wrappers: [], env: [], writes: [], reads: [], ...flags, depth: 0 }, commands);
  } catch {
    // No input may stop the fold: what was read before the parser gave up still counts.
  }
  last = { input, commands };
  return commands;
}
