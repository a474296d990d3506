import { inputOf } from '../../formats/common/calls.ts';
import { limits } from '../limits.ts';

const hookEvents = [
  'SessionStart',
  'UserPromptSubmit',
  'MessageDisplay',
  'PreToolUse',
  'PermissionRequest',
  'PermissionDenied',
  'Elicitation',
  'PostToolUse',
  'PostToolUseFailure',
  'SubagentStart',
  'SubagentStop',
  'Stop',
  'StopFailure',
  'Interrupt',
  'SessionEnd',
];

/** Claude Code lets a write through when a hook times out, so the gate has to give up first. */
const timeoutOf = (event: string) =>
  event === 'PreToolUse' ? (2 * (limits.answerMs + limits.gateMs)) / 1000 : 10;

/** The part of Claude Code's settings that runs this command as the hook. */
export const hookSettings = (words: string[]) => ({
  hooks: Object.fromEntries(
    hookEvents.map((event) => [
      event,
      [
        {
          hooks: [
            {
              type: 'command',
              command: inputOf('bash', { command: words }),
              timeout: timeoutOf(event),
            },
          ],
        },
      ],
    ]),
  ),
});
