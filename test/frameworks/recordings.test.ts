// What the real runtimes and frameworks sent in each story, as `npm run test:frameworks -- --record` saved it.
import { beforeAll, describe, expect, test } from 'vitest';
import { startGateway } from './common/gateway.ts';
import { faultsOf } from './common/judge.ts';
import { storiesOf } from './common/play.ts';
import { recordingOf, replayRequests } from './common/recording.ts';
import { settings, setups } from './common/setups.ts';

let openTenant;
beforeAll(async () => {
  openTenant = await startGateway(settings);
});

describe.each(setups)('$name', (setup) => {
  const recording = recordingOf(setup);
  let tenant;
  beforeAll(async () => {
    tenant = await openTenant(setup.name);
  });

  test.concurrent.for(storiesOf(setup))('$name', async (story, { expect, skip }) => {
    skip(!recording[story.name], `run "npm run test:frameworks -- ${setup.name} --record"`);
    const { session, recorded } = recording[story.name];
    await (setup.replay ?? replayRequests)(recorded, tenant);
    expect(await faultsOf(tenant, session, story, 30_000)).toEqual([]);
  });

  test("its recording holds no machine's paths and no vendor's prompt", () => {
    const paths = /(?<![\w/])\/(?:tmp|home|root|Users|work)\/[\w.-]+/g;
    const prompts = /You are (?:Claude|Codex|Gemini|a coding|a personal|an interactive)[^"]{0,40}/g;
    const text = JSON.stringify(recording);
    expect([...(text.match(paths) ?? []), ...(text.match(prompts) ?? [])]).toEqual([]);
  });
});
