import type { Family } from '../receipt.ts';

export const java: Family = {
  commands: {
    build: /(?:javac|kotlinc)/,
    // These Maven phases compile and test on their way.
    checks: /mvnw?(?: \S+){0,8} (?:verify|install|package)/,
  },
  taskRunners: /(?:mvnw?|gradlew?|sbt|ant)/,
  lines: [
    // Surefire counts each class, and then the whole module.
    { kind: 'tests', says: 'nothing', pattern: /Tests run: \d.{1,120}Time elapsed/ },
    { kind: 'tests', says: 'tally', pattern: /Tests run: \d/ },
    { kind: 'tests', says: 'tally', pattern: /\d+ tests? completed, \d/ },
    { kind: 'tests', says: 'detail', pattern: /[\w.$]{1,200} > .{1,200} FAILED$/ },
    {
      kind: 'build',
      says: 'detail',
      pattern:
        /(?:\S{1,300}\.java:(?:\[\d+,\d+\] (?!.*(?:deprecat|unchecked))|\d+: error)|e: \S{1,300}\.kt)/,
    },
    { kind: 'build', says: 'ok', pattern: /BUILD SUCCESS(?:FUL)?\b/ },
    { says: 'failed', pattern: /BUILD FAIL(?:URE|ED)\b/ },
  ],
};
