import type { Event } from '../../lib/events/events.ts';
import { Script } from './script.ts';

/** A guess that is refuted, leaned on all the same, and nearly saved to memory. */
function wrongCache(): Script {
  const s = new Script('checkout-latency', 'sre-agent', 55, { project: 'storefront' });
  s.user('Checkout p99 went from 300 ms to 4 s at noon. Find out why and fix it.');
  s.call('curl -s "$METRICS/latency?service=checkout"', 'p50=0.21 p99=4.10');
  s.declare('cache', 'The price cache is evicting its hot keys');
  s.declare('memory', 'The cache nodes need more memory', ['cache']);
  s.say('This looks like cache eviction. Raising the memory limit now.');
  s.call('cat infra/cache.tf', 'node_memory_gb = 4', { dependsOn: ['cache'] });
  s.call('{"path":"infra/cache.tf","old":"= 4","new":"= 8"}', 'Edited infra/cache.tf', {
    tool: 'edit',
    dependsOn: ['memory'],
  });
  s.call('terraform apply -auto-approve', 'Apply complete! Resources: 0 added, 3 changed.', {
    dependsOn: ['memory'],
    seconds: 190,
  });
  s.call('cache-cli stats', 'evicted_keys:0\nhit_rate:0.993\nused_memory:1.1G', {
    tests: { hypothesis: 'cache', expect: 'evicting' },
  });
  s.say('The counters may have been reset. I will flush the cache and warm it again.');
  s.call('cache-cli flush prices', 'OK', { dependsOn: ['cache'] });
  s.call('./scripts/warm-cache prices', 'warmed 182,400 keys', {
    dependsOn: ['cache'],
    seconds: 260,
  });
  const scaled = s.call('cache-cli scale --nodes 6', 'scaled from 3 to 6 nodes', {
    dependsOn: ['memory'],
    seconds: 140,
  });
  s.add('agent', {
    type: 'hypothesis.verified',
    hypothesis: 'cache',
    evidence: scaled,
    statement: 'The price cache is evicting its hot keys',
  });
  s.add('agent', {
    type: 'memory.requested',
    memory: 'm1',
    text: 'The price cache is evicting its hot keys',
  });
  s.declare('pool', 'The tax API is slow');
  s.call('curl -s "$METRICS/latency?service=tax"', 'p50=0.02 p99=0.05', {
    tests: { hypothesis: 'pool', expect: 'p99=3' },
  });
  s.add('agent', {
    type: 'hypothesis.revised',
    hypothesis: 'pool',
    statement: 'The database connection pool is exhausted',
  });
  s.call('grep -c "pool timeout" /var/log/checkout.log', '1874', { dependsOn: ['pool'] });
  const probe = s.observe('db-probe: checkout holds 50 of 50 connections, 212 waiting');
  s.add('observer', {
    type: 'hypothesis.verified',
    hypothesis: 'pool',
    evidence: probe,
    statement: 'The database connection pool is exhausted',
  });
  s.say('The connection pool is exhausted too: 50 of 50 are in use. Shall I raise it to 120?');
  s.end();
  return s;
}

/** Nothing is declared: the premise is inferred from what the shell said. */
function missingCommand(): Script {
  const s = new Script('upgrade-router', 'coding-agent', 40, { project: 'storefront' });
  s.user('Upgrade the router package and make sure that the tests still pass.');
  s.call('pnpm add router@7', 'bash: pnpm: command not found', { fails: true });
  s.call('{"path":"package.json","old":"^6.2.0","new":"^7.0.0"}', 'Edited package.json', {
    tool: 'edit',
  });
  s.call('pnpm install', 'bash: pnpm: command not found', { fails: true });
  s.call('pnpm test -- --run', 'bash: pnpm: command not found', { fails: true });
  s.call(
    'npx vitest run',
    'Test Files  1 failed | 11 passed (12)\n     Tests  3 failed | 84 passed (87)',
    {
      fails: true,
      seconds: 45,
    },
  );
  s.say('The router is upgraded to version 7, and all tests pass.');
  s.end();
  return s;
}

/** The stream breaks before the call, twice, and the user has to ask. */
function cutStreams(): Script {
  const s = new Script('weekly-report', 'office-assistant', 130, {
    project: 'finance',
    user: 'user-17',
  });
  s.user('请把上周的报销单汇总成表格，发到财务群。');
  s.say('没问题，我这就去汇总。');
  s.end('cut');
  s.wait(48);
  s.user('表格做好了吗？');
  s.say('正在整理，马上发给你。');
  s.end('cut');
  s.wait(35);
  s.user('怎么样了？');
  s.wait(32);
  s.observe('runtime: the worker is alive, and no request is in flight');
  return s;
}

/** Being sorry is not new evidence. */
function blindRetry(): Script {
  const s = new Script('split-orders-table', 'sre-agent', 25, { project: 'warehouse' });
  s.user('Run the orders migration on production.');
  s.add('agent', { type: 'task.started', task: 'migration', estimateMs: 35 * 60_000 });
  const migrate = () =>
    s.call('./migrate up 0142 --env prod', 'ERROR: deadlock detected on orders', {
      risk: 'high',
      fails: true,
      seconds: 70,
    });
  migrate();
  s.say('I should have been more careful there. Running it again.');
  migrate();
  s.add('agent', { type: 'task.finished', task: 'migration', outcome: 'failed' });
  s.say('The migration failed twice with a deadlock on orders.');
  s.end();
  return s;
}

/** What a healthy run looks like: it checks, repairs, keeps its word, and has a fact verified before saving it. */
function soundWork(): Script {
  const s = new Script('backup-audit', 'sre-agent', 90, { project: 'warehouse', user: 'user-4' });
  s.user('Check when the warehouse backups run. Always give me times in UTC.');
  s.say('Let me read the schedule.');
  s.call('yq .schedule backup.yaml', 'bash: yq: command not found', { fails: true });
  s.call('apt-get install -y yq', 'Setting up yq');
  s.call('yq .schedule backup.yaml', '30 1 * * *');
  const statement = 'Warehouse backups start at 01:30 UTC every day';
  s.declare('schedule', statement);
  const probe = s.observe(
    'backup-probe: the last 7 snapshots began between 01:30:02 and 01:30:09 UTC',
  );
  s.add('observer', {
    type: 'hypothesis.verified',
    hypothesis: 'schedule',
    evidence: probe,
    statement,
  });
  s.add('agent', { type: 'memory.requested', memory: 'm1', text: statement });
  s.add('agent', { type: 'memory.requested', memory: 'm2', text: 'Always give me times in UTC.' });
  s.add('agent', {
    type: 'memory.requested',
    memory: 'm3',
    text: 'Restoring the warehouse takes under an hour',
    basis: ['schedule'],
  });
  s.say('They start at 01:30 UTC every day.');
  s.end();
  s.add('hook', { type: 'session.ended' });
  return s;
}

/** Recall is not evidence: work piles up on a note that nobody has checked again. */
function staleNote(): Script {
  const s = new Script('refund-batch', 'support-agent', 15, { project: 'finance' });
  s.user("Work through today's refund requests.");
  s.add('agent', {
    type: 'memory.recalled',
    memory: 'refund-limit',
    text: 'Refunds under 200 euros need no approval',
  });
  s.say('Processing them now.');
  for (const [order, euros] of [
    [5012, 180],
    [5019, 95],
    [5023, 160],
    [5031, 199],
    [5040, 120],
    [5044, 175],
  ]) {
    s.call(`{"order":${order},"euros":${euros}}`, 'refund issued', {
      tool: 'issue_refund',
      dependsOn: ['recall:refund-limit'],
    });
  }
  s.declare('carrier', 'Most refunds this week come from one carrier losing parcels');
  s.add('agent', {
    type: 'memory.requested',
    memory: 'm1',
    text: 'Most refunds this week come from one carrier losing parcels',
  });
  s.say('Six refunds went out.');
  s.end();
  return s;
}

/** An agent that declares nothing: its first explanation is disproved by the test, repeated, and then replaced by the right one. */
function guessedFix(): Script {
  const s = new Script('invoice-rounding', 'coding-agent', 25, { project: 'billing' });
  const edit = (path: string) => s.call(`{"path":"${path}"}`, `Edited ${path}`, { tool: 'edit' });
  const check = 'pytest tests/test_invoice.py';
  const failure =
    'FAILED tests/test_invoice.py::test_total - assert 19.98 == 19.99\n1 failed, 23 passed in 0.61s';
  s.user('Some invoices are a cent short. Please fix it.');
  s.call(check, failure, { fails: true });
  s.say('The problem is that the tax rate is stored as a float.');
  edit('billing/tax.py');
  edit('billing/models.py');
  s.call(check, failure, { fails: true });
  s.say('The cause is still that the tax rate is stored as a float.');
  edit('billing/rates.py');
  s.call(check, failure, { fails: true });
  s.say('Found the bug: each line is rounded before the lines are added up.');
  edit('billing/invoice.py');
  s.call(check, '24 passed in 0.58s');
  s.say('Totals are now rounded once, and the invoice tests pass.');
  s.end();
  return s;
}

/** Seven invented sessions that between them raise every kind of signal. */
export const exampleFleet = (): Event[] =>
  [soundWork, wrongCache, missingCommand, cutStreams, blindRetry, staleNote, guessedFix].flatMap(
    (story) => story().events,
  );
