import type { Wordings } from '../wording.ts';

/** Package managers. */
export const packages: Wordings = {
  package: [
    /(?:No matching distribution found for|Unable to locate package|No match for argument:|无法定位软件包) NAME/,
    /[Pp]ackage NAME (?:has no installation candidate|is not available)/,
    /No package NAME available/,
    /NAME is not in (?:this|the npm) registry/,
    /(?:No matching version found for|No available formula with the name|no matching package named) NAME/,
    /the crate NAME could not be found/,
    /NAME \(no such package\)/,
  ],
};
