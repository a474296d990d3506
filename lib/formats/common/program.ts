import { limits as coreLimits } from '../../core/limits.ts';
import { limits as shellLimits } from '../../reading/shell/limits.ts';
import { isShell } from '../../reading/shell/tools.ts';
import { type Result, resultOf } from './calls.ts';
import { closingQuote, embedded, object, string, stringAt } from './json.ts';

export interface InnerCall {
  tool: string;
  args: unknown;
  result: Result;
}

/** The `tools.name({...})` calls in a script, each with its arguments that are plain strings. */
function callsIn(code: string): { tool: string; args: Record<string, string> }[] {
  const calls: { tool: string; args: Record<string, string> }[] = [];
  const constants = new Map<string, string>();
  const token =
    /\\.|\/\/.*|\btools\.(\w+)\(|\b(\w+)["']?\s?([:=])\s*(?:(?=["'`])|(\w+)(?=\s?[,}\n]))|["'`()]/g;
  let depth = 0;
  for (let match = token.exec(code); match; match = token.exec(code)) {
    const [text, tool, name, sign, variable] = match;
    if (tool) {
      calls.push({ tool, args: Object.create(null) });
      depth = 1;
    } else if (name) {
      const value = variable ? constants.get(variable) : stringAt(code, token.lastIndex);
      const args = depth === 1 && sign === ':' ? calls.at(-1)?.args : undefined;
      if (value !== undefined && args) args[name] ??= value;
      if (value !== undefined && sign === '=')
        constants.set(name, value.slice(0, shellLimits.inputChars));
    } else if (text === '(' || text === ')') {
      if (depth > 0) depth += text === '(' ? 1 : -1;
    } else if (text.length === 1) {
      const close = closingQuote(code, match.index);
      // A quoted key is read as a name. A quote that its line does not close is inside a regular expression.
      const inside = code.slice(match.index + 1, close);
      if (
        !(code[close + 1] === ':' && /^\w+$/.test(inside)) &&
        (text === '`' || !inside.includes('\n'))
      )
        token.lastIndex = close + 1;
    }
  }
  return calls;
}

/**
 * The calls that an agent made from inside a script, or nothing if this is not such a call.
 * A command whose result the script printed whole gets that result. The others share what else it printed.
 */
export function innerCalls(args: unknown, returned: unknown): InnerCall[] {
  const code = string(embedded(args)?.code);
  const written = code?.includes('tools.') ? callsIn(code) : [];
  if (written.length === 0 || written.length > coreLimits.runningActions) return [];
  const wrapper = embedded(returned) ?? {};
  const metadata = object(wrapper._programMetadata);
  if (metadata.toolCallsMade === 0) return [];
  const cutText =
    typeof returned === 'string' && returned.startsWith('{"text":"')
      ? stringAt(returned, 8)
      : undefined;
  const printed = string(metadata.output ?? wrapper.text) ?? cutText ?? resultOf(returned).output;

  const shown = new Map<string, Result[]>();
  const rest: string[] = [];
  for (const line of printed.split('\n')) {
    const at = line.indexOf('{"stdout":"');
    const fields = at < 0 ? undefined : embedded(line.slice(at));
    const command = string(fields?.command);
    if (command && !shown.has(command)) shown.set(command, []);
    if (command) shown.get(command)?.push(resultOf(fields));
    else rest.push(at < 0 ? line : resultOf(line.slice(at)).output);
  }

  const calls: InnerCall[] = [];
  const unshown: string[] = [];
  const take = (command: string) => {
    for (const result of shown.get(command) ?? [])
      calls.push({ tool: 'bash', args: { command }, result });
    return shown.delete(command);
  };
  const anyShown = shown.size > 0;
  for (const { tool, args: given } of written) {
    const command = given.command ?? given.cmd ?? '';
    if (!isShell(tool))
      calls.push({ tool, args: given, result: { outcome: 'unknown', output: '' } });
    // A command built from variables is known only by its result.
    else if (!take(command) && command && !(anyShown && command.includes('${')))
      unshown.push(command);
  }
  const sharer = calls.findLast(({ tool }) => !isShell(tool));
  for (const command of shown.keys()) take(command);
  const result: Result = { outcome: 'unknown', output: rest.join('\n').trim() };
  if (unshown.length > 0)
    calls.push({ tool: 'bash', args: { command: unshown.join('\n') }, result });
  else if (sharer) sharer.result = result;
  return calls;
}
