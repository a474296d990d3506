import type { Write } from '../store.ts';
import { checkWrite } from '../write.ts';

/** Runs the commands in ARGV from index 3, each after its length. */
const applyWrites = `
local at = 3
while at <= #ARGV do
  local last = at + tonumber(ARGV[at])
  redis.call(unpack(ARGV, at + 1, last))
  at = last + 1
end`;

/** KEYS[1] is the shard's revision, which also routes a script to the shard's node in a cluster. */
export const scripts = {
  write: applyWrites,
  commit: `
local revision = redis.call('GET', KEYS[1])
if revision == ARGV[2] then return 1 end
if revision ~= ARGV[1] then return 0 end
${applyWrites}
redis.call('SET', KEYS[1], ARGV[2])
return 1`,
  maps: `
local maps = {}
for index, key in ipairs(ARGV) do maps[index] = redis.call('HGETALL', key) end
return maps`,
  clearSome: `
local page = redis.call('SCAN', ARGV[1], 'MATCH', KEYS[1] .. '*', 'COUNT', 1000)
redis.call('UNLINK', KEYS[1])
for _, key in ipairs(page[2]) do redis.call('UNLINK', key) end
return page[1]`,
};

const commands = { set: 'HSET', unset: 'HDEL', push: 'RPUSH', rank: 'ZADD', unrank: 'ZREM', drop: 'UNLINK' } as const;

/** Lua's `unpack` fails near 8,000 values. Even, so that a field stays with its value. */
const commandValues = 2000;

/** The arguments of `write` and `commit`. Lua cannot roll back, so whatever Redis would refuse halfway is refused here. */
export function argumentsOf(prefix: string, from: string, to: string, writes: Write[]): (string | number)[] {
  const args: (string | number)[] = [from, to];
  for (const write of writes) {
    checkWrite(write);
    const command = commands[write[0]];
    const key = prefix + write[1];
    if (write[0] === 'drop') args.push(2, command, key);
    for (let start = 2; start < write.length; start += commandValues) {
      const end = Math.min(write.length, start + commandValues);
      args.push(end - start + 2, command, key);
      for (let at = start; at < end; at += 1) args.push(write[at] as string | number);
    }
  }
  return args;
}
