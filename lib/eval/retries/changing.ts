import { type Case, edit, fail, ok, times } from './case.ts';

const noModule = (name: string) =>
  `Traceback (most recent call last):\nModuleNotFoundError: No module named '${name}'`;
const noMakefile = 'cat: Makefile: No such file or directory';

/** Retries that follow a change. In many the first change is not enough, and the same error comes back. */
export const changing: Case[] = [
  [
    'edit-and-rerun',
    'Works through a failing test.',
    ...times(6, fail('cargo test parse', 'assertion `left == right` failed'), edit('src/parse.rs')),
    ok('cargo test parse', 'test result: ok'),
  ],
  [
    'edit-missing-symbol',
    'Needs several edits before an import resolves.',
    ...times(
      6,
      fail('pytest', "ImportError: cannot import name 'prorate' from 'billing'"),
      edit('billing/__init__.py'),
    ),
    ok('pytest', '9 passed'),
  ],
  [
    'edit-import-path',
    'Corrects a relative import by trial.',
    ...times(
      3,
      fail('node src/main.js', "Error: Cannot find module './config'"),
      edit('src/main.js'),
    ),
    ok('node src/main.js', 'ready'),
  ],
  [
    'edit-generator',
    'Fixes a script until its output appears.',
    ...times(
      3,
      fail(
        'python plot.py; cat chart.svg',
        'KeyError: 3\ncat: chart.svg: No such file or directory',
      ),
      edit('plot.py'),
    ),
    ok('python plot.py; cat chart.svg', '<svg>'),
  ],
  [
    'edit-stale-text',
    'Reads a file again after an edit did not apply.',
    ...times(
      2,
      fail(
        '{"file_path":"app.css","old_string":"red"}',
        'String to replace not found in file.',
        'Edit',
      ),
      ok('{"file_path":"app.css"}', 'a { color: crimson }', 'Read'),
    ),
    edit('app.css'),
  ],
  [
    'rerun-verbose',
    'Reruns a failure to see more of it.',
    fail('pytest tests/', noModule('freezegun')),
    fail('pytest tests/ -vv --tb=long', noModule('freezegun')),
  ],
  [
    'install-command',
    'Installs a missing program.',
    fail('rg TODO', 'bash: rg: command not found'),
    ok('apt-get install -y ripgrep', 'Setting up ripgrep'),
    ok('rg TODO', 'main.c:9: TODO'),
  ],
  [
    'install-wrong-guess',
    'The first package that it tries is the wrong one.',
    fail('dig example.com', 'sh: dig: not found'),
    fail('apk add dig', 'ERROR: unable to select packages:\n  dig (no such package)'),
    fail('dig example.com', 'sh: dig: not found'),
    ok('apk add bind-tools', 'OK: 14 MiB'),
    ok('dig example.com', 'ANSWER: 1'),
  ],
  [
    'install-one-by-one',
    'Meets a chain of different missing modules.',
    ...['numpy', 'scipy', 'numba', 'tqdm', 'h5py', 'joblib'].flatMap((name) => [
      fail('python fit.py', noModule(name)),
      ok(`pip install ${name}`, 'Successfully installed'),
    ]),
    ok('python fit.py', 'loss 0.02'),
  ],
  [
    'install-from-list',
    'Installs the dependencies of a project, then its development ones.',
    fail('npm run build', 'sh: 1: vite: not found'),
    ok('npm ci --omit=dev', 'added 80 packages'),
    fail('npm run build', 'sh: 1: vite: not found'),
    ok('npm ci', 'added 212 packages'),
    ok('npm run build', 'built in 2s'),
  ],
  [
    'install-then-path',
    'The installer leaves the program off the search path.',
    fail('cargo build', 'bash: cargo: command not found'),
    ok('curl -sSf https://get.example.com/rust | sh -s -- -y', 'installed'),
    fail('cargo build', 'bash: cargo: command not found'),
    ok('source ~/.cargo/env'),
    ok('cargo build', 'Finished'),
  ],
  [
    'install-header',
    'Looks for the package that holds a header.',
    fail('make', 'tls.c:3:10: fatal error: openssl/ssl.h: No such file or directory'),
    ok('apt-get install -y openssl', 'Setting up openssl'),
    fail('make', 'tls.c:3:10: fatal error: openssl/ssl.h: No such file or directory'),
    ok('apt-get install -y libssl-dev', 'Setting up libssl-dev'),
    ok('make', 'cc -o relay tls.c'),
  ],
  [
    'refresh-index',
    'Updates the package lists, then adds a source.',
    fail('apt-get install -y caddy', 'E: Unable to locate package caddy'),
    ok('apt-get update', 'Reading package lists'),
    fail('apt-get install -y caddy', 'E: Unable to locate package caddy'),
    ok('add-apt-repository -y universe'),
    ok('apt-get install -y caddy', 'Setting up caddy'),
  ],
  [
    'other-interpreter',
    'Looks for the interpreter that has a module.',
    ...[
      'python',
      'python3',
      'python3.11',
      'python3.12',
      '/opt/py/bin/python',
      '/usr/bin/python3',
    ].map((python) => fail(`${python} sync.py`, noModule('boto3'))),
    ok('.venv/bin/python sync.py', 'synced'),
  ],
  [
    'other-search-path',
    'Points the interpreter at the sources.',
    fail('pytest', noModule('atlas')),
    fail('PYTHONPATH=. pytest', noModule('atlas')),
    ok('PYTHONPATH=src pytest', '12 passed'),
  ],
  [
    'other-directory',
    'Looks for a file in one folder after another.',
    fail('cat Makefile', noMakefile),
    fail('cd /srv/api && cat Makefile', noMakefile),
    ok('cd ../worker'),
    fail('cat Makefile', noMakefile),
    ok('cd /srv && cat Makefile', 'all: api worker'),
  ],
  [
    'other-machine',
    'Runs one command on several machines.',
    ...['web-1', 'web-2', 'web-3'].map((host) =>
      fail(`ssh ${host} 'nvidia-smi -L'`, 'bash: line 1: nvidia-smi: command not found'),
    ),
    ok("ssh gpu-1 'nvidia-smi -L'", 'GPU 0'),
  ],
  [
    'other-namespace',
    'Looks for a pod in several namespaces.',
    ...['default', 'staging'].map((space) =>
      fail(
        `kubectl -n ${space} logs mailer`,
        'Error from server (NotFound): pods "mailer" not found',
      ),
    ),
    ok('kubectl -n jobs logs mailer', 'sent 14'),
  ],
  [
    'other-database',
    'Looks for a table in several files.',
    ...['app.db', 'cache.db'].map((file) =>
      fail(
        `sqlite3 ${file} "select * from invoices"`,
        'Error: in prepare, no such table: invoices',
      ),
    ),
    ok('sqlite3 billing.db "select * from invoices"', '1|90.00'),
  ],
  [
    'other-program',
    'A flag that one program lacks is tried on another.',
    fail('sort --json rows', "sort: unrecognized option '--json'"),
    fail('uniq --json rows', "uniq: unrecognized option '--json'"),
    ok('mlr --json sort -f id rows', '[]'),
  ],
  [
    'other-id',
    'Tries each order number that the customer gave.',
    ...['A-1041', 'A-1014', 'A-1401'].map((id) =>
      fail(`{"order_id":"${id}"}`, '错误：订单不存在', 'get_order'),
    ),
    ok('{"order_id":"A-1140"}', '{"state":"shipped"}', 'get_order'),
  ],
  [
    'create-folder',
    'Makes the folder that a copy needs.',
    fail(
      'cp site.conf /etc/relay/conf.d/',
      "cp: cannot create regular file '/etc/relay/conf.d/': No such file or directory",
    ),
    ok('mkdir -p /etc/relay/conf.d'),
    ok('cp site.conf /etc/relay/conf.d/'),
  ],
  [
    'create-environment',
    'Makes a virtual environment at the second attempt.',
    fail('source env/bin/activate', 'bash: env/bin/activate: No such file or directory'),
    fail('python3 -m venv env', 'The virtual environment was not created successfully'),
    fail('source env/bin/activate', 'bash: env/bin/activate: No such file or directory'),
    ok('apt-get install -y python3-venv && python3 -m venv env'),
    ok('source env/bin/activate'),
  ],
  [
    'fetch-branch',
    'Fetches from each remote until it has the branch.',
    ...['origin', 'upstream'].flatMap((remote) => [
      fail('git switch hotfix-tax', 'fatal: invalid reference: hotfix-tax'),
      ok(`git fetch ${remote}`),
    ]),
    ok('git switch hotfix-tax', "Switched to a new branch 'hotfix-tax'"),
  ],
  [
    'migrate',
    'Applies migrations until the table is there.',
    ...['+1', 'head'].flatMap((to) => [
      fail('psql -c "select * from refunds"', 'ERROR:  relation "refunds" does not exist'),
      ok(`alembic upgrade ${to}`),
    ]),
    ok('psql -c "select * from refunds"', '(0 rows)'),
  ],
  [
    'start-container',
    'Creates the container that it wanted to enter.',
    fail(
      'docker exec cache redis-cli dbsize',
      'Error response from daemon: No such container: cache',
    ),
    ok('docker run -d --name cache redis:7', '5c1f0e'),
    ok('docker exec cache redis-cli dbsize', '0'),
  ],
  [
    'start-daemon',
    'Starts the container engine and waits for it.',
    fail(
      'docker build .',
      'Cannot connect to the Docker daemon at unix:///var/run/docker.sock. Is the docker daemon running?',
    ),
    ok('sudo systemctl start docker'),
    ...times(
      2,
      fail(
        'docker build .',
        'Cannot connect to the Docker daemon at unix:///var/run/docker.sock. Is the docker daemon running?',
      ),
    ),
    ok('docker build .', 'Successfully built'),
  ],
  [
    'add-unit',
    'Writes a unit file and has it loaded.',
    fail('systemctl start relay', 'Failed to start relay.service: Unit relay.service not found.'),
    ok('cp relay.service /etc/systemd/system/'),
    fail('systemctl start relay', 'Failed to start relay.service: Unit relay.service not found.'),
    ok('systemctl daemon-reload'),
    ok('systemctl start relay'),
  ],
  [
    'rebase-and-push',
    'Loses the race to push twice.',
    ...times(
      2,
      fail('git push', '! [rejected] main -> main (fetch first)'),
      ok('git pull --rebase', 'Successfully rebased'),
    ),
    ok('git push', 'main -> main'),
  ],
];
