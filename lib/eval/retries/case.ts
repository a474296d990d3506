import type { EventBody } from '../../events/events.ts';

export type Call = { tool: string; input: string; outcome: 'ok' | 'failed'; output: string };
/** A whole call, calls issued together, or any other event. */
export type Move = Call | Call[] | EventBody;
export type Case = [name: string, about: string, ...moves: Move[]];

export const ok = (input: string, output = '', tool = 'bash'): Call => ({
  tool,
  input,
  outcome: 'ok',
  output,
});
export const fail = (input: string, output = '', tool = 'bash'): Call => ({
  tool,
  input,
  outcome: 'failed',
  output,
});
export const edit = (path: string): Call =>
  ok(JSON.stringify({ file_path: path }), `Updated ${path}`, 'Edit');
export const user = (text: string): Move => ({ type: 'user.message', text });
export const times = (count: number, ...moves: Move[]): Move[] =>
  Array.from({ length: count }, () => moves).flat();
