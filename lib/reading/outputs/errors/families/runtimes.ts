import type { Wordings } from '../wording.ts';

/** Agent runtimes, about their own tools. */
export const runtimes: Wordings = {
  tool: [
    /(?:No such tool(?: available)?|[Uu]nknown tool):? NAME/,
    /\b[Tt]ool NAME (?:is |was )?(?:not found|not available|does not exist)/,
    /missing_\w{0,30}api_key|^Error: .{0,40} (?:is|are) not available in /,
  ],
};
