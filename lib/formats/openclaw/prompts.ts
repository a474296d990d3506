// What OpenClaw's gateway puts around a person's message, or sends in the user's role itself.
import type { Outcome } from '../common/calls.ts';

/** A line of the system's, a block of details about the chat, or a channel and time in brackets. */
const envelopePart =
  /\s*(?:System(?: \(untrusted\))?: \[.*|[A-Z][^\n(]{0,60}(?:\(untrusted[^\n)]{0,40}\)|info):\n```json\n[^`]*```|\[(?:[A-Z][^\]\n]{0,200} )?\d{4}-\d\d-\d\d[^\]\n]{0,40}\])/y;

/** Older versions put what was said meanwhile in a group ahead of this line. */
const currentMessage = '[Current message - respond to this]';

const inGroup =
  /"(?:is_group_chat": ?true|group_(?:subject|channel)":|chat_type": ?"(?:group|channel)")|\[Chat messages since|\[\w+ [^\]\n]{0,100}(?:id:-\d|@g\.us|#[\w-])/;

export interface Prompt {
  text: string;
  /** It was said in a group, and nothing shows that it was said to the agent. */
  overheard: boolean;
}

export function promptIn(message: string): Prompt {
  const current = message.startsWith('[Chat messages since') ? message.indexOf(currentMessage) : -1;
  let start = current < 0 ? 0 : current + currentMessage.length;
  for (envelopePart.lastIndex = start; envelopePart.test(message); ) start = envelopePart.lastIndex;
  const envelope = message.slice(0, start);
  return {
    text: message.slice(start),
    overheard: inGroup.test(envelope) && !/"was_mentioned": ?true/.test(envelope),
  };
}

export interface Announcement {
  /** The subagent's session key, or else the label that it was spawned with. */
  name: string;
  outcome: Outcome;
}

const outcomeOf = (status = ''): Outcome =>
  /^(?:completed|success|ok)$/i.test(status)
    ? 'ok'
    : /^(?:failed|error|timed|timeout)$/i.test(status)
      ? 'failed'
      : 'unknown';

const statusIn = (report: string) => outcomeOf(/^status: (\w+)/im.exec(report)?.[1]);

/** The runtime's word that subagents have finished. It names each one, or else comes `from` one. */
export function announcementsIn(text: string, from?: string): Announcement[] {
  const events = text
    .split('\nsession_key: ')
    .slice(1)
    .map((report) => ({ name: report.split('\n', 1)[0]?.trim() ?? '', outcome: statusIn(report) }));
  const sentences = text
    .split(/\bA (?:subagent|background) task "/)
    .slice(1)
    .flatMap((report) => {
      const end = report.indexOf('" just ');
      if (end < 0) return [];
      const key = /\bsessionKey:? ([\w:.@-]*\w)/.exec(report)?.[1];
      const status = /^\w+/.exec(report.slice(end + '" just '.length))?.[0];
      return { name: key ?? report.slice(0, end), outcome: outcomeOf(status) };
    });
  return [...events, ...sentences, ...(from ? [{ name: from, outcome: statusIn(text) }] : [])];
}
