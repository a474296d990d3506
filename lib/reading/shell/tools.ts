import { limits } from './limits.ts';

const shellTool =
  /(?:^|[_.:/-])(?:(?:ba|z)?sh|shell|powershell|terminal|exec|cmd|(?:run|exec|execute|bash|shell|terminal)_?(?:shell_?|terminal_?|bash_?)?(?:command|cmd)s?|run_?(?:shell|bash)|execute_?(?:shell|bash))(?:_?tool)?$/i;

const known = new Map<string, boolean>();

/** Whether the tool's input is a command line. */
export function isShell(tool: string): boolean {
  let answer = known.get(tool);
  if (answer === undefined) {
    if (known.size >= limits.toolNames) known.clear();
    answer = shellTool.test(tool);
    known.set(tool, answer);
  }
  return answer;
}
