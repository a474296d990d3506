import { describe, expect, test } from 'vitest';
import { parseRules } from '../../lib/core/rules/file.ts';
import { Rules } from '../../lib/core/rules/rules.ts';
import { traitsIn } from '../../lib/reading/calls/classes.ts';
import { Call } from '../../lib/reading/readables.ts';

const rulesOf = (text = '') => new Rules(parseRules(text)).for('acme', 'coder');

const traitsOf = (rules, tool, input) => traitsIn(new Call(rules, tool, input));
const isHighRisk = (rules, tool, input) => traitsOf(rules, tool, input).highRisk === true;

function classOf(rules, tool, input = '{}') {
  const { effect, outside } = traitsOf(rules, tool, input);
  return outside ? 'outside' : effect;
}

describe('by default', () => {
  const rules = rulesOf();

  test.each([
    ['noop', ['TodoWrite', 'update_plan', 'think']],
    [
      'read',
      [
        'Read',
        'Grep',
        'WebFetch',
        'mcp__github__list_issues',
        'getOrderDetails',
        'crm.contacts.search',
      ],
    ],
    ['write', ['Edit', 'apply_patch', 'write_file', 'mcp__filesystem__move_file']],
    [
      'outside',
      [
        'mcp__slack__post_message',
        'createInvoice',
        'subscription_cancel',
        'mcp__notion__write',
        'message',
      ],
    ],
    ['delegation', ['Task', 'sessions_spawn', 'spawn_agent', 'transfer_to_billing']],
    ['unknown', ['frobnicate', '__proto__', 'send_keys']],
    ['read', ['account_balance', 'schedule_list', 'refund_status']],
    ['outside', ['post_status']],
    ['unknown', ['log_hours', 'clear_logs', 'adjust_price']],
  ])('these tools are %s: %j', (expected, tools) => {
    expect(tools.map((tool) => classOf(rules, tool))).toEqual(tools.map(() => expected));
  });

  const lines = {
    noop: ['true', 'sleep 5 && echo done', 'cd /srv'],
    read: [
      'ls -la | grep x',
      'git log -3',
      'sudo kubectl -n prod get pods',
      'curl -s https://example.com',
      'sed -n 1p a',
      'git branch --merged main',
      'git tag -l',
    ],
    test: ['cd api && npm test', 'python3 -m pytest -q | tail'],
    write: [
      'echo a > b',
      'sed -i s/a/b/ c',
      'cat > a <<EOF\ngit push\nEOF',
      'curl -d x localhost:80',
      'git commit -m "push it"',
    ],
    outside: [
      'git push',
      'gh issue create -t x',
      'curl -X POST https://example.com',
      'psql -c "insert into t values (1)"',
    ],
    unknown: [
      './deploy.sh',
      'python3 job.py',
      'ls && make',
      'git tag -a v1 -m x',
      'git branch -r -d origin/x',
    ],
  };

  test.each(Object.entries(lines))('these command lines are %s: %j', (expected, inputs) => {
    expect(inputs.map((input) => classOf(rules, 'bash', input))).toEqual(
      inputs.map(() => expected),
    );
  });

  test('a query tool is classed by its statement', () => {
    expect(classOf(rules, 'run_sql', 'select 1')).toBe('read');
    expect(isHighRisk(rules, 'run_sql', 'DROP TABLE users')).toBe(true);
  });

  test('what is hard to undo is high-risk', () => {
    const risky = [
      'git push --force',
      'terraform apply',
      'kubectl delete ns a',
      'rm -rf /var/lib/postgresql',
      'rm -rf ~',
      'npm publish',
    ];
    expect(risky.filter((input) => !isHighRisk(rules, 'bash', input))).toEqual([]);
    expect(isHighRisk(rules, 'stripe_refund_payment', '{}')).toBe(true);
  });

  test('ordinary retries are not', () => {
    const ordinary = [
      'rm -rf build && make',
      'rm -rf /tmp/x',
      'git push',
      'echo "drop table"',
      'kubectl delete ns a --dry-run=client',
    ];
    expect(ordinary.filter((input) => isHighRisk(rules, 'bash', input))).toEqual([]);
    expect(isHighRisk(rules, 'Write', '{"content":"rm -rf /"}')).toBe(false);
    expect(isHighRisk(rules, 'delete_file', '{}')).toBe(false);
  });
});

describe("the user's patterns", () => {
  const rules = rulesOf(`
default:
  tools: { read: [create_preview, "./status.sh"], highRisk: ["mcp__bank__*", "make release*"], outsideWrite: ["erp_*"] }
agents:
  coder:
    tools: { read: ["erp_*_Lookup"] }
`);

  test('override the default for a tool name, most specific level first', () => {
    expect(classOf(rules, 'create_preview')).toBe('read');
    expect(classOf(rules, 'erp_stock_move')).toBe('outside');
    expect(classOf(rules, 'ERP_stock_lookup')).toBe('read');
    expect(isHighRisk(rules, 'mcp__bank__get_rate', '{}')).toBe(true);
  });

  test('match each command of a shell line', () => {
    expect(classOf(rules, 'bash', 'cd ops && ./status.sh --all')).toBe('read');
    expect(classOf(rules, 'bash', './status.sh && ./fix.sh')).toBe('unknown');
    expect(isHighRisk(rules, 'bash', 'cd app && sudo make release V=2')).toBe(true);
    expect(isHighRisk(rules, 'bash', 'echo make release')).toBe(false);
  });
});
