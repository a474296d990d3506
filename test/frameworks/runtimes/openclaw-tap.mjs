// A second plugin beside Debtwatch's, which saves what each hook is given.
import { appendFileSync } from 'node:fs';

const hooks = [
  'session_start',
  'before_message_write',
  'before_prompt_build',
  'before_tool_call',
  'subagent_spawned',
  'subagent_ended',
  'agent_end',
  'session_end',
];

function save(hook, { messages: _messages, prompt: _prompt, ...event }, context) {
  appendFileSync(`${process.env.HOME}/taps.jsonl`, `${JSON.stringify({ hook, event, context })}\n`);
}

export default {
  id: 'tap',
  register(api) {
    for (const hook of hooks) api.on(hook, (...given) => save(hook, ...given), { priority: 1 });
    api.agent.events.registerAgentEventSubscription({
      id: 'tap',
      streams: ['lifecycle', 'approval'],
      handle: (event) => save('run event', event, {}),
    });
  },
};
