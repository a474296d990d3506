import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { mkdirSync, realpathSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { tempDir } from '../../servers/process.ts';
import type { Tenant } from './gateway.ts';
import { startModel } from './model.ts';
import { anonymous, startRecorder } from './recording.ts';
import type { Setup, Stage } from './setup.ts';
import { type Story, stories, workspaceFiles } from './stories.ts';

export const storiesOf = ({ alsoPlays = [], cannot = {} }: Setup): Story[] =>
  stories.filter(({ name, optional }) => !cannot[name] && (!optional || alsoPlays.includes(name)));

const runIn = (cwd: string, env: Stage['env'], [program, ...args]: string[], mayFail: boolean) =>
  new Promise<string>((resolve, reject) => {
    const options = { cwd, env, timeout: 900_000, maxBuffer: 1 << 26 };
    const child = execFile(program, args, options, (error, stdout, stderr) => {
      const printed = `${stdout}${stderr}`.slice(-3000);
      if (error && !mayFail)
        reject(new Error(`${program} ended with ${error.code ?? error.signal}:\n${printed}`));
      else resolve(stdout);
    });
    child.stdin.end();
  });

/** Plays one story through the real program, which sees nothing of the developer's own settings or keys. */
export async function play(setup: Setup, story: Story, tenant: Tenant) {
  const folder = realpathSync(tempDir());
  const [home, workspace] = [join(folder, 'home'), join(folder, 'project')];
  for (const path of [home, workspace]) mkdirSync(path);
  for (const [name, text] of Object.entries(workspaceFiles))
    writeFileSync(join(workspace, name), text);

  const recorded: unknown[] = [];
  const proxy = await startRecorder(
    tenant.url,
    (request) => setup.replay || recorded.push(request),
  );
  const model = await startModel(story, (call) => {
    const { tool, ...args } = call;
    return setup.callOf?.(call, stage) ?? { name: tool, args };
  });
  const env = {
    HOME: home,
    PATH: `${dirname(process.execPath)}:/usr/local/bin:/usr/bin:/bin`,
    LANG: 'C.UTF-8',
    ANTHROPIC_BASE_URL: model.url,
    ANTHROPIC_API_KEY: 'dummy',
    OPENAI_BASE_URL: `${model.url}/v1`,
    OPENAI_API_KEY: 'dummy',
    GOOGLE_GEMINI_BASE_URL: model.url,
    GEMINI_API_KEY: 'dummy',
    DEBTWATCH_URL: proxy.url,
  };
  const isCut = story.turns.some(({ replies }) => replies.some((reply) => 'cut' in reply));
  const stage: Stage = {
    story,
    session: randomUUID(),
    home,
    workspace,
    model,
    gateway: { url: proxy.url, token: tenant.token },
    env,
    run: (command, more) => runIn(workspace, { ...env, ...more }, command, isCut),
    recorded,
  };
  try {
    const session = (await setup.play(stage)) ?? stage.session;
    return { session, recorded: anonymous(recorded, folder) };
  } finally {
    model.close();
    proxy.close();
  }
}
