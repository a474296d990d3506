export { default } from '../../dist/lib/sdk/openclaw/plugin.js';
