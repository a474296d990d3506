import { writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { Event } from '../lib/events/events.ts';
import { findRuns } from '../lib/formats/files/read.ts';
import { tempDir } from '../test/servers/process.ts';
import { Child } from './child.ts';
import { compared, type Figure, medians } from './figure.ts';
import { fleet, take, usual } from './fleet.ts';

function messageOf(event: Event): { role: string; content: unknown } | undefined {
  const usage = {
    input_tokens: 12,
    cache_creation_input_tokens: 480,
    cache_read_input_tokens: 31_250,
    output_tokens: 96,
  };
  const reply = (block: object) => ({
    id: `msg_${event.id}`,
    type: 'message',
    role: 'assistant',
    model: 'model',
    content: [block],
    usage,
  });
  switch (event.type) {
    case 'user.message':
      return { role: 'user', content: event.text };
    case 'agent.message':
      return reply({ type: 'text', text: event.text });
    case 'action.started': {
      const input = event.tool === 'bash' ? { command: event.input } : JSON.parse(event.input);
      return reply({ type: 'tool_use', id: event.action, name: event.tool, input });
    }
    case 'action.finished': {
      const result = {
        type: 'tool_result',
        tool_use_id: event.action,
        content: event.output,
        is_error: event.outcome === 'failed',
      };
      return { role: 'user', content: [result] };
    }
    default:
      return undefined;
  }
}

/** A folder of Claude Code transcripts, one for each session of the fleet. */
function transcripts(files: number, length: number): string {
  const folder = tempDir();
  const sessions = new Map<string, string[]>();
  for (const event of take(fleet({ live: 1, length }), files * length)) {
    const { session: sessionId, at: timestamp } = event;
    const [lines, message] = [sessions.get(sessionId) ?? [], messageOf(event)];
    const [parentUuid, uuid] = [`${sessionId}-${lines.length}`, `${sessionId}-${lines.length + 1}`];
    const record = {
      parentUuid,
      isSidechain: false,
      cwd: '/srv/app',
      sessionId,
      version: '2.1.0',
      gitBranch: 'main',
      uuid,
      timestamp,
    };
    if (message) lines.push(JSON.stringify({ ...record, type: message.role, message }));
    else if (event.type === 'turn.ended')
      lines.push(JSON.stringify({ ...record, type: 'system', subtype: 'turn_duration' }));
    sessions.set(sessionId, lines);
  }
  for (const [session, lines] of sessions)
    writeFileSync(join(folder, `${session}.jsonl`), `${lines.join('\n')}\n`);
  return folder;
}

/** Whole processes are timed, start-up included. */
const timed = (program: 'debtwatch' | 'bare', args: string[]) => async () => {
  const startMs = performance.now();
  await new Child(program, args).ended;
  return { ms: performance.now() - startMs };
};

async function contenders(folder: string) {
  return [
    timed('debtwatch', ['analyze', '--json', folder]),
    timed('bare', ['parse', ...(await findRuns([folder]))]),
  ] as const;
}

const against = 'against reading and parsing';

/** On a folder of real runs, if one is given. */
export const analyze =
  (folder?: string): Figure =>
  async () => {
    if (folder) {
      const [ours, bare] = await medians(...(await contenders(folder)));
      return {
        rows: [
          compared(`\`analyze\` of ${basename(folder)}, ${against}`, 'ms', ours.ms, bare.ms, {
            most: 6,
          }),
        ],
      };
    }
    const [ours, bare, oursLarge, bareLarge] = await medians(
      ...(await contenders(transcripts(200, usual.length))),
      ...(await contenders(transcripts(20, 10 * usual.length))),
    );
    return {
      rows: [
        compared(`\`analyze\` of 200 transcripts, ${against}`, 'ms', ours.ms, bare.ms, { most: 8 }),
        compared(
          `\`analyze\` of 20 that are ten times the size, ${against}`,
          'ms',
          oursLarge.ms,
          bareLarge.ms,
          { most: 8 },
        ),
        compared('Those 20 against the 200, which is 1× if linear', 'ms', oursLarge.ms, ours.ms, {
          most: 1.3,
        }),
      ],
    };
  };
