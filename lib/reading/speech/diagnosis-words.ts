/** How one language explains a fault, and says that it stands. Each pattern is for one sentence. */
export interface DiagnosisWords {
  /** Words that every diagnosis or herald has. A message without them is not read further. */
  cue: RegExp;
  /** The words after which the cause is given. */
  states: RegExp;
  /** The words before which the cause is given. */
  concludes: RegExp;
  /** A whole sentence that says that the next one gives the cause. */
  heralds: RegExp;
  /** Before the cause, these make it a question, a condition or something to check. */
  wonders: RegExp;
  /** In place of a cause, these tell the fault's state, deny a cause or name a task. */
  explainsNothing: RegExp;
  /** The start of a sentence that tells what the agent will do. */
  plans: RegExp;
  /** The cause is told as something past, as in a closing summary. */
  recaps: RegExp;
  /** Words by which two tellings of the same cause may differ. */
  filler: RegExp;
  /** One clause of a user's message says that the fault is still there. */
  stands: RegExp;
  /** That clause is a condition or an instruction, and no report. */
  supposes: RegExp;
}
