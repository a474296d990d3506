// avsc trusts the lengths in its input, so a few bytes can have it loop over billions of items or
// allocate room for them. The checks are in subclasses, because the SDK's host may use avsc too.
import { createRequire } from 'node:module';
import avsc from 'avsc';

interface Tap {
  buf: Buffer;
  pos: number;
  readLong(): number;
}

/** A type or a resolver, as avsc uses it inside. */
interface Reads {
  _read(tap: Tap): unknown;
  _skip(tap: Tap): void;
}

const { Tap } = createRequire(import.meta.url)('avsc/lib/utils') as {
  Tap: new (bytes: Buffer, from: number) => Tap;
};
const ArrayType = avsc.types.ArrayType as unknown as new (
  schema: unknown,
  options: unknown,
) => { itemsType: Reads };

const truncated = () => new Error('truncated buffer');

/** Every length is a long, so this is where a read past the end, or one that went backwards, shows. */
class CheckedTap extends Tap {
  private reached = 0;

  override readLong(): number {
    if (this.pos >= this.buf.length || this.pos < this.reached) throw truncated();
    const long = super.readLong();
    this.reached = this.pos;
    return long;
  }
}

/** The number of items in an array's next block, or zero at its end. A negative one is followed by the block's size. */
function blockItems(tap: Tap): number {
  const count = tap.readLong();
  if (count < 0) tap.readLong();
  if (!(Math.abs(count) <= tap.buf.length - tap.pos)) throw truncated();
  return Math.abs(count);
}

class CheckedArray extends ArrayType implements Reads {
  _read(tap: Tap): unknown[] {
    const items: unknown[] = [];
    for (let left = blockItems(tap); left > 0; left = left - 1 || blockItems(tap))
      items.push(this.itemsType._read(tap));
    return items;
  }

  _skip(tap: Tap): void {
    for (let left = blockItems(tap); left > 0; left = left - 1 || blockItems(tap))
      this.itemsType._skip(tap);
  }
}

export const typeOf = (schema: object): avsc.Type =>
  avsc.Type.forSchema(schema as avsc.Schema, {
    wrapUnions: 'auto',
    typeHook: (part, options) =>
      (part as { type?: unknown } | null)?.type === 'array'
        ? (new CheckedArray(part, options) as unknown as avsc.Type)
        : undefined,
  });

/** Reads one value, which has to fill the bytes from `from` to their end. */
export function readValue(reader: avsc.Type | avsc.Resolver, bytes: Buffer, from: number): unknown {
  const tap = new CheckedTap(bytes, from);
  const value = (reader as unknown as Reads)._read(tap);
  if (tap.pos > bytes.length) throw truncated();
  if (tap.pos < bytes.length) throw new Error('trailing data');
  return value;
}
