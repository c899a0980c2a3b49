// Lays out push constants that were given by name.
import { check } from '../base/checks.js';
import { formatNamed, type NumberFormat, U64 } from '../base/numeric/formats.js';
import { storeScalar } from '../base/numeric/memory.js';
import { RECORD } from '../base/option-table.js';
import { counted, didYouMean } from '../base/words.js';
import { scalarFrom } from '../spirv/constants.js';
import { type Placed, partsOfType } from '../spirv/reflect/parts.js';
import { bytesOfView, isStorage } from './buffer.js';
import type { DispatchOptions, PushValue } from './options.js';
import { type Bound, bind } from './resources.js';
import type { Signature } from './signature.js';

/** A buffer that stands for its address, which only whoever runs the kernel knows. */
export interface PushedBuffer {
  readonly offset: number;
  readonly resource: Bound;
  /** For messages. */
  readonly name: string;
}

export interface Pushed {
  /** With zeros where the addresses go. */
  readonly bytes: Uint8Array;
  readonly buffers: readonly PushedBuffer[];
}

class Packer {
  readonly buffers: PushedBuffer[] = [];
  private readonly offsetsRead: readonly number[];

  constructor(
    private readonly view: DataView,
    private readonly signature: Signature,
  ) {
    this.offsetsRead = [...(signature.push?.offsetsRead ?? [])];
  }

  private scalar(format: NumberFormat, offset: number, value: PushValue, name: string): void {
    if (format === U64 && isStorage(value))
      this.buffers.push({ offset, name, resource: bind(value, this.signature.writesAnywhere, () => name) });
    else storeScalar(this.view, offset, format, scalarFrom(format, value, name));
  }

  private members(parts: readonly Placed[], values: Readonly<Record<string, PushValue>>, path: string): void {
    const names = parts.map(({ name }) => name);
    for (const key of Object.keys(values))
      if (!names.includes(key))
        check(false, `the module has no push constant '${path}${key}'${didYouMean(key, names)}`);
    for (const part of parts) {
      const { name, offset, type } = part;
      const isRead = this.offsetsRead.some((at) => at >= offset && at < offset + type.size);
      if (Object.hasOwn(values, name)) this.pack(part, values[name], path + name);
      else check(!isRead, `the push constant '${path}${name}' is missing`);
    }
  }

  pack(placed: Placed, value: PushValue, path: string): void {
    const { type, offset } = placed;
    const name = `the push constant '${path}'`;
    const parts = partsOfType(placed);
    if (parts.length === 0) this.scalar(formatNamed(type.format) ?? U64, offset, value, name);
    else if (type.members) {
      check(RECORD.accepts(value) && !isStorage(value), `${name} is a struct, so it must be an object`);
      this.members(parts, value as Record<string, PushValue>, path && `${path}.`);
    } else if (isStorage(value) && type.name === 'vec2<u32>') this.scalar(U64, offset, value, name);
    else {
      const { length } = value as PushValue[];
      check(
        typeof value === 'object' && length === parts.length,
        `${name} has type ${type.name}, so it must be a list of ${counted(parts.length, 'value')}`,
      );
      for (const [i, part] of parts.entries()) this.pack(part, (value as PushValue[])[i], `${path}[${i}]`);
    }
  }
}

const NOTHING: Pushed = { bytes: /* @__PURE__ */ new Uint8Array(), buffers: [] };

export function packPush(signature: Signature, push: DispatchOptions['push'] = {}): Pushed {
  const size = signature.push?.bytes ?? 0;
  if (ArrayBuffer.isView(push)) {
    if (push.byteLength < size)
      check(false, `'push' has ${counted(push.byteLength, 'byte')}, but the push constants take ${size}`);
    return { bytes: bytesOfView(push).slice(0, size), buffers: [] };
  }
  if (size === 0 && Object.keys(push).length === 0) return NOTHING;
  const blocks = signature.reflection().pushConstants;
  const { type } = blocks.find(({ usedBy }) => usedBy.includes(signature.entryPoint)) ?? blocks[0] ?? {};
  check(type !== undefined, 'the module has no push constants');
  const packed = new ArrayBuffer(type.size);
  const packer = new Packer(new DataView(packed), signature);
  packer.pack({ name: '', offset: 0, type }, push, '');
  const bytes = new Uint8Array(packed, 0, Math.min(size, type.size));
  return { bytes, buffers: packer.buffers.filter(({ offset }) => offset < size) };
}

/** The bytes of the push constants, with the addresses in their places. */
export function withAddresses({ bytes, buffers }: Pushed, addressOf: (buffer: PushedBuffer) => bigint): Uint8Array {
  for (const buffer of buffers)
    new DataView(bytes.buffer, bytes.byteOffset).setBigUint64(buffer.offset, addressOf(buffer), true);
  return bytes;
}
