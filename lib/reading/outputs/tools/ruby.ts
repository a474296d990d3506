import type { Family } from '../receipt.ts';

export const ruby: Family = {
  commands: {
    tests: /(?:rspec|cucumber|rails test\S*|ruby(?: -\S+)* \S*_(?:test|spec)\.rb)/,
    lint: /(?:rubocop|standardrb|brakeman)/,
    types: /(?:srb tc|steep check)/,
  },
  inert: /(?:bundle (?:install|add|update)|gem (?:install|list))/,
  taskRunners: /rake/,
  lines: [
    { kind: 'tests', says: 'tally', pattern: /\d+ examples?, \d+ failures?/ },
    { kind: 'tests', says: 'tally', pattern: /\d+ (?:runs|tests), \d+ assertions, / },
    { kind: 'tests', says: 'detail', pattern: /rspec \.\/\S{1,300} # / },
    { kind: 'lint', says: 'ok', pattern: /\d+ files? inspected, no offenses/ },
    // With `-a` the line goes on to say how many were corrected, and the exit code decides.
    {
      kind: 'lint',
      says: 'failed',
      pattern: /\d+ files? inspected, \d+ offenses? detected(?!.{1,30} corrected)/,
    },
  ],
};
