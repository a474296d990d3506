// Builders for each runtime's records, and one small run in each format.

export const at = (second) => new Date(Date.UTC(2026, 2, 2, 9, 0, second)).toISOString();
const text = (words) => ({ type: 'text', text: words });

export const claude = {
  file: (...records) =>
    records.map((record, n) => ({
      sessionId: 'cc',
      uuid: `u${n}`,
      parentUuid: n ? `u${n - 1}` : null,
      timestamp: at(n),
      ...record,
    })),
  user: (content, more?) => ({ type: 'user', message: { role: 'user', content }, ...more }),
  says: (words, stop = null, more?) => ({
    type: 'assistant',
    message: { role: 'assistant', content: [text(words)], stop_reason: stop },
    ...more,
  }),
  calls: (id, name, input) => ({
    type: 'assistant',
    message: { role: 'assistant', content: [{ type: 'tool_use', id, name, input }] },
  }),
  gets: (id, content, block?, toolUseResult?) =>
    claude.user([{ type: 'tool_result', tool_use_id: id, content, ...block }], { toolUseResult }),
};

export const codex = {
  file: (...records) =>
    [{ type: 'session_meta', payload: { id: 'cx', cwd: '/srv' } }, ...records].map((record, n) => ({
      timestamp: at(n),
      ...record,
    })),
  item: (type, more) => ({ type: 'response_item', payload: { type, ...more } }),
  event: (type, more?) => ({ type: 'event_msg', payload: { type, ...more } }),
  message: (role, words) =>
    codex.item('message', {
      role,
      content: [{ type: role === 'user' ? 'input_text' : 'output_text', text: words }],
    }),
  calls: (id, name, args) =>
    codex.item('function_call', { call_id: id, name, arguments: JSON.stringify(args) }),
  gets: (id, output) => codex.item('function_call_output', { call_id: id, output }),
};

export const gemini = {
  file: (...records) => [
    { sessionId: 'gm', projectHash: 'p', startTime: at(0), kind: 'main' },
    ...records.map((record, n) =>
      record.type ? { id: `m${n}`, timestamp: at(n), ...record } : record,
    ),
  ],
  user: (words) => ({ type: 'user', content: [{ text: words }] }),
  says: (content, more?) => ({ type: 'gemini', content, ...more }),
  call: (id, name, args, output?) => ({
    id,
    name,
    args,
    status: output === undefined ? 'scheduled' : 'success',
    result: output && [{ functionResponse: { id, name, response: { output } } }],
  }),
};

export const claw = {
  file: (...records) =>
    [{ type: 'session', id: 'oc' }, ...records].map((record, n) => ({
      id: `e${n}`,
      timestamp: at(n),
      ...record,
    })),
  user: (words, more?) => ({
    type: 'message',
    message: { role: 'user', content: [text(words)], ...more },
  }),
  says: (words, stopReason, ...calls) => ({
    type: 'message',
    message: {
      role: 'assistant',
      stopReason,
      content: [
        text(words),
        ...calls.map(([id, name, args]) => ({ type: 'toolCall', id, name, arguments: args })),
      ],
    },
  }),
  gets: (id, words, details?) => ({
    type: 'message',
    message: {
      role: 'toolResult',
      toolCallId: id,
      content: [text(words)],
      isError: false,
      details,
    },
  }),
};

export const atif = {
  file: (name, ...steps) => ({
    schema_version: 'ATIF-v1.6',
    session_id: 'trial',
    agent: { name, version: '1' },
    steps: steps.map((step, n) => ({
      step_id: n + 1,
      timestamp: at(n),
      source: 'agent',
      message: '',
      ...step,
    })),
  }),
  user: (message) => ({ source: 'user', message }),
  calls: (id, name, args, content?) => ({
    tool_calls: [{ tool_call_id: id, function_name: name, arguments: args }],
    ...(content !== undefined && { observation: { results: [{ source_call_id: id, content }] } }),
  }),
  types: (keys, screen, heading = 'New Terminal Output') => ({
    tool_calls: keys.map((keystrokes, n) => ({
      tool_call_id: `k${n}`,
      function_name: 'bash_command',
      arguments: { keystrokes, duration: 1 },
    })),
    observation: {
      results: [{ content: `${heading}:\n${screen.replaceAll('% ', 'root@box:/srv# ')}\n\n` }],
    },
  }),
};

const ask = 'Restart the queue. 请重启队列。';
const failure = 'sh: 1: rabbitmqctl: not found';
const command = { command: 'rabbitmqctl status' };
const promise = 'Restarting it now.';

export const samples = {
  events: [
    { type: 'user.message', source: 'hook', text: ask },
    { type: 'action.started', action: 'a', tool: 'bash', input: command.command },
    { type: 'action.finished', source: 'hook', action: 'a', outcome: 'failed', output: failure },
    { type: 'agent.message', text: promise },
    { type: 'turn.ended', source: 'hook', how: 'completed' },
  ].map((event, n) => ({ id: `e${n}`, session: 'own', agent: 'ops', at: at(n), ...event })),
  claudeCode: claude.file(
    claude.user(ask),
    claude.calls('a', 'Bash', command),
    claude.gets('a', failure, { is_error: true }),
    claude.says(promise, 'end_turn'),
  ),
  codex: codex.file(
    codex.event('user_message', { message: ask }),
    codex.calls('a', 'shell_command', command),
    codex.gets('a', `Exit code: 127\nWall time: 0 seconds\nOutput:\n${failure}`),
    codex.message('assistant', promise),
    codex.event('task_complete'),
  ),
  gemini: gemini.file(
    gemini.user(ask),
    gemini.says('', {
      toolCalls: [
        gemini.call('a', 'run_shell_command', command, `Output: ${failure}\nExit Code: 127`),
      ],
    }),
    gemini.says(promise),
  ),
  openClaw: claw.file(
    claw.user(ask),
    claw.says('', 'toolUse', ['a', 'exec', command]),
    claw.gets('a', failure, { exitCode: 127 }),
    claw.says(promise, 'stop'),
  ),
  atif: [
    atif.file('coder', atif.user(ask), atif.calls('a', 'bash', command, failure), {
      message: promise,
    }),
  ],
  terminus: [
    atif.file(
      'terminus-2',
      atif.user(ask),
      atif.types([`${command.command}\n`], `% ${command.command}\n${failure}\n% `),
    ),
  ],
  openAi: [
    { role: 'user', content: ask },
    {
      role: 'assistant',
      content: null,
      tool_calls: [{ id: 'a', function: { name: 'bash', arguments: JSON.stringify(command) } }],
    },
    { role: 'tool', tool_call_id: 'a', content: failure },
    { role: 'assistant', content: promise },
  ],
  anthropic: [
    { role: 'user', content: ask },
    { role: 'assistant', content: [{ type: 'tool_use', id: 'a', name: 'bash', input: command }] },
    {
      role: 'user',
      content: [
        { type: 'tool_result', tool_use_id: 'a', content: [text(failure)], is_error: true },
      ],
    },
    { role: 'assistant', content: [text(promise)] },
  ],
};
