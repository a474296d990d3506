import { isShell } from '../../reading/shell/tools.ts';
import { type Result, resultOf } from '../common/calls.ts';
import { embedded, object, string, stringAt } from '../common/json.ts';
import { callsInScript, unknownPart } from '../common/script.ts';

export interface InnerCall {
  tool: string;
  args: unknown;
  result: Result;
}

/**
 * The calls that an agent made from inside a script, or nothing if this is not such a call.
 * A command whose result the script printed whole gets that result. The others share what else it printed.
 */
export function innerCalls(args: unknown, returned: unknown): InnerCall[] {
  const code = string(embedded(args)?.code);
  if (!code) return [];
  const wrapper = embedded(returned) ?? {};
  const metadata = object(wrapper._programMetadata);
  const written = metadata.toolCallsMade === 0 ? [] : callsInScript(code);
  if (written.length === 0) return [];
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
    const command = string(object(given).command ?? object(given).cmd) ?? '';
    if (!isShell(tool))
      calls.push({ tool, args: given, result: { outcome: 'unknown', output: '' } });
    // A command built from variables is known only by its result.
    else if (!take(command) && command && !(anyShown && command.includes(unknownPart)))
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
