// A second hook beside Debtwatch's. It saves each payload, with the session file as it then stands, and plays the person who is asked for permission.
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

const [folder, ...roles] = process.argv.slice(2);
const payload = JSON.parse(readFileSync(0, 'utf8'));
const event = payload.hook_event_name;
const paths = [payload.transcript_path, payload.agent_transcript_path].filter(existsSync);
const files = Object.fromEntries(paths.map((path) => [path, readFileSync(path, 'utf8')]));
const at = performance.timeOrigin;
writeFileSync(join(folder, `${at.toFixed(3)}-${event}`), JSON.stringify({ at, payload, files }));

// A one-shot run would otherwise exit before its subagent has finished.
if (event === 'Stop' && roles.includes('awaits-subagent'))
  while (!readdirSync(folder).some((name) => name.endsWith('SubagentStop'))) await sleep(100);

const approves = event === 'PermissionRequest' && roles.includes('approves');
if (approves) await sleep(1000);
const approval = { hookSpecificOutput: { hookEventName: event, decision: { behavior: 'allow' } } };
console.log(JSON.stringify(approves ? approval : {}));
