// Tools' input and output, made fit to read.

const terminalCodes =
  // biome-ignore lint/suspicious/noControlCharactersInRegex: a terminal's codes begin with one
  /\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]{0,2000}(?:\x07|\x1b\\)|[()].|[=>])/g;

/** Without colour codes, and with one kind of line end. */
export const plain = (text: string) => text.replace(terminalCodes, '').replace(/\r+\n?/g, '\n');

const looksLikeJson = (text: string) => /^\s*(?:\{\s*"|\[\s*["{[\d])/.test(text);

/** JSON with its strings' escapes undone. It need not be whole. */
export const unescaped = (text: string) =>
  plain(
    looksLikeJson(text)
      ? text.replace(/\\(?:u[\da-f]{4}|["\\/bfnrt])/gi, (code) => parsed(`"${code}"`) ?? code)
      : text,
  );

function parsed(json: string) {
  try {
    return JSON.parse(json);
  } catch {
    return undefined;
  }
}

const deepestIndent = 12;

/** It works on the tokens, since parsing would round long numbers and drop repeated keys. */
function indented(json: string): string {
  let depth = 0;
  const newLine = (extra = 0) => `\n${'  '.repeat(Math.min(depth + extra, deepestIndent))}`;
  return json.replace(/"[^"\\]*(?:\\.[^"\\]*)*"|\{\s*\}|\[\s*\]|[{}[\],:]|\s+/g, (token) => {
    if (token.startsWith('"')) {
      const value = plain(JSON.parse(token));
      if (!value.includes('\n')) return `"${value}"`;
      return `"${`\n${value.trimEnd()}`.replaceAll('\n', newLine(1))}${newLine()}"`;
    }
    if (token === '{' || token === '[') depth += 1;
    if (token === '}' || token === ']') depth -= 1;
    if (token === '{' || token === '[' || token === ',') return token + newLine();
    if (token === '}' || token === ']') return newLine() + token;
    return token === ':' ? ': ' : token.replace(/\s+/, '');
  });
}

/** JSON gets a line for each field, and its strings their own line ends. */
export const laidOut = (text: string) =>
  looksLikeJson(text) && parsed(text) !== undefined ? indented(text) : unescaped(text);
