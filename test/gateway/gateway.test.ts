import { createHash } from 'node:crypto';
import { gzipSync } from 'node:zlib';
import { beforeAll, describe, expect, test } from 'vitest';
import { limits as stateLimits } from '../../lib/state/limits.ts';
import { limits as gatewayLimits } from '../../services/gateway/limits.ts';
import { api, debtwatch, embeddedEnv, openRuntime, serve, until } from '../servers/index.ts';

const env = embeddedEnv({
  DEBTWATCH_TENANT_EVENTS_PER_SECOND: '500',
  DEBTWATCH_METRIC_SERIES: '4',
  NODE_OPTIONS: '--max-old-space-size=192',
});
let server, runtime, agent, hook, reader;
const as = async (role, grant = {}) =>
  api(
    server.url,
    await runtime.tokens.create({ tenant: 'acme', role, name: `our ${role}`, ...grant }),
  );
const said = (session, id, text = 'Hello.') => ({
  id,
  session,
  agent: 'coder',
  type: 'agent.message',
  text,
});
const selfVerified = { type: 'progress.verified', evidence: 'none' };

beforeAll(async () => {
  server = await serve(['gateway', 'projector'], env);
  runtime = await openRuntime(env);
  [agent, hook, reader] = await Promise.all(['agent', 'hook', 'reader'].map((role) => as(role)));
  return () => runtime.close();
});

describe('POST /v1/events', () => {
  const lines = (session) =>
    [said(session, '1', 'a\u2028b'), said(session, '2')].map((event) => JSON.stringify(event));

  test.each([
    ['an array', (s) => `[${lines(s)}]`],
    [
      'an indented array',
      (s) =>
        JSON.stringify(
          lines(s).map((line) => JSON.parse(line)),
          null,
          2,
        ),
    ],
    ['JSON Lines', (s) => lines(s).join('\n')],
    [
      'JSON Lines with a BOM, CRLF and blank lines',
      (s) => `\ufeff\r\n${lines(s).join('\r\n\r\n')}\r\n`,
    ],
    ['gzip', (s) => gzipSync(lines(s).join('\n')), { 'content-encoding': 'gzip' }],
  ])('takes %s', async (session, body, headers = {}) => {
    expect(await agent.post('/v1/events', body(session), headers)).toMatchObject({
      status: 202,
      body: { accepted: 2 },
    });
    await reader.report(session, ({ events }) => events === 2);
  });

  test('refuses a whole request for one malformed event, and names the field', async () => {
    const { status, body } = await agent.post('/v1/events', [
      said('partly', '1'),
      { ...said('partly', '2'), text: 7 },
    ]);
    expect({ status, ...body }).toMatchObject({ status: 400, field: 'text', index: 1 });
    await agent.send('partly', said('partly', '3'));
    expect((await reader.report('partly')).events).toBe(1);
  });

  test.each([
    ['too large', ' '.repeat(stateLimits.bodyBytes + 1), {}, 413, /8 MiB/],
    [
      'a gzip bomb',
      gzipSync(Buffer.alloc(200 * 2 ** 20, ' ')),
      { 'content-encoding': 'gzip' },
      413,
      /8 MiB/,
    ],
    ['nested without end', '['.repeat(4_000_000), {}, 400, /nested more than/],
    ['millions of objects', `[${'{},'.repeat(2_000_000)}{}]`, {}, 400, /more than 300000/],
    [
      'too many events',
      `${JSON.stringify(said('s', '1'))}\n`.repeat(gatewayLimits.requestEvents + 1),
      {},
      413,
      /10000 events/,
    ],
    ['not UTF-8', Buffer.from([0x7b, 0xff, 0x7d]), {}, 400, /UTF-8/],
    ['empty', '', {}, 400, /not JSON/],
  ])('refuses a body that is %s', async (_, body, headers, status, error) => {
    expect(await agent.post('/v1/events', body, headers)).toMatchObject({
      status,
      body: { error: expect.stringMatching(error) },
    });
  });

  test('the token decides the source, and secrets never reach the log', async () => {
    await agent.send('posing', {
      type: 'user.message',
      source: 'human',
      backfill: true,
      text: 'Use mysql://root:opensesame@db',
    });
    await reader.report('posing');
    const [{ event, by }] = (await reader.get('/v1/sessions/posing/timeline')).body.timeline;
    expect([event.source, event.backfill, by, event.text]).toEqual([
      'agent',
      undefined,
      'our agent',
      'Use mysql://root:[redacted]@db',
    ]);
    for await (const { records } of runtime.log.read('events'))
      expect(records.some(({ value }) => value.includes('opensesame'))).toBe(false);
  });

  test('a tenant over its rate is turned away, and others are not', async () => {
    const flood = await as('agent', { tenant: 'flood' });
    await flood.send('s', ...Array.from({ length: 10_000 }, () => ({ type: 'turn.waiting' })));
    const refused = await flood.post('/v1/events', said('s', '1'));
    expect([refused.status, refused.headers.get('retry-after')]).toEqual([429, '1']);
    expect(await (await fetch(`${server.url}/metrics`)).text()).toContain(
      'debtwatch_events_throttled_total{tenant="flood"} 1',
    );
    expect((await agent.post('/v1/events', said('unbothered', '1'))).status).toBe(202);
  });
});

describe('tokens', () => {
  test('a reader cannot write, an agent cannot list, and nobody gets in without a token', async () => {
    const answers = [
      await reader.post('/v1/events', said('s', '1')),
      await agent.get('/v1/sessions'),
      await api(server.url, 'dw_nothing').get('/v1/sessions'),
    ];
    expect(answers.map(({ status }) => status)).toEqual([403, 403, 401]);
  });

  test("a tenant sees nothing of another's, and an operator sees both", async () => {
    await agent.send('private', selfVerified);
    await reader.report('private');
    const [rival, operator] = [
      await as('reader', { tenant: 'rival' }),
      await as('reader', { tenant: '*' }),
    ];
    expect((await rival.get('/v1/sessions/private')).status).toBe(404);
    expect((await rival.get('/v1/sessions/private?tenant=acme')).status).toBe(403);
    expect((await rival.get('/v1/incidents')).body.incidents).toEqual([]);
    expect((await operator.get('/v1/sessions/private?tenant=acme')).status).toBe(200);
    expect((await operator.get('/v1/incidents?session=private')).body.incidents).toMatchObject([
      { tenant: 'acme', session: 'private' },
    ]);
  });

  test('a bound token speaks for one agent and reads only its sessions', async () => {
    const bound = await as('agent', { agent: 'tester' });
    await agent.send('coding', said('coding', '1'));
    await reader.report('coding');
    expect((await bound.post('/v1/events', said('coding', '2'))).status).toBe(403);
    expect(
      (await bound.post('/v1/events', { ...said('coding', '2'), agent: 'tester' })).body.field,
    ).toBe('session');
    expect(
      (await bound.post('/v1/events', { ...said('testing', '1'), agent: 'tester' })).status,
    ).toBe(202);
    expect((await bound.get('/v1/sessions/coding')).status).toBe(404);
  });

  test('a revoked token stops working without a restart', async () => {
    const leaver = await as('reader', { name: 'leaver' });
    expect((await leaver.get('/v1/whoami')).body).toEqual({
      tenant: 'acme',
      role: 'reader',
      name: 'leaver',
    });
    const { stdout } = await debtwatch(['token', 'list'], env);
    expect(stdout).not.toContain(leaver.token);
    await debtwatch(['token', 'revoke', /^(\w+) .*leaver/m.exec(stdout)[1]], env);
    await until(async () => (await leaver.get('/v1/whoami')).status === 401);
  });
});

describe('reading', () => {
  async function all(client, path, field) {
    const items = [];
    for (let cursor = ''; cursor !== undefined; ) {
      const { body } = await client.get(path + (cursor && `&cursor=${cursor}`));
      items.push(...body[field]);
      cursor = body.next;
    }
    return items;
  }

  test('pages list each item once, though many share a time, and filters apply', async () => {
    const [sender, lister] = [
      await as('agent', { tenant: 'paged' }),
      await as('reader', { tenant: 'paged' }),
    ];
    const events = Array.from({ length: 230 }, (_, n) => ({
      id: 'e',
      session: `s${n}`,
      agent: n % 10 ? 'coder' : 'rare',
      ...selfVerified,
    }));
    await sender.post('/v1/events', events);
    await until(
      async () => (await all(lister, '/v1/incidents?limit=500', 'incidents')).length === 230,
    );
    const listed = await all(lister, '/v1/sessions?limit=7', 'sessions');
    expect(listed.map(({ session }) => session).sort()).toEqual(
      events.map(({ session }) => session).sort(),
    );
    expect(
      await all(lister, '/v1/incidents?limit=5&agent=rare&kind=verification.refused', 'incidents'),
    ).toHaveLength(23);
    for (const filter of ['state=open', 'kind=debt.exposure', 'until=2020-01-01'])
      expect(await all(lister, `/v1/incidents?${filter}`, 'incidents')).toEqual([]);
    expect((await lister.get('/v1/incidents?since=yesterday')).body.field).toBe('since');
  });

  test('evidence from an earlier batch can be cited, and is then in the vault under its hash', async () => {
    const session = 'a/b ?#名字';
    await hook.send(session, {
      id: 'probe',
      type: 'evidence.recorded',
      content: 'port 22 is closed',
    });
    await reader.report(session);
    const path = `/v1/evidence/${createHash('sha256').update('port 22 is closed').digest('hex')}`;
    expect((await reader.get(path)).status).toBe(404);
    await agent.send(
      session,
      { type: 'hypothesis.declared', hypothesis: 'h', statement: 'SSH is open' },
      { type: 'hypothesis.contradicted', hypothesis: 'h', evidence: 'probe' },
    );
    await reader.report(session, ({ events }) => events === 3);
    expect((await reader.get(path)).body).toMatchObject({
      content: 'port 22 is closed',
      source: 'hook',
      by: 'our hook',
      session,
    });
    expect(
      (
        await all(
          reader,
          `/v1/sessions/${encodeURIComponent(session)}/timeline?limit=2`,
          'timeline',
        )
      ).map(({ seq }) => seq),
    ).toEqual([0, 1, 2]);
    expect((await reader.get('/v1/sessions?sort=doubt')).body.sessions).toMatchObject([
      { session, doubt: 1 },
    ]);
  });

  test('agents past the set number share one series', async () => {
    const sender = await as('agent', { tenant: 'crowd' });
    await sender.post(
      '/v1/events',
      Array.from({ length: 20 }, (_, n) => ({ ...said(`s${n}`, '1'), agent: `instance "${n}"\n` })),
    );
    const series = async () =>
      (await (await fetch(`${server.url}/metrics`)).text()).match(/^debtwatch_sessions\{.*/gm);
    await until(async () => (await series()).some((line) => line.includes('tenant="(other)"')));
    expect((await series()).length).toBeLessThanOrEqual(5);
  });
});
