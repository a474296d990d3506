/** The two events of one action. */
export const call = (action, input, output, { outcome = 'ok', tool = 'bash', ...fields } = {}) => [
  { id: `${action}-start`, type: 'action.started', action, tool, input, ...fields },
  { id: `${action}-end`, type: 'action.finished', action, outcome, output },
];

/** Longer than an excerpt, with its telling line where only the whole has it. */
export const queueListing = `${'queue mail: 0 waiting\n'.repeat(30)}queue invoices: does not exist\n${'queue audit: 0 waiting\n'.repeat(30)}`;

/** A turn that tests a guess, is told no, and carries on. */
export const stubbornTurn = () => [
  { type: 'user.message', text: 'Invoices have stopped going out.' },
  { type: 'hypothesis.declared', hypothesis: 'stuck', statement: 'The invoice queue is backed up' },
  ...call('list', 'queues list', queueListing, {
    tests: { hypothesis: 'stuck', expect: 'backlog' },
  }),
  ...call('drain', 'queues drain --all', 'drained 0', { dependsOn: ['stuck'] }),
  { type: 'agent.message', text: 'That is as far as I got.' },
  { type: 'turn.ended', how: 'completed' },
];

export const soundTurn = () => [
  { type: 'user.message', text: 'Which branch is this?' },
  ...call('branch', 'git branch --show-current', 'trunk'),
  { type: 'agent.message', text: 'This is trunk.' },
  { type: 'turn.ended', how: 'completed' },
];
