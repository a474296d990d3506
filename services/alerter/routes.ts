import { readFile } from 'node:fs/promises';
import { LineCounter, parseDocument } from 'yaml';
import { z } from 'zod';
import { severities } from '../../lib/core/kind.ts';
import { kindNames, type Signal } from '../../lib/core/signals.ts';
import { limits } from './limits.ts';

type Env = Record<string, string | undefined>;

/** `silence.*` stands for every kind of that family. */
const familyPattern = (kind: string) => `${kind.split('.')[0]}.*`;

function schemaFor(env: Env) {
  // YAML reads a chat id, or a tenant named 2024, as a number.
  const literal = z.union([z.string(), z.number().transform(String)], 'must be text');
  const text = literal.transform((value, context) =>
    value.replace(/\$\{(\w+)\}/g, (_, name: string) => {
      const found = Object.hasOwn(env, name) ? env[name]?.trim() : undefined;
      if (!found) context.addIssue(`the environment variable ${name} is not set`);
      return found ?? '';
    }),
  );
  const url = text.pipe(
    z.url({ protocol: /^https?$/, error: 'must be a URL that starts with http:// or https://' }),
  );
  const shaped = (pattern: RegExp, expected: string) =>
    text.pipe(z.string().regex(pattern, `must be ${expected}`));
  const word = (words: readonly string[]) => z.string().toLowerCase().pipe(z.enum(words));
  const list = <T>(item: z.ZodType<T>) =>
    z.preprocess(
      (value) => (Array.isArray(value) ? value : [value]),
      z.array(item).min(1, 'must not be empty'),
    );

  const authorization = shaped(/^[ -~]+$/, 'one line of ASCII').optional();
  const chat = {
    resolved: z.boolean().default(false),
    burst: z.int().min(2).default(10),
    gatherSeconds: z.number().min(0).max(300).default(5),
  };
  const sink = z.discriminatedUnion('type', [
    z.strictObject({
      type: z.literal('alertmanager'),
      url,
      authorization,
      resendSeconds: z.number().min(1).max(3600).default(60),
      noticeMinutes: z.number().positive().max(1440).default(15),
    }),
    z.strictObject({
      type: z.literal('webhook'),
      url,
      authorization,
      secret: list(
        shaped(
          /^whsec_(?:[A-Za-z0-9+/]{4}){8,21}(?:[A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?$/,
          'whsec_ and then 24 to 64 bytes in base64',
        ),
      ),
    }),
    z.strictObject({ type: z.literal('slack'), url, ...chat }),
    z.strictObject({
      type: z.literal('telegram'),
      token: shaped(/^\d+:[\w-]+$/, "a bot's token, as in 123456:ABC-def"),
      chat: shaped(/^(-?\d+|@\w+)$/, "a chat's number, or @ and a channel's name"),
      thread: z.int().positive().optional(),
      url: url.default('https://api.telegram.org'),
      ...chat,
    }),
  ]);
  const route = z.strictObject({
    kind: list(word([...kindNames, ...new Set(kindNames.map(familyPattern))])).optional(),
    severity: list(word(severities)).optional(),
    tenant: list(literal).optional(),
    agent: list(literal).optional(),
    to: list(literal),
  });
  return z.strictObject({
    version: z.literal(1, 'must be 1, the version that this release reads'),
    sinks: z.record(z.string(), sink),
    routes: z.array(route),
  });
}

export type RoutesFile = z.output<ReturnType<typeof schemaFor>>;
export type SinkSettings<Type = string> = Extract<RoutesFile['sinks'][string], { type: Type }>;
export type Routed = Pick<Signal, 'kind' | 'severity' | 'tenant' | 'agent'>;

/** Reads YAML or JSON. The error names every field at fault and never quotes the file, which may hold secrets. */
export function parseRoutes(source: string, env: Env): RoutesFile {
  if (source.length > limits.routesChars)
    throw new Error(`a routes file has at most ${limits.routesChars} characters`);
  const lineCounter = new LineCounter();
  const document = parseDocument(source, { lineCounter });
  const [broken] = document.errors;
  if (broken)
    throw new Error(
      `line ${lineCounter.linePos(broken.pos[0]).line}: not valid YAML (${broken.code})`,
    );
  const parsed = schemaFor(env).safeParse(document.toJS() ?? {});
  const faults = parsed.success
    ? misnamed(parsed.data)
    : parsed.error.issues.map(({ path, message }) => `${path.join('.') || 'the file'}: ${message}`);
  if (!parsed.success || faults.length > 0) throw new Error(faults.join('\n'));
  return parsed.data;
}

function misnamed({ sinks, routes }: RoutesFile): string[] {
  const names = Object.keys(sinks);
  return [
    ...names
      .filter((name) => !/^[\w.-]{1,64}$/.test(name))
      .map((name) => `sinks.${name}: a name is up to 64 letters, digits, dots and dashes`),
    ...routes.flatMap(({ to }, i) =>
      to
        .filter((name) => !names.includes(name))
        .map((name) => `routes.${i}.to: there is no sink named ${name}`),
    ),
  ];
}

/** The routes in a file, or without one, none. */
export async function readRoutes(
  path: string | undefined,
  env: Env = process.env,
): Promise<RoutesFile> {
  if (path === undefined) return { version: 1, sinks: {}, routes: [] };
  try {
    return parseRoutes(await readFile(path, 'utf8'), env);
  } catch (error) {
    throw new Error(`cannot use the routes file ${path}:\n${(error as Error).message}`);
  }
}

const allows = (wanted: string[] | undefined, value: string) => wanted?.includes(value) ?? true;

/** Whether any route leads from the signal to the sink. */
export const leadsTo = (
  { routes }: RoutesFile,
  sink: string,
  { kind, severity, tenant, agent }: Routed,
): boolean =>
  routes.some(
    (route) =>
      route.to.includes(sink) &&
      (allows(route.kind, kind) || allows(route.kind, familyPattern(kind))) &&
      allows(route.severity, severity) &&
      allows(route.tenant, tenant) &&
      allows(route.agent, agent),
  );
