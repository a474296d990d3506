import type { Wordings } from '../wording.ts';

/** Any program or tool, about a file or a folder. */
export const files: Wordings = {
  path: [
    /(?:ENOENT|ENOTDIR): [a-z ]{1,30}, \w{1,12} '(?<name>[^']{1,200})'/,
    /(?:No such file or directory|没有那个文件或目录): ['"](?<name>[^'"]{1,200})['"]/,
    /['‘"](?<name>[^'‘’"]{1,200})['’"](?: for \w{1,10})?[:：] ?(?:\[Errno 2\] )?(?:No such file|没有那个文件)/,
    /(?:: no such file or directory:|can't cd to) NAME/,
    /NAME(?: for reading)?(?:[:：] ?| \()(?:[Nn]o such file|Not a directory|没有那个文件|Cannot open: No such)/,
    /sh: (?:\d{1,6}: )?(?:\.: )?(?=\S{0,200}\/)NAME: not found/,
    /(?:Cannot find (?:path|module)|找不到路径|[Cc]annot open file|(?:ile|irectory|ath) (?:does not exist|not found)(?::| at)) ?NAME/,
    /(?:[Tt]he path|[Ff]ile|[Dd]irectory|[Pp]ath) NAME (?:does not exist|not found)/,
    /(?:[Ff]ile|[Pp]ath|[Dd]irectory) (?:does not exist|[Nn]ot [Ff]ound)|[Nn]o such file|文件不存在|找不到文件/,
  ],
};
