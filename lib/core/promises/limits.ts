/** The limits of the promise rules, each with its reason. A unit ends the name. */
export const limits = {
  /** The latest settled promises, listed in a report. Unkept ones stay among its signals. */
  listedPromises: 200,
  /** The latest calls after a promise that its signal cites. A card shows a few, and the timeline has the rest. */
  citedCalls: 5,
} as const;
