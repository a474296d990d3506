import type { Family } from '../receipt.ts';

export const go: Family = {
  commands: {
    tests: /(?:go test|gotestsum|ginkgo)/,
    build: /go (?:build|install)/,
    lint: /(?:go vet|golangci-lint run|staticcheck|govulncheck)/,
    format: /(?:go fmt|gofmt|gofumpt|goimports|golangci-lint fmt)/,
  },
  inert: /go (?:get|mod|list|doc|env|version|clean|work)/,
  lines: [
    {
      kind: 'tests',
      says: 'ok',
      pattern: /(?:ok {1,4}\t\S|ok {2,}\S+ +(?:\d|\(cached)|PASS$|--- PASS: )/,
    },
    { kind: 'tests', says: 'detail', pattern: /--- FAIL: / },
    { kind: 'lint', says: 'ok', pattern: /0 issues\.$/ },
    { kind: 'lint', says: 'failed', pattern: /[1-9]\d* issues:$/ },
    { says: 'detail', pattern: /(?:vet: )?\S{1,300}\.go:\d+:\d+: / },
  ],
};
