/** The limits of reading a shell line, each with its reason. A unit ends the name. */
export const limits = {
  /** The input of a running call, held until its result arrives. */
  inputChars: 16 * 1024,
  /** Simple commands read from one shell line. Agents' longest lines hold a few dozen. */
  shellCommands: 200,
  /** Levels of shell syntax that are followed; one `bash -c` or `$(…)` takes about six. */
  shellDepth: 48,
  /** Redirections read from one command, since each command inside it inherits them. */
  shellRedirects: 16,
  /** Arguments read from a call to a tool that is not a shell. */
  toolFields: 64,
  /** Tool names whose class a process remembers. */
  toolNames: 10_000,
} as const;
