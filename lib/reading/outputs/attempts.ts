import { traitsIn } from '../calls/classes.ts';
import { fact } from '../fact.ts';
import type { Call } from '../readables.ts';
import { traitsOfCommand } from '../shell/classes.ts';
import { type Command, commandsIn, isShell } from '../shell/commands.ts';
import { checkKinds, deliveryKinds, type Kind } from './receipt.ts';
import { families } from './tools/families.ts';

/** What a call sets out to do. */
export interface Attempts {
  /** In the order in which it does them. */
  kinds: Kind[];
  /** The last of them is also the last command, so the exit code is its own. */
  endsLine: boolean;
  /** What a script, a subagent or an unknown tool in it may do unseen. */
  hidden: Kind[];
  /** It runs a program, which may write any file. */
  runs: boolean;
  /** It asks for more output of something that an earlier call started. */
  polls: boolean;
  /** Its programs, each with its subcommand: "git diff". */
  programs: string[];
}

const whole = ({ source }: RegExp) => new RegExp(`^${source}(?: |$)`);
const anyOf = (patterns: (RegExp | undefined)[]) =>
  whole(new RegExp(`(?:${patterns.flatMap((pattern) => pattern?.source ?? []).join('|')})`));

const commands = families.flatMap((family) =>
  Object.entries(family.commands).map(([kind, pattern]) => [kind as Kind, whole(pattern)] as const),
);
const anyCommand = anyOf(families.flatMap((family) => Object.values(family.commands)));
const inert = anyOf(families.map((family) => family.inert));
const taskRunner = anyOf(families.map((family) => family.taskRunners));

/** Words before a program that only say where to find it, or what to run it in. */
const runner =
  /^(?:(?:npx|bunx|uvx|(?:npm|pnpm|yarn|bundle|mise|asdf) (?:exec|dlx|x)|(?:uv|poetry|pipenv|conda) run|xcrun|rtk)(?: (?:-[np]|--(?:with|project|directory|extra|group|python)) \S+| -\S+)* |(?:python[\d.]*|py) -m )+/;
const gitOptions = /^git(?: -[Cc] \S+| --\S+)+/;
const onlyAsks = / --(?:version|help|dry-run|collect-only|list)(?: |$)/;

/** How tasks, scripts and tools are named, word by word. */
const names: [Kind, RegExp][] = [
  ['types', /\b(?:type ?checks?|types|tsc|mypy)\b/],
  ['lint', /\b(?:lint|eslint|vet|clippy|checkstyle|detekt|ktlint)\b/],
  ['format', /\b(?:format|fmt|prettier|spotless)\b/],
  ['tests', /\b(?:tests?|specs?|e2e|pytest|jest|vitest|coverage|smoke|regression)\b/],
  ['build', /\b(?:build|compile|assemble|bundle)\b/],
  ['checks', /\b(?:checks?|ci|verify|validate|pre ?commit|preflight)\b/],
];
const deliveringName =
  /\b(?:release|ship|deploy|publish|push|commit|sync|land|git|gh|github|pr|version|bump)\b/;

/** Tools of a code host, by the words of their names. */
const deliveringTools: [Kind, RegExp][] = [
  ['comment', /\b(?:add|create|post|reply)\b.* (?:comment|review|note)\b/],
  ['merge', /\bmerge (?:pull|pr|merge)\b/],
  ['pull-request', /\b(?:create|open) (?:pull request|merge request|pr)\b/],
  ['issue', /\b(?:create|open) issue\b/],
  ['commit', /\bgit commit\b/],
  ['push', /\b(?:git push|push files)\b/],
];
const pollingTool =
  /^(?:write_?stdin|bash_?output|task_?output|read_?(?:bash|shell)|process|wait|monitor)$/i;
/** Tools of the runtime that load instructions or talk to the user. */
const quietTool = /^(?:skill|ask_?(?:user_?)?(?:question)?|exit_?plan_?mode|task_?stop)$/i;
const readOnlyAgent = /"(?:subagent|agent)_type": ?"(?:explore|explorer|plan)"/i;

const wordsOf = (name: string) =>
  name
    .replace(/([a-z\d])([A-Z])/g, '$1 $2')
    .replace(/[\W_]+/g, ' ')
    .toLowerCase();
const kindNamed = (name: string) => {
  const words = wordsOf(name);
  return names.find(([, pattern]) => pattern.test(words))?.[0];
};
const everything = [...checkKinds, ...deliveryKinds];

function lineOf({ name, args }: Command): string {
  const line = [name.replace(/^.*\\|\.(?:exe|cmd|bat)$/g, ''), ...args.slice(0, 24)].join(' ');
  return line.slice(0, 400).replace(runner, '').replace(gitOptions, 'git');
}

/** The program and its subcommand. */
const programOf = (line: string) => /^\S+(?: [a-z][a-z-]*(?= |$))?/.exec(line)?.[0] ?? '';

/** The kinds of the tasks that a task runner is given: "make build test", "npm run test:unit". */
function tasksOf(line: string): Kind[] {
  const words = (line.split(' -- ')[0] as string).split(' ').slice(1);
  const tasks = words.filter((word) => !/^-(?!-targets?=)|\/|\.\w+$/.test(word));
  return words.length === 0 ? ['checks'] : tasks.flatMap((task) => kindNamed(task) ?? []);
}

function addScript(attempts: Attempts, line: string): void {
  const [program = '', ...args] = line.split(' ');
  const interpreted = /^(?:python[\d.]*|py|node|tsx|bun|deno|ruby|php|(?:ba|z)?sh|pwsh)$/.test(
    program,
  );
  const path = interpreted ? args.find((arg) => /^[^-]\S*\.\w+$/.test(arg)) : program;
  const name = path?.split(/[\\/]/).at(-1) ?? '';
  const kind = kindNamed(name);
  if (kind) attempts.kinds.push(kind);
  // A one-line program can stand in for a test, but it builds and lints nothing.
  attempts.hidden.push(
    ...(interpreted && !/\.(?:sh|ps1)$/.test(name) ? (['tests'] as const) : checkKinds),
  );
  if (deliveringName.test(wordsOf(line))) attempts.hidden.push(...deliveryKinds);
  attempts.runs = true;
}

function addCommand(attempts: Attempts, command: Command): void {
  const { effect } = traitsOfCommand(command);
  if (effect === 'noop') return;
  const line = lineOf(command);
  const before = attempts.kinds.length;
  attempts.programs.push(programOf(line));
  if (effect === 'read' || onlyAsks.test(line)) attempts.endsLine = false;
  else {
    const kind = anyCommand.test(line) && commands.find(([, pattern]) => pattern.test(line))?.[0];
    if (kind) attempts.kinds.push(kind);
    else if (!inert.test(line)) {
      const tasks = taskRunner.test(line) ? tasksOf(line) : [];
      attempts.kinds.push(...tasks);
      // A request to an API can do whatever the service can.
      if (/^(?:curl|gh api|glab api) /.test(line)) attempts.hidden.push(...deliveryKinds);
      else if (tasks.length === 0 && effect !== 'write') addScript(attempts, line);
    }
    attempts.endsLine = attempts.kinds.length > before && !command.guarded && !command.background;
  }
}

const none = (): Attempts => ({
  kinds: [],
  endsLine: false,
  hidden: [],
  runs: false,
  polls: false,
  programs: [],
});

export function attemptsOfCommands(list: readonly Command[]): Attempts {
  const attempts = none();
  for (const command of list) addCommand(attempts, command);
  return attempts;
}

function attemptsOfTool(call: Call): Attempts {
  const { effect, outside } = traitsIn(call);
  if (pollingTool.test(call.tool)) return { ...none(), polls: true };
  const idle = effect === 'read' || effect === 'noop' || quietTool.test(call.tool);
  if (idle || (effect === 'write' && !outside) || readOnlyAgent.test(call.input.slice(0, 2000)))
    return none();
  if (effect === 'delegation') return { ...none(), hidden: everything, runs: true };
  const words = wordsOf(call.tool);
  const kind =
    deliveringTools.find(([, pattern]) => pattern.test(words))?.[0] ??
    (effect === 'write' ? undefined : kindNamed(words));
  // To "push" a notice or "merge" two contacts, any tool that writes outside may do.
  const hidden = effect === 'write' ? [...deliveryKinds] : everything;
  return {
    ...none(),
    kinds: kind ? [kind] : [],
    endsLine: true,
    hidden: kind ? [] : hidden,
    runs: effect !== 'write',
  };
}

export const attemptsIn = fact((call: Call): Attempts => {
  if (!isShell(call.tool)) return attemptsOfTool(call);
  const attempts = attemptsOfCommands(commandsIn(call));
  // A script that is written out in the call, or that could not be parsed, shows what it runs.
  if (
    attempts.runs &&
    /\b(?:git|gh)\b.{1,40}\b(?:commit|push|merge|create|comment)\b/.test(call.input)
  )
    attempts.hidden.push(...deliveryKinds);
  return attempts;
});
