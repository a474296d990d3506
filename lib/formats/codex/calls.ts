import { limits as eventLimits } from '../../events/limits.ts';
import { clip } from '../../events/text.ts';
import { isShell } from '../../reading/shell/tools.ts';
import { type Outcome, textOf } from '../common/calls.ts';
import { embedded, type Json, object, objects, string } from '../common/json.ts';
import { callsInScript, unknownPart } from '../common/script.ts';
import { type Child, childSession, type Transcript } from '../common/transcript.ts';
import { limits } from '../limits.ts';
import { type CodexResult, codexResult, printedResult } from './output.ts';

/** The argument by which a call names the process, script or subagent that it is about. */
const subjectFields = new Map([
  ['write_stdin', 'session_id'],
  ['wait', 'cell_id'],
  ['close_agent', 'target'],
]);

const outcomeOfStatus = (status: unknown): Outcome =>
  'completed' in object(status) ? 'ok' : 'errored' in object(status) ? 'failed' : 'unknown';

/** Calls and results in the shape of OpenAI's Responses API, which message arrays use too. */
export class Calls {
  readonly #transcript: Transcript;
  /** By call id, what the call is about. */
  readonly #subjects = new Map<string, string>();
  /** Commands that outlived their call, by process id. Their action ends when they do. */
  readonly #processes = new Map<string, { callId: string; output: string }>();
  /** The calls inside each unfinished Code Mode script, by its call id or, once it is waited for, its cell. */
  readonly #scripts = new Map<string, { callIds: string[]; printed: string[] }>();

  constructor(transcript: Transcript) {
    this.#transcript = transcript;
  }

  read(item: Json): void {
    const callId = string(item.call_id ?? item.id) ?? '';
    switch (item.type) {
      case 'function_call':
      case 'custom_tool_call':
        if (item.name === 'exec' && item.type === 'custom_tool_call')
          this.#startScript(callId, string(item.input) ?? '');
        else this.#start(callId, string(item.name) ?? '', item.arguments ?? item.input);
        break;
      case 'local_shell_call':
        this.#start(callId, 'shell', item.action);
        break;
      case 'tool_search_call':
        this.#start(callId, 'tool_search', item.arguments);
        break;
      case 'web_search_call':
      case 'tool_search_output':
        if (item.type === 'web_search_call') this.#start(callId, 'web_search', item.action);
        this.#finish(callId, {
          outcome: item.status === 'completed' ? 'ok' : 'unknown',
          output: '',
        });
        break;
      case 'function_call_output':
      case 'custom_tool_call_output':
      case 'local_shell_call_output':
        this.#readOutput(callId, item.output);
    }
  }

  #start(callId: string, tool: string, args: unknown): void {
    this.#transcript.call(callId, tool, args);
    const field = subjectFields.get(tool);
    const subject = field && (embedded(args)?.[field] ?? embedded(args)?.id);
    if (typeof subject === 'string' || typeof subject === 'number')
      this.#subjects.set(callId, `${subject}`);
  }

  #startScript(callId: string, code: string): void {
    const written = callsInScript(code);
    const calls = written.length > 0 ? written : [{ tool: 'run_code', args: { code } }];
    const callIds = calls.map(({ tool, args }, n) => {
      const id = n === 0 ? callId : `${callId}.${n + 1}`;
      const lacksCommand = isShell(tool) && !object(args).cmd && !object(args).command;
      this.#start(id, tool, lacksCommand ? { cmd: unknownPart } : args);
      return id;
    });
    this.#scripts.set(callId, { callIds, printed: [] });
  }

  #readOutput(callId: string, output: unknown): void {
    const cell = this.#transcript.toolOf(callId) === 'wait' && this.#subjects.get(callId);
    const key = cell ? `cell ${cell}` : callId;
    const script = this.#scripts.get(key);
    if (!script) {
      this.#finish(callId, codexResult(output));
      return;
    }
    this.#scripts.delete(key);
    if (cell) this.#finish(callId, { outcome: 'unknown', output: '' });
    const parts = Array.isArray(output)
      ? objects(output).map((part) => textOf([part]))
      : [textOf(output)];
    const first = parts[0] ?? '';
    const header =
      /^Script (\w+)(?: with cell ID (\S+))?.*\n(?:Wall time.*\n)?(?:Output:\n?)?/.exec(first);
    const printedFirst = first.slice(header?.[0].length);
    script.printed = script.printed.concat(printedFirst || [], parts.slice(1));
    const [, state, nextCell] = header ?? [];
    if (nextCell) this.#scripts.set(`cell ${nextCell}`, script);
    else this.#finishScript(script.callIds, script.printed, state);
  }

  /** Each call gets its own result if the script printed one for each. Otherwise the last gets them all. */
  #finishScript(callIds: string[], printed: string[], state: string | undefined): void {
    const results = printed.map(printedResult);
    const paired = results.length === callIds.length && state !== 'failed';
    for (const [n, callId] of callIds.entries()) {
      const own = paired ? results.slice(n, n + 1) : n === callIds.length - 1 ? results : [];
      const result: CodexResult = {
        outcome: 'unknown',
        ...(own.length === 1 && own[0]),
        output: own.map(({ output }) => output).join('\n'),
      };
      // A patch that does not apply throws, and so fails its script.
      if (state === 'completed' && this.#transcript.toolOf(callId) === 'apply_patch')
        result.outcome = 'ok';
      else if (state === 'failed' && callIds.length === 1) result.outcome = 'failed';
      this.#finish(callId, result);
    }
  }

  #finish(callId: string, result: CodexResult): void {
    const transcript = this.#transcript;
    const tool = transcript.toolOf(callId);
    const subject = this.#subjects.get(callId) ?? '';
    this.#subjects.delete(callId);
    const polled = tool === 'write_stdin' && this.#processes.get(subject);
    if (polled) {
      transcript.result(callId, { ...result, outcome: 'unknown' });
      polled.output = clip(polled.output + result.output, eventLimits.textChars);
      // A poll that Codex refuses says nothing of the command.
      if (result.exited) this.#endProcess(subject, result.outcome);
    } else if (
      result.process &&
      tool !== 'write_stdin' &&
      this.#processes.size < limits.awaitedTasks
    ) {
      this.#endProcess(result.process, 'unknown');
      this.#processes.set(result.process, { callId, output: result.output });
    } else
      transcript.result(callId, result, tool === 'spawn_agent' ? this.#childIn(result) : undefined);

    if (tool === 'close_agent')
      transcript.subagentDone(subject, outcomeOfStatus(embedded(result.output)?.previous_status));
    else if (tool === 'wait' || tool === 'wait_agent') {
      for (const [agent, status] of Object.entries(object(embedded(result.output)?.status)))
        this.readStatus(agent, status);
    }
  }

  #childIn({ output }: CodexResult): Child | undefined {
    const fields = embedded(output) ?? {};
    const [id, name] = [string(fields.agent_id), string(fields.task_name)];
    if (id) return { session: id, awaitedAs: id };
    return name
      ? { session: childSession(this.#transcript.session, name), awaitedAs: name }
      : undefined;
  }

  /** Finishes a subagent's task, unless its status says that it is still at work. */
  readStatus(agent: string, status: unknown): void {
    if (status !== 'running' && status !== 'pending_init')
      this.#transcript.subagentDone(agent, outcomeOfStatus(status));
  }

  #endProcess(id: string, outcome: Outcome): void {
    const process = this.#processes.get(id);
    this.#processes.delete(id);
    if (process) this.#transcript.result(process.callId, { outcome, output: process.output });
  }

  /** Ends the actions of the commands that are left running, such as a server, with their output so far. */
  leaveProcesses(): void {
    for (const id of this.#processes.keys()) this.#endProcess(id, 'unknown');
  }
}
