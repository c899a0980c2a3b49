// Lays out push constants that were given by name.
import { check } from '../../base/checks.js';
import { counted, didYouMean } from '../../base/words.js';
import { formatNamed, type NumberFormat, U64 } from '../../numeric/formats.js';
import { storeScalar } from '../../numeric/memory.js';
import { type Placed, partsOfType } from '../../reflect/parts.js';
import { scalarFrom } from '../../spirv/constants.js';
import { isRecord, type PushValue, type RunOptions, type Storage } from '../options.js';
import { bytesOfView } from './buffer.js';
import { isStorage, type KernelInterface } from './resources.js';

class Packer {
  constructor(
    private readonly view: DataView,
    private readonly offsetsRead: readonly number[],
    private readonly addressOf: (storage: Storage, name: string) => bigint,
  ) {}

  private scalar(format: NumberFormat, offset: number, value: PushValue, name: string): void {
    const given = format === U64 && isStorage(value) ? this.addressOf(value, name) : value;
    storeScalar(this.view, offset, format, scalarFrom(format, given, name));
  }

  private members(parts: readonly Placed[], values: Readonly<Record<string, PushValue>>, path: string): void {
    const names = parts.map(({ name }) => name);
    for (const key of Object.keys(values))
      check(names.includes(key), `the module has no push constant '${path}${key}'${didYouMean(key, names)}`);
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
      check(isRecord(value) && !isStorage(value), `${name} is a struct, so it must be an object`);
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

/** `addressOf` makes a buffer part of the dispatch. */
export function pushBytes(
  kernel: KernelInterface,
  push: RunOptions['push'],
  addressOf: (storage: Storage, name: string) => bigint,
): Uint8Array {
  const { bytes = 0, offsetsRead = [] } = kernel.plan.push ?? {};
  if (ArrayBuffer.isView(push)) {
    check(
      push.byteLength >= bytes,
      `'push' has ${counted(push.byteLength, 'byte')}, but the push constants take ${bytes}`,
    );
    return bytesOfView(push).subarray(0, bytes);
  }
  if (bytes === 0 && Object.keys(push ?? {}).length === 0) return new Uint8Array();
  const blocks = kernel.reflection().pushConstants;
  const { type } = blocks.find(({ usedBy }) => usedBy.includes(kernel.entryPoint)) ?? blocks[0] ?? {};
  check(type !== undefined, 'the module has no push constants');
  const packed = new Uint8Array(type.size);
  new Packer(new DataView(packed.buffer), [...offsetsRead], addressOf).pack(
    { name: '', offset: 0, type },
    push ?? {},
    '',
  );
  return packed.subarray(0, bytes);
}
