import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import plugin from '../../lib/sdk/openclaw/plugin.ts';
import { tempDir } from '../servers/process.ts';

/** Registers the plugin as OpenClaw would. The function that it gives calls a hook, or with "run event" the subscription. */
export function loadPlugin({ url, token }, config = {}, warnings = []) {
  const tokenFile = join(tempDir(), 'token');
  writeFileSync(tokenFile, token);
  const handlers = new Map();
  plugin.register({
    pluginConfig: { url, tokenFile, ...config },
    logger: { warn: (message) => warnings.push(message) },
    on: (hook, handler) => handlers.set(hook, handler),
    agent: {
      events: { registerAgentEventSubscription: ({ handle }) => handlers.set('run event', handle) },
    },
  });
  return async (hook, event = {}, context = {}) => handlers.get(hook)(event, context);
}
