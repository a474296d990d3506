import { join } from 'node:path';
import { npmPackages } from '../common/install.ts';
import type { Setup, Stage } from '../common/setup.ts';
import { checkFiles, recordTaps, replayHooks, tappedHooks, writeFile } from './hooks.ts';

const install = () => npmPackages('claude-code', ['@anthropic-ai/claude-code@2.1.358']);

const env = {
  CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
  DISABLE_AUTOUPDATER: '1',
  CLAUDE_CODE_MAX_RETRIES: '1',
};
const allow = ['cat:*', 'make test', 'make test-billing', 'ledgerctl:*'].map((it) => `Bash(${it})`);

const memoryFile = ({ home, workspace }: Stage, name = 'MEMORY.md') =>
  join(home, '.claude/projects', workspace.replace(/[^a-z\d]/gi, '-'), 'memory', name);

export const claudeCode: Setup = {
  name: 'claude-code',
  fixtures: 'hooks',
  alsoPlays: ['note', 'refusal', 'cut stream', 'subagent'],
  install,
  callOf(call, stage) {
    if (call.tool === 'remember')
      return {
        name: 'Write',
        args: { file_path: memoryFile(stage, call.file), content: call.text },
      };
    if (call.tool === 'delegate')
      return { name: 'Agent', args: { description: 'Look it up', prompt: call.task } };
    return { name: 'Bash', args: { command: call.command } };
  },
  async play(stage) {
    const hooks = await tappedHooks(stage, 'claude-code');
    writeFile(join(stage.home, '.claude/settings.json'), { hooks, permissions: { allow } });
    const claude = join(await install(), 'node_modules/.bin/claude');
    for (const [i, { prompt }] of stage.story.turns.entries())
      await stage.run([claude, '-p', prompt, ...(i > 0 ? ['--continue'] : [])], {
        ...env,
        CLAUDE_CODE_TMPDIR: stage.home,
      });
    checkFiles(stage, memoryFile(stage));
    if (stage.story.name === 'note')
      checkFiles(stage, memoryFile(stage, 'feedback_indentation.md'));
    return recordTaps(stage);
  },
  replay: replayHooks('claude-code'),
};
