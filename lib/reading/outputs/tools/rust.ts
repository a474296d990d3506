import type { Family } from '../receipt.ts';

export const rust: Family = {
  commands: {
    tests: /cargo (?:\+\S+ )?(?:test|t|nextest)/,
    build: /(?:cargo (?:\+\S+ )?(?:build|b|check|c)|rustc)/,
    lint: /cargo (?:\+\S+ )?clippy/,
    format: /(?:cargo (?:\+\S+ )?fmt|rustfmt)/,
  },
  inert: /cargo (?:add|remove|update|tree|metadata|clean|fetch)/,
  lines: [
    // One for each target, and the last is often all zeros.
    { kind: 'tests', says: 'tally', pattern: /test result: (?:ok|FAILED)\. / },
    { kind: 'tests', says: 'tally', pattern: /Summary \[.{1,20}\] \d+ tests? run: / },
    { kind: 'tests', says: 'detail', pattern: /test \S{1,300} \.\.\. FAILED/ },
    { says: 'detail', pattern: /error\[E\d+\]/ },
    { says: 'failed', pattern: /error: (?:could not compile|test failed)/ },
    { says: 'ok', pattern: /Finished .{1,80} target\(s\) in / },
  ],
};
