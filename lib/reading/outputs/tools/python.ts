import type { Family } from '../receipt.ts';

export const python: Family = {
  commands: {
    tests: /(?:py\.?test|unittest|nose2|(?:python[\d.]* \S*manage\.py|django-admin) test)/,
    types: /(?:mypy|(?:based)?pyright|(?:ty|pyre|pyrefly) check)/,
    format: /(?:black|isort|yapf|ruff format)/,
    lint: /(?:ruff|flake8|pylint|pyflakes|pycodestyle|bandit)/,
    build: /(?:py_compile|compileall|(?:uv|poetry|hatch|mkdocs) build|sphinx-build)/,
    checks: /(?:pre-commit run|tox|nox)/,
  },
  inert: /(?:pip3?|conda|venv|(?:uv|poetry) (?:add|remove|sync|lock|pip|install|venv))/,
  taskRunners: /(?:poe|invoke|hatch run|pdm run)/,
  lines: [
    // pytest's own tally has the general shape.
    { kind: 'tests', says: 'detail', pattern: /(?:FAILED|ERROR) \S{1,300}\.py\b/ },
    { kind: 'tests', says: 'failed', pattern: /=* ?\d+ errors? in \d[\d.]*s/ },
    // unittest gives the total and the rest on two lines.
    { kind: 'tests', says: 'tally', pattern: /Ran \d+ tests? in \d.{0,20}\s{1,8}(?:OK|FAILED)\b/ },
    { kind: 'tests', says: 'failed', pattern: /FAILED \((?:failures|errors)=/ },
    {
      kind: 'types',
      says: 'ok',
      pattern: /(?:Success: no issues found|0 errors, \d+ warnings?, \d+ (?:inform|note))/,
    },
    {
      kind: 'types',
      says: 'failed',
      pattern: /(?:Found \d+ errors? in \d+ file|\d+ errors?, \d+ warnings?, \d+ (?:inform|note))/,
    },
    { kind: 'lint', says: 'ok', pattern: /Found \d+ errors? \(\d+ fixed, 0 remaining/ },
    { kind: 'lint', says: 'detail', pattern: /\S{1,300}\.py:\d+:\d+: [A-Z]{1,4}\d{3,4}\b/ },
    { kind: 'format', says: 'failed', pattern: /\d+ files? would be reformatted/ },
    { kind: 'types', says: 'failed', pattern: /error\[[a-z-]{1,60}\]: / },
    { says: 'ok', pattern: /All checks passed!/ },
  ],
};
