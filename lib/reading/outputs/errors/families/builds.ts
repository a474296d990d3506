import type { Wordings } from '../wording.ts';

/** Build tools, C compilers and linkers. */
export const builds: Wordings = {
  target: [
    /No rule to make target NAME\.\s+Stop/,
    /Missing script: NAME/,
    /Task NAME not found in (?:root )?project/,
  ],
  library: [
    /error while loading shared libraries: NAME:/,
    /(?:ImportError|OSError): NAME: cannot open shared object/,
    /fatal error: NAME(?:: No such file|(?<=') file not found)/,
    /ld: cannot find NAME/,
  ],
};
