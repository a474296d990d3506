const shellTool =
  /(?:^|[_.:/-])(?:(?:ba|z)?sh|shell|powershell|terminal|exec|cmd|(?:run|exec|execute|bash|shell|terminal)_?(?:shell_?|terminal_?|bash_?)?(?:command|cmd)s?|run_?(?:shell|bash)|execute_?(?:shell|bash))(?:_?tool)?$/i;

/** Whether the tool's input is a command line. */
export const isShell = (tool: string): boolean => shellTool.test(tool);
