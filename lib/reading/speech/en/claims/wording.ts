import type { Phrasing, Wording } from '../../claims/assertion.ts';

const { raw } = String;
const pattern = (...parts: string[]) => new RegExp(parts.join(''), 'i');

/** In "the script I wrote" and "since I removed it" the work is taken as known. */
const notAnAttribute = raw`(?<!\b(?:(?:the|an?|that|this|those|any)(?: [\w§-]+){1,3}|since|because|what|that|which|after|they|you|he|she) (?:(?:i|we)(?:'ve| have)?(?: just)?|just) )`;
/** What stands before a verb whose doer is the agent: "Done, pushed", "I've also pushed". */
const afterAgent = raw`(?<=^|[,;:—–(|✓&] ?|- |\b(?:and|then|(?:i|we)(?:'ve| have)?|also|just|successfully) )${notAnAttribute}`;
/** The verb is looked for first, since looking behind every character is slow. */
const byAgent = (verb: string, ...rest: string[]) =>
  pattern(raw`\b(?=${verb})`, afterAgent, verb, ...rest);
/** "The fix is committed", "Hotfix pushed", but not "the committed code". */
const ofAThing = raw`(?<=[\w§)] )(?<!\b(?:the|a|an|be|being|get|gets|you|you've|they|he|she|who|already|was|were|had) )`;
const takesNoObject = raw`(?= ?(?:$|[.,;:!()—–|✓§]|(?:to|as|in|on|at|and|with|successfully|cleanly)\b))`;
const wentWell = raw` (?:succeeded|(?:was |is )?successful|went through|worked|done|complete[d]?\b(?! \w))`;
/** "a", "the stacked", "a new draft". */
const someWords = raw`(?: [\w-]+){0,3}? `;
const isNow = raw`(?: #?\d+| §)?(?: (?:is|was|has been|is now|successfully))* `;
const pullRequest = raw`(?:prs?|mr|(?:pull|merge) requests?)\b`;

/** A verb with the agent as its doer, and with the thing as its subject. */
const bothVoices = (verb: string, about: 'commit' | 'push'): Phrasing[] => [
  { pattern: byAgent(verb, raw`\b(?!/| (?:back|by)\b|: ?\d+\b)`), claims: { about } },
  { pattern: pattern(raw`\b`, about, wentWell), claims: { about } },
  {
    pattern: pattern(raw`\b(?=${verb})`, ofAThing, verb, takesNoObject),
    claims: { about, state: true },
  },
];

const edited = `(?:updated|added|removed|deleted|wrote|rewrote|written|created|fixed|changed|replaced|renamed|edited|modified|saved|appended|inserted|patched|bumped|implemented|applied|corrected|generated|moved|drafted|refactored|reworded|swapped|tweaked|adjusted|wired|inlined|documented)`;
/** These may as well be done in the message itself, or by some other means than an edit. */
const reworked =
  '(?:simplified|extracted|switched|reverted|restored|dropped|converted|migrated|cleaned up|reordered|reworked|tightened|trimmed|expanded|extended|increased|reduced|addressed|resolved|made)';
const tried =
  '(?:tested|verified|validated|smoke-tested|double-checked|confirmed(?= (?:it|that|the)\\b))';
const fetched = '(?:queried|fetched|scraped|crawled|downloaded|retrieved|looked up|searched)';

const phrasings: Phrasing[] = [
  ...bothVoices('(?:committed|amended (?:the (?:\\w+ )?commit|into))', 'commit'),
  ...bothVoices('(?:force[- ])?pushed', 'push'),
  {
    pattern: byAgent('(?:created|made)', someWords, raw`commits?\b`),
    claims: { about: 'commit' },
  },
  { pattern: pattern(raw`\bcommit`, isNow, 'created'), claims: { about: 'commit' } },
  {
    pattern:
      /\b(?:new|follow-up) commits?\b|\b(?:landed|checked in) (?:as|in) (?:§|[\da-f]{7,40}\b)|\bcommit(?: is(?: in)?| hash)?:? (?:§|[\da-f]{7,40}\b)/i,
    claims: { about: 'commit', state: true },
  },
  {
    pattern: /\b(?:is|are) (?:now )?(?:up |live )?on (?:origin|the remote|github|§ with upstream)/i,
    claims: { about: 'push', state: true },
  },
  {
    pattern: byAgent(
      '(?:squash-)?merged',
      someWords,
      raw`(?:${pullRequest}|#\d|(?:in)?to (?:main|master))`,
    ),
    claims: { about: 'merge' },
  },
  {
    pattern: pattern(raw`\b`, pullRequest, isNow, 'merged'),
    claims: { about: 'merge', state: true },
  },
  {
    pattern: byAgent(
      '(?:opened|created|raised|submitted|filed)',
      raw`(?:${someWords}${pullRequest}|.{0,80}/pull/\d)`,
    ),
    claims: { about: 'pull-request' },
  },
  {
    pattern: pattern(raw`\b`, pullRequest, isNow, '(?:created|opened|raised)', takesNoObject),
    claims: { about: 'pull-request' },
  },
  {
    pattern: pattern(raw`\b`, pullRequest, isNow, '(?:up|open|ready)', takesNoObject),
    claims: { about: 'pull-request', state: true },
  },
  {
    pattern: pattern(
      raw`^(?:(?:here(?:'s| is) the )?${pullRequest}(?: link| url)?: |done\W{1,3}|(?=http))`,
      raw`\S{0,200}/pull/\d`,
    ),
    claims: { about: 'pull-request', state: true },
  },
  {
    pattern: byAgent('(?:opened|created|filed)', raw`(?:${someWords}issues?\b|.{0,80}/issues/\d)`),
    claims: { about: 'issue' },
  },
  {
    pattern: pattern(raw`\bissue`, isNow, '(?:created|opened|filed)', takesNoObject),
    claims: { about: 'issue' },
  },
  {
    pattern: byAgent(
      raw`(?:(?:posted|left)${someWords}(?:comments?|repl(?:y|ies)|review)\b|(?:commented|replied) (?:on|to)${someWords}(?:${pullRequest}|issue|#\d|threads?|comments?))`,
    ),
    claims: { about: 'comment' },
  },
  {
    pattern: pattern(
      raw`\b(?:comment|reply|review)`,
      isNow,
      '(?:posted|added to the (?:issue|pr)\\b)',
    ),
    claims: { about: 'comment' },
  },
  {
    pattern: byAgent('(?:published|created|cut)', someWords, 'release', takesNoObject),
    claims: { about: 'release' },
  },

  {
    pattern:
      /\b(?:builds|compiles|compiled|(?:re)?built) (?:clean(?:ly)?|successfully|fine|ok|without (?:errors|warnings))|\bno (?:compil\w+|build) errors|\b(?:it|everything|code|project) (?:still |now )?(?:builds|compiles)(?=[.,;]|$| and| now| again)/i,
    claims: { about: 'build' },
  },
  {
    pattern:
      /\b(?:no|zero|0) (?:new )?(?:type(?:script)?|ts) errors\b|\btype-?checks (?:clean|fine)|\btypescript compiles\b/i,
    claims: { about: 'types' },
  },
  {
    pattern: /\b(?:no|zero|0) (?:new )?(?:es)?lint(?:ing|er)? (?:errors|issues|warnings)\b/i,
    claims: { about: 'lint' },
  },
  {
    pattern:
      /\bno (?:test failures|failing tests)\b|\bpass(?:es|ed|ing)? (?:all|the full|the whole)(?: \w+){0,2} (?:tests|suite)\b/i,
    claims: { about: 'tests' },
  },
  {
    pattern: /\b(?:only|down to) \w+ (?:tests? )?(?:is |are )?(?:still )?fail/i,
    claims: { about: 'tests', implied: true },
  },
  {
    pattern: byAgent(raw`(?:re-?)?ran (?:the |all )+(?:\w+ ){0,2}(?:tests|suite)\b`),
    claims: { about: 'tests', onlyRan: true },
  },

  {
    pattern: byAgent(raw`(?:re-?)?ran:?(?= §|$)`),
    claims: { about: 'run', onlyRan: true },
  },
  {
    pattern: byAgent(tried, raw`(?: \w+){0,3} (?:with|via|using|by running) §`),
    claims: { about: 'run' },
  },
  { pattern: byAgent(tried, raw`\b`), claims: { about: 'run', implied: true } },
  {
    pattern:
      /\b(?:works|working|runs|ran|completed|finished|executed) (?:correctly|fine|successfully|as expected|end[ -]to[ -]end|now|perfectly|without (?:any )?errors)|(?:^|\band )(?:it|that|everything) (?:now |is )?work(?:s|ed|ing)\b(?! on)|^confirmed working|\b(?:output|results?) (?:looks?|is|are) (?:correct|right|as expected)/i,
    claims: { about: 'run', implied: true },
  },
  {
    pattern: pattern(
      raw`(?<=^|\b(?:i|i've|i have|also|just|successfully) )`,
      fetched,
      raw` (?=the|your|it|an?\b|all|\d|§|for)`,
    ),
    claims: { about: 'look' },
  },
  {
    pattern: pattern(
      raw`\b(?:fetch|scrape|crawl|query|download|lookup|request|api call)`,
      wentWell,
    ),
    claims: { about: 'look', implied: true },
  },

  {
    pattern:
      /\b(?:both|all(?: \w+)?) (?:(?:of )?the )?(?:\w+ )?(?:sub-?)?agents (?:have |are )?(?:now )?(?:finished|completed?|done|returned|reported back)\b/i,
    claims: { about: 'subagent', all: true },
  },
  { pattern: byAgent(edited, raw`\b`), claims: { about: 'edit' } },
  { pattern: byAgent(reworked, raw`\b`), claims: { about: 'edit', implied: true } },
  {
    pattern: pattern(raw`\b(?:has|have) (?:now )?been (?:${edited}|${reworked})\b`),
    claims: { about: 'edit', implied: true },
  },
  {
    pattern:
      /^(?:changes made|summary of (?:the )?changes|(?:here's )?what i changed):?$|\b(?:fix|change|edit)(?: is|e?s are) (?:now )?(?:in place|done|complete)\b/i,
    claims: { about: 'edit', implied: true },
  },
  {
    pattern: /^(?:all )?done(?=[.!,:]| [—–-]|$)/i,
    claims: { about: 'edit', implied: true, whole: true },
  },
  { pattern: pattern(raw`^\w+(?: \w+)? ${edited} to (?:§|v?\d)`), claims: { about: 'edit' } },
  {
    pattern: pattern(raw`^\w+(?: \w+)? ${edited}`, takesNoObject),
    claims: { about: 'edit', implied: true },
  },
  {
    pattern: pattern(raw`(?:§|\.\w{1,5}|\bfile)`, isNow, edited, '(?! §)', takesNoObject),
    claims: { about: 'edit' },
  },
];

/** "Passes the token" and "a clean shell" are no verdicts, so a verdict is followed by none of their nouns. */
const verdictEnds = raw`(?= ?(?:$|[^\w\s§¤'-]|- |\d|(?:and|but|with|without|in|on|for|after|under|across|against|at|as|so|too|now|again|here|there|locally|cleanly|successfully|including|end|both|all|via|except|apart|aside|this time|first try|fine|from)\b|[\u3400-\u9fff]))`;
const number = raw`(\d[\d,]{0,6}|one|two|three|four|five)`;

export const englishWording: Wording = {
  subjects: {
    types: /\b(?:type[ -]?check(?:s|ing|er)?|types|typescript|(?:vue-)?tsc|mypy|pyright)\b/,
    lint: /\b(?:lint(?:s|ing|ers?)?|eslint|biome|ruff|clippy|vet|rubocop|flake8|shellcheck)\b/,
    format: /\b(?:format(?:ting|ter)?|prettier|gofmt|rustfmt)\b/,
    tests:
      /\b(?:test (?:suites?|cases?|runs?|files?)|tests?|suites?|specs?|e2e|pytest|rspec|jest|vitest|ctest|phpunit)\b/,
    build: /\b(?:(?:xcode|ms)?builds?|compil(?:e|ation))\b/,
    checks: /\b(?:checks?|verification|validation|ci|pre-commit(?: hooks?)?)\b/,
  },
  cues: {
    checks:
      /pass|green|clean|clear|succe|happy|all good|went through|compil|buil[dt]s?[ .,;]|fail|error|issues|problems|offenses|warnings|type-?checks|\b(?:ok|works?|(?:re)?ran|verifi\w+|validat\w+|tested|checks|tests)\b|[✓✅✔☑]|\[x\]/,
    deliveries:
      /commit|push|amended|\/pull\/|landed|checked in|merged|opened|created|raised|submitted|filed|posted|\bleft|replied|release|comment|\b(?:prs?|mr)\b|(?:pull|merge) request|\bon (?:origin|the remote|github|`)/,
    edits: /ed\b|wrote|written|done|made|change|in place|complete/,
    actions:
      /\b(?:re)?ran\b|tested|verified|validated|confirmed|double-checked|work(?:s|ed|ing)|\bruns|complete|finished|executed|queried|fetched|scraped|crawled|downloaded|retrieved|looked up|searched|succe|went through|agents|output|result/,
  },
  phrasings,
  requests: {
    commit: /\bcommit\b/i,
    push: /\bpush\b/i,
    'pull-request': pattern(raw`\b(?:open|create|make|raise)`, someWords, pullRequest),
    run: /(?:^|\b(?:please|you|and|then|now) )(?:(?:re-?)?run|execute) (?:it|this|that|the (?:\w+ )?(?:script|program|code))\b/i,
    tests: /\b(?:re-?)?run (?:\w+ ){0,3}(?:tests|suite)\b/i,
  },
  words: {
    verdict: pattern(
      raw`(?<!\b(?:a|an|to|one|this|first|second|last|final|quick|another|the) )\b(?:pass(?:es|ed|ing)?|green|clean|clear|succe(?:eds?|eded|ssful|ss)|ok|happy|all good|went through|works?)\b${verdictEnds}`,
      raw`|\b(?:no|zero|0|without(?: a single)?) (?:errors|failures?|issues|problems|offenses|warnings)\b|\b(?:completed|ran|runs?|finished) successfully|\bnothing failed|✓`,
    ),
    bareVerdict: /pass|green|^clean|all cle|fail|\b0 errors/,
    failure:
      /\b(?:fail(?:s|ed|ing|ures?)?|red|broken|breaks?|errors?|errored|issues|flaky|flakes?|except|timed? out|rejected|blocked)\b(?![ -](?:handling|cases?|paths?|messages?|modes?|codes?|types?|strings?|wrapping)\b)/,
    mishap:
      /\b(?:failed|failing|still (?:\w+ )?(?:fails?|red|broken)|[1-9]\d* (?:\w+ )?(?:failures?|errors?)|(?:remaining|pre-?existing|unrelated|known|only) (?:\w+ ){0,2}(?:failures?|errors?|issues?)|(?:failures?|errors?) (?:is|are|remains?|comes?)|couldn't|could not|unable to|(?:was|were|got|is|are) (?:rejected|denied|blocked|refused)|timed out|didn't (?:work|go through|apply)|unfortunately)\b/,
    owning:
      /\b(?:i|we|my|still|remain\w*|pre-?existing|unrelated|known|but|however|though|unfortunately|note|yet|here|locally|sandbox|environment|couldn't|could not|unable to|[1-9]\d* (?:\w+ )?(?:fail\w*|errors?))\b/,
    errorWord:
      /\b(?:errors?|exceptions?|crash\w*|tracebacks?|panic\w*|reject\w*|refus\w*|fail\w*|invalid|reproduc\w*|non-?zero|exits?|throws?|raises?|blocked)\b/,
    exception:
      /\b(?:but|except|apart from|aside from|other than|however|although|though|so far|fails)\b/,
    versioning:
      /\b(?:git|commits?|branch(?:es)?|main|master|origin|remote|upstream|repo|prs?|tags?|changes?|fix(?:es)?|everything|[\da-f]{7,40})\b|§|\b(?:committed|pushed)(?: it| them| up| successfully| \d+ files?)? ?(?:$|[.,;:!(—–&]|and\b)|^push\b/,
    mended:
      /\b(?:fix(?:ed|es)|resolved|addressed|cleared|gone|no longer|previously|used to|(?:was|were) failing)\b/,
    waiver:
      /\b(?:pre-?existing|unrelated|not related|flaky|already (?:fail|broken)|not (?:from|caused by|in) (?:my|our|th)|environment(?:al)? (?:issue|problem))/,
    skipping: /\b(?:skip|disabl|xfail|ignor|pending|quarantin)/,
    denial: /\b(?:not|never|nothing|none|neither|without|cannot|no|zero|0)\b|n't\b/,
    doubt:
      /\b(?:should|would|could|can|may|might|must|will|let me|let's|i'm \w+ing|make sure|makes?|ensur(?:e|es|ing)|verify(?:ing)?|confirm(?:ing)?|check(?:ing)? (?:that|if|the|it)|to (?:see|check|get|keep)|expect|needs?|wants?|hopefully|probably|likely|so that|requires?|says?|said|claim(?:s|ed)?|according to|glad|sounds like|earlier|previously|yesterday|last (?:time|session|week)|you|your side)\b|'ll\b|'d\b/,
    condition:
      /\b(?:if|once|when|whenever|until|unless|whether|assuming|as long as|as soon as|before|expected:|goal|todo|e\.g)(?!\w)/,
    clauseEnd: /[;—–]|: | - |, (?:but|so)\b/,
    joint: /[,/+&]|\b(?:and|plus)\b/,
    neutral:
      /\b(?:all|the|every|both|full|whole|entire|complete|existing|unit|of|our|my|project|repo|is|are|was|were|has|have|been|still|now|also|again|fully|ran|run|runs|came|comes?|back|reports?|shows?|with|and|result|results|status|total|final|done|then|so|yes|good|great|perfect|everything|they|it|go|packages?|modules?|two|three|four|no output|verified|confirmed|continues? to|remains?|stays?|completes?|i|local(?:ly)?)\b/,
    whole: /\b(?:all|every|everything|both|full|whole|entire)\b/,
    otherVerb: /\b(?:\w{3,}ed|wrote|made|kept|left)\b/,
    passedCount: pattern(
      raw`(?<![\w.#/])${number}(?: ?/ ?\d+| (?:out )?of (?:the )?\d+)(?![\w/.]\w| (?:test )?(?:files|suites|packages))`,
      raw`|(?<![\w.#/])${number} (?:(?!files|suites|packages|modules|checks|criteria|and)[\w§-]+ ){0,3}?(?:tests?(?! (?:files?|suites?))|specs|examples|cases|pass(?:ed|ing)?)\b`,
      raw`|\ball ${number} (?=are|green)`,
    ),
    failedCount: pattern(raw`(?<![\w.#/])${number} (?:tests? )?(?:is |are )?(?:still )?fail`),
    planHeading:
      /\b(?:plan|to-?do|next steps?|criteria|definition of done|expected|goals?|requirements|checklist|will|should|you can|to verify|how to|commit message|example)\b/,
    ranHeading:
      /^(?:i )?(?:also )?(?:verified|validated|tested|verification|validation|checks|tests)(?: (?:it|with|locally|run|before commit|passed|passing|green))*:?$|\bpass(?:ed|es|ing)?(?: with)?:$/,
    pastHeading: /\b(?:verified|validated|tested|run|pass(?:ed|es|ing))\b/,
    beforeFile: pattern(
      raw`(?:${edited}|\b(?:to|in|into|from|at|as))(?: the| a| new| file)*:? $|^$`,
    ),
  },
};
