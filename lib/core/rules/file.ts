import { parse } from 'yaml';
import { z } from 'zod';
import { limits as eventLimits } from '../../events/limits.ts';
import { toolClasses } from '../../reading/rules.ts';
import { listNames } from '../../reading/speech/roles.ts';
import { severities } from '../kind.ts';
import { limits } from '../limits.ts';
import { type Kind, kindNames, kinds } from '../signals.ts';
import { defaultThresholds, type Thresholds } from './thresholds.ts';

const word = <const Words extends readonly [string, ...string[]]>(words: Words) =>
  z.string().toLowerCase().pipe(z.enum(words));

const mode = z.strictObject({
  mode: word(['off', 'shadow', 'notify']).optional(),
  until: z.iso
    .datetime({
      offset: true,
      error: 'must be an ISO 8601 time with a zone, as in 2026-03-02T09:00:00Z',
    })
    .optional(),
});

const handlingOf = (kind: Kind) =>
  mode.extend({
    severity: word(severities).optional(),
    reasons: z.partialRecord(z.enum(Object.keys(kinds[kind].reasons)), mode).optional(),
  });
const signals = Object.fromEntries(kindNames.map((kind) => [kind, handlingOf(kind)]));

const level = z.strictObject({
  thresholds: z
    .partialRecord(
      z.enum(Object.keys(defaultThresholds) as (keyof Thresholds)[]),
      z.number().positive(),
    )
    .optional(),
  tools: z
    .partialRecord(z.enum(toolClasses), z.array(z.string().min(1).max(eventLimits.idChars)))
    .optional(),
  signals: z.strictObject(signals).partial().optional(),
  memoryGate: word(['enforce', 'audit']).optional(),
});
export type Level = z.output<typeof level>;

const agents = z.record(z.string(), level).optional();

const phrase = z
  .string()
  .trim()
  .max(limits.phraseChars)
  .regex(
    /^[\p{L}\p{N}](?:[\p{L}\p{M}\p{N}_ ]|['’./-](?=[\p{L}\p{N}]))*$/u,
    'must be plain words, without punctuation or patterns',
  );

const rulesFile = z.strictObject({
  version: z.literal(1, 'this release reads version 1').default(1),
  languages: z.record(z.string(), z.partialRecord(z.enum(listNames), z.array(phrase))).optional(),
  default: level.optional(),
  agents,
  tenants: z.record(z.string(), level.extend({ agents })).optional(),
});
export type RulesFile = z.output<typeof rulesFile>;

/** Reads YAML or JSON. Throws an error that names every field at fault. */
export function parseRules(text: string): RulesFile {
  if (text.length > limits.rulesChars)
    throw new Error(`a rules file has at most ${limits.rulesChars} characters`);
  // The parser takes no lone CR for a line end, so a first comment would swallow the whole file.
  const result = rulesFile.safeParse(parse(text.replace(/\r\n?/g, '\n')) ?? {});
  if (result.success) return result.data;
  throw new Error(
    result.error.issues
      .map(({ path, message }) => `${path.join('.') || 'rules'}: ${message}`)
      .join('\n'),
  );
}
