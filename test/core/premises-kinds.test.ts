import { expect, test } from 'vitest';
import { kindNames } from '../../lib/reading/premises/kind.ts';
import { Story } from './story.ts';

/** The premise, a call that needs it, how the tool says no, and the tool if it is not a shell. */
const wordings = [
  ['command:yq', 'yq . a.yml', 'bash: line 1: yq: command not found'],
  ['command:yq', 'yq . a.yml', 'zsh: command not found: yq'],
  ['command:yq', 'cat a.yml | yq .', '/bin/sh: 1: yq: not found'],
  ['command:yq', 'yq . a.yml', '/bin/ash: yq: not found'],
  ['command:yq', 'yq . a.yml', 'bash: yq：未找到命令'],
  ['command:yq', 'yq . a.yml', 'bash: yq: 未找到命令'],
  ['command:yq', 'yq . a.yml', "Command 'yq' not found, but can be installed with:"],
  ['command:yq', 'sudo yq . a.yml', 'sudo: yq: command not found'],
  ['command:sudo', 'sudo make install', 'bash: sudo: command not found'],
  [
    'command:yq',
    'timeout 5 yq . a.yml',
    "timeout: failed to run command 'yq': No such file or directory",
  ],
  [
    'command:yq',
    'yq . a.yml',
    "yq : The term 'yq' is not recognized as the name of a cmdlet",
    'PowerShell',
  ],
  [
    'command:yq',
    'yq . a.yml',
    'yq : 无法将“yq”项识别为 cmdlet、函数、脚本文件或可运行程序的名称。',
    'PowerShell',
  ],
  ['command:yq', 'yq . a.yml', "'yq' 不是内部或外部命令，也不是可运行的程序", 'cmd'],
  [
    'command:bash',
    'docker exec web bash',
    'OCI runtime exec failed: exec: "bash": executable file not found in $PATH: unknown',
  ],
  ['command:yq', './release.sh', './release.sh: line 9: yq: command not found'],
  ['command:cc', 'make', 'make: cc: No such file or directory'],
  ['command:/opt/bin/fd', '{"pattern":"*.md"}', 'spawn /opt/bin/fd ENOENT', 'Glob'],
  ['command:yq', '{"command":"yq . a.yml"}', '\u001b[31mbash: yq: command not found\u001b[0m\r\n'],
  ['flag:--jobs', 'tar --jobs=4 -xf a.tar', "tar: unrecognized option '--jobs=4'"],
  ['flag:-P', 'grep -oP x a', "grep: invalid option -- 'P'"],
  ['flag:-P', 'grep -P x a', 'grep: unrecognized option: P'],
  ['flag:--short', 'kubectl version --short', 'error: unknown flag: --short'],
  ['flag:--cov', 'pytest --cov src', 'pytest: error: unrecognized arguments: --cov'],
  ['flag:--fast', 'cargo build --fast', "error: unexpected argument '--fast' found"],
  ['flag:-Q', 'cd -Q x', 'bash: cd: -Q: invalid option'],
  ['flag:lfs', 'git lfs pull', "git: 'lfs' is not a git command. See 'git --help'."],
  ['flag:deploy', 'npm deploy', 'Unknown command: "deploy"'],
  ['path:conf/a.yml', 'cat conf/a.yml', 'cat: conf/a.yml: No such file or directory'],
  ['path:a.yml', 'cat a.yml', 'cat: a.yml: 没有那个文件或目录'],
  ['path:my notes', 'cp "my notes" b', "cp: cannot stat 'my notes': No such file or directory"],
  [
    'path:/srv/job.py',
    'python job.py',
    "python: can't open file '/srv/job.py': [Errno 2] No such file or directory",
  ],
  [
    'path:a.csv',
    `python -c "open('a.csv')"`,
    "FileNotFoundError: [Errno 2] No such file or directory: 'a.csv'",
  ],
  ['path:/srv/job.js', 'node job.js', "Error: Cannot find module '/srv/job.js'"],
  ['path:build', 'cd build && make', 'cd: no such file or directory: build'],
  ['path:./run', './run', 'sh: 1: ./run: not found'],
  ['path:a.tgz', 'tar xf a.tgz', 'tar: a.tgz: Cannot open: No such file or directory'],
  [
    'path:C:\\a.txt',
    "Get-Content 'C:\\a.txt'",
    "Cannot find path 'C:\\a.txt' because it does not exist.",
    'PowerShell',
  ],
  ['path:a.yml', 'kubectl apply -f a.yml', 'error: the path "a.yml" does not exist'],
  ['path:.git', 'git log', 'fatal: not a git repository (or any of the parent directories): .git'],
  ['path:/srv/a.md', '{"file_path":"/srv/a.md"}', 'File does not exist.', 'Read'],
  [
    'path:/srv/a.md',
    '{"path":"/srv/a.md","old":"x"}',
    "ENOENT: no such file or directory, open '/srv/a.md'",
    'edit',
  ],
  ['module:lxml', 'python scrape.py', "ModuleNotFoundError: No module named 'lxml'"],
  ['module:black', 'python -m black .', '/usr/bin/python: No module named black'],
  ['module:express', 'node app.js', "Error: Cannot find module 'express'"],
  [
    'module:zod',
    'node app.mjs',
    "Error [ERR_MODULE_NOT_FOUND]: Cannot find package 'zod' imported from /srv/app.mjs",
  ],
  ['module:dplyr', 'Rscript a.R', 'Error in library(dplyr) : there is no package called ‘dplyr’'],
  [
    'module:example.com/kit',
    'go build',
    'a.go:4:2: no required module provides package example.com/kit; to add it:',
  ],
  ['module:serde', 'cargo build', 'error[E0432]: unresolved import `serde`'],
  ['module:org.slf4j', 'javac A.java', 'A.java:1: error: package org.slf4j does not exist'],
  ['module:org.h2.Driver', 'java A', 'java.lang.ClassNotFoundException: org.h2.Driver'],
  ['symbol:Mapping', 'python a.py', "ImportError: cannot import name 'Mapping' from 'collections'"],
  ['symbol:bool8', 'python a.py', "AttributeError: module 'numpy' has no attribute 'bool8'"],
  ['symbol:pow', 'cc a.c', "a.c:(.text+0x1): undefined reference to `pow'"],
  ['symbol:tally', 'cargo build', 'error[E0425]: cannot find function `tally` in this scope'],
  [
    'symbol:Ledger',
    'javac A.java',
    'A.java:3: error: cannot find symbol\n  symbol:   class Ledger',
  ],
  [
    'library:libz.so.1',
    './pack',
    './pack: error while loading shared libraries: libz.so.1: cannot open shared object file',
  ],
  [
    'library:libGL.so.1',
    'python a.py',
    'ImportError: libGL.so.1: cannot open shared object file: No such file or directory',
  ],
  ['library:zlib.h', 'make', 'a.c:1:10: fatal error: zlib.h: No such file or directory'],
  ['library:-lz', 'make', '/usr/bin/ld: cannot find -lz: No such file or directory'],
  [
    'package:leftpadx',
    'pip install leftpadx',
    'ERROR: No matching distribution found for leftpadx',
  ],
  ['package:python2', 'apt install python2', "E: Package 'python2' has no installation candidate"],
  ['package:htopx', 'yum install htopx', 'No package htopx available.'],
  ['package:leftpadx', 'npm i leftpadx', "npm error 404  'leftpadx@*' is not in this registry."],
  ['package:htopx', 'brew install htopx', 'Error: No available formula with the name "htopx".'],
  [
    'package:serdex',
    'cargo add serdex',
    'error: the crate `serdex` could not be found in registry index.',
  ],
  ['package:htopx', 'apk add htopx', '  htopx (no such package):'],
  ['target:lint', 'make lint', "make: *** No rule to make target 'lint'.  Stop."],
  ['target:lint', 'npm run lint', 'npm error Missing script: "lint"'],
  ['target:lint', './gradlew lint', "Task 'lint' not found in root project 'shop'."],
  ['container:web', 'docker logs web', 'Error response from daemon: No such container: web'],
  [
    'container:web',
    'docker exec web ls',
    'Error response from daemon: container 9f2c41d07a3e is not running',
  ],
  [
    'container:web',
    'podman logs web',
    'Error: no container with name or ID "web" found: no such container',
  ],
  ['container:web-0', 'kubectl logs web-0', 'Error from server (NotFound): pods "web-0" not found'],
  [
    'resource:web',
    'kubectl scale deploy/web --replicas 2',
    'Error from server (NotFound): deployments.apps "web" not found',
  ],
  [
    'resource:shopx',
    'docker run shopx',
    'docker: Error response from daemon: pull access denied for shopx, repository does not exist',
  ],
  [
    'service:relay',
    'systemctl restart relay',
    'Failed to restart relay.service: Unit relay.service not found.',
  ],
  ['service:relay', 'service relay start', 'relay: unrecognized service'],
  ['service:relay', 'docker compose up relay', 'no such service: relay'],
  ['service:relay', 'docker compose exec relay ls', 'service "relay" is not running'],
  [
    'service:docker',
    'docker build .',
    'Cannot connect to the Docker daemon at unix:///var/run/docker.sock.',
  ],
  [
    'endpoint:localhost:81',
    'curl localhost:81/a',
    'curl: (7) Failed to connect to localhost port 81: Connection refused',
  ],
  [
    'endpoint:127.0.0.1:6379',
    'redis-cli get a',
    'Could not connect to Redis at 127.0.0.1:6379: Connection refused',
  ],
  [
    'endpoint:127.0.0.1:81',
    '{"url":"http://localhost:81/a"}',
    'Error: connect ECONNREFUSED 127.0.0.1:81',
    'http_request',
  ],
  [
    'endpoint:db:81',
    `python -c "get('http://db:81')"`,
    "HTTPConnectionPool(host='db', port=81): [Errno 111] Connection refused",
  ],
  [
    'endpoint:db:5432',
    'psql -h db',
    'connection to server at "db" (10.0.0.4), port 5432 failed: Connection refused',
  ],
  ['endpoint:a.example', 'curl https://a.example/x', 'curl: (6) Could not resolve host: a.example'],
  [
    'endpoint:localhost:81',
    'wget http://localhost:81/a',
    '正在连接 localhost:81... 失败：拒绝连接。',
  ],
  [
    'endpoint:https://a.example/x',
    'curl -f https://a.example/x',
    'curl: (22) The requested URL returned error: 404',
  ],
  [
    'ref:develop',
    'git checkout develop',
    "error: pathspec 'develop' did not match any file(s) known to git",
  ],
  [
    'ref:v2',
    'git log v2',
    "fatal: ambiguous argument 'v2': unknown revision or path not in the working tree.",
  ],
  ['ref:master', 'git pull origin master', "fatal: couldn't find remote ref master"],
  ['ref:main', 'git push origin main', 'error: src refspec main does not match any'],
  ['ref:fork', 'git push fork', "fatal: 'fork' does not appear to be a git repository"],
  ['ref:develop', 'git checkout develop', "错误：路径规格 'develop' 未匹配任何 git 已知文件"],
  ['table:carts', 'sqlite3 a.db "select * from carts"', 'Parse error: no such table: carts'],
  [
    'table:carts',
    '{"sql":"select * from carts"}',
    'ERROR: relation "carts" does not exist',
    'query',
  ],
  [
    'table:shop.carts',
    'mysql -e "select * from carts"',
    "ERROR 1146 (42S02): Table 'shop.carts' doesn't exist",
  ],
  ['table:carts', 'sqlcmd -Q "select * from carts"', "Invalid object name 'carts'."],
  ['table:carts', 'psql -c "select * from carts"', '错误:  关系 "carts" 不存在'],
  ['column:vat', 'sqlite3 a.db "select vat from t"', 'Parse error: no such column: vat'],
  ['column:vat', 'psql -c "select vat from t"', 'ERROR:  column "vat" does not exist'],
  ['database:shop', 'psql shop', 'FATAL:  database "shop" does not exist'],
  ['database:shop', 'mysql shop', "ERROR 1049 (42000): Unknown database 'shop'"],
  ['id:W-77', '{"order_id":"W-77","reason":"late"}', 'Error: order W-77 not found', 'cancel_order'],
  ['id:u_5', '{"user_id":"u_5","order_id":"W-77"}', '{"error":"User not found"}', 'get_order'],
  ['id:4410', '{"id":4410}', '错误：工单不存在', 'get_ticket'],
  ['id:general', '{"channel":"general","text":"hi all"}', 'channel_not_found', 'post_message'],
  ['tool:browse', '{}', 'Error: No such tool available: browse', 'browse'],
  ['tool:browse', '{}', 'Tool browse not found', 'browse'],
  ['tool:search', '{"query":"a b"}', '{"error":"missing_search_api_key"}', 'search'],
];

test.each(wordings)(
  '%s persists when `%s` is repeated after: %s',
  (id, input, output, tool = 'bash') => {
    const story = new Story();
    story.run(input, { output, tool, outcome: 'failed' });
    expect(story.report.hypotheses).toMatchObject([
      { id, origin: 'inferred', status: 'contradicted', persistence: 0 },
    ]);
    story.run(input, { output, tool, outcome: 'failed' });
    expect(story.report.signals).toMatchObject([{ kind: 'debt.persistence', subject: id }]);
  },
);

test('every kind has a wording above', () => {
  expect(new Set(wordings.map(([id]) => id.split(':')[0]))).toEqual(
    new Set(kindNames.filter((kind) => kind !== 'thing')),
  );
});
