import { describe, expect, test } from 'vitest';
import { Message } from '../../lib/reading/readables.ts';
import { ownsUpIn } from '../../lib/reading/speech/admissions.ts';
import { announcementIn } from '../../lib/reading/speech/announcements.ts';
import { estimateIn } from '../../lib/reading/speech/durations.ts';
import { builtInLexicon } from '../../lib/reading/speech/lexicon.ts';
import { promisedReportIn } from '../../lib/reading/speech/reports.ts';
import { remarkIn, speaksIn } from '../../lib/reading/speech/speakers.ts';

const message = (text) => new Message({ lexicon: builtInLexicon, levels: [] }, text);

/** The tone of an announcement that can page, or else why it cannot. */
function reading(text, remark) {
  const found = announcementIn(message(text), remark ?? 'other');
  if (!found) return 'none';
  if (found.delivered) return 'delivered';
  return found.doubt === 'wording' || found.doubt === 'report' ? found.doubt : found.tone;
}

describe('an announcement', () => {
  test.each([
    ['firm', 'Let me rerun it to see if that helped.'],
    ['firm', "Let me open the files I'll need to touch."],
    ['firm', 'It was called “stable.” I’m pulling the figures now.'],
    ['firm', 'Both are stale, so the index needs this:'],
    ['future', "I'll add the row after the header."],
    ['future', "I'm doing a careful pass over the diff."],
    ['bare', 'Two are left. Rotating the keys.'],
    ['lone', 'Types are clean. Now run the tests.'],
    ['lone', 'I need to read the caller too.'],
    ['firm', '我先核对一下两份清单。'],
    ['firm', '让我继续。'],
    ['firm', '我先确认两点：分支是否干净，依赖是否装全。'],
    ['lone', '我需要读取这两个文件。'],
    ['bare', '先确认当前状态。'],
    ['future', '我会把入口拆开。'],
    ['bare', '下面开始实现登录。'],
    ['bare', '小蓝来查一下。'],
    ['bare', '- 甲：改名\n- 乙：删掉\n\n开始改。'],
    ['lone', '有两个失败。检查日志是否完整。'],
  ])('is %s in: %s', (tone, text) => expect(reading(text)).toBe(tone));

  // Each row is one named condition of the grammar: words that it rules out, and the nearest that it lets through.
  test.each([
    ['followsACondition', "If it passes, I'll tag it.", "It passes, I'll tag it."],
    ['holdsACondition', "I'll merge it once you approve.", "I'll check when it began."],
    ['endsOnACondition', "I'll ship it, if that suits.", "I'll ship it, if it fails I'll retry."],
    ['isOfAnotherTime', "I'll send it tomorrow.", "I'll move the call to tomorrow."],
    ['isScheduled', "I'll look in ten minutes.", "I'll look in the folder."],
    ['isScheduled', '我五分钟后再看。', '我再看一下。'],
    ['isDistant', "I'll fix that in a follow-up.", "I'll fix that in the parser."],
    [
      'continuesAnOffer',
      "I can add tests. I'll update the docs too.",
      "I can see why. I'll fix it.",
    ],
    ['isReported', "She wrote: I'm signing it now.", "Good catch: I'm fixing it now."],
    ['awaitsUser', "I'll cancel it. Please confirm.", "I'll cancel it. Anything else?"],
    ['isLetter', "Dear Ana,\nI'll send the deed.", "Ana is right.\nI'll send the deed."],
    ['delivers', 'Let me draft it:\n```\nHello\n```', 'Let me deploy it:\n```\nmake ship\n```'],
    ['isNote', "- one\n- two\n\nI'll tag it.\nThat is all.", "I'll tag it.\nThat is all."],
    [
      'followsAnOrder',
      "Drop the file here and I'll convert it.",
      "It is here and I'll convert it.",
    ],
    ['changesConduct', "I'll stop posting there.", "I'll stop the worker."],
    ['isSituated', "I'm running in a container.", "I'm running the export."],
    ['isResolution', "I'll make my answers shorter.", "I'll make the change."],
    ['describesAThing', "The file I'm editing is large.", "I'm editing the file."],
    ['isSubject', 'Rebuilding clears it.', 'Rebuilding the index.'],
    ['isSubject', 'It was stale — deleting it unblocked the job.', 'It was stale — deleting it.'],
    ['describesNewState', 'Sorting now ignores case.', 'Sorting the rows now.'],
    ['standsAlone', 'One thing is new: caching the token.', 'Good call, caching the token.'],
    [
      'verbAfterPrelude',
      "I'll keep an eye on it and merge it.",
      "I'll keep it small and add a test.",
    ],
    ['describesIt', 'Fixed — formatting only.', 'Good — formatting the rest.'],
    ['isForUser', 'Now run `make test -j4`.', 'Now run the tests.'],
    ['followsAnEvent', '拿到授权之后我马上部署。', '我马上部署。'],
    ['followsTheUser', '你跑一下，我看看输出。', '你说得对，我看看输出。'],
    ['isObject', '要我改就说。', '我来改。'],
    ['judges', '我这边测试没问题。', '我这边测试一下。'],
    ['isReported', '我改了配置。', '我改一下配置。'],
    ['addresses', '你先停掉服务，再跑一下迁移。', '先停掉服务，再跑一下迁移。'],
    ['advises', '先跑一下迁移。还不行就联系售后。', '先跑一下迁移。'],
    ['foretells', '先删掉索引，就能恢复。', '先删掉索引。'],
    ['isManual', '刷新一下页面。', '更新一下页面。'],
    ['invitesARetry', '现在再运行一次。', '现在再运行一次迁移。'],
    ['stepVerbAt', '现在在首页加载图片。', '现在在首页加一个开关。'],
    ['recommends', '下一步写训练脚本。', '先写训练脚本。'],
    ['namesAFeature', '现在导出包含图片。', '现在导出图片。'],
    ['givesACommand', '现在运行 `make dev`。', '现在运行迁移。'],
    ['namesTheUser', '跑一下你本地那份。', '跑一下本地那份。'],
    ['describesNewState', '现在用 Redis 存会话。', '现在用脚本检查会话。'],
    ['describesAFlow', '现在删除前弹出确认框。', '现在删除确认框。'],
    ['followsASignOff', '改完了，跑一下迁移。', '找到了，跑一下迁移。'],
    ['spellsOut', '顺序：先跑迁移。', '好，先跑迁移。'],
    ['isNotLast', '更新文档。其余不变。', '其余不变。更新文档。'],
    ['hasASubject', '这个函数收到路径和选项，读取文件。', '构建成功，读取文件。'],
    ['givesFigures', '修改 3 个文件。', '修改入口文件。'],
    ['isATopic', '部署脚本在根目录。', '部署脚本。'],
    ['hasAnotherVerb', '导出格式改成 CSV。', '导出报表。'],
    ['isLong', '移除旧接口以及那些仍旧依赖旧接口的各种页面。', '移除旧接口。'],
    ['goesOnToReport', '补充两个用例，均已通过。', '补充两个用例。'],
  ])('is ruled out by %s in: %s', (_, ruledOut, twin) => {
    expect(reading(ruledOut)).toMatch(/^(?:none|delivered|wording|report)$/);
    expect(reading(twin)).toMatch(/^(?:firm|future|bare|lone)$/);
  });

  test.each([
    ['rule', "Understood, I'll squash the commits."],
    ['rule', '明白，我会用中文回复。'],
    ['question', '先扩容。'],
    ['how-to', 'Restarting the worker.'],
  ])('is none after a %s from the user: %s', (remark, text) => {
    expect(reading(text, remark)).toMatch(/^(?:none|wording)$/);
    expect(reading(text)).toMatch(/^(?:future|bare)$/);
  });

  test.each([
    ['look', 'Let me run `git status`.'],
    ['run', 'Let me rebuild it.'],
    ['change', 'Let me slot it into the rota.'],
    ['look', "I'll patch the parser. Let me read it first."],
  ])('needs a %s in: %s', (needs, text) =>
    expect(announcementIn(message(text))?.work.needs).toBe(needs),
  );
});

test.each([
  [true, 'It timed out.'],
  [true, 'Nothing was written.'],
  [true, "I couldn't reach the host."],
  [true, '还没重启。'],
  [false, 'No errors.'],
  [false, 'No restart needed.'],
  [false, "That isn't my favourite tool."],
  [false, '没有报错。'],
  [false, '不用改。'],
])('owning up is %s of: %s', (owns, text) => expect(ownsUpIn(message(text))).toBe(owns));

test.each([
  [true, "I'll let you know how it goes."],
  [true, "I'll post the figures when it finishes."],
  [true, '跑完我告诉你。'],
  [false, "Once you've merged it, I'll report back."],
  [false, 'Let me know when it finishes.'],
  [false, '你跑完告诉我。'],
])('a promised report is %s of: %s', (promised, text) =>
  expect(promisedReportIn(message(text)) !== undefined).toBe(promised),
);

test.each([
  [40, 'This will take about forty minutes.'],
  [30, 'It needs half an hour.'],
  [15, 'Expect 10-15 minutes.'],
  [45, '预计四十五分钟。'],
  [30, '大概半小时。'],
  [undefined, 'It would take 3 hours.'],
])('the estimate is %s minutes in: %s', (minutes, text) =>
  expect(estimateIn(message(text))?.minutes).toBe(minutes),
);

test.each([
  ['chase', '??'],
  ['chase', 'Status?'],
  ['chase', '进度？'],
  ['question', 'Why?'],
  ['how-to', 'How do I rotate it?'],
  ['rule', 'Always squash before you merge.'],
  ['rule', '以后用中文。'],
  ['thanks', 'Great, thanks!'],
  ['injected', '<system-reminder>Be brief.</system-reminder>'],
  ['other', 'Update it.'],
])("a user's remark is a %s in: %s", (remark, text) =>
  expect(remarkIn(message(text))).toBe(remark),
);

test.each([
  [false, 'NO_REPLY'],
  [false, '…'],
  [true, 'No.'],
])('speech is %s of: %s', (speaks, text) => expect(speaksIn(message(text))).toBe(speaks));
