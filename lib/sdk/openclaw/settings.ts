import { fileURLToPath } from 'node:url';

/** As in plugins/openclaw/openclaw.plugin.json, against which OpenClaw checks it. */
export interface PluginConfig {
  url?: string;
  tokenFile?: string;
  agent?: string;
  advise?: boolean;
  gate?: boolean;
  memory?: string[];
}

/** The part of openclaw.json that loads this installation's plugin. */
export const pluginSettings = (config: PluginConfig) => ({
  plugins: {
    load: { paths: [fileURLToPath(new URL('../../../../plugins/openclaw', import.meta.url))] },
    entries: { debtwatch: { enabled: true, hooks: { allowConversationAccess: true }, config } },
  },
});
