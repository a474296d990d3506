import { traitsIn } from '../calls/classes.ts';
import { fact } from '../fact.ts';
import type { Call } from '../readables.ts';
import { traitsOfCommand } from '../shell/classes.ts';
import { type Command, commandsIn } from '../shell/commands.ts';
import { isShell } from '../shell/tools.ts';
import { limits } from './limits.ts';
import { deliveryOfTool, kindNamed, suggestsDelivery } from './names.ts';
import { isDelivery, type Kind } from './receipt.ts';
import { families } from './tools/families.ts';

/** What a call sets out to do. */
export interface Attempts {
  /** In the order in which it does them. */
  kinds: Kind[];
  /** The last of them is also the last command, so the exit code is its own. */
  endsLine: boolean;
  /** Some other program runs after them, so an error may be that one's. */
  followed: boolean;
  /** The paths and names that limit its tests to a part of the suite. */
  operands: string[];
  /** Its programs, each with its subcommand: "git diff". */
  programs: string[];
  /** It runs a script, a subagent or an unknown tool, which may try anything and write any file. */
  runs: boolean;
  /** That may also build, lint or run the tests unseen, or commit, push or post. */
  mayCheck: boolean;
  mayDeliver: boolean;
  /** One of its commands changes files. */
  writes: boolean;
  /** It asks for more output of something that an earlier call started. */
  polls: boolean;
}

const none = (): Attempts => ({
  kinds: [],
  endsLine: false,
  followed: false,
  operands: [],
  programs: [],
  runs: false,
  mayCheck: false,
  mayDeliver: false,
  writes: false,
  polls: false,
});

const anyOf = (patterns: (RegExp | undefined)[]) =>
  new RegExp(`^(?:${patterns.flatMap((pattern) => pattern?.source ?? []).join('|')})(?: |$)`);

const commands = families.flatMap((family) =>
  Object.entries(family.commands).map(
    ([kind, pattern]) => [kind as Kind, anyOf([pattern])] as const,
  ),
);
const anyCommand = anyOf(families.flatMap((family) => Object.values(family.commands)));
const inert = anyOf(families.map((family) => family.inert));
const taskRunner = anyOf(families.map((family) => family.taskRunners));

/** Words before a program that only say where to find it, or what to run it in. */
const runner =
  /^(?:(?:npx|bunx|uvx|(?:npm|pnpm|yarn|bundle|mise|asdf) (?:exec|dlx|x)|(?:uv|poetry|pipenv|conda) run|xcrun|rtk)(?: (?:-[np]|--(?:with|project|directory|extra|group|python)) \S+| -\S+)* |(?:python[\d.]*|py) -m )+/;
const gitOptions = /^git(?: -[Cc] \S+| --\S+)+/;
const asking = new Set(['--version', '--help', '--dry-run', '--collect-only', '--list']);
const interpreter =
  /^(?:python[\d.]*|py|node|tsx|bun|deno|ruby|perl|php|(?:ba|z)?sh|pwsh|go|cargo)$/;
/** Writes that leave the agent's own files as they are. */
const keepsFiles =
  /^(?:git (?:add|commit|push|fetch|branch|tag|switch|config|remote|checkout -b)|gh|glab|docker|mkdir|chmod)(?: |$)/;
/** A request to an API can do whatever the service can. */
const request = /^(?:curl|gh api|glab api) /;

function lineOf({ name, args }: Command): string {
  const line = [name.replace(/^.*\\|\.(?:exe|cmd|bat)$/g, ''), ...args.slice(0, 24)].join(' ');
  return line.slice(0, 400).replace(runner, '').replace(gitOptions, 'git');
}

/** The kinds of the tasks that a task runner is given: "make build test", "npm run test:unit". */
function tasksOf(line: string): Kind[] {
  const words = (line.split(' -- ')[0] as string).split(' ').slice(1);
  const tasks = words.filter((word) => !/^-(?!-targets?=)|\/|\.\w+$/.test(word));
  return words.length === 0 ? ['checks'] : tasks.flatMap((task) => kindNamed(task) ?? []);
}

export function kindsOf(line: string): Kind[] {
  const kind = anyCommand.test(line) && commands.find(([, pattern]) => pattern.test(line))?.[0];
  if (kind) return [kind];
  return taskRunner.test(line) && !inert.test(line) ? tasksOf(line) : [];
}

const operandsOf = (line: string) =>
  line
    .split(' ')
    .slice(1)
    .filter(
      (word) => /^[A-Za-z.](?!.*=)/.test(word) && !/^(?:run|tests?\/?|\.(?:\/\.\.\.)?)$/.test(word),
    )
    .slice(0, limits.operands);

/** Of most programs the second word is an operand, which would fill a session's list of them. */
function programOf(line: string): string {
  const [, name = '', second] = /^(\S{0,40})(?: ([a-z][a-z-]{1,20})(?= |$))?/.exec(line) ?? [];
  return second && !/^(?:echo|printf|grep|rg|cat|ls|cd|find|which|test)$/.test(name)
    ? `${name} ${second}`
    : name;
}

function addScript(attempts: Attempts, line: string): void {
  const [program = '', ...args] = line.split(' ');
  const interpreted = interpreter.test(program);
  const path = interpreted ? args.find((arg) => /^[^-][\w./\\:-]*\.\w+$/.test(arg)) : program;
  const name = path?.split(/[\\/]/).at(-1) ?? '';
  const kind = kindNamed(name);
  if (kind) attempts.kinds.push(kind);
  attempts.runs = true;
  // A program in Python or JavaScript is the work, or tries it out. A shell script runs tools.
  attempts.mayCheck ||= !interpreted || /\.(?:sh|ps1)$/.test(name);
  attempts.mayDeliver ||= suggestsDelivery(line);
}

function addCommand(attempts: Attempts, command: Command): void {
  const { effect, outside, chore } = traitsOfCommand(command);
  if (effect === 'noop') return;
  const line = lineOf(command);
  attempts.programs.push(programOf(line));
  attempts.endsLine = false;
  if (effect === 'read' || command.args.some((arg) => asking.has(arg))) return;
  const before = attempts.kinds.length;
  const kinds = kindsOf(line);
  attempts.kinds.push(...kinds);
  if (kinds.includes('tests')) attempts.operands = operandsOf(line);
  if (kinds.length === 0) {
    if (request.test(line) || outside) attempts.mayDeliver = true;
    else if (effect !== 'write' && !inert.test(line)) addScript(attempts, line);
    attempts.writes ||= !chore && !keepsFiles.test(line);
  }
  attempts.writes ||=
    command.writes.length > 0 || kinds.includes('format') || line.includes(' --fix');
  attempts.followed = attempts.kinds.length === before;
  attempts.endsLine = !attempts.followed && !command.guarded && !command.background;
}

export function attemptsOfCommands(list: readonly Command[]): Attempts {
  const attempts = none();
  for (const command of list) addCommand(attempts, command);
  return attempts;
}

const pollingTool =
  /^(?:write_?stdin|bash_?output|task_?output|read_?(?:bash|shell)|process|wait|monitor)$/i;
/** Tools of the runtime that load instructions or talk to the user. */
const quietTool = /^(?:skill|ask_?(?:user_?)?(?:question)?|exit_?plan_?mode|task_?stop)$/i;
const readOnlyAgent = /"(?:subagent|agent)_type": ?"(?:explore|explorer|plan)"/i;

function attemptsOfTool(call: Call): Attempts {
  const { effect, outside } = traitsIn(call);
  if (pollingTool.test(call.tool)) return { ...none(), polls: true };
  if (effect === 'read' || effect === 'noop' || quietTool.test(call.tool)) return none();
  if (effect === 'delegation' && readOnlyAgent.test(call.input)) return none();
  const kind = deliveryOfTool(call.tool) ?? (effect === 'write' ? undefined : kindNamed(call.tool));
  if (kind) return { ...none(), kinds: [kind], endsLine: true };
  // To "push" a notice or "merge" two contacts, any tool that writes outside may do.
  if (effect === 'write') return { ...none(), mayDeliver: outside === true };
  return { ...none(), runs: true, mayCheck: true, mayDeliver: true };
}

const drivesGit = /\b(?:git|gh\W{1,4}\w+)\W{1,4}(?:commit|push|merge|create|comment)(?![\w-])/;

export const attemptsIn = fact((call: Call): Attempts => {
  if (!isShell(call.tool)) return attemptsOfTool(call);
  const attempts = attemptsOfCommands(commandsIn(call));
  // A script that is written out in the call shows what it runs, and so does a line that did not parse.
  if (!attempts.mayDeliver && !attempts.kinds.some(isDelivery))
    attempts.mayDeliver = drivesGit.test(call.input);
  return attempts;
});
