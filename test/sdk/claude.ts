import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { onTestFinished } from 'vitest';
import { debtwatch, root, tempDir } from '../servers/index.ts';
import { envWith } from './stack.ts';

const call = { tool_name: 'Bash', tool_input: { command: 'true' }, tool_use_id: 'toolu_1' };

/** What each payload has to have, by the published types. */
export const required = {
  SessionStart: { source: 'startup' },
  UserPromptSubmit: { prompt: 'Go on.' },
  MessageDisplay: { turn_id: 't', message_id: 'm', index: 0, final: true, delta: '' },
  PreToolUse: call,
  PermissionRequest: { tool_name: call.tool_name, tool_input: call.tool_input },
  PermissionDenied: { ...call, reason: 'blocked' },
  Elicitation: { mcp_server_name: 'crm', message: 'Which account?' },
  PostToolUse: { ...call, tool_response: { stdout: '', stderr: '', interrupted: false } },
  PostToolUseFailure: { ...call, error: 'Exit code 1' },
  PostToolBatch: { tool_calls: [] },
  SubagentStart: { agent_id: 'a1', agent_type: 'Explore' },
  SubagentStop: {
    agent_id: 'a1',
    agent_type: 'Explore',
    stop_hook_active: false,
    agent_transcript_path: '/t/a1.jsonl',
  },
  Stop: { stop_hook_active: false },
  StopFailure: { error: 'server_error' },
  Interrupt: { source: 'user', reason: 'stop' },
  SessionEnd: { reason: 'other' },
};

/** Plays Claude Code for one session: each `hook` is a run of the real command. */
export function claudeCode(url, token, args = []) {
  const home = tempDir();
  const project = join(home, '.claude', 'projects', '-srv-app');
  const claude = {
    home,
    memory: join(project, 'memory'),
    session: crypto.randomUUID(),
    env: {
      DEBTWATCH_URL: url,
      DEBTWATCH_TOKEN: token,
      HOME: home,
      XDG_STATE_HOME: '',
      CLAUDE_CONFIG_DIR: '',
      CLAUDE_PROJECT_DIR: '',
    },
    /** Every payload and every reply so far. */
    exchanged: [],
    async hook(name, fields = {}) {
      const common = {
        session_id: claude.session,
        cwd: home,
        transcript_path: join(project, `${claude.session}.jsonl`),
      };
      const payload = { hook_event_name: name, ...common, ...required[name], ...fields };
      const { code, stdout, stderr } = await debtwatch(['hook', ...args], claude.env, {
        input: JSON.stringify(payload),
      });
      if (code !== 0) throw new Error(stderr);
      claude.exchanged.push({ payload, reply: JSON.parse(stdout) });
      return JSON.parse(stdout);
    },
    async bash(command, stdout = '', fields = {}) {
      const call = {
        tool_input: { command },
        tool_use_id: `toolu_${crypto.randomUUID()}`,
        ...fields,
      };
      await claude.hook('PreToolUse', call);
      await claude.hook('PostToolUse', {
        ...call,
        tool_response: { stdout, stderr: '', interrupted: false },
      });
    },
    /** The reason why the hook denies the call, if it does. */
    async denial(tool_name, tool_input) {
      const reply = await claude.hook('PreToolUse', {
        tool_name,
        tool_input,
        tool_use_id: `toolu_${crypto.randomUUID()}`,
      });
      return reply.hookSpecificOutput?.permissionDecision === 'deny'
        ? reply.hookSpecificOutput.permissionDecisionReason
        : undefined;
    },
  };
  return claude;
}

/** The official client, on `debtwatch mcp`. `call` gives a tool's text, which starts with "Error: " if it failed. */
export async function mcpClient(env, args = []) {
  const client = new Client({ name: 'test', version: '1' });
  const command = {
    command: process.execPath,
    args: [join(root, 'dist/cli/main.js'), 'mcp', ...args],
    env: envWith(env),
  };
  await client.connect(new StdioClientTransport(command));
  onTestFinished(() => client.close());
  async function call(name, input = {}) {
    const { isError, content } = await client.callTool({ name, arguments: input });
    return (isError ? 'Error: ' : '') + content[0].text;
  }
  return { client, call };
}
