import protobuf from 'protobufjs/minimal.js';
import type { Json } from '../common/json.ts';
import { limits as formatLimits } from '../limits.ts';
import { limits } from './limits.ts';
import { messages, type Signal, tooDeep } from './schema.ts';

const asText = (reader: protobuf.Reader) => reader.string();
const asHex = (reader: protobuf.Reader) => Buffer.from(reader.bytes()).toString('hex');
/** Each with its wire type. */
const scalars = {
  text: [2, asText],
  hex: [2, asHex],
  bool: [0, (reader) => reader.bool()],
  int: [0, (reader) => `${reader.int64()}`],
  double: [1, (reader) => reader.double()],
  fixed32: [5, (reader) => reader.fixed32()],
  fixed64: [1, (reader) => `${BigInt(reader.fixed32()) + (BigInt(reader.fixed32()) << 32n)}`],
} satisfies Record<string, [number, (reader: protobuf.Reader) => unknown]>;

/** A protobuf request in OTLP's JSON form. Messages are counted as they are read, since two bytes make an object. */
export function fromProtobuf(bytes: Uint8Array, signal: Signal = 'traces'): Json {
  const reader = protobuf.Reader.create(bytes);
  let count = 0;
  function read(type: string, end: number, depth: number): Json {
    if (depth > formatLimits.jsonDepth) throw tooDeep();
    if (++count > limits.traceContainers)
      throw new RangeError(`holds more than ${limits.traceContainers} messages`);
    const message: Record<string, unknown> = {};
    while (reader.pos < end) {
      const tag = reader.uint32();
      const field = messages[type]?.[tag >>> 3];
      if (tag >>> 3 === 0 || (tag & 7) === 3)
        throw new Error(`an invalid tag before byte ${reader.pos}`);
      if (!field) {
        reader.skipType(tag & 7);
        continue;
      }
      const [name, inner, repeated] = field;
      const [wireType, scalar] = scalars[inner as keyof typeof scalars] ?? [2];
      if ((tag & 7) !== wireType) throw new Error(`${name} has the wrong wire type`);
      const value = scalar ? scalar(reader) : read(inner, reader.uint32() + reader.pos, depth + 1);
      message[name] ??= repeated && [];
      if (repeated) (message[name] as unknown[]).push(value);
      else message[name] = value;
    }
    if (reader.pos > end) throw new Error(`a field runs past the end of its ${type}`);
    return message;
  }
  return read(signal, bytes.length, 0);
}

/** The response to an export, which is alike for every signal. With no message it is a plain success. */
export function protobufResponse(rejected: number, message?: string): Uint8Array {
  const writer = protobuf.Writer.create();
  if (message)
    writer.uint32(0x0a).fork().uint32(0x08).int64(rejected).uint32(0x12).string(message).ldelim();
  return writer.finish();
}

/** `google.rpc.Status`, in protobuf. OTLP leaves its code unused. */
export const protobufStatus = (message: string): Uint8Array =>
  protobuf.Writer.create().uint32(0x12).string(message).finish();
