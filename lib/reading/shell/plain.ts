/** Where a command's input comes from, or its output goes. For `<<` the target is the text itself. */
export interface Redirect {
  operator: string;
  /** It is about the error output. */
  errors: boolean;
  target: string;
}

/** A command as it is written, before its wrappers are taken off. */
export interface Written {
  words: string[];
  env: string[];
  redirects: Redirect[];
  guarded: boolean;
}

const bare = /[^\s'"\\$`(){}<>&|;#]+/.source;
const quoted = /'[^']*'|"[^"\\$`]*(?:\\[^"\\$`\n][^"\\$`]*)*"/.source;
const word = `(?:${bare}|${quoted})+`;
const token = new RegExp(
  `[ \\t]*(?:(&&|\\|\\|?|[;\\n]|$)|(\\d*)(>[>&]?|<<(?!-)|<) ?(${word})|(${word}))`,
  'y',
);

const assignment = /^[A-Za-z_]\w*=/;
/** As a command's first word, these begin or end syntax that only the parser knows. */
const keyword =
  /^(?:if|then|el(?:se|if)|fi|do(?:ne)?|for|while|until|in|case|esac|function|select|coproc|time|export|declare|local|readonly|typeset|alias|let|eval|!|\]\])$|=|\[./s;

const unquoted = (text: string) =>
  text.includes('"') || text.includes("'") ? text.replace(/'([^']*)'|"([^"]*)"/g, '$1$2') : text;

/** Gives a here-document its text, which starts at `from`. Gives where the line goes on, or -1. */
function readDocument(line: string, from: number, document: Redirect): number {
  const closing = `\n${document.target}`;
  const end = `${line}\n`.indexOf(`${closing}\n`, from - 1);
  if (end < 0 || !/^\w+$/.test(document.target)) return -1;
  document.target = line.slice(from, end + 1);
  return end + closing.length;
}

const blank = (): Written => ({ words: [], env: [], redirects: [], guarded: false });

/**
 * The commands of a line that has only words, quotes, pipes, lists and redirections, as most have.
 * This is several times cheaper than parsing. Any other line gives undefined, and is for the parser.
 */
export function plainCommandsOf(line: string, most: number): Written[] | undefined {
  const commands: Written[] = [];
  let command = blank();
  let document: Redirect | undefined;
  /** Where the commands begin that a `||` would allow to fail. */
  let listStart = 0;
  for (token.lastIndex = 0; commands.length < most; ) {
    const match = token.exec(line);
    if (!match) return undefined;
    const { 1: separator, 3: operator, 5: text } = match;
    if (text !== undefined) {
      if (command.words.length > 0) command.words.push(unquoted(text));
      else if (assignment.test(text)) command.env.push(text);
      else if (keyword.test(text)) return undefined;
      else command.words.push(unquoted(text));
    } else if (operator) {
      const redirect = { operator, errors: match[2] === '2', target: unquoted(match[4] as string) };
      command.redirects.push(redirect);
      if (operator !== '<<') continue;
      if (document) return undefined;
      document = redirect;
    } else {
      const endsLine = separator === '\n' || separator === '';
      const isBlankLine = endsLine && listStart === commands.length && command.env.length === 0;
      if (command.words.length > 0) commands.push(command);
      else if (!isBlankLine || command.redirects.length > 0) return undefined;
      command = blank();
      if (separator === '||') for (const it of commands.slice(listStart)) it.guarded = true;
      if (endsLine || separator === ';') listStart = commands.length;
      if (separator === '') return document ? undefined : commands;
      if (!document || !endsLine) continue;
      const next = readDocument(line, token.lastIndex, document);
      if (next < 0) return undefined;
      token.lastIndex = next;
      document = undefined;
    }
  }
  return undefined;
}
