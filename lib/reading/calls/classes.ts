import { fact } from '../fact.ts';
import type { Call } from '../readables.ts';
import type { ReadingRules, ToolClass } from '../rules.ts';
import { combine, lineOf, traitsOfCommand } from '../shell/classes.ts';
import { commandsIn } from '../shell/commands.ts';
import { limits } from '../shell/limits.ts';
import { isShell } from '../shell/tools.ts';
import type { Traits } from './effects.ts';
import { traitsOfTool } from './tools.ts';

/** Whether the text fits a pattern in which `*` stands for anything. Each piece is looked for once, so nothing backtracks. */
function fitsGlob(pattern: string, text: string): boolean {
  const [first = '', ...pieces] = pattern.toLowerCase().split('*');
  const last = pieces.pop();
  if (last === undefined) return text === first;
  if (!text.startsWith(first)) return false;
  let at = first.length;
  for (const piece of pieces) {
    const found = text.indexOf(piece, at);
    if (found < 0) return false;
    at = found + piece.length;
  }
  return text.length - last.length >= at && text.endsWith(last);
}

const userTraits: Record<ToolClass, Traits> = {
  highRisk: { effect: 'write', highRisk: true, namedRisky: true },
  delegation: { effect: 'delegation' },
  outsideWrite: { effect: 'write', outside: true },
  write: { effect: 'write' },
  read: { effect: 'read', remote: true },
  noop: { effect: 'noop' },
};

/** The user's classes for something that goes by these names, from the most specific level that gives any. */
function overridden(rules: ReadingRules, names: () => string[]): Traits | undefined {
  for (const { tools } of rules.levels) {
    if (!tools) continue;
    const texts = names().map((name) => name.toLowerCase());
    const matching = (Object.keys(userTraits) as ToolClass[]).filter((name) =>
      tools[name]?.some((pattern) => texts.some((text) => fitsGlob(pattern, text))),
    );
    if (matching.length > 0) return matching.map((name) => userTraits[name]).reduce(combine);
  }
  return undefined;
}

/** Calling something high-risk does not stop it from being an outside write. */
const withOverride = (traits: Traits, user: Traits | undefined): Traits =>
  user?.highRisk ? { ...user, outside: user.outside || traits.outside } : (user ?? traits);

const byName = new Map<string, (input: string) => Traits>();

function classifierOf(tool: string) {
  const known = byName.get(tool);
  if (known) return known;
  if (byName.size >= limits.toolNames) byName.clear();
  const classify = traitsOfTool(tool);
  byName.set(tool, classify);
  return classify;
}

/** What a call does: by the user's patterns, or else by its tool's name or, for a shell, its commands. */
export const traitsIn = fact((call: Call): Traits => {
  const { rules, tool, input } = call;
  const ofTool = overridden(rules, () => [tool]);
  if (!isShell(tool)) return withOverride(classifierOf(tool)(input), ofTool);
  let traits: Traits = { effect: input.trim() ? 'noop' : 'read' };
  for (const command of commandsIn(call)) {
    const user = overridden(rules, () => [
      command.name,
      command.program,
      lineOf(command),
      lineOf({ ...command, name: command.program }),
    ]);
    traits = combine(traits, withOverride(traitsOfCommand(command), user));
  }
  return withOverride(traits, ofTool);
});

/** Whether a call to this tool can be a delegation. Asking this first spares reading most calls. */
export const mayDelegate = ({ levels }: ReadingRules, tool: string): boolean =>
  levels.some(({ tools }) => tools?.delegation) ||
  (!isShell(tool) && classifierOf(tool)('').effect === 'delegation');
