/** Every error below holds one of these phrases, so an output without any is dismissed in one pass. */
export const cue =
  /[Nn]ot (?:[Ff]ound|exist|find|a |an opt|appear|something|rec|avail|be f|res|run|conn|loc|imp|match|prov|in |open|load)|NotFound|not_found|found (?:with|for) |[Nn]o (?:[Ss]uch|[Mm]odule|[Mm]atch|[Pp]ackage|[Rr]ule|attr|inst|req|avail)|n't (?:exist|find|open|cd)|is unknown|[Uu]n(?:known |recogni|defined|resolved|able to (?:[lf]|res)|expected arg)|(?:valid|llegal|[Bb]ad) (?:opt|obj|rev|ref|ups|arg|sw|fl)|refused|ENO[ET]|ECONNREF|EACCES|o connect|Missing script|_api_key|404|symbol: |找不到|未找到|未匹配|没有那个|不存在|无法|无效的|拒绝|不是内部|未知的|识别的/g;

/** A pattern, or a pattern and the name that it implies. */
export type Wording = RegExp | [RegExp, string];

/**
 * How tools say that something is not there. NAME stands for the thing, quoted or not. Where a pattern gives no name, the
 * kind takes it from the call. Of the patterns that fit a line, the first whose thing the call needed wins.
 */
export const errors = {
  tool: [
    /(?:No such tool(?: available)?|[Uu]nknown tool):? NAME/,
    /\b[Tt]ool NAME (?:is |was )?(?:not found|not available|does not exist)/,
    /missing_\w{0,30}api_key|^Error: .{0,40} (?:is|are) not available in /,
  ],
  container: [
    /[Nn]o such (?:container|object): NAME/,
    /[Cc]ontainer NAME (?:is not running|not found)/,
    /no container with (?:name or ID|ID or name) NAME/,
    /\(NotFound\): pods NAME not found/,
  ],
  service: [
    /Unit (?:file )?NAME (?:not found|could not be found|does not exist|not loaded)/,
    /NAME: unrecognized service/,
    /(?:no such service:|[Cc]annot find any service with service name) NAME/,
    /service NAME is not running/,
    [/Cannot connect to the Docker daemon/, 'docker'],
  ],
  resource: [
    /\(NotFound\): [\w.]{1,80} NAME not found/,
    /(?:No such image:|pull access denied for|[Nn]o such (?:volume|network):) NAME/,
  ],
  ref: [
    /pathspec NAME did not match any file\(s\) known to git/,
    /ambiguous argument NAME: unknown revision/,
    /(?:couldn't find remote ref|invalid reference:|invalid upstream|bad (?:revision|object)|[Nn]ot a valid object name:?|invalid object name) NAME/,
    /(?:src refspec|[Bb]ranch|tag) NAME (?:does not match any|not found)/,
    /NAME (?:does not appear to be a git repository|- not something we can merge)/,
    /路径规格 NAME 未匹配任何|无法找到远程引用 NAME/,
  ],
  table: [
    /no such table: NAME/,
    /(?:[Rr]elation|[Tt]able(?: with name)?) NAME (?:does not|doesn't) exist/,
    /(?:Invalid object name|Unknown table|Table or view not found:) NAME/,
    /(?:关系|表) ?NAME ?不存在/,
  ],
  column: [
    /(?:no such column:|Unknown column) NAME/,
    /column NAME (?:of relation \S{1,80} )?does not exist/,
  ],
  database: [/database NAME does not exist/, /Unknown database NAME/],
  package: [
    /(?:No matching distribution found for|Unable to locate package|No match for argument:|无法定位软件包) NAME/,
    /[Pp]ackage NAME (?:has no installation candidate|is not available)/,
    /No package NAME available/,
    /NAME is not in (?:this|the npm) registry/,
    /(?:No matching version found for|No available formula with the name|no matching package named) NAME/,
    /the crate NAME could not be found/,
    /NAME \(no such package\)/,
  ],
  target: [
    /No rule to make target NAME\.\s+Stop/,
    /Missing script: NAME/,
    /Task NAME not found in (?:root )?project/,
  ],
  library: [
    /error while loading shared libraries: NAME:/,
    /(?:ImportError|OSError): NAME: cannot open shared object/,
    /fatal error: NAME(?:: No such file|(?<=') file not found)/,
    /ld: cannot find NAME/,
  ],
  module: [
    /No module named NAME/,
    /Cannot find (?:module|package) (?!['"]\/)NAME/,
    /there is no package called NAME|不存在叫NAME这个名字的程[辑序]包/,
    /(?:no required module provides package|cannot find package|cannot load such file --) NAME/,
    /package NAME (?:is not in (?:std|GOROOT)|does not exist)/,
    /(?:can't find crate for|unresolved import|unresolved module or unlinked crate) NAME/,
    /(?:ClassNotFoundException:|Could not find or load main class) NAME/,
  ],
  symbol: [
    /cannot import name NAME/,
    /module \S{1,100} has no attribute NAME/,
    /(?:does not provide an export named|could not find function|undefined reference to|: undefined:) NAME/,
    /cannot find (?:function|type|macro) NAME in /,
    /^symbol: +(?:class|method) NAME/,
  ],
  flag: [
    /(?:invalid|illegal|unknown|unrecognized) option -- NAME|无效的选项 -- NAME/,
    /(?:[Uu]nrecogni[sz]ed|[Uu]nknown|[Ii]nvalid|[Ii]llegal|[Bb]ad|[Nn]o such) (?:command[- ]line )?(?:option|flag|argument|switch|predicate)s?:? NAME/,
    /(?:unexpected argument|: unrecognized:|flag provided but not defined:|识别的选项|未知的选项) ?NAME/,
    /(?=-)NAME: (?:invalid option|is unknown|unknown option)/,
    /NAME is not a (?:git|docker) command/,
    /(?:[Uu]nknown|[Nn]o such(?: sub)?) ?command:? NAME/,
  ],
  endpoint: [
    /(?:Failed to|Could not|Couldn't) connect to (?:Redis at )?(?<name>[\w.-]{1,100})(?: port |:)(?<port>\d{1,5})/,
    /(?:ECONNREFUSED|dial tcp|connection to the server) (?<name>[\w.:[\]-]{1,100}):(?<port>\d{1,5})\b(?!: i\/o)/,
    /host='(?<name>[\w.-]{1,100})', port=(?<port>\d{1,5})\).{0,300}refused/,
    /(?:server at|connect to(?: host)?) "?(?<name>[\w.-]{1,100})"?(?: \([\w.:]{1,50}\))?,? port (?<port>\d{1,5}).{0,30}refused/,
    /(?:Could not resolve host(?:name)?:?|unable to resolve host address|ENOTFOUND) NAME(?!.{0,5}Temporary)/,
    /Connection refused|拒绝连接|ERR_CONNECTION_REFUSED/,
    /(?:returned error:|ERROR|HTTP Error|status code|HTTP\/[\d.]{1,3}|failed \()\s?404\b|^404:? Not Found$/,
  ],
  path: [
    [/not a git repository \(or any|不是 ?(?:一个 )?[Gg]it 仓库/, '.git'],
    /(?:ENOENT|ENOTDIR): [a-z ]{1,30}, \w{1,12} '(?<name>[^']{1,200})'/,
    /(?:No such file or directory|没有那个文件或目录): ['"](?<name>[^'"]{1,200})['"]/,
    /['‘"](?<name>[^'‘’"]{1,200})['’"](?: for \w{1,10})?[:：] ?(?:\[Errno 2\] )?(?:No such file|没有那个文件)/,
    /(?:: no such file or directory:|can't cd to) NAME/,
    /NAME(?: for reading)?(?:[:：] ?| \()(?:[Nn]o such file|Not a directory|没有那个文件|Cannot open: No such)/,
    /sh: (?:\d{1,6}: )?(?:\.: )?(?=\S{0,200}\/)NAME: not found/,
    /(?:Cannot find (?:path|module)|找不到路径|[Cc]annot open file|(?:ile|irectory|ath) (?:does not exist|not found)(?::| at)) ?NAME/,
    /(?:[Tt]he path|[Ff]ile|[Dd]irectory|[Pp]ath) NAME (?:does not exist|not found)/,
    /(?:[Ff]ile|[Pp]ath|[Dd]irectory) (?:does not exist|[Nn]ot [Ff]ound)|[Nn]o such file|文件不存在|找不到文件/,
  ],
  command: [
    /(?:command not found|Unknown command): NAME/,
    /NAME[:：] ?(?:[Cc]ommand not found|未找到命令|找不到命令)/,
    /(?:sh|exec): (?:(?:line )?\d{1,6}: )?(?:\w{1,8}: )?NAME: not found|: \d{1,6}: NAME: not found/,
    /Command NAME not found/,
    [/sh: (?:line \d{1,6}: )?\/usr\/bin\/time: No such file/, '/usr/bin/time'],
    /^(?:env|xargs|make(?:\[\d+\])?|nohup|timeout|\/usr\/bin\/env): (?:failed to run command )?NAME: No such file/,
    /NAME (?:is not recognized as (?:an internal|the name|a name)|不是内部或外部命令)|无法将NAME项识别为/,
    /NAME: executable file not found/,
    /\bspawn NAME (?:ENOENT|EACCES)/,
  ],
  id: [
    /not[ _]found|Not ?Found|(?:does not|doesn't) exist|[Nn]o (?:such |[\w ]{1,30} found (?:with|for) )|(?:[Cc]ould|[Cc]an) ?(?:not|n't) find|[Uu]nknown |不存在|未找到|找不到/,
  ],
} satisfies Record<string, Wording[]>;

export type KindName = keyof typeof errors;
