import { waits } from '../calls/code.ts';
import { limits } from '../limits.ts';
import { baseName } from '../shell/commands.ts';
import { installed } from '../shell/installs.ts';
import {
  asksVersion,
  edits,
  handsOver,
  isSpeech,
  mentions,
  oneOf,
  operands,
  optionsOf,
  pathOf,
  runsCode,
  textOf,
  type Use,
} from '../shell/uses.ts';
import type { Kind } from './kind.ts';

const tidy = (path: string) =>
  path.replace(/\s+/g, ' ').replace(/^(?:\.|~|\$HOME)\/|(?<=.)\/$/g, '');
const endsIn = (whole: string, end: string) =>
  whole === end || (!end.startsWith('/') && whole.endsWith(`/${end}`));
const isSame = (a: string, b: string) => endsIn(tidy(a), tidy(b)) || endsIn(tidy(b), tidy(a));
const isInside = (path: string, folder: string) => tidy(path).startsWith(`${tidy(folder)}/`);
const covers = (name: string, path: string) =>
  path.length <= limits.errorLineChars && (isSame(name, path) || isInside(path, name));

const isProbe = oneOf('ls test [ stat find tree du file realpath readlink rm rmdir Test-Path dir');
const makesAll = oneOf('mkdir touch tee mkfifo virtualenv New-Item');
const makesLast = oneOf('cp mv ln rsync scp install');
const unpacks = (use: Use) =>
  /^(?:cp|mv)$/.test(use.name) ||
  (runsCode(use) &&
    /^(?:tar|unzip|gunzip|7z|git|rsync|scp|wget|curl|patch|apply_patch|mount|protoc|make|npm|uv)$/.test(
      use.name,
    )) ||
  installed(use) !== undefined;

/** The paths that a command creates. */
function madeBy(use: Use): string[] {
  if (use.fields)
    return /edit|replace/i.test(use.name) && !use.args.includes('create') ? [] : use.writes;
  if (makesAll(use)) return operands(use);
  const all = operands(use);
  if (makesLast(use))
    return all
      .slice(-1)
      .flatMap((last) => [last, ...all.slice(0, -1).map((from) => `${last}/${baseName(from)}`)]);
  const creates = use.args.slice(0, 2).some((arg) => /^(?:venv|clone|init)$/.test(arg));
  if (creates)
    return use.name === 'git'
      ? ['.git', baseName(all.at(-1) ?? '').replace(/\.git$/, '')]
      : all.slice(-1);
  return [...use.writes, optionsOf(use, /^(?:-[oO]|--out(?:put)?)$/)];
}

function needsPath(use: Use, name: string): boolean {
  if (name === '.git')
    return use.name === 'git' && !/^(?:init|clone|config|--version)$/.test(use.args[0] ?? '');
  if (use.name === 'find') return covers(name, use.args[0] ?? '');
  if (use.fields)
    return pathOf(use) === undefined
      ? runsCode(use) && mentions(textOf(use), name)
      : covers(name, pathOf(use) as string);
  const words = [
    ...use.reads,
    ...use.writes,
    ...(isSpeech(use) ? [] : use.args.map((arg) => arg.replace(/^-{0,2}\w+=/, ''))),
  ];
  if (use.program.includes('/')) words.push(use.program);
  const end = baseName(tidy(name)).split(' ')[0] as string;
  return (
    words.some((word) => word.includes(end) && covers(name, word)) ||
    (runsCode(use) && [`'${name}'`, `"${name}"`].some((it) => textOf(use).includes(it)))
  );
}

/** Scripts and sources are written or fetched. Any other file may be what some program puts out. */
const isSource = (name: string) =>
  /\.(?:py|sh|[jt]s|rb|R|c|cpp|go|rs)$|\/activate$|^\.git$/.test(name);

/** Where a named package can put a file. */
const isInstalled = (name: string) =>
  /^(?:\/(?:usr|etc|opt|var|s?bin|lib|run|snap)|~|\/root\/\.)|(?:^|\/)(?:node_modules|\.?venv|vendor|bin|site-packages|\.\w+)\/|\.lock$|-lock\./.test(
    name,
  );

export const path: Kind = {
  statement: 'The path % exists',
  changesOutside: true,
  named(use, said) {
    const name = (said ?? pathOf(use))?.replace(/\s+/g, ' ');
    return name && /[*$]/.test(name) ? undefined : name;
  },
  covers,
  needs: needsPath,
  asks: (use) => (use.fields ? /^(?:ls|list|glob|find|stat)|exists/i.test(use.name) : isProbe(use)),
  repairs: (use, name) =>
    madeBy(use).some((made) => made !== '' && (covers(name, made) || isInside(name, made))),
  excuses: (use, name) =>
    // To many programs `-v` means verbose.
    (!asksVersion(use) || use.args[0] === '-v') &&
    (installed(use)?.length
      ? isInstalled(name)
      : waits(use) ||
        unpacks(use) ||
        handsOver(use) ||
        (edits(use) && use.writes[0] === '') ||
        (runsCode(use) && !isSource(name))),
  starts: (use) =>
    use.background ||
    use.wrappers.includes('nohup') ||
    /^(?:sbatch|tmux|screen)$|submit|^start|background/.test(use.name) ||
    use.args.slice(0, 3).some((arg) => /^(?:submit|start)\b/.test(arg)),
  scope: (use, name) => (/^[/~]/.test(name) ? [] : [use.directory, optionsOf(use, /^-C$/)]),
};

const git = (use: Use, verbs: RegExp) =>
  use.name === 'git' &&
  operands(use)
    .slice(0, 2)
    .some((verb) => verbs.test(verb));

export const ref: Kind = {
  statement: 'The git ref % exists',
  changesOutside: true,
  needs: (use, name) => use.name === 'git' && mentions(textOf(use), name),
  asks: (use) =>
    git(use, /^(?:rev-parse|show-ref|ls-remote|cat-file|merge-base|rev-list)$/) ||
    use.args.includes('--list'),
  repairs: (use, name) =>
    git(use, /^(?:fetch|pull|remote|clone)$/) ||
    (git(use, /^(?:branch|tag|update-ref)$/) && use.args.includes(name)) ||
    optionsOf(use, /^-[bBcC]$/) === name,
  // Committing, pushing or stashing brings only these names.
  excuses: (use, name) =>
    waits(use) ||
    (git(use, /^(?:commit|add|push|stash)$/) &&
      /^(?:HEAD|main|master|stash)|[~^/]|\.[a-z]+$/.test(name)),
  scope: (use) => [use.directory, optionsOf(use, /^-C$/)],
};
