import { limits } from '../limits.ts';
import type { Write } from '../store/store.ts';
import { checkWrite } from '../store/write.ts';

/** Runs the commands that are packed in ARGV[3]. Each names its key by its place in KEYS. */
const applyWrites = `
for _, command in ipairs(cmsgpack.unpack(ARGV[3])) do
  command[2] = KEYS[command[2]]
  redis.call(unpack(command))
end`;

/**
 * Each script declares every key that it touches. While a cluster moves a slot, Redis then runs the script only on a node
 * that has them all, and otherwise has it tried again. In `commit`, KEYS[1] is the shard's revision.
 */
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
for index, key in ipairs(KEYS) do maps[index] = redis.call('HGETALL', key) end
return maps`,
};

const commands = {
  set: 'HSET',
  setBytes: 'HSET',
  unset: 'HDEL',
  push: 'RPUSH',
  rank: 'ZADD',
  unrank: 'ZREM',
  drop: 'UNLINK',
} as const;

/** Lua's `unpack` fails near 8,000 values. Even, so that a field stays with its value. */
const commandValues = 2000;

/** MessagePack's marks for an array, a string and a number. Four bytes follow each: the length, or the number. */
const [array32, str32, uint32, headerBytes] = [0xdd, 0xdb, 0xce, 5];

/** Room for a usual commit. A larger one gets its own. */
const usualRoom = Buffer.allocUnsafe(4 * limits.fetchBytes);

/**
 * The writes as one MessagePack array of commands, which costs both ends far less than thousands of arguments.
 * Lua cannot roll back, so whatever Redis would refuse halfway is refused here.
 * `keys` are all that a script has to declare, beginning with those in `first`.
 */
export function packWrites(
  prefix: string,
  writes: Write[],
  first: string[] = [],
): { keys: string[]; packed: Buffer } {
  const keys = [...first];
  const places = new Map<string, number>();
  let scratch = usualRoom;
  let [at, count] = [0, 0];
  function header(mark: number, length: number): void {
    scratch[at] = mark;
    at = scratch.writeUInt32BE(length, at + 1);
  }
  function text(value: string | Uint8Array): void {
    // A character takes up to three bytes, and a key's place and an array's header may follow.
    const room = at + 3 * headerBytes + 3 * value.length;
    if (room > scratch.length) scratch = Buffer.concat([scratch], 2 * room);
    let { length } = value;
    if (typeof value === 'string') length = scratch.write(value, at + headerBytes);
    else scratch.set(value, at + headerBytes);
    header(str32, length);
    at += length;
  }
  header(array32, 0);
  for (const write of writes) {
    checkWrite(write);
    for (
      let start = 2;
      start < write.length || (write[0] === 'drop' && start === 2);
      start += commandValues
    ) {
      const end = Math.min(write.length, start + commandValues);
      header(array32, end - start + 2);
      text(commands[write[0]]);
      const place = places.get(write[1]) ?? keys.push(prefix + write[1]);
      places.set(write[1], place);
      header(uint32, place);
      for (let i = start; i < end; i += 1) {
        const value = write[i] as string | number | Uint8Array;
        text(typeof value === 'number' ? `${value}` : value);
      }
      count += 1;
    }
  }
  scratch.writeUInt32BE(count, 1);
  return { keys, packed: Buffer.from(scratch.subarray(0, at)) };
}
