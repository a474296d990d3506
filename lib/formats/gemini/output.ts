import { outcomeOfExit, plainResult, type Result } from '../common/calls.ts';

const [opening, closing] = ['<untrusted_context>\n', '\n</untrusted_context>'];

/** A line that Gemini CLI writes below a command's output. */
const footerLine = /^(Error|Exit Code|Signal|Background PIDs|Process Group PGID): (.*)/;

/** It gives an exit code only when that is not 0. Older versions give every line, some as `(none)`. */
function shellResult(text: string): Result {
  const start = text.startsWith('Command: ') ? text.indexOf('\nOutput: ') + 1 : 0;
  if (!text.startsWith('Output: ', start)) return plainResult(text);
  const lines = text.slice(start + 'Output: '.length).split('\n');
  const footer = new Map<string, string>();
  for (;;) {
    const [, name, value = ''] = (lines.length > 1 && footerLine.exec(lines.at(-1) ?? '')) || [];
    if (!name || footer.has(name)) break;
    // An error is output too, whether the command printed it or could not be started.
    if (name === 'Error' && value !== '(none)') break;
    footer.set(name, value);
    lines.pop();
  }
  const output = lines.join('\n');
  const killed = (footer.get('Signal') ?? '(none)') !== '(none)';
  const outcome = killed ? 'failed' : outcomeOfExit(footer.get('Exit Code') ?? 0);
  return plainResult(output === '(empty)' ? '' : output, outcome);
}

/** What a tool of Gemini CLI returned to the model, without what is written around it. */
export function geminiResult(tool: string, output: string, error?: string): Result {
  const given = output || error || '';
  const wrapped = given.startsWith(opening) && given.endsWith(closing);
  const text = wrapped ? given.slice(opening.length, -closing.length) : given;
  const ending = tool === 'invoke_agent' && /^Termination Reason: (\w+)/m.exec(text)?.[1];
  const result =
    tool === 'run_shell_command'
      ? shellResult(text)
      : plainResult(text, ending && ending !== 'GOAL' ? 'failed' : 'ok');
  return error ? { ...result, outcome: 'failed' } : result;
}
