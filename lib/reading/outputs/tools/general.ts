import type { Family } from '../receipt.ts';

/** Tools of no one language, and the shapes that most tools' output has. */
export const general: Family = {
  commands: {
    tests:
      /(?:phpunit|pest|ctest|bats|(?:mix|flutter|dart|dbt|bazel|zig build) test|(?:php )?artisan test)/,
    build:
      /(?:gcc|g\+\+|clang\+{0,2}|ninja|cmake --build|(?:docker|docker compose|podman|bazel|flutter|zig) build)/,
    lint: /(?:shellcheck|yamllint|actionlint|hadolint|phpstan|(?:flutter|dart) analyze|[\w-]{0,30}lint)/,
  },
  inert:
    /(?:cp|mv|ln|mktemp|read|open|kill|pkill|shasum|brew|apt(?:-get)?|docker (?!run|exec|compose)\S+|(?:Get|Select|Where|Format|Sort|Measure|Test)-\w+)/,
  taskRunners: /(?:make|just|task|mise|composer|moon)/,
  lines: [
    { kind: 'tests', says: 'detail', pattern: /FAIL(?:ED)?(?::? +|\t)(?!to\b|\()\S/ },
    { kind: 'tests', says: 'failed', pattern: /FAIL\r?$/ },
    // "3 failed, 20 passed in 1.2s", "TOTAL: 40/45 passed", "Passed: 7, Failed: 1".
    {
      kind: 'tests',
      says: 'tally',
      pattern:
        /[^\w\n]{0,80}(?:[A-Za-z ]{1,20}: +)?(?:\d+ tests?, )?\d+(?:\/\d+)? (?:tests? )?(?:passed|failed|passing|failing)\b/,
    },
    {
      kind: 'tests',
      says: 'tally',
      pattern: /(?:Tests: \d+, Assertions|OK \(\d+ tests?|(?:Done\. )?(?:PASS=|Passed: +)\d)/,
    },
    { says: 'detail', pattern: /\S{1,300}:\d+(?::\d+)?:? (?:- )?(?:fatal )?error\b/ },
    {
      says: 'failed',
      pattern:
        /(?:Found [1-9]\d* errors?|make(?:\[\d+\])?: \*\*\* |ERROR task failed|error: Recipe )/,
    },
  ],
};
