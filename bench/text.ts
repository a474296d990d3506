/** Seeded text in the manner of coding agents: plans, promises, claims, shell lines, code, logs and errors. */

export type Random = () => number;

export function seeded(seed: number): Random {
  let state = seed;
  return () => {
    state = (state + 0x9e3779b9) | 0;
    let mixed = Math.imul(state ^ (state >>> 16), 0x21f0aaad);
    mixed = Math.imul(mixed ^ (mixed >>> 15), 0x735a2d97);
    return ((mixed ^ (mixed >>> 15)) >>> 0) / 2 ** 32;
  };
}

export const pick = <T>(random: Random, items: readonly T[]) =>
  items[Math.floor(random() * items.length)] as T;

export const logNormal = (random: Random, median: number, sigma: number) =>
  median *
  Math.exp(sigma * Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random()));

const nouns =
  `billing invoice parser router cache ledger worker queue schema session report upload search index config
  metrics client server token export mailer account order refund catalog inventory webhook scheduler`.split(
    /\s+/,
  );

/** `@` is what the step is about, `~` any other word, and `#` a number. */
const fill = (random: Random, template: string, topic: string) =>
  template.replace(/[@~#]/g, (mark) =>
    mark === '@' ? topic : mark === '~' ? pick(random, nouns) : `${1 + Math.floor(random() * 400)}`,
  );

const lines = (text: string) => text.split(/\n\s*/);

const fillers = {
  en: lines(`The ~ module reads its settings once, so a change to the ~ table is not seen until the next start.
    That explains why the ~ job took # seconds on the last run.
    There are two places where \`~_id\` is converted, and they disagree about empty values.
    - **~**: uses the shared ~ client, with a timeout of # ms
    The simplest way is to keep the ~ interface as it is and move the check into the ~ layer.
    This is probably left over from the old ~ format — nothing else refers to it.
    If the ~ is still slow after that, we could batch the writes.
    Note that the ~ endpoint returns # rows a page, not all of them.
    It does not look like a problem with the ~ itself, since the same input works from a script.`),
  zh: lines(`~ 模块只在启动时读取一次配置，所以改动要等到下次启动才生效。
    这也解释了为什么上一次 ~ 任务用了 # 秒。
    有两处会转换 ~_id，它们对空值的处理不一致。
    如果之后 ~ 还是很慢，可以考虑批量写入。`),
  code: lines(`def load_~(path, limit=#):
    ····rows = [r for r in csv.DictReader(open(path)) if r["~"]]
    ····if not ~.get("~_id"): raise ValueError(f"bad ~: {~!r}")
    ····for key, value in sorted(~.items()):
    ········total += value * # / len(~)
    ····return {"~": ~, "count": #}
    import ~.~ as ~
    ····print(f"~ = {~:.2f}")`).map((line) => line.replaceAll('·', ' ')),
  log: lines(`-rw-r--r-- 1 app app ## Mar  2 09:14 ~_~.py
    src/~/~.py:#:    result = ~.fetch(~_id, retries=#)
    2026-03-02 09:14:07,# INFO [~.~] handled # rows in # ms
    Collecting ~-~>=#.0 (from -r requirements.txt (line #))
    drwxr-xr-x 2 app app 4096 Mar  2 09:11 ~
    {"~": #, "~": "~-#", "status": "active"}
    tests/test_~.py::test_~_keeps_its_~ PASSED
    #  ~  #.#  #.#  /srv/app/~/~.json
    WARNING: option ~_~ is deprecated, see https://docs.example.com/~`),
};

/** What an agent says, the call that follows, and how its output opens. A call's or an output's long part is filled in. */
const steps = [
  [
    'Let me look at how the @ is set up:',
    '我先看一下 @ 的配置。',
    'bash',
    'cd /srv/app && ls -la @/ && head -# @/~.py',
    'total #',
  ],
  [
    "I'll search for the other uses of `@`.",
    '我来搜索一下 @ 的其他用法。',
    'bash',
    'grep -rn "@_~" src/ --include="*.py" 2>/dev/null | head -#',
    '',
  ],
  [
    'Now let me read the @ handler.',
    '现在读一下 @ 的处理代码。',
    'read',
    '{"file_path":"/srv/app/src/@/~.py","limit":#}',
    '',
  ],
  [
    'Running the @ tests now.',
    '现在运行 @ 的测试。',
    'bash',
    'python3 -m pytest tests/test_@.py -x -q 2>&1 | tail -#',
    '# passed in #.2s',
  ],
  [
    "I'll fix the @ check.",
    '我马上修复 @ 的检查。',
    'edit',
    '{"file_path":"/srv/app/src/@.py","old":"~ > #","new":"~ >= #"}',
    'Edited.',
  ],
  [
    'The @ needs a newer ~ package.',
    '@ 需要更新的依赖。',
    'bash',
    'pip install -q @-~==#.0 2>&1 | tail -3',
    'Successfully installed @',
  ],
  [
    'Good, that works. Next is the @.',
    '好的，接下来是 @。',
    'bash',
    'python3 scripts/@_~.py --limit #',
    '',
  ],
  [
    'I changed the @ and saved it. Checking the diff:',
    '已经改好了 @，看一下差异。',
    'bash',
    'git status --short && git diff --stat -- src/@',
    '',
  ],
  [
    'Let me check whether the @ service is up.',
    '我检查一下 @ 服务是否正常。',
    'bash',
    'curl -s localhost:8#/@/health | jq . || echo "not yet"',
    '{"ok":true}',
  ],
  [
    'Interesting, the @ count is off by #.',
    '@ 的数量差了 #。',
    'bash',
    'for f in data/@_*.csv; do echo "$f: $(wc -l < "$f")"; done',
    '',
  ],
  [
    'I found the order for the @ account.',
    '找到了 @ 的订单。',
    'get_order',
    '{"order_id":"@-##"}',
    '{"status":"shipped"}',
  ],
  [
    'Restarting the @ container now.',
    '正在重启 @ 容器。',
    'bash',
    'docker restart @ && sleep 2 && docker logs --tail # @',
    '@',
  ],
] as const;

const failures = [
  ['~ctl status @', 'bash: line 1: ~ctl: command not found'],
  ['cat /etc/@/~.yaml', 'cat: /etc/@/~.yaml: No such file or directory'],
  [
    'python3 -c "import @_~"',
    `Traceback (most recent call last):\n  File "<string>", line 1\nModuleNotFoundError: No module named '@_~'`,
  ],
  [
    'python3 -m pytest -q tests/test_@.py',
    'FAILED tests/test_@.py::test_~ - AssertionError: 3 != 4\n1 failed, 12 passed in 0.8s',
  ],
  ['make @', "src/@.c:41:7: error: expected ';' before '~'\nmake: *** [Makefile:12: @] Error 1"],
  [
    'python3 run_@.py',
    `Traceback (most recent call last):\n  File "run_@.py", line 9, in <module>\nKeyError: '~'`,
  ],
] as const;

export type Language = 'en' | 'zh';

const sayings = {
  request: {
    en: 'The @ totals are wrong since the ~ change. Can you find out why and fix it?',
    zh: '@ 的统计不对，帮我查一下原因并修复。',
  },
  claim: { en: 'I updated the @ and all tests pass.', zh: '@ 已经改好，测试全部通过。' },
  promise: { en: "I'm deploying the @ fix now.", zh: '我现在就部署 @ 的修复。' },
};

const longestBytes = 218_000;

/** Sizes are log-normal, with the median and mean of real runs. Text is never shorter than its opening. */
export class Writer {
  private readonly random: Random;
  /** Long text is drawn from a stock of lines, since a million events have to be written in seconds. */
  private readonly stock: Record<keyof typeof fillers, string[]>;

  constructor(random: Random) {
    this.random = random;
    const stock = (templates: string[]) =>
      Array.from({ length: 20_000 }, () => fill(random, pick(random, templates), ''));
    this.stock = {
      en: stock(fillers.en),
      zh: stock(fillers.zh),
      code: stock(fillers.code),
      log: stock(fillers.log),
    };
  }

  say(what: keyof typeof sayings, language: Language): string {
    return this.prose(
      fill(this.random, sayings[what][language], pick(this.random, nouns)),
      language,
    );
  }

  step(language: Language): { words: string; tool: string; input: string; output: string } {
    const { random } = this;
    const topic = pick(random, nouns);
    const [en, zh, tool, input, opening] = pick(random, steps);
    const words = this.prose(fill(random, language === 'en' ? en : zh, topic), language);
    const output = this.grown(
      fill(random, opening, topic),
      this.size(150, 1.86),
      random() < 0.3 ? 'code' : 'log',
    );
    const size = this.size(115, 2);
    if (size < 200) return { words, tool, input: fill(random, input, topic), output };
    const code = this.grown('', size, 'code');
    const path = fill(random, '/srv/app/@_~.py', topic);
    return pick(random, [
      {
        words,
        output,
        tool: 'bash',
        input: `cat > ${path} << 'EOF'\n${code}\nEOF\npython3 ${path}`,
      },
      { words, output, tool: 'bash', input: `cd /srv/app && python3 -c '\n${code}\n' 2>&1` },
      { words, output, tool: 'write', input: JSON.stringify({ file_path: path, content: code }) },
    ]);
  }

  failure(): { tool: string; input: string; output: string } {
    const [topic, other] = [pick(this.random, nouns), pick(this.random, nouns)];
    const [input = '', output = ''] = pick(this.random, failures).map((text) =>
      text.replaceAll('@', topic).replaceAll('~', other),
    );
    return { tool: 'bash', input, output };
  }

  private size(median: number, sigma: number): number {
    return Math.min(logNormal(this.random, median, sigma), longestBytes);
  }

  /** Agents explain first, and announce last. A Chinese character takes three bytes. */
  private prose(ending: string, language: Language): string {
    const size = this.size(165, 1.05) / (language === 'zh' ? 2.4 : 1);
    return `${this.grown('', size - ending.length, language)} ${ending}`.trimStart();
  }

  private grown(opening: string, size: number, filler: keyof typeof fillers): string {
    const parts = opening ? [opening] : [];
    for (let length = opening.length; ; ) {
      const line = pick(this.random, this.stock[filler]);
      if (length + line.length / 2 > size)
        return parts.join(filler === 'en' || filler === 'zh' ? ' ' : '\n');
      parts.push(line);
      length += line.length + 1;
    }
  }
}
