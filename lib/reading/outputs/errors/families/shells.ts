import type { Wordings } from '../wording.ts';

/** Shells and process launchers, about a program. */
export const shells: Wordings = {
  command: [
    /(?:command not found|Unknown command): NAME/,
    /NAME[:：] ?(?:[Cc]ommand not found|未找到命令|找不到命令)/,
    /(?:sh|exec): (?:(?:line )?\d{1,6}: )?(?:\w{1,8}: )?NAME: not found|: \d{1,6}: NAME: not found/,
    /Command NAME not found/,
    /sh: (?:line \d{1,6}: )?(?=\S{0,100}bin\/)NAME: No such file/,
    /^(?:env|xargs|make(?:\[\d+\])?|nohup|timeout|\/usr\/bin\/env): (?:failed to run command )?NAME: No such file/,
    /NAME (?:is not recognized as (?:an internal|the name|a name)|不是内部或外部命令)|无法将NAME项识别为/,
    /NAME: executable file not found/,
    /\bspawn NAME (?:ENOENT|EACCES)/,
  ],
};
