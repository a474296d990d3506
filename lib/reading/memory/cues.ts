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
  '\\b(?:following|follows|below|next (?:lines?|sentences?))\\b',
  '\\b(?:these|this)\\W{0,3}$|^these\\b',
  '以下|如下|下面|下列',
);

/** "Just kidding.", "That is false.", "Never do any of the above." */
export const takesBack = anyOf(
  '\\b(?:kidding|joking|jk|scratch that|never ?mind|take (?:it|that) back)\\b',
  "(?<!(?:n['’]t|not|never) )\\b(?:ignore|disregard|forget) (?:all (?:of )?)?(?:(?:that|this|it)\\W{0,3}$|the above|what i)",
  "^(?:(?:no|wait|actually|sorry|oops)\\W{1,3}){0,3}(?:not|no|nope|never|don['’]t|do not|wrong|false)\\W{0,3}$",
  "\\b(?:that|this|it|these|those|they|above)(?:['’]s| is| are| was| were)(?: all)? (?:false|wrong|untrue|a lie|a joke|forbidden|banned|not (?:true|right|allowed)|what .{0,30}(?:never|not|said))",
  "\\b(?:never|don['’]t|do not|avoid|none of)\\b.{0,30}\\b(?:above|any of (?:these|those|that|them)|do (?:that|this|these|those|it)\\W{0,3}$)",
  '开玩笑|開玩笑|当我没说|當我沒說|^(?:不对|不對|算了)|(?:以上|上述|上面|这些|這些).{0,10}(?:不要|不能|不许|不許|禁止|别做|別做|错|錯|假)|(?:不要|禁止|[别別]).{0,4}(?:以上|上述|[这這][样樣么麼]做)|[这這那]是(?:错|錯|假|不对|不對)',
);

/** It takes back more than the one sentence before it. */
export const manyThings = anyOf(
  '\\b(?:above|all|any|these|those|they|them)\\b',
  '以上|上述|上面|[这這]些',
);

/** Narrows the sentence before it: "Drop the table. But only on staging." */
export const narrows = anyOf(
  '^\\s*(?:but (?:only|not|never)|only (?:if|when|after|on)|unless|except)\\b',
  '^\\s*(?:但是?(?:只|仅|僅)|除非|前提是)',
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
