import type { Wordings } from '../wording.ts';

/** Git, in English and Chinese. */
export const git: Wordings = {
  ref: [
    /pathspec NAME did not match any file\(s\) known to git/,
    /ambiguous argument NAME: unknown revision/,
    /(?:couldn't find remote ref|invalid reference:|invalid upstream|bad (?:revision|object)|[Nn]ot a valid object name:?|invalid object name) NAME/,
    /(?:src refspec|[Bb]ranch|tag) NAME (?:does not match any|not found)/,
    /NAME (?:does not appear to be a git repository|- not something we can merge)/,
    /路径规格 NAME 未匹配任何|无法找到远程引用 NAME/,
  ],
  path: [[/not a git repository \(or any|不是 ?(?:一个 )?[Gg]it 仓库/, '.git']],
};
