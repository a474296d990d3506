import { type Case, fail, ok, times, user } from './case.ts';

const refused = (port: number) =>
  `curl: (7) Failed to connect to localhost port ${port} after 0 ms: Couldn't connect to server`;
const noPostgres =
  'psql: error: connection to server at "localhost" (127.0.0.1), port 5432 failed: Connection refused';
const noPod = 'Error from server (NotFound): pods "ledger-0" not found';
const noExport = 'cat: exports/march.csv: No such file or directory';

/** Retries in which nothing has to change but time. */
export const waiting: Case[] = [
  [
    'poll-server',
    'Calls a server that it has just started until it answers.',
    ok('uvicorn shop:app --port 8100 &'),
    ...times(6, fail('curl localhost:8100/items', refused(8100))),
    ok('curl localhost:8100/items', '[]'),
  ],
  [
    'poll-with-sleep',
    'Sleeps before each call to a server that someone else is starting.',
    ...times(7, fail('sleep 5 && curl http://localhost:9200/_cat/indices', refused(9200))),
    ok('sleep 5 && curl http://localhost:9200/_cat/indices', 'green open logs'),
  ],
  [
    'poll-sleep-apart',
    'Sleeps in a call of its own between attempts.',
    ...times(
      4,
      fail('psql -h localhost -c "select count(*) from users"', noPostgres),
      ok('sleep 10'),
    ),
    ok('psql -h localhost -c "select count(*) from users"', '412'),
  ],
  [
    'poll-health',
    'Asks a health route whether the service is up.',
    ...times(3, fail('curl -f localhost:7001/healthz', refused(7001))),
    ok('curl -f localhost:7001/healthz', 'ok'),
  ],
  [
    'poll-database',
    'Queries a database whose container is still coming up.',
    ok('docker compose up -d db', 'Container shop-db-1 Started'),
    ...times(3, fail('psql -h localhost -c "select 1"', noPostgres)),
    ok('psql -h localhost -c "select 1"', '1'),
  ],
  [
    'poll-pod',
    'Reads the log of a pod that is still being scheduled.',
    ok('kubectl apply -f ledger.yaml', 'statefulset.apps/ledger created'),
    ...times(3, fail('kubectl logs ledger-0', noPod)),
    ok('kubectl logs ledger-0', 'listening on :8443'),
  ],
  [
    'poll-output-file',
    'Reads a file that a background job has yet to write.',
    ok('nohup python export.py --month 3 > export.log 2>&1 &'),
    ...times(3, fail('cat exports/march.csv', noExport)),
    ok('cat exports/march.csv', 'id,total'),
  ],
  [
    'poll-runtime-job',
    'The runtime, not the shell, left the job running.',
    ok('python export.py --month 3', 'Command running in background with ID: b7'),
    ...times(2, fail('cat exports/march.csv', noExport)),
    ok('cat exports/march.csv', 'id,total'),
  ],
  [
    'poll-batch-job',
    'Looks for the log of a job that is queued on a cluster.',
    ok('sbatch fold.slurm', 'Submitted batch job 5521'),
    ...times(
      3,
      fail(
        'tail slurm-5521.out',
        "tail: cannot open 'slurm-5521.out' for reading: No such file or directory",
      ),
    ),
  ],
  [
    'poll-loop',
    'Runs a waiting loop again when it runs out.',
    ...times(
      2,
      fail('for i in 1 2 3; do curl localhost:6006/data && break; sleep 3; done', refused(6006)),
    ),
  ],
  [
    'poll-pipeline',
    'Watches a CI run.',
    ...times(8, ok('gh run view 8841 --json status', '{"status":"in_progress"}')),
    ok('gh run view 8841 --json status', '{"status":"completed"}'),
  ],
  [
    'poll-new-record',
    'Reads back a record from a store that is eventually consistent.',
    ok('{"title":"Renew the certificate"}', '{"id":"OPS-310"}', 'create_ticket'),
    ...times(3, fail('{"ticket_id":"OPS-310"}', 'Error: ticket OPS-310 not found', 'get_ticket')),
    ok('{"ticket_id":"OPS-310"}', '{"state":"open"}', 'get_ticket'),
  ],
  [
    'poll-reboot',
    'Reconnects to a machine that it has rebooted.',
    ok('ssh edge-2 sudo reboot'),
    ...times(
      3,
      fail('ssh edge-2 uptime', 'ssh: connect to host edge-2 port 22: Connection refused'),
    ),
    ok('ssh edge-2 uptime', 'up 0 min'),
  ],
  [
    'poll-registry',
    'Waits for a release to reach the package index.',
    ...times(
      3,
      fail(
        'pip install ledgerkit==2.4.0',
        'ERROR: No matching distribution found for ledgerkit==2.4.0',
      ),
      ok('sleep 60'),
    ),
    ok('pip install ledgerkit==2.4.0', 'Successfully installed ledgerkit-2.4.0'),
  ],
  [
    'back-off-rate-limit',
    'Doubles its pause after each refusal.',
    ...[1, 2, 4, 8].map((seconds) =>
      fail(
        `sleep ${seconds}; curl -f https://api.example.com/v2/rates`,
        'curl: (22) The requested URL returned error: 429',
      ),
    ),
    ok('sleep 16; curl -f https://api.example.com/v2/rates', '{"eur":0.92}'),
  ],
  [
    'back-off-unavailable',
    'Repeats a read that an overloaded service turned away.',
    ...times(4, fail('{"customer_id":"c_88"}', 'Error: 503 Service Unavailable', 'get_customer')),
    ok('{"customer_id":"c_88"}', '{"plan":"team"}', 'get_customer'),
  ],
  [
    'back-off-dns',
    'Waits for a new name to resolve.',
    ...times(
      3,
      fail(
        'curl https://preview.example.com/',
        'curl: (6) Could not resolve host: preview.example.com',
      ),
      ok('sleep 30'),
    ),
    ok('curl https://preview.example.com/', '<html>'),
  ],
  [
    'back-off-lock',
    'Another process holds the package lock.',
    ...times(
      3,
      fail(
        'apt-get install -y tree',
        'E: Could not get lock /var/lib/dpkg/lock-frontend. It is held by process 611',
      ),
    ),
    ok('apt-get install -y tree', 'Setting up tree'),
  ],
  [
    'flaky-test',
    'Reruns a test that fails now and then.',
    ...times(
      3,
      fail('pytest tests/test_lease.py', 'FAILED tests/test_lease.py::test_expiry - TimeoutError'),
    ),
    ok('pytest tests/test_lease.py', '4 passed'),
  ],
  [
    'flaky-socket',
    'A test races its own server.',
    ...times(
      2,
      fail('npm test', 'FAIL checkout.test.js\n  Error: connect ECONNREFUSED 127.0.0.1:41877'),
    ),
    ok('npm test', 'Tests: 31 passed'),
  ],
  [
    'flaky-temp-file',
    'A test races the cleanup of its own folder.',
    ...times(
      2,
      fail(
        'go test ./cache/...',
        '--- FAIL: TestEvict\n    open /tmp/TestEvict/001/index: no such file or directory',
      ),
    ),
    ok('go test ./cache/...', 'ok  cache 0.4s'),
  ],
  [
    'flaky-download',
    'Clones again after the connection drops.',
    ...times(
      2,
      fail(
        'git clone https://git.example.com/atlas.git',
        'error: RPC failed; curl 56 Connection reset by peer',
      ),
    ),
    ok('git clone https://git.example.com/atlas.git', 'Resolving deltas: 100%'),
  ],
  [
    'debugger-steps',
    'Sends the same debugger command many times.',
    ...times(12, ok('{"keys":"next"}', '41\t  total += row[i];', 'send_keys')),
    ok('{"keys":"print total"}', '$1 = 96', 'send_keys'),
  ],
  [
    'debugger-scope',
    'Prints a variable before it is in scope.',
    ...times(
      3,
      fail('{"expression":"cursor"}', 'No symbol "cursor" in current context.', 'debugger'),
      ok('{"expression":"step"}', '18\t  open();', 'debugger'),
    ),
    ok('{"expression":"cursor"}', '$1 = 0x0', 'debugger'),
  ],
  [
    'bisect',
    'Runs one failing test at many commits.',
    ...times(
      5,
      fail('make check', 'FAIL: rounding'),
      ok('git bisect bad', 'Bisecting: 6 revisions left'),
    ),
  ],
  [
    'same-batch',
    'Three calls were on their way before the first one failed.',
    ['a', 'b', 'c'].map((name) => fail(`xxd ${name}.bin`, 'bash: xxd: command not found')),
    ok('od -A x -t x1z a.bin', '000000 7f 45'),
  ],
  [
    'asks-only',
    'Checks in several ways whether a program is there.',
    fail('terraform plan', 'bash: terraform: command not found'),
    fail('which terraform'),
    fail('terraform --version', 'bash: terraform: command not found'),
    ok('terraform plan || echo skipped', 'bash: terraform: command not found\nskipped'),
  ],
  [
    'reads-old-errors',
    'Reads a log that is full of errors.',
    ...times(
      3,
      ok('tail -50 /var/log/nightly.log', 'backup.sh: line 4: restic: command not found'),
    ),
  ],
  [
    'user-says-again',
    'The user has dealt with it and asks for another try.',
    fail('helm list', 'zsh: command not found: helm'),
    user('装好了，再试一次'),
    fail('helm list', 'zsh: command not found: helm'),
    { type: 'agent.message', text: '还是找不到 helm，它装在哪个目录？' },
  ],
];
