// What only looks like a person or an agent speaking.

/** Elements that runtimes add to a prompt, before or after what the person typed. */
const contextTags = [
  'system-reminder',
  'ide_opened_file',
  'ide_selection',
  'ide_diagnostics',
  'environment_context',
  'user_instructions',
  'hook_context',
  'user-prompt-submit-hook',
];

const contextBlocks = [
  ...contextTags.map((tag) => [`<${tag}>`, `</${tag}>`] as const),
  ['<<<BEGIN_OPENCLAW_INTERNAL_CONTEXT>>>', '<<<END_OPENCLAW_INTERNAL_CONTEXT>>>'] as const,
];

/** How prompts start that a runtime wrote, or that a person addressed to the runtime. */
const runtimeOpenings = [
  /<(?:local-command-\w+|bash-(?:input|stdout|stderr)|task-notification|teammate-message|subagent_notification|turn_aborted|scheduled-task|heartbeat|user_shell_command|session_context)[ >]/,
  /<command-(?:name|message)>/,
  /\[(?:OpenClaw heartbeat poll|Subagent (?:Context|Task)|cron:|Inter-session message|System Message)/,
  /Read HEARTBEAT\.md|Pre-compaction memory flush|A new session was started via \//,
  /Caveat: The messages below were generated|This session is being continued from a previous|Stop hook feedback:/,
  /A scheduled (?:reminder has been|cron event was) triggered|An async command you ran earlier/,
  /An? (?:subagent task|background task|cron job|completed \w+ (?:task|job)) (?:"|is ready)/,
  /\[Queued announce messages|OpenClaw runtime context|Automation: .*\nAutomation ID: |<<autonomous-loop/,
  /# AGENTS\.md instructions for /,
];
const runtimePrompt = new RegExp(`^(?:${runtimeOpenings.map(({ source }) => source).join('|')})`);

function without(text: string, open: string, close: string): string {
  if (!text.includes(open)) return text;
  const [first = '', ...blocks] = text.split(open);
  return (
    first +
    blocks
      .map((block) =>
        block.includes(close) ? block.slice(block.indexOf(close) + close.length) : '',
      )
      .join('')
  );
}

/** The part of a prompt that a person wrote, which may be nothing. */
export function humanWords(prompt: string): string {
  const words = contextBlocks
    .reduce((text, [open, close]) => without(text, open, close), prompt)
    .trim();
  return runtimePrompt.test(words) ? '' : words;
}

const localCommand =
  /^\s*(?:<(?:command-name|local-command-\w+|bash-(?:input|stdout|stderr))>|Unknown (?:skill|slash command|command): \S+$)/;

/** Whether this is a command that a person gave to Claude Code itself, such as `/context`, or its output. */
export const isLocalCommand = (prompt: string): boolean => localCommand.test(prompt);

/** How the turn ended, if this prompt is Claude Code's note that it was stopped. */
export function stopIn(prompt: string): 'interrupted' | 'cut' | undefined {
  if (prompt.startsWith('[Request interrupted by user')) return 'interrupted';
  return /^\[(?:Request interrupted|This turn ended)/.test(prompt) ? 'cut' : undefined;
}

const silentReply =
  /^[\s*`]*(?:NO_REPLY|HEARTBEAT_OK|ANNOUNCE_SKIP|REPLY_SKIP|\(no content\)|No response requested)?[\s*`.…]*$/;

/** The part of a reply that the user gets to read, which may be nothing. */
export function agentWords(reply: string): string {
  const words = (/^\s*<think>/.test(reply) ? without(reply, '<think>', '</think>') : reply).trim();
  return words.length < 40 && silentReply.test(words) ? '' : words;
}
