import type { Wordings } from '../wording.ts';

/** Command-line parsers, about an option or a subcommand. */
export const options: Wordings = {
  flag: [
    /(?:invalid|illegal|unknown|unrecognized) option -- NAME|无效的选项 -- NAME/,
    /(?:[Uu]nrecogni[sz]ed|[Uu]nknown|[Ii]nvalid|[Ii]llegal|[Bb]ad|[Nn]o such) (?:command[- ]line )?(?:option|flag|argument|switch|predicate)s?:? NAME/,
    /(?:unexpected argument|: unrecognized:|flag provided but not defined:|识别的选项|未知的选项) ?NAME/,
    /(?=-)NAME: (?:invalid option|is unknown|unknown option)/,
    /NAME is not a (?:git|docker) command/,
    /(?:[Uu]nknown|[Nn]o such(?: sub)?) ?command:? NAME/,
  ],
};
