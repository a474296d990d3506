import { fact } from '../fact.ts';
import type { Call } from '../readables.ts';
import { type Command, commandOf, commandsIn } from './commands.ts';
import { limits } from './limits.ts';
import { isShell } from './tools.ts';

/** A shell command, or a call to another tool in the same shape, with the tool as its name and the values as its arguments. */
export interface Use extends Command {
  /** Only for a tool that is not a shell: its text and number arguments, each with the name of its field. */
  fields?: [string, string][];
}

const pathField =
  /^(?:file_?|target_?|absolute_?|notebook_?|dir_?)?(?:path|file|filename|directory)$/i;
const writingTool = /write|edit|patch|replace|insert|create_?(?:file|dir)|save|move|copy|upload/i;

export const pathOf = ({ fields }: Use): string | undefined =>
  fields?.find(([field]) => pathField.test(field))?.[1];

/** The text of a JSON string. One that was clipped inside an escape is left as it is. */
function unescaped(text: string): string {
  try {
    return text.includes('\\') ? JSON.parse(`"${text}"`) : text;
  } catch {
    return text;
  }
}

function fieldsOf(input: string): [string, string][] {
  // Matching, unlike parsing, also reads JSON that was clipped.
  const pair = /"([\w-]{1,60})":\s?\[?(?:"([^"\\]*(?:\\.[^"\\]*)*)"?|(\d+))/g;
  const fields: [string, string][] = [];
  for (const [, field = '', text = '', number] of input.matchAll(pair)) {
    const value = number ?? unescaped(text);
    if (fields.push([field, value]) >= limits.toolFields) break;
  }
  if (fields.length > 0) return fields;
  // Plain text is a path, an id, or words among which an id may be.
  if (!/\s/.test(input))
    return [[/[./]/.test(input) && !input.includes('://') ? 'path' : 'id', input]];
  const words = input.split(/\s+/, limits.toolFields).filter((word) => /\d/.test(word));
  return [['text', input], ...words.map((word): [string, string] => ['word', word])];
}

function useOfTool({ tool, input }: Call): Use {
  const fields = fieldsOf(input);
  const values = fields.map(([, value]) => value);
  const use: Use = Object.assign(commandOf(tool, values), { fields });
  if (writingTool.test(tool) && !/todo/i.test(tool)) use.writes = [pathOf(use) ?? ''];
  return use;
}

/** What a call does, piece by piece: a shell's commands, or the one use of any other tool. */
export const usesIn = fact((call: Call): readonly Use[] =>
  isShell(call.tool) ? commandsIn(call) : [useOfTool(call)],
);

/** A test of a program's name, from a list with spaces between. */
export function oneOf(list: string): (command: Command) => boolean {
  const names = new Set(list.split(' '));
  return ({ name }) => names.has(name);
}

export const operands = ({ args }: Command): string[] => args.filter((arg) => !arg.startsWith('-'));
export const textOf = ({ args, heredoc = '' }: Command): string => `${args.join(' ')}\n${heredoc}`;

/** The values of the options that match, given as `-n x` or `--name=x`. */
export function optionsOf({ args }: Command, option: RegExp): string {
  return args
    .flatMap((arg, i) =>
      option.test(arg.split('=')[0] as string) ? (arg.split('=')[1] ?? args[i + 1]) : [],
    )
    .join(' ');
}

/** Whether the text holds the name as a word of its own. */
export function mentions(text: string, name: string): boolean {
  for (let at = text.indexOf(name); at >= 0 && name; at = text.indexOf(name, at + name.length)) {
    if (!/[\w-]/.test(text.charAt(at - 1) + text.charAt(at + name.length))) return true;
  }
  return false;
}

export const isSpeech = oneOf('echo printf : true false');
export const isPager = oneOf(
  'cat head tail less more grep egrep rg sed awk zcat strings Get-Content',
);
const isPlain = oneOf(
  ' cd pushd popd pwd ls find tree stat test [ which type command wc sort uniq cut tr tee diff cmp file xxd od hexdump du df ps ' +
    'pgrep date sleep wait export set unset env printenv uname whoami id mkdir touch chmod chown cp mv ln rm jq md5sum sha256sum kill ' +
    'netstat ss lsof free systemctl nproc lscpu uptime hostname basename dirname realpath readlink nl ldd nvidia-smi',
);

/** It shows stored text, in which an error may be anybody's. */
export function showsText(use: Use): boolean {
  if (use.fields) return /read|view|cat|grep|search|fetch|log/i.test(use.name);
  if (isPager(use))
    return (
      use.writes.length === 0 &&
      operands(use)
        .slice(/grep|^(?:rg|sed|awk)$/.test(use.name) ? 1 : 0)
        .some((arg) => /\D/.test(arg))
    );
  return (
    /^(?:journalctl|dmesg)$/.test(use.name) ||
    /^(?:logs?|show|capture-pane)$/.test(operands(use)[0] ?? '') ||
    use.args[1] === 'logs'
  );
}

const inspects = (use: Use) =>
  /^(?:git|docker|kubectl|systemctl|pip3?|npm)$/.test(use.name) &&
  /^(?:status|diff|branch|ls-files|ps|inspect|images|get|describe|list|ls|freeze|is-active)$/.test(
    use.args[0] ?? '',
  );

export const asksVersion = ({ args }: Use): boolean =>
  /^(?:--version|-[vV]|-version|version|--help)$/.test(args.join(' '));

/** It runs code that the line does not show, which may need or make anything. */
export const runsCode = (use: Use): boolean =>
  use.fields
    ? /python|interpreter|repl$|(?:run|exec(?:ute)?)_?(?:code|program|script|js)|code_?exec/i.test(
        use.name,
      )
    : /\w/.test(use.name) &&
      !(isPlain(use) || isPager(use) || isSpeech(use) || showsText(use) || inspects(use));

/** It is one of the system's small tools, or a look at a repository. */
export const onlyPrints = (use: Use): boolean =>
  isPlain(use) || isPager(use) || isSpeech(use) || (use.name === 'git' && !runsCode(use));

/** It hands the work, or the keyboard, to someone whose actions are not seen. */
export const handsOver = (use: Use): boolean =>
  use.fields !== undefined && /agent|^task$|delegate|spawn|recurse|keys|stdin/i.test(use.name);

export const edits = (use: Use): boolean =>
  use.writes.length > 0 ||
  /^(?:tee|patch|apply_patch|cp|mv|ln|vim?|nano)$/.test(use.name) ||
  (/^(?:sed|perl)$/.test(use.name) && use.args.some((arg) => /^-\w{0,2}i/.test(arg))) ||
  (use.name === 'git' &&
    /^(?:apply|checkout|switch|pull|merge|stash|restore|reset|revert)$/.test(
      operands(use)[0] ?? '',
    ));

/** An edit that can change what a program does, which one to its notes cannot. */
export const editsCode = (use: Use): boolean =>
  edits(use) &&
  !(
    use.writes.length > 0 &&
    use.writes.every((path) => /\.(?:md|rst|log)$|\.gitignore$/i.test(path))
  );

/** It runs something again to see more of why it fails. */
export const debugs = (use: Use): boolean =>
  /^(?:strace|ltrace|gdb|ldd)$/.test(use.name) ||
  use.args.some((arg) => /^(?:-v+|-x|--verbose|--debug|--tb=.*|--trace.*|pdb)$/.test(arg));

/** The other machine on which it runs its command, if any. */
export function machineOf(use: Use): string {
  const [first = '', ...rest] = operands(use);
  if (use.name === 'ssh') return [first, ...rest].find((arg) => arg.includes('@')) ?? first;
  const verb = first === 'compose' ? rest.find((word) => /^(?:exec|run)$/.test(word)) : first;
  return /^(?:docker|podman|kubectl|docker-compose)$/.test(use.name) &&
    (verb === 'exec' || verb === 'run')
    ? rest.slice(0, 2).join(' ')
    : '';
}
