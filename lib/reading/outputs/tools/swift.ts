import type { Family } from '../receipt.ts';

export const swift: Family = {
  commands: {
    tests: /(?:swift test|xcodebuild(?: \S+){0,20} test(?:-without-building)?)/,
    build: /(?:swift build|swiftc|xcodebuild(?! -(?:list|version|show)))/,
    lint: /swiftlint/,
    format: /(?:swiftformat|swift-format|swift format)/,
  },
  lines: [
    // XCTest counts each class, then the bundle, then everything.
    { kind: 'tests', says: 'total', pattern: /Executed \d+ tests?, with / },
    {
      kind: 'tests',
      says: 'failed',
      pattern: /(?:\S{1,2} +Test run with \d+ tests?.{0,30} failed|\*\* TEST FAILED)/,
    },
    { kind: 'tests', says: 'tally', pattern: /\S{1,2} +Test run with \d+ tests?.{0,30} passed/ },
    { kind: 'tests', says: 'ok', pattern: /\*\* TEST SUCCEEDED/ },
    { kind: 'tests', says: 'detail', pattern: /Test [Cc]ase '.{1,200}' failed/ },
    { kind: 'build', says: 'ok', pattern: /(?:\*\* BUILD SUCCEEDED|Build complete!)/ },
    { kind: 'build', says: 'failed', pattern: /\*\* BUILD FAILED/ },
    { kind: 'lint', says: 'ok', pattern: /Done linting! Found \d+ violations?, 0 serious/ },
    { kind: 'lint', says: 'failed', pattern: /Done linting! Found / },
  ],
};
