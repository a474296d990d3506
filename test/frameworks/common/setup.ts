import type { Answer } from './apis.ts';
import type { Call, Story } from './stories.ts';

/** Where one story is played. Everything in it is new. */
export interface Stage {
  story: Story;
  /** The id to give the session, where the setup can choose it. */
  session: string;
  home: string;
  /** The folder that holds the story's files. */
  workspace: string;
  /** The scripted model, and every request that it has had. OpenAI's clients want `/v1` after the address. */
  model: { url: string; requests: string[] };
  /** Debtwatch, behind a proxy that records, and a send-only token. */
  gateway: { url: string; token: string };
  /** All the environment that a program gets: the new home, dummy keys and the addresses above. */
  env: Record<string, string>;
  /** Runs a program in the workspace. Rejects, with what it printed, unless it exits with 0 or the story cuts its stream. */
  run(command: string[], env?: Record<string, string>): Promise<string>;
  /** What `--record` saves. The proxy adds requests for traces, logs and memories, unless the setup has its own `replay`. */
  recorded: unknown[];
}

/** One runtime or framework, connected as its recipe says. */
export interface Setup {
  /** In lower case with hyphens, since it also names a tenant and a file. */
  name: string;
  /** The folder under test/fixtures for its recording. */
  fixtures: string;
  /** The optional stories that it plays too. */
  alsoPlays?: string[];
  /** Stories that it cannot play, each with the reason. */
  cannot?: Record<string, string>;
  /** Settings for `debtwatch serve`. */
  settings?: Record<string, string>;
  install(): Promise<unknown>;
  /** By default the tool has the story's name for it, and the call's other fields as arguments. */
  callOf?(call: Call, stage: Stage): Answer['call'];
  /** Plays every turn. Resolves to the session's id, if that is not `stage.session`. */
  play(stage: Stage): Promise<string | undefined>;
  /** Sends what `play` recorded, with nothing installed. By default that is requests, which are sent as they were. */
  replay?(recorded: unknown[], gateway: Stage['gateway']): Promise<void>;
}
