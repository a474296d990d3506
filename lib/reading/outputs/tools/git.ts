import type { Family } from '../receipt.ts';

export const git: Family = {
  commands: {
    commit:
      /(?:git (?:commit|cherry-pick|revert|am|(?:rebase|merge) --continue)|jj (?:commit|describe))/,
    push: /(?:git (?:subtree )?push|jj git push|gt submit)/,
    merge: /git (?:merge(?! --abort)|pull)/,
  },
  inert: /git/,
  lines: [
    { kind: 'commit', says: 'ok', pattern: /\[[^\]\n]{1,200} ([\da-f]{7,40})\] / },
    {
      kind: 'commit',
      says: 'failed',
      pattern:
        /(?:fatal: failed to write commit|husky - .{1,40} (?:failed|exited)|Author identity unknown|Aborting commit)/,
    },
    {
      kind: 'push',
      says: 'failed',
      pattern: /(?:! \[(?:remote )?rejected\]|error: failed to push)/,
    },
    // A fetch lists its refs in the same way, under "From".
    {
      kind: 'push',
      says: 'ok',
      pattern:
        /To \S{1,300}\r?\n +[+*-]? ?(?:[\da-f]{7,40}\.{2,3}([\da-f]{7,40})|\[(?:new|deleted))/,
    },
    {
      kind: 'push',
      says: 'ok',
      pattern:
        /(?:Everything up-to-date|(?:\+ )?[\da-f]{7,40}\.{2,3}([\da-f]{7,40}) +\S{1,200} +-> (?!origin\/|upstream\/))/,
    },
    { kind: 'merge', says: 'ok', pattern: /(?:Merge made by |Fast-forward$|Already up to date)/ },
    { kind: 'merge', says: 'failed', pattern: /Automatic merge failed/ },
  ],
};
