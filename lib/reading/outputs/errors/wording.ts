import type { KindName } from '../../premises/kind.ts';

/**
 * How a tool says that something is not there: a pattern for one line of its output, or a pattern
 * and the name that it implies. NAME stands for the thing, quoted or not. Where a pattern gives no
 * name, the kind takes it from the call.
 */
export type Wording = RegExp | [RegExp, string];

/** The wordings of one family of tools, by the kind of thing that is missing. */
export type Wordings = Partial<Record<KindName, Wording[]>>;
