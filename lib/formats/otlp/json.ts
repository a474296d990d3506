// OTLP's JSON has its keys in camel case. Tools that convert it write `start_time_unix_nano` or
// `SpanId`, and a reader that skipped those as unknown fields would lose data in silence.

import { isObject, type Json } from '../common/json.ts';
import { limits as formatLimits } from '../limits.ts';
import { type Field, messages, type Signal, tooDeep } from './schema.ts';

const folded = (key: string) => key.replace(/[\s_-]/g, '').toLowerCase();

/** For each type of message, its fields by their names and by their folded names. */
const fieldsOf = new Map(
  Object.entries(messages).map(([type, fields]) => [
    type,
    new Map(
      Object.values(fields).flatMap((field): [string, Field][] => [
        [field[0], field],
        [folded(field[0]), field],
      ]),
    ),
  ]),
);

function respell(message: unknown, type: string, depth: number): void {
  const fields = fieldsOf.get(type);
  if (!fields || message === null) return;
  if (!isObject(message)) throw new Error(`${type}: must be an object`);
  if (depth > formatLimits.jsonDepth) throw tooDeep();
  for (const key of Object.keys(message)) {
    const field = fields.get(key) ?? fields.get(folded(key));
    const value = message[key];
    if (!field || value === null) continue;
    const [name, inner, repeated] = field;
    if (name !== key) Object.assign(message, { [name]: message[name] ?? value });
    if (!repeated) respell(value, inner, depth + 1);
    else if (!Array.isArray(value)) throw new Error(`${key}: must be a list`);
    else for (const item of value) respell(item, inner, depth + 1);
  }
}

/** Gives a parsed request its standard keys, in place. Throws where a list or a message is something else. */
export function fromJson(request: unknown, signal: Signal): unknown {
  respell(request, signal, 0);
  return request;
}

const signalsByList = new Map<string, Signal>([
  ['resourcespans', 'traces'],
  ['resourcelogs', 'logs'],
  ['resourcemetrics', 'metrics'],
]);

/** What a record of a file carries, if it is an export request. */
export const signalOf = (record: Json): Signal | undefined =>
  Object.keys(record)
    .map((key) => signalsByList.get(folded(key)))
    .find(Boolean);
