import { copyOf } from '../../events/text.ts';
import { fact } from '../fact.ts';
import type { Call, Result } from '../readables.ts';
import { isShell } from '../shell/tools.ts';
import { attemptsIn } from './attempts.ts';
import { limits } from './limits.ts';
import { matchesOf } from './matches.ts';

/** "src/app.ts:12" and ".gitignore" are files. "v1.2" and "user.name" are not. */
const fileName =
  /(?<![^\s/\\'"`(])(?:[^\s/\\'"`():]{1,120}\.(?:[cm]?[jt]sx?|py|ipynb|go|rs|java|kts?|cs|rb|swift|[ch](?:pp)?|php|sh|sql|vue|svelte|html?|s?css|mdx?|txt|rst|tex|json[cl]?|ya?ml|toml|xml|ini|cfg|conf|lock|mod|csv|tsv|xlsx|docx|pdf)|\.[a-z]{2,20}(?:ignore|rc)|\.env)(?![\w/\\-]|\.\w)/gi;

/** The names of the files in a text, in lower case and without their folders. */
export const fileNamesOf = (text: string): string[] => text.toLowerCase().match(fileName) ?? [];

const patched = /^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.{1,400})$|^\+\+\+ (\S{1,400})/gm;
/** A JSON field, or the input's first word. */
const path =
  /"(?:file_?path|notebook_path|target_file|path|file|file_?name)": ?"([^"]{1,400})"|^(?:(?:file_?path|path|file)=)?([^\s":{*]{1,400})/i;

/** The names of the files that an editing tool is asked to change. None, if they cannot be told. */
export const editedFilesIn = fact(({ tool, input }: Call): string[] => {
  const matches = /patch/i.test(tool) ? matchesOf(input, patched) : [path.exec(input)];
  const names = matches.flatMap(
    (match) => (match?.[1] ?? match?.[2])?.trim().split(/[\\/]/).at(-1) ?? [],
  );
  return names.length > limits.editedFiles ? [] : names.map((name) => copyOf(name.toLowerCase()));
});

/** What a command line, or a script written out in it, changes files with. */
const writing =
  /(?<!--)write|dump|save|replace|patch|apply|-content|out-file|--fix|\b(?:sed|perl|tee|cp|mv|rm|checkout|restore|stash)\b|(?<![\d=-])> ?(?!\/dev\/)[^&\s]/i;

/** Whether a shell call runs programs or a formatter, and shows no sign of changing a file itself. */
export const onlyRunsIn = (call: Call): boolean =>
  isShell(call.tool) &&
  (attemptsIn(call).runs || attemptsIn(call).kinds.includes('format')) &&
  !writing.test(call.input);

const unwanted =
  /no changes|identical|exactly the same|doesn't want|rejected|interrupted|cancell?ed/i;

/** Whether an edit failed because it would have changed nothing, or the user turned it down. */
export const wasNotWanted = ({ output }: Result): boolean =>
  unwanted.test(output.slice(0, limits.endChars));
