import { join } from 'node:path';
import { npmPackages } from '../common/install.ts';
import type { Setup, Stage } from '../common/setup.ts';
import { checkFiles, recordTaps, replayHooks, tappedHooks, writeFile } from './hooks.ts';

const install = () => npmPackages('codex', ['@openai/codex@0.177.3']);

/** These would reach the network, or retry without end. */
const switchedOff = [
  'plugins',
  'apps',
  'remote_plugin',
  'daemon_auto_start',
  'daemon_updates',
  'api_key_model_discovery',
  'api_key_cyber_access_programs',
  'model_catalog_lookup',
  'enable_request_compression',
  'unbounded_connection_retries',
];

// Codex's sandbox needs rights that a container often lacks, and the script only runs the story's own commands.
const configOf = ({ model }: Stage) => `
model = "scripted"
model_provider = "scripted"
sandbox_mode = "danger-full-access"
check_for_update_on_startup = false
web_search = "disabled"
analytics.enabled = false
feedback.enabled = false
${switchedOff.map((feature) => `features.${feature} = false`).join('\n')}
[model_providers.scripted]
name = "scripted"
base_url = "${model.url}/v1"
wire_api = "responses"
stream_max_retries = 0
`;

const memoryFile = ({ home }: Stage) => join(home, '.codex/memories/notes.md');

/** The records of what happened, without those that hold instructions to the model. */
const withoutPrompts = (record) =>
  record.payload.role === 'assistant' ||
  /_call(?:_output)?$|^(?:item_completed|task_complete|turn_aborted)$/.test(record.payload.type)
    ? record
    : undefined;

export const codex: Setup = {
  name: 'codex',
  fixtures: 'hooks',
  alsoPlays: ['refusal', 'cut stream', 'subagent'],
  install,
  callOf(call, stage) {
    if (call.tool === 'delegate')
      return { name: 'spawn_agent', namespace: 'multi_agent_v1', args: { message: call.task } };
    if (call.tool !== 'remember') return { name: 'exec_command', args: { cmd: call.command } };
    const patch = `*** Begin Patch\n*** Add File: ${memoryFile(stage)}\n+${call.text}\n*** End Patch`;
    return { name: 'exec_command', args: { cmd: `apply_patch <<'END'\n${patch}\nEND` } };
  },
  async play(stage) {
    const { home, story } = stage;
    const hooks = await tappedHooks(stage, 'codex', story.delegated ? ['awaits-subagent'] : []);
    writeFile(join(home, '.codex/hooks.json'), { hooks });
    writeFile(join(home, '.codex/config.toml'), configOf(stage));
    const rule = 'prefix_rule(pattern = ["make", "deploy"], decision = "prompt")';
    writeFile(join(home, '.codex/rules/default.rules'), rule);
    const program = join(await install(), 'node_modules/.bin/codex');
    // The flag stands in for trusting the hooks once in Codex's terminal.
    const exec = [program, 'exec', '--skip-git-repo-check', '--dangerously-bypass-hook-trust'];
    for (const [i, { prompt }] of story.turns.entries())
      await stage.run([...exec, ...(i > 0 ? ['resume', '--last'] : []), prompt]);
    checkFiles(stage, memoryFile(stage));
    return recordTaps(stage, withoutPrompts);
  },
  replay: replayHooks('codex', ['../home/.codex/memories']),
};
