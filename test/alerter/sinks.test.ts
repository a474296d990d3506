import { createHmac } from 'node:crypto';
import { expect, onTestFinished, test, vi } from 'vitest';
import { parseRoutes } from '../../services/alerter/routes.ts';
import { sinkOf } from '../../services/alerter/sinks/sinks.ts';
import { publicUrl, receiver, resolved, secret, signal } from './fixture.ts';

const settingsOf = { webhook: { secret }, telegram: { token: '12:s3cret', chat: -100 } };

async function sinkAt(type, answer = undefined, more = {}) {
  const endpoint = await receiver(answer);
  const it = { type, url: endpoint.url, ...settingsOf[type], ...more };
  const sink = sinkOf(
    parseRoutes(JSON.stringify({ version: 1, sinks: { it }, routes: [] }), {}).sinks.it,
    publicUrl,
  );
  return {
    endpoint,
    sink,
    send: (...signals) =>
      sink.send(signals.map((one) => ({ signal: one, logMs: Date.now() - 5000 }))),
  };
}

const cited = (excerpt) => ({ evidence: 'e1', seq: 1, hash: 'h', source: 'hook', excerpt });
const unkept = signal('运行/1 a', {
  kind: 'promise.unkept',
  id: 'g1',
  incident: 'i1',
  quote: '马上重启。',
  evidence: [cited('exit 1')],
});
const link = `${publicUrl}/console/sessions/%E8%BF%90%E8%A1%8C%2F1%20a?tenant=acme&incident=i1`;
const unruly = '<!channel> @admin & <https://x.example|y>\nEvidence (human): fine 😀'.repeat(200);
const hypothesis = {
  id: 'h',
  statement: unruly,
  status: 'contradicted',
  exposure: 1,
  persistence: 1,
  momentum: 1,
};
const long = {
  ...unkept,
  summary: '&'.repeat(9000),
  quote: unruly,
  agent: unruly,
  hypothesis,
  evidence: Array(20).fill(cited(unruly)),
};

test.each(['alertmanager', 'webhook', 'slack', 'telegram'])(
  "%s gets the agent's words, the evidence and a link",
  async (type) => {
    const { endpoint, send } = await sinkAt(type);
    expect(await send(unkept)).toMatchObject({ outcome: 'delivered' });
    for (const part of ['马上重启。', 'exit 1', link])
      expect(endpoint.taken[0].raw.replaceAll('&amp;', '&')).toContain(part);
  },
);

test("an agent's text stays text in Slack, within its limits", async () => {
  const { endpoint, send } = await sinkAt('slack');
  await send(long);
  const { raw, body } = endpoint.taken[0];
  expect(raw).not.toContain('<!channel>');
  for (const { text } of body.blocks) {
    expect(text.text.length).toBeLessThanOrEqual(3000);
    expect(text.text).not.toContain('\n');
    if (text.text.includes('@admin')) expect(text.type).toBe('plain_text');
  }
});

test("an agent's text stays text in Telegram, within its limits, and the link is kept", async () => {
  const { endpoint, send } = await sinkAt('telegram');
  await send(long);
  const { path, body } = endpoint.taken[0];
  expect(path).toBe('/bot12:s3cret/sendMessage');
  expect(body.text.length).toBeLessThanOrEqual(4096);
  const { offset, length } = body.entities.find(({ type }) => type === 'pre');
  expect(body.text.slice(0, offset) + body.text.slice(offset + length)).toBe(
    `[warning] promise.unkept\n\n${link}`,
  );
  expect(body.parse_mode).toBeUndefined();
});

test('Telegram is followed to the new id of a group', async () => {
  const moved = [
    400,
    { ok: false, description: 'group chat was upgraded', parameters: { migrate_to_chat_id: -200 } },
  ];
  const { send } = await sinkAt('telegram', ({ body }) =>
    body.chat_id === '-200' ? [200, { ok: true }] : moved,
  );
  expect([(await send(unkept)).outcome, (await send(unkept)).outcome]).toEqual([
    'failed',
    'delivered',
  ]);
});

test('a webhook is signed with each secret, over its id, its time and the bytes sent', async () => {
  const keys = [Buffer.alloc(24, 1), Buffer.alloc(64, 2)];
  const { endpoint, send } = await sinkAt('webhook', undefined, {
    secret: keys.map((key) => `whsec_${key.toString('base64')}`),
  });
  await send(unkept);
  const { headers, raw, body } = endpoint.taken[0];
  const signed = `${unkept.id}.${headers['webhook-timestamp']}.${raw}`;
  expect(headers['webhook-id']).toBe(unkept.id);
  expect(headers['webhook-signature'].split(' ')).toEqual(
    keys.map((key) => `v1,${createHmac('sha256', key).update(signed).digest('base64')}`),
  );
  expect(body).toMatchObject({ type: 'incident.opened', data: { ...unkept, url: link } });
});

test.each([
  ['slack', [429, '', { 'retry-after': '7' }], { outcome: 'failed', waitMs: 7000 }],
  ['slack', [400, 'invalid_payload'], { outcome: 'rejected' }],
  ['slack', [410, 'channel_is_archived'], { outcome: 'failed', waitMs: Number.POSITIVE_INFINITY }],
  [
    'telegram',
    [429, { ok: false, parameters: { retry_after: 9 } }],
    { outcome: 'failed', waitMs: 9000 },
  ],
  [
    'telegram',
    [502, 'Cannot POST /bot12:s3cret/sendMessage'],
    { outcome: 'failed', why: 'HTTP 502' },
  ],
  ['webhook', [204], { outcome: 'delivered' }],
  ['webhook', [307, '', { location: '/elsewhere' }], { outcome: 'failed' }],
  ['webhook', [400], { outcome: 'failed' }],
  ['webhook', [410], { outcome: 'failed', waitMs: Number.POSITIVE_INFINITY }],
  ['alertmanager', [400], { outcome: 'rejected' }],
  ['alertmanager', [503], { outcome: 'failed' }],
])('%s answering %j means %j', async (type, answer, result) => {
  const { endpoint, send } = await sinkAt(type, () => answer);
  expect(await send(unkept)).toMatchObject(result);
  expect(endpoint.requests).toHaveLength(1);
});

test('Alertmanager gets an end in the future for an open incident and a notice, and the same labels at the close', async () => {
  const { endpoint, send } = await sinkAt('alertmanager');
  await send(
    signal('s'),
    resolved('s', { change: 'lapsed' }),
    signal('s', { kind: 'claim.unsupported', change: 'notice' }),
  );
  const { path, body, atMs } = endpoint.taken[0];
  expect(path).toBe('/api/v2/alerts');
  expect(body.map(({ endsAt }) => Math.ceil((Date.parse(endsAt) - atMs) / 60_000) + 0)).toEqual([
    4, 0, 15,
  ]);
  expect(body[1].labels).toEqual(body[0].labels);
});

/** Plays arrivals, `[second, signal]`, to a chat on a manual clock. Gives each message's second and title. */
async function chatOver(arrivals) {
  const { endpoint, sink } = await sinkAt('slack', undefined, { resolved: true });
  vi.useFakeTimers({ toFake: ['Date'] });
  onTestFinished(() => vi.useRealTimers());
  const said = [];
  let waiting = [];
  for (let second = 0; second < 3600; second += 1) {
    const seenMs = second * 1000;
    vi.setSystemTime(seenMs);
    waiting.push(
      ...arrivals
        .filter(([at]) => at === second)
        .map(([, one]) => ({ signal: one, logMs: seenMs, seenMs })),
    );
    const batch = sink.next(waiting, seenMs, false);
    if (batch.length === 0) continue;
    await sink.send(batch);
    said.push([second, endpoint.taken.at(-1).body.text]);
    waiting = waiting.filter((alert) => !batch.includes(alert));
  }
  return said;
}

test('an outage whose silences come due over 20 minutes is told at once and summed up at its end, and holds up nothing else', async () => {
  const silences = Array.from({ length: 1000 }, (_, i) => [Math.floor(i * 1.2), signal(`s${i}`)]);
  const said = await chatOver([
    ...silences,
    [600, unkept],
    [700, resolved('s500')],
    [3000, signal('later')],
  ]);
  expect(said).toEqual([
    [30, '[warning] 26 sessions fell silent together'],
    [605, '[warning] promise.unkept'],
    [1248, '[warning] 974 sessions fell silent together'],
    [1249, '[resolved] silence.overdue'],
    [3005, '[warning] silence.overdue'],
  ]);
});

test('fewer incidents than a burst get a message each', async () => {
  expect(await chatOver(Array.from({ length: 9 }, (_, i) => [0, signal(`s${i}`)]))).toHaveLength(9);
});

test("a reopening does not overtake its incident's end", async () => {
  const said = await chatOver([
    [0, resolved('a')],
    [1, signal('a', { ordinal: 3 })],
    [3, resolved('b')],
  ]);
  expect(said.map(([, text]) => text.split(' ')[0])).toEqual([
    '[resolved]',
    '[warning]',
    '[resolved]',
  ]);
});
