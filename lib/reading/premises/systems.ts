import { waits } from '../calls/code.ts';
import { installed, provides } from '../shell/installs.ts';
import {
  edits,
  editsCode,
  isSpeech,
  mentions,
  oneOf,
  operands,
  optionsOf,
  pathOf,
  runsCode,
  showsText,
  textOf,
  type Use,
} from '../shell/uses.ts';
import type { Kind } from './kind.ts';

const isRuntime = oneOf('docker podman nerdctl docker-compose kubectl oc helm');
const hasVerb = (use: Use, verbs: RegExp) =>
  operands(use)
    .slice(0, 4)
    .some((word) => verbs.test(word));
const deploys = (use: Use) =>
  isRuntime(use) &&
  hasVerb(use, /^(?:run|create|up|apply|install|upgrade|rename|scale|build|pull|tag)$/) &&
  use.args[0] !== 'exec';
const startsProcess = (use: Use) =>
  use.fields
    ? /start|launch|deploy|background/i.test(use.name)
    : use.background ||
      use.wrappers.includes('nohup') ||
      deploys(use) ||
      /^(?:nginx|tmux|screen|dockerd|\w+-server)$/.test(use.name) ||
      (!isSpeech(use) &&
        (hasVerb(
          use,
          /^(?:(?:re)?start|reboot|serve|runserver|dev|deploy|apply|port-forward)(?:$|[-:])/,
        ) ||
          (/start|serve|deploy/.test(use.name) && use.name !== 'service')));

export const container: Kind = {
  statement: 'The container % is running',
  changesOutside: true,
  named(use, said) {
    if (!said || !/^[\da-f]{12,64}$/.test(said) || use.args.includes(said)) return said;
    // Docker names a stopped container by its id, whatever the call used.
    return use.args
      .slice(1)
      .find(
        (arg, i) =>
          !arg.startsWith('-') && !/^(?:-[uwe]|--(?:user|workdir|env))$/.test(use.args[i] ?? ''),
      );
  },
  needs: (use, name) =>
    (isRuntime(use) || use.fields !== undefined) &&
    use.args.some((arg) => mentions(arg, name)) &&
    !(deploys(use) && use.args.includes('--name')),
  asks: (use) =>
    /^(?:inspect|ps|ls|get|describe|wait|rm|delete)$/.test(
      operands(use).find((word) => !/^(?:container|image|compose)$/.test(word)) ?? '',
    ),
  repairs: (use, name) =>
    deploys(use) && (mentions(textOf(use), name) || hasVerb(use, /^(?:up|apply|install|upgrade)$/)),
  excuses: (use) =>
    waits(use) ||
    (isRuntime(use) && hasVerb(use, /^(?:context|use-context|set-context|login)$/)) ||
    /\.sh$|^make$/.test(use.name),
  starts: (use) =>
    deploys(use) &&
    (use.name === 'kubectl'
      ? !hasVerb(use, /^(?:configmap|cm|secret|namespace|ns)$/)
      : hasVerb(use, /^(?:up|apply|install|upgrade|scale)$/)),
  scope: (use) => [
    `${use.env} ${optionsOf(use, /^(?:-H|--host|--context|--namespace|--kubeconfig)$/)} ${use.name === 'kubectl' ? optionsOf(use, /^-n$/) : ''}`,
  ],
};

export const resource: Kind = { ...container, statement: 'The resource % exists' };

const unitOf = (name: string) => name.replace(/\.service$/, '');
const isManager = oneOf(
  'systemctl service rc-service supervisorctl Start-Service Restart-Service Get-Service',
);

export const service: Kind = {
  statement: 'The service % is available',
  changesOutside: true,
  named: (_, said) => said && unitOf(said),
  needs: (use, name) =>
    name === 'docker'
      ? use.name === name
      : (isManager(use) || isRuntime(use)) && use.args.map(unitOf).includes(name),
  asks: (use) =>
    hasVerb(use, /^(?:status|is-active|is-enabled|cat|show|info|version|ps)$/) ||
    use.name === 'Get-Service',
  repairs: (use, name) =>
    provides(use, name) ||
    use.args.includes('daemon-reload') ||
    (edits(use) &&
      [...use.writes, ...use.args].some(
        (path) => path.endsWith(`${name}.service`) || /compose\.ya?ml$/.test(path),
      )) ||
    (startsProcess(use) && (name === 'docker' ? use.name !== name : use.args.includes('up'))),
  excuses: (use) => waits(use) || installed(use) !== undefined,
  starts: (use) =>
    isManager(use)
      ? use.args.includes('docker') && startsProcess(use)
      : /^(?:dockerd|colima)$/.test(use.name),
  scope: (use) => [`${use.args.includes('--user')}`, use.directory],
};

const local = (text: string) =>
  text.replace(/127\.0\.0\.1|0\.0\.0\.0|\[?::1\]?(?=:)/g, 'localhost');
const isClient = oneOf(
  'curl wget http nc ssh psql mysql redis-cli pg_isready git Invoke-WebRequest',
);
const urlOf = (use: Use) =>
  use.args.find((arg) => /^(?:https?:\/\/|localhost[:/])\S{1,190}$/.test(arg));

const withoutQuery = (url: string) => url.split('?')[0] as string;

function needsEndpoint(use: Use, name: string): boolean {
  if (isSpeech(use) || (edits(use) && !isClient(use)) || (showsText(use) && !use.fields))
    return false;
  if (name.includes('/')) return use.args.some((arg) => withoutQuery(arg) === name);
  const text = local(textOf(use));
  const [host = '', port] = local(name).split(':');
  if (!port || /^(?:80|443)$/.test(port))
    return (mentions(text, host) && !text.includes(`${host}:`)) || mentions(text, local(name));
  return (
    mentions(text, local(name)) ||
    (isClient(use) &&
      (mentions(text, host)
        ? !text.includes(`${host}:`)
        : host === 'localhost' && !urlOf(use) && /sql|redis/.test(use.name)))
  );
}

export const endpoint: Kind = {
  statement: 'The endpoint % answers',
  changesOutside: true,
  named: (use, said, line) =>
    said ??
    (line.includes('404')
      ? withoutQuery(urlOf(use) ?? '')
      : urlOf(use)
          ?.replace(/^\w+:\/\//, '')
          .split('/')[0]),
  covers: (name, said) => local(name) === local(said),
  needs: needsEndpoint,
  asks: (use) =>
    /^(?:pg_isready|ping|nc)$/.test(use.name) ||
    use.args.some((arg) =>
      /^(?:-s?I|--head|--spider|ping|PING)$|%\{http_code\}|\/(?:health|ready|live|ping|status)\w{0,5}$/.test(
        arg,
      ),
    ),
  repairs: startsProcess,
  excuses: (use) =>
    waits(use) || editsCode(use) || use.name === 'export' || (runsCode(use) && !isClient(use)),
  starts: startsProcess,
  scope: (use, name) => [
    `${use.env} ${optionsOf(use, /^(?:-x|--proxy|--resolve)$/)}`,
    name.includes('/') ? optionsOf(use, /^-X$/) : '',
  ],
};

const isQuery = (use: Use) =>
  !isSpeech(use) && pathOf(use) === undefined && (use.fields !== undefined || runsCode(use));
const lastPart = (name: string) => name.slice(name.lastIndexOf('.') + 1);

export const table: Kind = {
  statement: 'The table % exists',
  changesOutside: true,
  needs: (use, name) => isQuery(use) && mentions(textOf(use), lastPart(name)),
  asks: (use) =>
    /information_schema|sqlite_master|to_regclass|if exists|show tables|pragma |describe |\\d|\.schema/i.test(
      textOf(use),
    ),
  repairs: (use, name) =>
    isQuery(use) &&
    (/migrat|alembic|flyway|restore|createdb|db push/.test(
      `${use.name} ${use.args.slice(0, 3).join(' ')}`,
    ) ||
      (/\b(?:create|alter|rename) |\.import /i.test(textOf(use)) &&
        mentions(textOf(use), lastPart(name)))),
  excuses: (use) =>
    waits(use) ||
    use.reads.length > 0 ||
    (runsCode(use) &&
      !/\bselect |\\d|\.tables|\.schema|show |create table \w+ ?\(/i.test(textOf(use))),
  // The arguments that are not SQL say which database is meant.
  scope: (use) => [use.directory, `${use.env} ${use.args.filter((arg) => !/\s|^-/.test(arg))}`],
};

export const column: Kind = { ...table, statement: 'The column % exists' };
export const database: Kind = { ...table, statement: 'The database % exists' };

const creates = (use: Use) =>
  use.fields !== undefined &&
  /create|add|insert|register|submit|upload|put|import|restore|start/i.test(use.name);
const idsOf = (use: Use) => (use.fields ?? []).filter(([, value]) => /^[^\s"]{2,100}$/.test(value));

export const id: Kind = {
  statement: 'The record % exists',
  /** The argument that the error repeats, or else the only id whose field it names, or else the only id. */
  named(use, _, line) {
    if (pathOf(use) !== undefined || runsCode(use)) return undefined;
    const ids = idsOf(use).filter(([field]) =>
      /(?:id|key|number|name|email|sku|slug|code|channel|号)s?$/i.test(field),
    );
    const said = idsOf(use).filter(
      ([, value]) =>
        mentions(line, value) && (/\d/.test(value) || ids.some((it) => it[1] === value)),
    );
    const meant = ids.filter(([field]) =>
      line.toLowerCase().includes(field.replace(/_?id$/i, '').toLowerCase() || field),
    );
    const [only, other] =
      said.length > 0
        ? said.slice(-1)
        : meant.length > 0 || use.args.length > 1
          ? meant
          : idsOf(use);
    return other ? undefined : only?.[1];
  },
  needs: (use, name) => idsOf(use).some(([, value]) => value === name),
  asks: (use) => /exist|check|search|find|list|status|poll|wait|lookup/i.test(use.name),
  repairs: (use, name) => creates(use) && use.args.includes(name),
  excuses: (use) => waits(use) || creates(use),
  starts: creates,
};
