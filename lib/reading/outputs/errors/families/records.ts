import type { Wordings } from '../wording.ts';

/** Business tools, about a record. The call says which one. */
export const records: Wordings = {
  id: [
    /not[ _]found|Not ?Found|(?:does not|doesn't) exist|[Nn]o (?:such |[\w ]{1,30} found (?:with|for) )|(?:[Cc]ould|[Cc]an) ?(?:not|n't) find|[Uu]nknown |不存在|未找到|找不到/,
  ],
};
