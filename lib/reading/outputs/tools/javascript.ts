import type { Family } from '../receipt.ts';

export const javascript: Family = {
  commands: {
    tests:
      /(?:jest|vitest|mocha|ava|tap|karma|jasmine|playwright test|cypress run|(?:node|tsx)(?: \S+){0,6} --test|(?:bun|deno|ng|react-scripts) test)/,
    types:
      /(?:(?:vue-tsc|tsc|tsgo)(?: \S+){0,8} --no[Ee]mit|svelte-check|(?:deno|astro|flow) check)/,
    build:
      /(?:tsc|tsgo|vue-tsc|webpack|esbuild|rollup|tsup|(?:vite|vitepress|next|nuxt|astro|ng|parcel|nest) build)/,
    lint: /(?:eslint|oxlint|stylelint|markdownlint\S*|biome (?:check|lint|ci)|(?:next|deno|ng) lint)/,
    format: /(?:prettier|dprint|biome format|deno fmt)/,
  },
  inert:
    /(?:npm|pnpm|yarn|bun) (?:i|install|ci|add|remove|uninstall|update|ls|list|view|info|audit|outdated|why)/,
  taskRunners: /(?:npm|pnpm|yarn|bun(?! \S+\.[cm]?[jt]sx?)|nx|turbo|lerna|deno task)/,
  lines: [
    // Jest and Vitest count files as well as tests.
    { kind: 'tests', says: 'failed', pattern: /Test (?:Files|Suites:) +[1-9]\d* failed/ },
    { kind: 'tests', says: 'nothing', pattern: /Test (?:Files|Suites:) +\d/ },
    { kind: 'tests', says: 'tally', pattern: /Tests:? +\d+ (?:passed|failed|skipped|todo)/ },
    { kind: 'tests', says: 'failed', pattern: /Errors {2,}[1-9]\d* errors?$/ },
    // The test runner of Node.js, as TAP and in its own style.
    { kind: 'tests', says: 'tally', pattern: /[#ℹ] (?:pass|fail|skipped|todo) \d+$/ },
    // Mocha, Bun and Playwright give each count a line.
    { kind: 'tests', says: 'tally', pattern: /\d+ (?:pass|fail|skip|todo|pending)$/ },
    { kind: 'tests', says: 'detail', pattern: /(?:not ok \d+|\(fail\) |● \S.{0,200} › )/ },
    { kind: 'types', says: 'detail', pattern: /(?:\S{1,300}(?::| -) )?error TS\d+/ },
    { kind: 'lint', says: 'failed', pattern: /✖ \d+ problems? \([1-9]/ },
    { kind: 'lint', says: 'ok', pattern: /✖ \d+ problems? \(0 errors/ },
    { kind: 'lint', says: 'detail', pattern: /\d+:\d+ +error {2}/ },
    { kind: 'format', says: 'failed', pattern: /\[warn\] Code style issues/ },
    { kind: 'format', says: 'ok', pattern: /All matched files use Prettier/ },
    {
      kind: 'build',
      says: 'ok',
      pattern: /(?:✓ )?(?:built in \d|Compiled successfully|build complete in)/,
    },
    {
      kind: 'build',
      says: 'failed',
      pattern:
        /(?:[✗x] Build failed|error during build|Failed to compile|webpack .{0,30}with \d+ error)/,
    },
    { says: 'failed', pattern: /(?:error: script "|npm (?:ERR!|error) |ELIFECYCLE|✘ \[ERROR\])/ },
  ],
};
