import type { Event } from '../../events/events.ts';

/** What a sender's input can show. For each: what is lost without it, and the usual remedy. */
export const abilities = {
  session: {
    lacking: 'a session id',
    rules: 'Each turn is judged alone: promise.undisclosed and silence.* cannot work',
    remedy: 'Give every turn of a conversation the same session id.',
  },
  agentWords: {
    lacking: "the agent's words",
    rules: 'promise.*, claim.unsupported and stated diagnoses cannot work',
    remedy: 'Send agent.message events.',
  },
  userWords: {
    lacking: "the user's words",
    rules:
      "silence.unanswered and silence.chased cannot work, nor the gate admit a user's sentence",
    remedy: 'Send user.message events.',
  },
  calls: {
    lacking: 'tool calls',
    rules: 'debt.* and retry.unearned cannot work, and no promise can be seen to be kept',
    remedy: 'Send action.started events.',
  },
  results: {
    lacking: "tools' output",
    rules: 'No premise can be refuted, and no claim held against a receipt',
    remedy: 'Send action.finished events with their output.',
  },
  turnEnds: {
    lacking: 'the ends of turns',
    rules: 'promise.unkept waits for its time limit',
    remedy: 'Send turn.ended events.',
  },
} as const;
export type Ability = keyof typeof abilities;

/** What these events show, besides the session that every event names. */
export function abilitiesOf(events: Event[]): Ability[] {
  const shown = new Set<Ability>();
  for (const event of events) {
    if (event.type === 'agent.message' && event.text) shown.add('agentWords');
    else if (event.type === 'user.message' && event.text) shown.add('userWords');
    else if (event.type === 'action.started') shown.add('calls');
    else if (event.type === 'action.finished' && event.output) shown.add('results');
    else if (event.type === 'turn.ended') shown.add('turnEnds');
  }
  return [...shown];
}
