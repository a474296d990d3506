import type { Family } from '../receipt.ts';

/** The command lines of GitHub and GitLab. */
export const github: Family = {
  commands: {
    'pull-request': /(?:gh pr|glab mr) create/,
    issue: /(?:gh|glab) issue create/,
    comment:
      /(?:gh|glab) (?:pr|mr|issue) (?:comment|review|note|close(?= .{0,80}(?:-c|--comment) ))/,
    merge: /(?:gh pr|glab mr) merge/,
    release: /(?:gh|glab) release create/,
  },
  inert: /(?:gh|glab) (?:pr|mr|issue|release|run|repo|auth|search|label)/,
  lines: [
    {
      kind: 'pull-request',
      says: 'ok',
      pattern: /a pull request for branch .{1,300} already exists/,
    },
    // An address on a line of its own is also what `gh pr view` prints, so it has no kind.
    {
      says: 'ok',
      pattern: /https:\/\/\S{1,300}\/(?:pull|issues|merge_requests)\/(\d+)(?:#\S+)?\r?$/,
    },
    {
      says: 'failed',
      pattern:
        /(?:GraphQL: |HTTP [45]\d\d: |gh: .{1,200}\(HTTP [45]|error connecting to |pull request create failed|aborted: you must first push|X Pull request .{1,100} not mergeable|To get started with GitHub CLI)/,
    },
  ],
};
