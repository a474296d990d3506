import type { Wordings } from '../wording.ts';

/** Interpreters and compilers, about what code imports or calls. */
export const languages: Wordings = {
  module: [
    /No module named NAME/,
    /Cannot find (?:module|package) (?!['"]\/)NAME/,
    /there is no package called NAME|不存在叫NAME这个名字的程[辑序]包/,
    /(?:no required module provides package|cannot find package|cannot load such file --) NAME/,
    /package NAME (?:is not in (?:std|GOROOT)|does not exist)/,
    /(?:can't find crate for|unresolved import|unresolved module or unlinked crate) NAME/,
    /(?:ClassNotFoundException:|Could not find or load main class) NAME/,
  ],
  symbol: [
    /cannot import name NAME/,
    /module \S{1,100} has no attribute NAME/,
    /(?:does not provide an export named|could not find function|undefined reference to|: undefined:) NAME/,
    /cannot find (?:function|type|macro) NAME in /,
    /^symbol: +(?:class|method) NAME/,
  ],
};
