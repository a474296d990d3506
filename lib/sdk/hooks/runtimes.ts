// What differs between the runtimes that can run `debtwatch hook`.
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import type { Event } from '../../events/events.ts';
import { claudeHookEvents } from '../../formats/claude-code/hooks.ts';
import { codexHookEvents } from '../../formats/codex/hooks.ts';
import { type Json, object, string } from '../../formats/common/json.ts';
import { geminiHookEvents } from '../../formats/gemini/hooks.ts';
import type { HookCall } from '../../formats/hooks/call.ts';
import { limits } from '../limits.ts';
import { statementsWritten, writesInPatch } from './writes.ts';

export interface Runtime {
  /** The default name of the agent. */
  agent: string;
  /** The hook events that come with a prompt, and before a tool call. */
  promptEvent: string;
  callEvent: string;
  /** The other hook events that it has to report. */
  otherEvents: string[];
  /** The timeout of a hook event as the runtime's settings spell it. */
  timeoutOf(ms: number, event: string): number;
  eventsOf(call: HookCall, denial?: string): Event[];
  /** What a tool call would add to memory files, among which are `more`. */
  statementsOf(payload: Json, more: string[]): string[];
  /** The reply that stops a tool call. */
  deny(reason: string): object;
}

const denyToolUse = (permissionDecisionReason: string) => ({
  hookSpecificOutput: {
    hookEventName: 'PreToolUse',
    permissionDecision: 'deny',
    permissionDecisionReason,
  },
});

const sharedEvents = [
  'SessionStart',
  'PermissionRequest',
  'PostToolUse',
  'SubagentStart',
  'SubagentStop',
  'Stop',
  'Interrupt',
  'SessionEnd',
];

const claudeCode: Runtime = {
  agent: 'claude-code',
  promptEvent: 'UserPromptSubmit',
  callEvent: 'PreToolUse',
  otherEvents: [
    ...sharedEvents,
    'MessageDisplay',
    'PermissionDenied',
    'Elicitation',
    'PostToolUseFailure',
    'PostToolBatch',
    'StopFailure',
  ],
  timeoutOf: (ms) => ms / 1000,
  eventsOf: claudeHookEvents,
  statementsOf({ tool_name, tool_input, cwd, transcript_path }, more) {
    if (!/^(?:Write|Edit|MultiEdit)$/.test(`${tool_name}`)) return [];
    return statementsWritten([object(tool_input)], { cwd, transcript_path }, more);
  },
  deny: denyToolUse,
};

const codex: Runtime = {
  agent: 'codex',
  promptEvent: 'UserPromptSubmit',
  callEvent: 'PreToolUse',
  otherEvents: sharedEvents,
  timeoutOf: (ms, event) =>
    (event === 'SessionEnd' || event === 'Interrupt' ? limits.codexPartingMs : ms) / 1000,
  eventsOf: codexHookEvents,
  statementsOf(payload, more) {
    if (payload.tool_name !== 'apply_patch') return [];
    const cwd = string(payload.workspace_cwd ?? payload.cwd) ?? '.';
    const writes = writesInPatch(string(object(payload.tool_input).command) ?? '', cwd);
    const memories = join(process.env.CODEX_HOME || join(homedir(), '.codex'), 'memories');
    return statementsWritten(writes, { cwd }, [memories, ...more]);
  },
  deny: denyToolUse,
};

const gemini: Runtime = {
  agent: 'gemini-cli',
  promptEvent: 'BeforeAgent',
  callEvent: 'BeforeTool',
  otherEvents: ['SessionStart', 'Notification', 'AfterTool', 'AfterAgent', 'SessionEnd'],
  timeoutOf: (ms) => ms,
  eventsOf: geminiHookEvents,
  statementsOf({ tool_name, tool_input, cwd, transcript_path }, more) {
    if (tool_name !== 'write_file' && tool_name !== 'replace') return [];
    const input = object(tool_input);
    const personal = join(process.env.GEMINI_CLI_HOME || homedir(), '.gemini', 'GEMINI.md');
    const chat = string(transcript_path);
    const project = chat ? [join(dirname(chat), '..', 'memory')] : [];
    const write = { ...input, replace_all: input.allow_multiple };
    return statementsWritten([write], { cwd }, [personal, ...project, ...more]);
  },
  deny: (reason) => ({ decision: 'deny', reason }),
};

export const runtimes = { 'claude-code': claudeCode, codex, gemini };
export type RuntimeName = keyof typeof runtimes;

export const hookEventsOf = ({ promptEvent, callEvent, otherEvents }: Runtime): string[] => [
  promptEvent,
  callEvent,
  ...otherEvents,
];

/** The part of a runtime's settings that runs this shell command as the hook. */
export function hookSettings(runtime: Runtime, command: string): object {
  const entries = hookEventsOf(runtime).map((event) => {
    // A runtime lets a write through when a hook times out, so the gate has to give up first.
    const ms = event === runtime.callEvent ? 2 * (limits.answerMs + limits.gateMs) : limits.hookMs;
    const timeout = runtime.timeoutOf(ms, event);
    return [event, [{ hooks: [{ type: 'command', command, timeout }] }]];
  });
  return { hooks: Object.fromEntries(entries) };
}
