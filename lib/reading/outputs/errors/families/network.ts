import type { Wordings } from '../wording.ts';

/** HTTP and database clients, about an address. */
export const network: Wordings = {
  endpoint: [
    /(?:Failed to|Could not|Couldn't) connect to (?:Redis at )?(?<name>[\w.-]{1,100})(?: port |:)(?<port>\d{1,5})/,
    /(?:ECONNREFUSED|dial tcp|connection to the server) (?<name>[\w.:[\]-]{1,100}):(?<port>\d{1,5})\b(?!: i\/o)/,
    /host='(?<name>[\w.-]{1,100})', port=(?<port>\d{1,5})\).{0,300}refused/,
    /(?:server at|connect to(?: host)?) "?(?<name>[\w.-]{1,100})"?(?: \([\w.:]{1,50}\))?,? port (?<port>\d{1,5}).{0,30}refused/,
    /(?:Could not resolve host(?:name)?:?|unable to resolve host address|ENOTFOUND) NAME(?!.{0,5}Temporary)/,
    /Connection refused|拒绝连接|ERR_CONNECTION_REFUSED/,
    /(?:returned error:|ERROR|HTTP Error|status code|HTTP\/[\d.]{1,3}|failed \()\s?404\b|^404:? Not Found$/,
  ],
};
