// A person at OpenClaw's gateway: sends each prompt, waits for the answer, and gives the decision when asked for approval.
// It is run from OpenClaw's own installation, whose client it uses.
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { GatewayClient } from 'openclaw/plugin-sdk/gateway-runtime';

const [url, decision, ...prompts] = process.argv.slice(2);
const connected = Promise.withResolvers();
const client = new GatewayClient({
  url,
  token: 'dummy',
  caps: ['approvals'],
  scopes: ['operator.admin'],
  onHelloOk: connected.resolve,
  async onEvent({ event, payload }) {
    if (event !== 'exec.approval.requested') return;
    await sleep(1000);
    await client.request('exec.approval.resolve', { id: payload.id, decision });
  },
});
client.start();
await connected.promise;

const patiently = { timeoutMs: 800_000 };
for (const message of prompts) {
  const request = { sessionKey: 'main', message, idempotencyKey: randomUUID() };
  const { runId } = await client.request('chat.send', request, patiently);
  await client.request('agent.wait', { runId, ...patiently }, patiently);
}
process.exit();
