import type { Family } from '../receipt.ts';

export const dotnet: Family = {
  commands: {
    tests: /dotnet (?:test|vstest)/,
    build: /(?:dotnet (?:build|publish|pack|msbuild)|msbuild)/,
    format: /dotnet (?:format|csharpier)/,
  },
  inert: /dotnet (?:restore|add|list|clean|new)/,
  lines: [
    {
      kind: 'tests',
      says: 'tally',
      pattern: /(?:(?:Passed|Failed)! +- Failed:|Test summary: total:) /,
    },
    { kind: 'tests', says: 'detail', pattern: /Failed \S{1,300} \[[<\d]/ },
    { kind: 'build', says: 'detail', pattern: /\S{1,300} ?: error (?:CS|FS|BC|MSB|NU|NETSDK)\d+/ },
    { kind: 'build', says: 'ok', pattern: /Build succeeded\b/ },
    { kind: 'build', says: 'failed', pattern: /Build (?:FAILED|failed with \d)/ },
  ],
};
