import { existsSync, mkdirSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { homedir, hostname } from 'node:os';
import { dirname, join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import { root } from '../../servers/process.ts';
import { listen } from './loopback.ts';
import type { Setup, Stage } from './setup.ts';

/** A request to the gateway. The body is its bytes as Latin-1, which keeps text searchable. */
export interface Request {
  path: string;
  type: string;
  body: string;
}

/** What a setup sent in each story, by the story's name. */
export type Recording = Record<string, { session: string; recorded: unknown[] }>;

const post = ({ url, token }: Stage['gateway'], { path, type, body }: Request) =>
  fetch(url + path, {
    method: 'POST',
    headers: { authorization: `Bearer ${token}`, 'content-type': type },
    body: Buffer.from(body, 'latin1'),
  });

/** A proxy in front of the gateway, which tells `record` of each request that is worth replaying. */
export const startRecorder = (target: string, record: (request: Request) => void) =>
  listen(async ({ method, url: path, headers }, bytes, response) => {
    const type = headers['content-type'] ?? 'application/json';
    const body = headers['content-encoding'] === 'gzip' ? gunzipSync(bytes) : bytes;
    if (method === 'POST' && !path.endsWith('/metrics'))
      record({ path, type, body: body.toString('latin1') });
    const passed = ['authorization', 'content-type', 'content-encoding'];
    const reply = await fetch(target + path, {
      method,
      headers: passed.flatMap((name) => (headers[name] ? [[name, `${headers[name]}`]] : [])),
      body: method === 'POST' ? bytes : undefined,
    });
    response.writeHead(reply.status, { 'content-type': reply.headers.get('content-type') ?? type });
    response.end(Buffer.from(await reply.arrayBuffer()));
  });

export async function replayRequests(recorded: unknown[], gateway: Stage['gateway']) {
  for (const request of recorded as Request[]) {
    const reply = await post(gateway, request);
    const answer = await reply.text();
    if (!reply.ok) throw new Error(`${request.path} answered ${reply.status}: ${answer}`);
  }
}

/** Without this machine's paths and name. Each stand-in is as long as the original, since protobuf counts bytes. */
export function anonymous(recorded: unknown[], folder: string): unknown[] {
  const paths = [folder, realpathSync(join(root, '.cache')), root, `${homedir()}/`];
  let text = JSON.stringify(recorded);
  for (const path of paths) text = text.replaceAll(path, path.replace(/[^/]/g, 'x'));
  // Claude Code names a project's folder after its path.
  text = text.replaceAll(folder.replace(/[^a-z\d]/gi, '-'), 'x'.repeat(folder.length));
  const host = hostname();
  // A short name, such as "vm", is part of too many words.
  return JSON.parse(host.length > 5 ? text.replaceAll(host, 'x'.repeat(host.length)) : text);
}

const fileOf = ({ fixtures, name }: Setup) =>
  join(root, 'test/fixtures', fixtures, `${name}.json.gz`);

export const recordingOf = (setup: Setup): Recording =>
  existsSync(fileOf(setup)) ? JSON.parse(`${gunzipSync(readFileSync(fileOf(setup)))}`) : {};

/** Replaces these stories in the setup's recording, and keeps the others. */
export function save(setup: Setup, stories: Recording): void {
  mkdirSync(dirname(fileOf(setup)), { recursive: true });
  writeFileSync(fileOf(setup), gzipSync(JSON.stringify({ ...recordingOf(setup), ...stories })));
}
