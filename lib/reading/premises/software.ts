import { codeOf, loadsModule, waits } from '../calls/code.ts';
import { baseName } from '../shell/commands.ts';
import { installed, isSystemProgram, provides, switchesEnvironment } from '../shell/installs.ts';
import {
  asksVersion,
  edits,
  editsCode,
  isSpeech,
  machineOf,
  mentions,
  oneOf,
  operands,
  optionsOf,
  runsCode,
  textOf,
  type Use,
} from '../shell/uses.ts';
import type { Kind } from './kind.ts';

const isLookup = oneOf('which type command whereis where hash Get-Command');
const installs = (use: Use) => installed(use) !== undefined;
const searchPathOf = (use: Use) => use.env.filter((word) => /^\w*PATH=/.test(word)).join(' ');
const interpreterOf = (use: Use) => [
  `${searchPathOf(use)} ${use.program} ${use.args[0] === 'run' && !/^(?:go|cargo)$/.test(use.name) ? use.args[1] : ''}`,
  use.directory,
];
const makes = (use: Use, name: string) =>
  (edits(use) || use.args.includes('-o') || use.name === 'chmod' || use.name === 'install') &&
  [...use.writes, ...(use.fields ? [] : operands(use).slice(-2))].some(
    (path) => baseName(path) === baseName(name),
  );

export const command: Kind = {
  statement: 'The command % is available',
  needs: (use, name) =>
    !use.fields &&
    (use.program === name ||
      use.wrappers.includes(baseName(name)) ||
      ((isLookup(use) || machineOf(use) !== '') && mentions(textOf(use), name))),
  asks: (use, name) => isLookup(use) || (use.program === name && asksVersion(use)),
  repairs: (use, name) =>
    provides(use, name) ||
    (switchesEnvironment(use) && (!isSystemProgram(name) || /^(?:ssh|su)$/.test(use.name))) ||
    (use.program !== name && makes(use, name)),
  scope: (use) => [
    searchPathOf(use),
    `${use.wrappers.includes('sudo')}`,
    /^(?:npm|pnpm|yarn)$/.test(use.name) ? use.directory : '',
  ],
  indirect: true,
};

const rootOf = (name: string) => name.split(/\.(?=\w)|::/)[0] as string;
const onlyLoads = (use: Use) => codeOf(use).onlyLoads;

export const module: Kind = {
  statement: 'The module % can be loaded',
  needs: (use, name) =>
    runsCode(use) && (mentions(optionsOf(use, /^-m$/), name) || loadsModule(use, name)),
  asks: (use) => onlyLoads(use) || use.args.at(-1) === '--version',
  repairs: (use, name) =>
    (provides(use, name) && optionsOf(use, /^-m$/) !== name) ||
    switchesEnvironment(use) ||
    (edits(use) &&
      [...use.writes, ...operands(use).slice(-1)].some((path) =>
        path.split('/').some((part) => rootOf(part) === baseName(rootOf(name))),
      )),
  relies: (use, name) =>
    !/edit|replace|patch|^(?:sed|perl)$/i.test(use.name) &&
    !codeOf(use).hasFallback &&
    loadsModule(use, name),
  scope: interpreterOf,
  indirect: true,
};

export const symbol: Kind = {
  statement: 'The symbol % is defined',
  needs: (use, name) => runsCode(use) && mentions(textOf(use), name),
  asks: onlyLoads,
  repairs: (use, name) => installs(use) || (edits(use) && mentions(textOf(use), name)),
  excuses: (use) => editsCode(use) || switchesEnvironment(use),
  // A symbol belongs to the module that it is imported from, or else to the sources that the command names.
  scope(use, name) {
    const source = codeOf(use).loads.find(({ names }) => names.includes(name))?.source;
    return [
      ...interpreterOf(use),
      source ?? (mentions(textOf(use), name) ? '' : use.args.join(' ')),
    ];
  },
  indirect: true,
};

const isCompiler = oneOf('cc gcc g++ c++ clang clang++');

export const library: Kind = {
  statement: 'The library % is installed',
  needs: () => false,
  repairs: (use, name) =>
    installs(use) || switchesEnvironment(use) || use.name === 'ldconfig' || makes(use, name),
  excuses: (use) => runsCode(use) && !(isCompiler(use) && use.args.includes('-c')),
  scope: (use) => [`${use.program} ${textOf(use).replace(/(?<=^| )-(?:O\w?|W[a-z-]+|g) /g, '')}`],
  indirect: true,
};

/** Packages that bring an index, or change which packages a manager can see. */
const opensIndex =
  /^(?:pip|npm|setuptools|wheel|python|node|ca-cert)|release|repo|keyring|software-properties|\.(?:deb|rpm)$/;
const mayOpenIndex = (packages: string[] | undefined) =>
  packages !== undefined && (packages.length === 0 || packages.some((it) => opensIndex.test(it)));
const placesOnly =
  /^--(?:user|global|save|dev|quiet|yes|no-install-rec|no-cache|legacy-peer|break-system|upgrade|force)/;

export const pkg: Kind = {
  statement: 'The package % can be installed',
  named: (use, said) =>
    installed(use)?.find((given) => [given, `${given}@*`].includes(said?.toLowerCase() ?? '')) ??
    said,
  needs: (use, name) => installs(use) && mentions(textOf(use), name),
  repairs: (use) =>
    use.name === 'add-apt-repository' ||
    (!use.fields && /^(?:update|makecache|config|tap|login)$/.test(operands(use)[0] ?? '')) ||
    use.writes.some((path) => /sources\.list|\.repo$|pip\.conf|\.npmrc/.test(path)),
  excuses: (use, name) =>
    waits(use) ||
    editsCode(use) ||
    switchesEnvironment(use) ||
    use.name === 'export' ||
    (mayOpenIndex(installed(use)) && !mentions(textOf(use), name)),
  scope: (use) => [
    `${use.program.replace(/-get$/, '')} ${use.env.filter((word) => !word.startsWith('DEBIAN_'))} ${use.args.filter((arg) => /^--|:\/\//.test(arg) && !placesOnly.test(arg))}`,
  ],
};

/** The arguments that a program reads as its options: not those after `--`, nor a pattern after `-e`. */
function ownArguments({ args }: Use): string[] {
  const end = args.indexOf('--');
  // These hand what follows `--` on to a script, as its options.
  const handsOn = /^(?:run|test|exec|start)$/.test(args[0] ?? '');
  return (end < 0 || handsOn ? args : args.slice(0, end)).filter(
    (_, at) => args[at - 1] !== '-e' && args[at - 1] !== '--regexp',
  );
}

const hasFlag = (use: Use, name: string) =>
  ownArguments(use).some(
    (arg) =>
      arg === name ||
      arg.startsWith(`${name}=`) ||
      (/^-\w$/.test(name) && /^-[a-zA-Z]{2,5}$/.test(arg) && arg.includes(name.charAt(1))),
  );
const hasSubcommands =
  /^(?:git|docker|kubectl|npm|pip3?|cargo|go|helm|terraform|aws|gh|python[\d.]*|node|bash|sh|npx)$/;

export const flag: Kind = {
  statement: 'The program accepts %',
  named(use, said, line) {
    const speaker = /^([\w./-]{1,100}): /.exec(line)?.[1] ?? 'error';
    if (
      !said ||
      !(
        /^(?:error|fatal|unknown|.*sh)$/i.test(speaker) ||
        mentions(`${use.program} ${use.args[0]}`, baseName(speaker))
      )
    )
      return undefined;
    const [bare = ''] = said.split('=');
    return [`-${bare}`, `--${bare}`, bare].find(
      (name) => hasFlag(use, name) && (name.startsWith('-') || / command/.test(line)),
    );
  },
  needs: (use, name) => !use.fields && !isSpeech(use) && hasFlag(use, name),
  repairs: (use, name) => edits(use) && mentions(textOf(use), name) && !hasFlag(use, name),
  excuses: (use) => editsCode(use) || installs(use) || switchesEnvironment(use),
  scope: (use) => [`${use.program} ${hasSubcommands.test(use.name) ? use.args[0] : ''}`],
  confined: true,
};

export const target: Kind = {
  statement: 'The build defines %',
  needs: (use, name) =>
    /^(?:g?make|npm|pnpm|yarn|gradlew?)$/.test(use.name) && use.args.includes(name),
  excuses: (use) => editsCode(use) || /configure|cmake/.test(use.name),
  repairs: (use) => use.writes.some((path) => /Makefile|package\.json|build\.gradle/.test(path)),
  scope: (use) => [use.directory, optionsOf(use, /^(?:-[Cfw]|--prefix|--workspace|--filter)$/)],
};

export const tool: Kind = {
  statement: 'The tool % can be used',
  changesOutside: true,
  named: (use, said) => said ?? use.name,
  needs: (use, name) => use.fields !== undefined && use.name === name,
  excuses: (use) => installs(use) || /config|ToolSearch/i.test(`${use.name} ${use.args[0]}`),
};
