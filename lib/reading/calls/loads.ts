/** One import: where from, and every module and symbol that it names. */
export interface Load {
  source: string;
  names: string[];
}

/** What a piece of code in a call says about its own needs. */
export interface Code {
  loads: Load[];
  /** It does nothing but load and print, so it asks whether something is there. */
  onlyLoads: boolean;
  /** It may swallow an error, so a clean run proves nothing. */
  catchesErrors: boolean;
  /** It may do without what it loads, or look for it elsewhere. */
  hasFallback: boolean;
  sleeps: boolean;
}
