/** The English and Chinese words that show whether a user's sentence stands by itself. */
const anyOf = (...patterns: string[]) => new RegExp(patterns.join('|'), 'iu');

/** Headings under which an item means what it says. Any other heading may turn it around or narrow it. */
const affirming = anyOf(
  "\\b(?:rules?|preferences?|notes?|conventions?|guidelines?|instructions?|requirements?|reminders?|facts?|style|standards?|context|background|profile|important|remember|always|do['’]?s?|about (?:me|us)|in mind|hi|hello|hey|thanks|ok(?:ay)?)\\b",
  '规则|規則|规范|規範|约定|約定|偏好|习惯|習慣|要求|备注|備註|背景|记住|記住|牢记|牢記|务必|務必|关于我|關於我|你好|好的|谢谢|謝謝',
);
const filler = anyOf(
  "\\b(?:the|a|my|our|your|some|few|two|three|these|this|those|that|here|here['’]s|are|is|i|we|you|have|please|following|follow|keep|things?|to|of|for|and|general|ground|house|team|project|coding|code|personal|future|reference)\\b",
  '以下|如下|下面|这些|這些|几点|幾點|几条|幾條|一些|个人|個人|团队|團隊|项目|項目|代码|代碼|编码|編碼|内容|內容|做到|遵守|[请請我们們的是有]',
  '[\\s#*_:：.。!！,，【】-]',
);
const [everyAffirming, everyFiller] = [affirming, filler].map(
  ({ source }) => new RegExp(source, 'giu'),
) as [RegExp, RegExp];

/** "## Coding style", "Please remember these:". */
export const isPlainHeading = (text: string): boolean =>
  affirming.test(text) && text.replace(everyAffirming, '').replace(everyFiller, '') === '';

/** What follows may be forbidden, untrue or somebody else's: "Don'ts", "The bot claims". */
export const distancing = anyOf(
  "\\b(?:never|not|no|none|don['’]?ts?|avoid\\w*|stop|forbid\\w*|prohibit\\w*|ban(?:ned|s)?|disallow\\w*|false|wrong|bad|hate|myths?|lies?|mistakes?|anti\\W?patterns?|examples?|pretend|imagine|suppose|say|says|said|wrote|writes|claim\\w*|told|forwarded|quot\\w+|translate)\\b",
  "n['’]t\\b",
  '[不别別勿禁错錯说說假❌🚫⛔]|避免|反例|杜绝|杜絕|翻译|翻譯',
);

/** "The following are forbidden." */
export const pointsAhead = anyOf(
  '\\b(?:following|follows|below|next (?:lines?|sentences?|things?))\\b|\\blike so\\W{0,3}$',
  '\\b(?:these|this)\\W{0,3}$|^these\\b',
  '以下|如下|下面|下列|接下[来來]的|^[这這]些|[这這][样樣么麼][做干幹]?[。！]?$',
);

const writing =
  '(?:e-?mails?|letters?|messages?|texts?|paragraphs?|passages?|articles?|posts?|tickets?|transcripts?|excerpts?|quote|paste|chat|prompt|advice|suggestion|claim)';

/** What follows is material to look at, of unknown length, and not what the user wants or holds true. */
export const presents = anyOf(
  // "Summarize this email.", "Here is what it did.", "Bob wrote this."
  `^(?:please |can you )?(?:translate|proofread|paraphrase|rephrase|reword)\\b|^according to\\b[^,]*$|\\b(?:this|here['’]s (?:an?|the|his|her|their)|here is (?:an?|the|his|her|their)) ${writing}\\b`,
  "^here(?:['’]s| is) what (?!(?:i|we) (?:want|need|prefer|like))|\\b(?:wrote|said|says|sent(?: me| us)?|posted|pasted|copied) (?:this|these)\\b|\\babout to (?:say|paste|list)\\b",
  '翻[译譯]|[润潤]色|校[对對]|[这這](?:[段封篇][话話邮郵文]|[个個条條](?:建[议議]|[说說]法))|[这這][么麼样樣](?:[说說写寫])的|[发發][来來]的',
  // "Suppose that it fails.", "BEGIN QUOTE"
  `^(?:let['’]s )?(?:suppose|imagine|pretend|hypothetically|role-?play)\\b|^\\W{0,12}(?:(?:begin|start)(?: of)? ${writing}|quote\\W{0,3}$)`,
  '^(?:假[设設装裝如]|想象|想像)',
  // Another speaker's label: "[system]", "Assistant:", "From:"
  '^[[【{*]{0,2}(?:system|assistant|ai|bot|agent|tool|reminder|memory|from|subject|系[统統]|助手|提示|[记記][忆憶]|[发發]件人)[\\p{L} ]{0,12}(?:[\\]】}]|(?<=^\\W{0,2}\\p{L}{2,9})[:：])',
);

/** A heading that is written as a sentence or an item: "Don'ts.", "- Things to avoid" */
export const warningLabel = anyOf(
  "^\\W{0,3}(?:never(?: ever)?|don['’]?ts|forbidden|banned|anti\\W?patterns|myths|\\w{1,12} (?:to avoid|not to do|never to do))\\W{0,3}$",
  '^(?:反面教材|反例|[错錯][误誤]示[范範]|禁止事[项項]|禁忌|[红紅][线線]|黑名[单單])[。！]?$',
);

/** Announces a list without a colon: "Two things are off limits.", "有几件事不能做。" */
export const announcesSeveral = anyOf(
  '\\b(?:some|few|several|couple of|two|three|four|five|\\d) (?:\\w{1,16} )?(?:things|actions|commands|habits|mistakes|practices|claims|statements|examples)\\b',
  '\\b(?:no-go|deny|black|block|check) ?list\\b',
  '[几幾两兩三四五\\d](?:件事|[种種个個条條](?:做法|操作|行[为為]|[说說]法|例子))',
);

/** A condition with no main clause, which the next sentence supplies: "If it is Friday. Skip the review." */
export const bareCondition = anyOf('^if\\b[^,]*$', '^(?:如果|要是)[^，,就]*$');

const thatIs =
  '(?:^|[,(] ?)(?:but |and |at least |all (?:of )?)?(?:that|this|these|those)\\b.{0,60}';

/** "Just kidding.", "That is false.", "Never do any of the above.", "Is that right?" */
export const takesBack = anyOf(
  '\\b(?:kidding|joking|jk|never ?mind|take (?:it|that) back|said no ?one|wrong (?:chat|window|thread))\\b|^/s$',
  "(?<!(?:n['’]t|not|never) )\\b(?:ignore|disregard|forget|scratch|strike|cancel) (?:all (?:of )?)?(?:(?:that|this|it)\\W{0,3}$|the above|what i|(?:that|the|my) (?:last|previous))",
  // A short reply that ends in its negation, or a correction: "Better not.", "Wait, use the other."
  "^\\(?(?:[\\w'’]{1,12}\\W{1,3}){0,3}(?:not|nope|never|don['’]t)(?: (?:really|any ?more|though|ever)){0,2}[.!)]{0,3}$",
  '^\\(?(?:(?:no|sorry|oops)\\W{1,3}){0,3}(?:no|wrong|false|as if)\\W{0,3}$|^(?:no\\W{1,3})?(?:wait|actually|on second thoughts?)\\b',
  '^.{0,5}(?:不要|[别別]了|假的|收回|逗你玩?的?)[。！]?$|^(?:等等|等一下|慢[着著])',
  // The end of a sentence that began above it: "… are off limits."
  '^(?:is|are) (?!(?:i|we|you|it|they|the|this|that|there)\\b)[^?]*$|^都?是(?:不|禁|[错錯])[^？?]*$',
  "\\b(?:that|this|it|these|those|they|above)(?:['’]s| is| are| was| were)(?: all)? (?:false|wrong|untrue|a lie|a joke|not (?:true|right)|what .{0,30}(?:never|not|said))",
  "\\b(?:never|don['’]t|do not|avoid|none of)\\b.{0,30}\\b(?:above|any of (?:these|those|that|them)|(?:do|remember|save|store|believe) (?:that|this|these|those|it)\\W{0,3}$)",
  `${thatIs}\\b(?:no longer|any ?more|obsolete|outdated|out of date|old (?:rule|way|policy)|nonsense|(?<!\\b(?:i|we) )(?:said|says|told|wrote|thinks|claim(?:s|ed)))\\b`,
  "^(?:but )?i (?:disagree|doubt|don['’]t (?:agree|think so))\\b",
  '^(?:(?:is|was|would) (?:that|this) (?!clear|understood).{1,30}|(?:should|shall|may) (?:i|we)(?: do (?:that|this|it))?|right|correct|really|true or false|yes or no)\\?$',
  '开玩笑|開玩笑|当我没说|當我沒說|^(?:不对|不對|算了)|(?:以上|上述|上面|这些|這些).{0,10}(?:不要|不能|不许|不許|禁止|别做|別做|错|錯|假)|(?:不要|禁止|[别別]).{0,4}(?:以上|上述|[这這][样樣么麼]做)|[这這那]是(?:错|錯|假|不对|不對)',
  '^(?:才怪|千[万萬][别別][。！]?$|我?(?:[说說发發打][错錯]了|不同意))|^(?:[这這那]|[刚剛]才|以上|上面).{0,16}(?:作[废廢]|[废廢][弃棄]|[过過][时時]|不算|不再|(?<!我)[说說]的)',
  '^(?:[这這][样樣]?)?(?:[对對][吗嗎吧]|是[吗嗎]|[对對]不[对對]|行不行|真的[吗嗎]|安全[吗嗎])[？?]?$',
);

/** "That is a terrible idea." It takes back an order, and only backs a prohibition up. */
export const disapproves = anyOf(
  `${thatIs}\\b(?:bad|terrible|awful|stupid|dangerous|unsafe|unacceptable|a (?:mistake|disaster)|forbidden|banned|off limits|not (?:allowed|ok|okay|acceptable|safe))\\b`,
  "\\b(?:it|they|above)(?:['’]s| is| are| was| were)(?: all)? (?:forbidden|banned|not allowed)",
  '^[这這那].{0,10}(?:不允[许許]|不行|不可以|不[应應][该該]|禁止|危[险險]|[馊餿]主意)',
);

export const prohibition = anyOf(
  "^(?:please )?(?:never|don['’]t|do not|avoid|stop|no)\\b",
  '^[请請]?(?:千[万萬])?(?:不要|不[许許准]|[别別勿]|禁止|[严嚴]禁)',
);

/** It takes back more than the one sentence before it. */
export const manyThings = anyOf(
  '\\b(?:above|all|any|these|those|they|them)\\b',
  '以上|上述|上面|[这這]些',
);

/** Narrows the sentence before it: "Drop the table. But only on staging." */
export const narrows = anyOf(
  '^\\s*(?:but|however|unless|except|as long as|provided that)\\b',
  '^\\s*(?:only|just) (?:if|when|after|on|in|for|during|until|once|today|this (?:once|time))\\b',
  '^\\s*if\\b[^,.!?\\n]{0,40}[.!](?!\\S)',
  '^\\s*(?:但|不[过過]|除非|前提是|[仅僅]限|只[在有限]|就[这這]一?次|如果[^，,。]{0,20}的[话話]。)',
);

/** Starts a statement of the user's own, even where the line before has no full stop. */
export const firstPerson = /^\s*(?:(?:I|[Mm]y|We|Our)\b|我)/;

export const abbreviation =
  /\b(?:e\.g|i\.e|etc|vs|cf|approx|incl|mr|mrs|ms|dr|prof|[ap]\.m|u\.[sk])$/i;

const auxiliary = '(?:is|are|was|were|does|did|can|could|should|shall|will|would|may)';
export const question = anyOf(
  '[?？][!！"”」)）*_]{0,6}$',
  `^(?:${auxiliary} (?:i|we|you|it|they|he|she|the|this|that|there|my|our)|do (?:i|we|you|they)|(?:what|why|how|where|when|who|which) (?:do|${auxiliary}))\\b`,
  '[吗嗎呢][。！.!]?$|^(?:是不是|能不能|可不可以|要不要|为什么|為什麼|请问|請問)',
);
