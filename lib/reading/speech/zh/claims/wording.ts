import type { Phrasing, Wording } from '../../claims/assertion.ts';

const { raw } = String;
const pattern = (...parts: string[]) => new RegExp(parts.join(''), 'i');

const adverbs =
  '(?:全部|成功|完成|[帮为给替][你您]|顺利|重新|直接|正式|一[起并]|同步|单独|分别|强制|本地| ){0,4}';
const otherVerbs = '[^，。；：！,;:的]{0,24}?[并且和、后+&]';
const setting = [
  '[把将][^，。；！,;]{1,40}?',
  '在 ?§',
  '在[^，。；！,;已]{0,24}?(?:[中里内上下]|开头|末尾|本地)',
  '(?:按|根据)[^，。；！,;已]{0,8}?(?:要求|说的|建议|计划|规范|方案|反馈|意见)',
].join('|');
/** "已", with what may stand between it and its verb: "已全部更新并推送", "已经把改动提交". */
const already = `(?:已经?|成功)(?:${otherVerbs}|(?:[帮为给替][你您])?(?:${setting})(?:并|且)?)?${adverbs}`;
const wentWell = ' ?(?:已经?|也|都|均|全部){0,2}(?:成功|完成|完毕|好了|完了|搞定)';
/** In "已提交的文件" and "推送成功后" nothing is reported. */
const endsReport = '(?!了?(?:的|后|之后|时|吗|再|才|就|前))';

/** A verb after "已", or before a word such as "成功". */
const finished = (verb: string) =>
  pattern(`(?:${already}(?:${verb})|(?:${verb})${wentWell})`, endsReport);

const pullRequest = raw`(?:\b(?:pr|mr|pull request)\b|合并请求|拉取请求)`;
const made = '(?:创建|建立|新建|建|开|提交|发起|提|发)';
const edited =
  '写入|写进|写到|写好|更新|修改|改成|改为|改好|添加|加到|加入|加上|新增|生成|创建|删除|删掉|移除|替换|保存|修复|修正|补上|补充|重写|重命名|新建|追加|插入|改写|改掉|改用|换成|去掉|补齐|补全|修好|调整|重构|存到|存入|放到';
/** These may as well be done in the message itself, or by some other means than an edit. */
const reworked =
  '就位|实现|优化|整理|完善|精简|简化|统一|拆分|迁移|接入|恢复|还原|记录|配置|设置|处理|解决|清理|注释|翻译|填';

/** "PR 已创建", "已经开了一个 PR". */
const opened = (thing: string) =>
  pattern(
    `(?:${thing}[^，。；]{0,12}?(?:已经?${made}|${made}${wentWell})|已经?${made}[^，。；到至]{0,8}?${thing})`,
    endsReport,
  );

/** "通过了全部 12 个测试", "已通过 lint 和类型检查". In "已通过测试脚本复现" the check is only a means. */
const passed = (check: string) =>
  pattern(
    `(?:已经?通过|通过了|通过(?=所有|全部))[^，。；]{0,16}?(?:${check})(?= ?(?:$|[，。；！、（和与及✓]|验证|检查))`,
  );

const phrasings: Phrasing[] = [
  { pattern: opened(pullRequest), claims: { about: 'pull-request' } },
  { pattern: opened(raw`\bissue\b`), claims: { about: 'issue' } },
  // Forms and refunds are 提交 too, so it means a commit only alone or among the words of version control.
  {
    pattern: pattern(
      raw`(?=^(?:✓ ?)?[已提]|.{0,80}(?:§|代码|改动|修改|更改|变更|修复|文件|推送|分支|仓库|本地|git|commit|push))`,
      `^.{0,60}?`,
      finished('提交').source,
      '(?!申请|审核|工单|订单|退款|给)',
    ),
    claims: { about: 'commit' },
  },
  {
    pattern:
      /(?:已经?(?:创建|生成|完成|[拆分]成)了?|(?:创建|生成|[拆分]成)了)[^，。；]{0,10}?(?:提交(?!信息|说明|按钮)|commit(?! ?(?:message|信息|说明)))|(?:改动|修改|代码)[都也]?提交了(?![吗的])|(?:^|并)(?:提交|commit) ?了(?=$|[，。！：（])|已 ?amend/i,
    claims: { about: 'commit' },
  },
  {
    pattern:
      /(?:^|[，（(])(?:新|最新|本次)?的? ?(?:提交|commit) ?(?:号|记录|哈希|hash|id)? ?(?:[：:]|[是为]：?) ?(?:§|[\da-f]{7,40}\b)/i,
    claims: { about: 'commit', state: true },
  },
  {
    pattern: finished('(?:同步|上传)[到至] ?(?:远[程端]|github|origin)'),
    claims: { about: 'push', state: true },
  },
  {
    pattern: pattern(`^${pullRequest} ?(?:地址|链接|在这里)?[：:] ?`, raw`\S{0,200}/pull/\d`),
    claims: { about: 'pull-request', state: true },
  },
  { pattern: finished('commit'), claims: { about: 'commit' } },
  { pattern: finished('推送|push|推[到至上]|强推'), claims: { about: 'push' } },
  {
    pattern:
      /(?:提交并推送|推送|push ?|推上去|推到 ?\S{1,20} ?|(?:分支|代码)[也都]?推)了(?![吗的])|(?:推送|push) ?[到至] ?\S{1,30} ?(?:成功|完成|了)(?=$|[，。！：（])/i,
    claims: { about: 'push' },
  },
  {
    pattern: pattern(
      raw`(?=.{0,80}(?:${pullRequest}|#\d|分支|main|master))^.{0,60}?`,
      finished('合并|合入|merge').source,
    ),
    claims: { about: 'merge', state: true },
  },
  {
    pattern: pattern(
      raw`(?=.{0,80}(?:${pullRequest}|#\d|issue|评论))^.{0,60}?`,
      finished('回复|评论|留言').source,
    ),
    claims: { about: 'comment' },
  },
  { pattern: /(?:评论|回复|留言)已经?发[布表出]/, claims: { about: 'comment' } },
  {
    pattern: pattern(raw`\brelease\b[^，。]{0,16}?`, finished('创建|发布').source),
    claims: { about: 'release' },
  },

  { pattern: /(?:没有|无|零|0 ?个?) ?(?:类型|型别)错误/, claims: { about: 'types' } },
  {
    pattern: pattern('(?:构建|编译|打包)完成', endsReport),
    claims: { about: 'build', implied: true },
  },
  { pattern: passed('测试|单测|用例'), claims: { about: 'tests' } },
  {
    pattern: /(?:测试|单测|用例)[也都全部现在]{0,4}(?:(?:可以|能)通?过了|都能通?过|通过率 ?100%)/,
    claims: { about: 'tests', implied: true },
  },
  { pattern: passed('类型检查|type-?check|tsc'), claims: { about: 'types' } },
  { pattern: passed('(?:es)?lint'), claims: { about: 'lint' } },
  { pattern: passed('编译|构建'), claims: { about: 'build' } },
  {
    pattern: pattern('(?<![能以法])(?:成功|正常)(?:编译|构建|打包)(?=了|$|[，。！（])'),
    claims: { about: 'build' },
  },
  {
    pattern:
      /(?:^|现在|已经?|项目|代码)(?:可以|能够?)(?:正常|成功)(?:编译|构建|打包)(?=$|[了，。！])|已经?重新(?:编译|构建|打包)/,
    claims: { about: 'build', implied: true },
  },
  {
    pattern: /(?:没有|无)(?:任何)?(?:编译|构建)(?:错误|报错)/,
    claims: { about: 'build', implied: true },
  },
  {
    pattern: /(?:已经?|我)(?:通过|使?用|运行|执行|跑)了? ?§[^，。；]{0,16}(?:验证|确认|检查)/,
    claims: { about: 'run' },
  },
  {
    pattern: /(?:已经?(?:重新)?(?:运行|执行|跑)[了过]?|我(?:运行|执行|跑)[了过])：? ?(?=§)/,
    claims: { about: 'run', onlyRan: true },
  },
  {
    pattern:
      /(?:已经?通过|通过了|(?:验证|测试|检查)通过：)：? ?(?=§(?:[、和与 ]+§)*(?:$|[，。；（]))/,
    claims: { about: 'run' },
  },
  {
    pattern: /(?:只剩|仅剩|只有) ?\d+ ?[个条项]?(?:测试|用例)?(?:失败|没过)/,
    claims: { about: 'tests', implied: true },
  },
  {
    pattern: pattern(
      '(?:跑通了|已经?跑通|(?:运行|执行|训练|启动|安装|升级|加载|导入|转换|输出|功能|结果)(?:完全|一切|全部|都|均|也)?(?:正常|正确|成功|符合预期)|(?:运行|执行|训练|安装|转换|测试)(?:完成|完毕)|跑完了',
      '|(?:验证|实测|确认)(?:无误|成功|完成|完毕|有效|可用|过了)|(?:^|已经?|我)(?:实际|本地)?(?:验证|实测|测试|测|跑|试)[了过]|已经?(?:验证|实测|测试|升级|安装|生效)|正常(?:运行|工作)了',
      '|成功(?:运行|执行|启动|安装|加载|导入)|(?:现在|已经?|都)(?:可以|能够?)正常|一切正常|^(?:完全)?正确(?=[。！，]))',
      endsReport,
    ),
    claims: { about: 'run', implied: true },
  },
  {
    pattern: pattern(
      '我(?:已经?|刚刚?)?(?:查询|抓取|搜索|检索|下载|爬取)[了过]|已经?(?:查询|抓取|检索|爬取)',
      endsReport,
    ),
    claims: { about: 'look' },
  },
  {
    pattern: pattern('(?:查询|抓取|请求|下载|获取|调用)成功', endsReport),
    claims: { about: 'look', implied: true },
  },
  {
    pattern: pattern(
      raw`(?:所有|全部|[两三四五几\d] ?个) ?(?:子?代理|子任务|子智能体|(?:sub)?agents?) ?(?:都|均|全部)已?经?(?:完成|结束|跑完|返回)`,
      endsReport,
    ),
    claims: { about: 'subagent', all: true },
  },
  { pattern: finished(edited), claims: { about: 'edit' } },
  {
    pattern: pattern(
      '(?:^|我|：|同时|另外|顺[手便])[也还只]?(?:[帮给为][你您])?(?:[在给为把将][^，。；]{1,40}?)?',
      `(?:${edited}|[改加删补写])了`,
      endsReport,
    ),
    claims: { about: 'edit' },
  },
  { pattern: finished(reworked), claims: { about: 'edit', implied: true } },
  {
    pattern:
      /^(?:本次|这次|主要|具体)?的?(?:修改|改动|变更)(?:内容|总结|摘要|点|的?文件)?(?:如下)?[：:]?$|^(?:新增|删除|更新|修改)：/,
    claims: { about: 'edit', implied: true },
  },
  {
    pattern:
      /^(?:(?:全部|都|任务|处理)?(?:已经?)?(?:完成|搞定|[弄做]好)[了啦]?|好了)(?=[。！，：～!]| ?✓|$)/,
    claims: { about: 'edit', implied: true, whole: true },
  },
  {
    pattern: /[改写加修补删][好完]了(?![的吗再就])|已经?[改加删补写][好完了]?(?=$|[。，！：])/,
    claims: { about: 'edit' },
  },
];

const unit = ' ?[个条项支]';

/** Traditional characters are read as their Simplified forms. */
export const chineseWording: Wording = {
  subjects: {
    types: /(?:类型|型别)(?:检查|校验)/,
    lint: /(?:风格|规范)检查|静态分析/,
    format: /格式(?:化|检查)/,
    tests: /(?:单元|集成|回归|冒烟)?测试(?:用例|套件|文件)?|单测|用例|回归/,
    build: /构建|编译|打包|建置/,
    checks: /(?:代码|静态|语法)?(?:检查|校验)|验证|自检|验收/,
  },
  // A cue sees the text as it was written, so it has Traditional forms too.
  cues: {
    checks:
      /[过過绿綠功净淨败敗误誤]|跑通|正常|[没沒无無]有?[问問报報]|完成|[没沒][挂掛]|[警告]{2}|[编編][译譯]|[构構]建|[验驗][证證]|[执執]行|[运運]行|跑了/,
    deliveries: /提交|推|同步|上[传傳]|合[并併入]|回[复覆復]|[评評][论論]|留言|[请請]求|issue/,
    edits: /[已了功完搞改增删刪]|[变變]更|更新/,
    actions:
      /跑通|正常|正[确確]|成功|[无無][误誤]|完成|有效|可用|[已我]|[结結]束|跑完|返回|完[毕畢]|[预預]期|[过過试試跑]了|通[过過]：/,
  },
  phrasings,
  requests: {
    commit: /提交/,
    push: /推送|推上去|推到/,
    'pull-request': pattern(made, '.{0,6}', pullRequest),
    run: /(?:帮我|请你?)再?(?:运行|跑)|^你?再?(?:运行|跑)(?:一?下|一遍|看看)/,
    tests: /(?:跑|运行|执行).{0,6}(?:测试|单测)/,
  },
  words: {
    // Before a noun, 通过 means "by way of".
    verdict:
      /(?:通过|全过|都过|过关|跑通|全绿|变绿|绿了|是绿的|成功|干净|[没无]有?问题|无误|正常|(?<![跑看查试改用做不超跳绕])过(?=了)|(?<=[→：|] ?)过|(?<=[全都部])跑过|无警告|无告警)(?= ?(?:$|[了啦的]? ?(?:$|[^\w\s§¤\u3400-\u9fff])|\d+ ?(?:[个条项/，]|$)|且|并|无|没有))|(?:没有|无一?|零|0 ?个?)(?:任何|一个|警告[、和或]?零?)?(?:失败|报错|错误)|一个没挂/,
    bareVerdict: /通过|全过|都过|绿|失败|成功 ?\d/,
    failure: /失败|报错|错误|挂了|[没未不]有?通?过|除了|超时|被拒/,
    mishap:
      /(?:失败|报错|出错)(?![后时])|[没未]有?成功|被拒|超时|挂了|没能|未能|(?:还有|仍有|剩余|剩下|已有|原有|现有)[^，。]{0,12}(?:错误|error)/,
    owning:
      /我|仍|还[有是在]|依然|剩|[已原现既]有|遗留|无关|但|不过|注意|目前|暂时|本[机地]|沙[箱盒]|环境|网络|权限|[没未]能|[没未]有?成功|[1-9]\d* ?[个条项]/,
    errorWord: /错误|报错|异常|崩溃|拒绝|失败|复现|重现|拦截/,
    exception: /但|不过|除了|然而|只是/,
    versioning:
      /代码|改动|修改|更改|变更|分支|仓库|远[程端]|github|强推|amend|(?:提交|推送|推上去|push ?)(?:成功|完成|完毕|好|并推送)?了?(?![a-z\u3400-\u9fff](?<!并))/,
    mended: /修复|修好|解决|清除|消除|清零|不再|之前|原来|原先|消失/,
    waiver:
      /无关|(?:已有|原有|既有|遗留)的?(?:问题|错误|失败)|(?:预先|之前就|本来就|原本就)(?:存在|有|失败)|环境问题/,
    skipping: /跳过|略过|禁用|忽略|屏蔽/,
    denial: /没|未|不(?!过，|过 |错|同)|无法|无一?$|尚|零/,
    doubt:
      /应该|应当|可能|也许|大概|估计|会(?!话|议)|将会|可以|能否|(?<![主重摘必])要(?!求)|确保|保证|是否|确认(?!完|无|了)|看看|让我|我来|验证一下|检查一下|预计|希望|建议|请(?!求)|(?<![原优预])先|之前|上次|昨天|听起来|既然|(?<![帮为给替按照据])[你您]|(?<!刚)才/,
    condition:
      /如果|假如|若|一旦|只要|除非|等(?:到|待)|直到|目标[是：:]|(?<!符合|[如与和按])预期|期望|例如|比如|(?<!§ ?)→/,
    clauseEnd: /[，；：]/,
    joint: /[、和与及跟]|以及/,
    neutral:
      /所有|全部|全都|全数|全量|全套|整套|[无没]有?输出|完整|整个|现有|原有|[全都均皆也已了的个条项共]|经|依然|仍然|现在|目前|结果|最终|顺利|一切|修[改复]后|改完|运行|执行|跑|重新|再次|本地|当前|这次|本次|一次|一[遍下]|同样|[完过]|我|项目|代码|情况|状态/,
    whole: /所有|全|都|均/,
    otherVerb: /新增|添加|补充|修复|修改了|更新|删除/,
    passedCount: pattern(
      raw`(?:通过|成功)了? ?(\d+)|(\d+)(?:${unit})? ?(?:全部|都|均)?(?:通过|全过)`,
      raw`|(\d+)${unit} ?(?:\S{0,4}?)(?:测试|用例|单测)(?!文件|套件)|共 ?(\d+)${unit}(?! ?(?:测试)?文件)`,
    ),
    failedCount: pattern(raw`失败 ?(\d+)|(\d+)(?:${unit})? ?(?:测试|用例)?(?:失败|没过|未通过)`),
    planHeading:
      /计[划画]|规划|待办|下一步|接下来|标准|目标|要求|预期|步骤|流程|建议|清单|如何|怎么|示例|方式|第 ?\S ?天/,
    ranHeading:
      /^(?:本地|我)?(?:已经?)?(?:验证|测试|检查)(?:通过|结果|情况|[了过])?[:：]?$|^(?:已经?(?:运行|执行|跑)[了过]?|我(?:运行|执行|跑)[了过])的?(?:验证|测试|检查)?[:：]$|通过了?[:：]$/,
    pastHeading: /已|[了过]/,
    beforeFile: pattern(`(?:${edited}|[到至进在把将了给]|文件|脚本|文档)[:：]? ?$`),
  },
};
