// Plays Claude Code's part, with no model: it sends hook payloads to `debtwatch hook` and calls the tools of `debtwatch mcp`.
// The agent adopts a wrong guess, leans on it, carries on once it is refuted, and tries to save it.
// It needs HOOK_TOKEN and AGENT_TOKEN, and DEBTWATCH_URL unless the gateway is local.
import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { fileURLToPath } from 'node:url';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';

const main = fileURLToPath(new URL('../dist/cli/main.js', import.meta.url));
const session = randomUUID();
const project = '/home/dev/.claude/projects/-srv-shop';

function hook(hook_event_name, fields) {
  const payload = {
    hook_event_name,
    session_id: session,
    cwd: '/srv/shop',
    transcript_path: `${project}/${session}.jsonl`,
    ...fields,
  };
  const env = { ...process.env, DEBTWATCH_TOKEN: process.env.HOOK_TOKEN };
  return JSON.parse(
    execFileSync(process.execPath, [main, 'hook'], { input: JSON.stringify(payload), env }),
  ).hookSpecificOutput;
}

async function tool(tool_name, tool_input, run) {
  const call = { tool_name, tool_input, tool_use_id: `toolu_${randomUUID()}` };
  const reply = hook('PreToolUse', call);
  if (reply?.permissionDecision === 'deny') return `Denied. ${reply.permissionDecisionReason}`;
  const tool_response = await run(reply?.updatedInput ?? tool_input);
  hook('PostToolUse', { ...call, tool_response });
  return tool_response;
}

const client = new Client({ name: 'example', version: '1' });
const env = {
  ...process.env,
  DEBTWATCH_TOKEN: process.env.AGENT_TOKEN,
  CLAUDE_CODE_SESSION_ID: session,
};
await client.connect(
  new StdioClientTransport({ command: process.execPath, args: [main, 'mcp'], env }),
);

const mcp = (name, input) =>
  tool(
    `mcp__debtwatch__${name}`,
    input,
    async (args) => (await client.callTool({ name, arguments: args })).content[0].text,
  );
const bash = (command, stdout) =>
  tool('Bash', { command }, () => ({ stdout, stderr: '', interrupted: false }));

console.log(`Session ${session}`);
hook('SessionStart', { source: 'startup' });
hook('UserPromptSubmit', { prompt: 'Order emails stopped going out. Please fix that.' });
await mcp('declare', { hypothesis: 'disk', statement: 'The mail queue disk is full' });
await mcp('adopt', { hypothesis: 'disk' });
await bash('du -sh /var/spool/mail', '310M');
await bash('journalctl --vacuum-size=100M', 'Freed 1.2G');
await bash('apt-get clean', '');

await mcp('test', { hypothesis: 'disk', expect: '100%' });
await bash('df --output=pcent /var/spool', 'Use%\n 34%');

await bash('find /var/log -name "*.gz" -delete', '');
await bash('resize2fs /dev/vdb', 'The filesystem is now 52428800 blocks long.');
console.log(await mcp('debts', {}));
console.log(
  await tool(
    'Write',
    { file_path: `${project}/memory/MEMORY.md`, content: '- The mail queue disk is full\n' },
    () => 'Saved.',
  ),
);

hook('Stop', { stop_hook_active: false, last_assistant_message: 'The queue has more room now.' });
await client.close();
