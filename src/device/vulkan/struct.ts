// Vulkan's structs as bytes.
import { STRUCTS, type StructName } from './generated/api.js';
import { rowOf } from './tables.js';

/** Anything but a number stands for a pointer to it: a list is an array of structs or of strings. */
export type Value = number | bigint | string | ArrayBufferView | Struct | readonly Struct[] | readonly string[] | null;

type Layout = ReadonlyMap<string, readonly number[]>;

const layouts = new Map<StructName, Layout>();

function layoutOf(name: StructName): Layout {
  if (!layouts.has(name)) {
    const fields = rowOf(STRUCTS, name)
      .slice(1)
      .map((field) => field.split(':'));
    layouts.set(name, new Map(fields.map(([member, ...numbers]) => [member, numbers.map(Number)])));
  }
  return layouts.get(name) as Layout;
}

export const sizeOf = (name: StructName): number => Number(rowOf(STRUCTS, name)[0]);

export class Struct {
  readonly view: DataView;
  /** By their offsets. They become addresses only for the length of a call. */
  readonly pointers = new Map<number, Value>();
  private readonly layout: Layout;

  constructor(name: StructName, members: Readonly<Record<string, Value>> = {}, size: number = sizeOf(name)) {
    this.view = new DataView(new ArrayBuffer(size));
    this.layout = layoutOf(name);
    for (const [offset, , sType] of this.layout.values()) if (sType) this.view.setUint32(offset, sType, true);
    for (const [member, value] of Object.entries(members)) this.set(member, value);
  }

  set(member: string, value: Value): void {
    const [offset, bytes] = this.field(member);
    if (typeof value !== 'number' && typeof value !== 'bigint') this.pointers.set(offset, value);
    else if (bytes === 8) this.view.setBigUint64(offset, BigInt(value), true);
    else this.view.setUint32(offset, Number(value), true);
  }

  /** For a float, or an array that lies in the struct itself. */
  embed(member: string, values: Float32Array | Uint32Array): void {
    new Uint8Array(this.view.buffer).set(new Uint8Array(values.buffer), this.field(member)[0]);
  }

  float(member: string): number {
    return this.view.getFloat32(this.field(member)[0], true);
  }

  number(member: string, index = 0): number {
    const [offset, bytes] = this.field(member);
    const at = offset + index * bytes;
    return bytes === 8 ? Number(this.view.getBigUint64(at, true)) : this.view.getUint32(at, true);
  }

  text(member: string): string {
    const bytes = new Uint8Array(this.view.buffer, this.field(member)[0]);
    return new TextDecoder().decode(bytes.subarray(0, bytes.indexOf(0)));
  }

  private field(member: string): readonly number[] {
    const field = this.layout.get(member);
    if (!field) throw new Error(`the struct has no member '${member}'`);
    return field;
  }
}
