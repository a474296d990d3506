import { baseName } from './commands.ts';
import { operands, runsCode, textOf, type Use } from './uses.ts';

const manager =
  /^(?:apt(?:-get|itude)?|dpkg|apk|yum|(?:micro)?dnf|zypper|pacman|brew|snap|choco|winget|pip[\d.x]*|uv|poetry|pipenv|conda|(?:micro)?mamba|npm|pnpm|yarn|bun|cargo|rustup|go|gem|bundle|composer|opam|cpanm?|tlmgr|nvm|pyenv|asdf|make|cmake|mvn)$/;
const verb =
  /^(?:(?:re)?install|add|i|ci|get|download|sync|tidy|upgrade|-i|-Sy?u?|--install|develop)$/;

/** Things whose package goes by an unrelated name, and a part of that name. */
const providers: [things: string, packages: string][] = [
  ['ps top pgrep pkill free watch uptime', 'procps'],
  ['killall fuser pstree', 'psmisc'],
  ['netstat ifconfig route', 'net-tools'],
  ['ip ss', 'iproute'],
  ['dig nslookup host', 'dnsutils bind'],
  ['nc', 'netcat nmap'],
  ['xxd', 'vim'],
  ['hexdump column', 'bsd util-linux'],
  ['gcc g++ cc c++ make ld', 'build-essential build-base base-devel gcc clang'],
  ['objdump readelf strings nm as ld', 'binutils build-essential gcc'],
  ['rg', 'ripgrep'],
  ['convert identify magick', 'magick'],
  ['ffprobe', 'ffmpeg'],
  ['pdftotext pdftoppm pdfinfo', 'poppler'],
  ['pdflatex xelatex latexmk', 'texlive'],
  ['psql pg_dump pg_isready psycopg2', 'postgres libpq psycopg'],
  ['mysql mysqldb', 'mariadb mysql'],
  ['java javac', 'jdk jre'],
  ['mvn', 'maven'],
  ['npm npx', 'node'],
  ['tsc', 'typescript'],
  ['cargo rustc', 'rust'],
  ['go', 'golang'],
  ['rscript r', 'r-base'],
  ['pip pip3 ensurepip venv', 'python'],
  ['systemctl journalctl', 'systemd'],
  ['unix2dos', 'dos2unix'],
  ['gpg', 'gnupg'],
  ['7z', '7zip'],
  ['cv2', 'opencv'],
  ['pil', 'pillow'],
  ['sklearn skimage', 'scikit'],
  ['bs4', 'beautifulsoup'],
  ['fitz', 'mupdf'],
  ['google', 'protobuf grpc'],
  ['pkg_resources distutils', 'setuptools'],
];
const providersOf = new Map<string, string[]>();
for (const [things, packages] of providers) {
  for (const thing of things.split(' '))
    providersOf.set(thing, [...(providersOf.get(thing) ?? []), ...packages.split(' ')]);
}

/** The packages that a command installs: none named if it installs from a list or a script, undefined if it is no install. */
export function installed(use: Use): string[] | undefined {
  if (use.fields) return /install/i.test(use.name) ? use.args : undefined;
  const inline =
    runsCode(use) &&
    /install\.packages|install_\w{1,12}\(|::install|\bensurepip\b/.test(textOf(use));
  if (
    inline ||
    [use.name, ...operands(use).slice(0, 1)].some((word) =>
      /(?:install|setup|bootstrap|get-pip)[\w-]*\.\w+$/.test(word),
    )
  )
    return [];
  // A shell that reads its script from a pipe is how installers are run.
  if (/^(?:(?:ba)?sh|yarn)$/.test(use.name) && !use.heredoc && operands(use).length === 0)
    return [];
  const managed = manager.test(use.name) || use.args.slice(0, 2).includes('pip');
  const at = managed ? use.args.findIndex((arg) => verb.test(arg)) : -1;
  if (at < 0) return undefined;
  const rest = use.args.slice(at + 1);
  return rest.some((arg) => /^(?:-r|-e|--requirement|\.|\$.*)$|^\.{0,2}[/[]/.test(arg))
    ? []
    : rest.filter((arg) => !arg.startsWith('-'));
}

const systemPrograms = new Set(
  (
    'file ps top pgrep pkill killall free lsof xxd hexdump od strings objdump readelf gdb strace bc jq tree less time sudo which ' +
    'ss ip netstat ifconfig ping dig nc curl wget ssh rsync git zip unzip xz vim nano systemctl service crontab docker'
  ).split(' '),
);

/** It comes with the operating system's packages, so no project's dependencies or environment will bring it. */
export const isSystemProgram = (name: string): boolean =>
  systemPrograms.has(name) || name.startsWith('/');

const plain = (name: string) => name.toLowerCase().replace(/[^a-z+]/g, '');

/** Whether the command installs something that could bring this program or module. */
export function provides(use: Use, name: string): boolean {
  const packages = installed(use);
  if (!packages) return false;
  const root = (name.startsWith('/') ? baseName(name) : name).toLowerCase().replace(/^@/, '');
  const [first = ''] = root.split(/[./:]/);
  const wanted = [
    first.split(/[-_]/)[0] as string,
    baseName(root),
    ...(providersOf.get(first) ?? []),
  ]
    .map(plain)
    .filter(Boolean);
  const fits = (given: string) =>
    wanted.some(
      (part) =>
        (part.length > 2 ? given.includes(part) : given.startsWith(part)) ||
        (given.length > 2 && part.includes(given)),
    );
  if (packages.length > 0) return packages.map(plain).some(fits);
  return !systemPrograms.has(name) || /^(?:apt|dpkg|apk|yum|dnf|brew|make)|sh$/.test(use.name);
}

/** It changes where programs and modules are looked for. */
export const switchesEnvironment = (use: Use): boolean =>
  /^(?:source|\.|alias|hash|nvm|pyenv|module|eval|su|update-alternatives)$/.test(use.name) ||
  (/^(?:conda|(?:micro)?mamba)$/.test(use.name) && use.args[0] === 'activate') ||
  (use.name === 'ssh' && operands(use).length === 1) ||
  (use.name === 'export' ? use.args : use.name ? [] : use.env).some((word) =>
    /^\w*PATH=/.test(word),
  );
