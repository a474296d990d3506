/** The limits of reading, each with its reason. A unit ends the name. */
export const limits = {
  /** Lines of one output that are compared with the error patterns, and how much of each. */
  errorLineChars: 400,
  /** Tool names whose class a process remembers. */
  toolNames: 10_000,
} as const;
