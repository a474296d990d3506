import { isObject, type Json, object, objects, string } from '../common/json.ts';

/** Records that Debtwatch knows and cannot read. Several look enough like a supported format to be misread. */
const known: [what: string, recognises: (record: Json) => boolean][] = [
  [
    'a GitHub Copilot CLI session',
    (record) =>
      /^[a-z]+\.[a-z_]+$/.test(string(record.type) ?? '') &&
      isObject(record.data) &&
      !('session' in record),
  ],
  [
    'a GitHub Copilot Chat session',
    (record) => 'responderUsername' in record && 'requests' in record,
  ],
  [
    'a Cursor transcript',
    (record) =>
      'role' in record &&
      'content' in object(record.message) &&
      !('type' in record) &&
      !('content' in record),
  ],
  [
    'an OpenCode session',
    (record) => isObject(record.info) && objects(record.messages).some(({ parts }) => parts),
  ],
  [
    'a Cline or Roo Code task',
    ({ ts, type }) => ts !== undefined && (type === 'say' || type === 'ask'),
  ],
  ['a Factory Droid session', (record) => record.type === 'session_start' && 'title' in record],
  ['a Qwen Code session', (record) => 'parentUuid' in record && 'parts' in object(record.message)],
  ['the output of `codex exec --json`', ({ type }) => type === 'thread.started'],
  [
    'the output of `claude --output-format stream-json`',
    (record) => record.type === 'system' && 'session_id' in record,
  ],
];

/** What a file is that opens with this record, if that is known and cannot be read. */
export const unsupportedIn = (record: Json): string | undefined =>
  known.find(([, recognises]) => recognises(record))?.[0];
