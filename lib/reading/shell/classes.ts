import type { Effect, Traits } from '../calls/effects.ts';
import { list } from '../speech/roles.ts';
import type { Command } from './commands.ts';

const noops = new Set([
  ...list('true, :, echo, printf, sleep, wait, cd, clear, exit, export, set, unset, pushd, popd'),
  '',
]);
const readers = new Set(
  list(`ls, ll, cat, head, tail, less, more, grep, egrep, fgrep, rg, ag, find, fd, tree, stat, file, wc, du, df, pwd, which, whereis, type, command,
    whoami, id, uname, hostname, date, env, printenv, ps, pgrep, top, free, uptime, lsof, ss, netstat, diff, cmp, sort, uniq, cut, tr, awk, sed, jq,
    yq, xxd, od, hexdump, strings, nl, column, basename, dirname, realpath, readlink, test, [, md5sum, sha256sum, man, zcat, journalctl, dmesg,
    dig, nslookup, ping, nproc, ldd, nm, objdump, readelf`),
);
/** Programs whose subcommand says what they do. */
const local = /^(?:git|docker|podman|systemctl|npm|pnpm|yarn|pip3?|apt|brew|cargo|crontab)$/;
const remote =
  /^(?:gh|glab|kubectl|oc|helm|terraform|tofu|pulumi|aws|gcloud|gsutil|az|flyctl|fly|heroku|vercel|wrangler|stripe)$/;
const reading =
  /^(?:get|list|ls|describe|show|view|status|log|logs|diff|inspect|ps|top|history|search|info|plan|blame|grep|checks|version|is-active|current-context)(?:-|$)/;
const writing =
  /^(?:create|delete|destroy|apply|patch|edit|put|update|upgrade|install|uninstall|rollback|restart|scale|deploy|merge|close|comment|set|rm|rb|terminate|send|publish|up|drain|replace)(?:-|$)/;

const housekeeping =
  /^(?:touch|rm|rmdir|tee|tar|zip|unzip|gzip|(?:npx )?(?:prettier|eslint|biome|tsc)|black|ruff|gofmt|git (?:commit|checkout|switch|stash|pull))(?: |$)/;
const listing =
  /^(?:crontab -l|git (?:branch|remote|tag)(?: (?:-[alrv]+|--all))*(?:$| (?:-l|--(?:list|merged|no-merged|contains|show-current))(?: |$)))/;
const query =
  /^(?:psql|mysql|mariadb|sqlite3|duckdb|hive|clickhouse-client) .*\b(?:select|show|describe|explain) /i;
const chore =
  /^(?:mkdir|chmod|chown|git (?:add|fetch)|(?:npm|pnpm|yarn|pip3?) (?:install|ci|add))(?: |$)/;
const testRun =
  /^(?:py\.?test|jest|vitest|mocha|rspec|phpunit|ctest|tox|nox|bats|run[_-]?tests?(?:\.\w+)?|(?:python[\d.]* -m|npx|bunx|(?:uv|poetry) run|bundle exec|pnpm(?: exec)?|yarn) (?:pytest|unittest|jest|vitest|mocha|rspec|playwright test|cypress run)|(?:npm|pnpm|yarn|bun|deno|go|cargo|dotnet|mvnw?|gradlew?|make|rake|rails|mix|swift|flutter|bazel|sbt|playwright)(?: run| -\S+)? (?:test|e2e)(?::\S*)?|node --test)(?: |$)/;
const sqlClient = /^(?:psql|mysql|mariadb|mongosh|redis-cli|sqlcmd|clickhouse-client)$/;
export const destructiveSql =
  /\b(?:drop (?:table|database|schema)|truncate |delete from|alter table|flushall|flushdb)/i;
export const changingSql =
  /\b(?:insert|update|delete|drop|create|alter|truncate|grant|revoke|copy|call|set|del|flushall|flushdb)\b/i;

const riskyLines = [
  /^git push\b.* (?:-f|--force\S*|--delete|--mirror)(?: |$)/,
  /^(?:terraform|tofu|pulumi) (?:apply|destroy|up)\b/,
  /^(?:kubectl|oc)\b.* (?:delete|drain)\b/,
  /^helm (?:uninstall|delete|rollback)\b/,
  /^(?:aws|gcloud|az|gsutil|gh)\b.* (?:delete|terminate|rm|rb)\b/,
  /^(?:npm|pnpm|yarn|cargo) (?:un)?publish\b/,
  /^(?:mkfs\S*|wipefs|dropdb|shutdown|reboot)(?: |$)/,
  /^dd\b.* of=\/dev\/(?!null|std)/,
];
const highRisk = new RegExp(riskyLines.map(({ source }) => source).join('|'));
/** Removing a build folder is routine. Removing a home, a top-level folder or a service's data is not. */
const precious = /^(?:(?:~|\$HOME|\/(?!tmp\b)[\w.-]*)\/?\*?|\/(?:var\/lib|srv|data|mnt|etc)\/.*)$/;

function traitsOfRequest(line: string): Traits {
  const sends =
    / (?:-X ?|--request[ =]|--method[ =])(?:POST|PUT|PATCH|DELETE)\b| (?:-d|-F|-T|--data\S*|--json|--form|--post-data\S*)(?: |$)/;
  if (sends.test(line))
    return {
      effect: 'write',
      outside: !/\b(?:localhost|127\.0\.0\.1|0\.0\.0\.0)\b|\[::1\]/.test(line),
    };
  return /^wget| (?:-[a-zA-Z]{0,6}[oO]|--output)\b(?! \/dev\/null)/.test(line)
    ? { effect: 'write' }
    : { effect: 'read', remote: true };
}

function traitsOfProgram({ name, args }: Command, line: string): Traits {
  if (noops.has(name)) return { effect: line.includes('$') ? 'read' : 'noop' };
  if (/^(?:source|\.) \S*(?:activate|env|rc|profile)$/.test(line)) return { effect: 'noop' };
  if (readers.has(name)) {
    const edits =
      name === 'find' ? / -(?:delete|exec)/ : /^(?:sed|yq)\b.* (?:-[a-zA-Z]{0,3}i|--in-place)/;
    return edits.test(line) ? { effect: 'write', local: true } : { effect: 'read' };
  }
  if (testRun.test(line)) return { effect: 'test' };
  if (listing.test(line)) return { effect: 'read' };
  if (query.test(line) && !changingSql.test(line) && !/ (?:-[fo]|into|\.\w+) /i.test(line))
    return { effect: 'read', remote: true };
  if (name === 'curl' || name === 'wget') return traitsOfRequest(line);
  if (sqlClient.test(name) && changingSql.test(line))
    return { effect: 'write', outside: true, highRisk: destructiveSql.test(line) };
  if (
    /^(?:scp|sendmail|mail|twine)$/.test(name) ||
    /^(?:git|docker|podman) push\b|^\w+ publish\b/.test(line)
  ) {
    return { effect: 'write', outside: true };
  }
  if (chore.test(line)) return { effect: 'write', local: true, chore: true };
  if (housekeeping.test(line)) return { effect: 'write', local: true };
  const isRemote = remote.test(name);
  if (isRemote || local.test(name)) {
    const verb = args
      .slice(0, isRemote ? 5 : 2)
      .find((arg) => reading.test(arg) || writing.test(arg));
    if (verb)
      return reading.test(verb)
        ? { effect: 'read', remote: name !== 'git' }
        : { effect: 'write', outside: isRemote };
  }
  return {
    effect:
      args.length === 1 && /^--(?:version|help)$/.test(args[0] as string) ? 'read' : 'unknown',
  };
}

/** The start of a command as one line, which is all that a class depends on. */
export const lineOf = ({ name, args }: Command): string =>
  [name, ...args.slice(0, 24)].join(' ').slice(0, 400);

const changesNothing = ({ effect }: Traits) => effect === 'noop' || effect === 'read';

/** Readers that some option turns into writers. */
const mayEdit = new Set(['find', 'sed', 'yq']);
const justReads: Traits = { effect: 'read', outside: false };

function classify(command: Command): Traits {
  const { name, writes } = command;
  if (writes.length === 0 && readers.has(name) && !mayEdit.has(name)) return justReads;
  const line = lineOf(command);
  const traits = traitsOfProgram(command, line);
  if (writes.length > 0 && changesNothing(traits)) return { effect: 'write', local: true };
  if (changesNothing(traits) || line.includes('--dry-run'))
    return Object.assign(traits, { outside: false });
  traits.highRisk ||=
    name === 'rm'
      ? / -[a-zA-Z]{0,4}[rR]| --recursive/.test(line) &&
        command.args.some((arg) => precious.test(arg))
      : highRisk.test(line);
  traits.background =
    command.background ||
    command.wrappers.includes('nohup') ||
    / (?:-d|--detach)(?: |$)/.test(line);
  return traits;
}

export function traitsOfCommand(command: Command): Traits {
  command.traits ??= classify(command);
  return command.traits;
}

const order: Effect[] = ['noop', 'read', 'test', 'write', 'unknown', 'delegation'];

/** A line does all that its commands do. */
export function combine(a: Traits, b: Traits): Traits {
  return {
    effect: order.indexOf(a.effect) < order.indexOf(b.effect) ? b.effect : a.effect,
    local: (a.local || changesNothing(a)) && (b.local || changesNothing(b)),
    chore: (a.chore || changesNothing(a)) && (b.chore || changesNothing(b)),
    outside: a.outside || b.outside,
    highRisk: a.highRisk || b.highRisk,
    namedRisky: a.namedRisky || b.namedRisky,
    remote: a.remote || b.remote,
    background: a.background || b.background,
  };
}
