// The registry's structs and commands, as a 64-bit program has them in memory.
import { COMMANDS, STRUCTS } from '../generated/api.js';

/** `value` and `array` lie in the struct itself. The others are pointers, of which only an `output` is written. */
export type Form = 'value' | 'array' | 'pointer' | 'list' | 'bytes' | 'text' | 'texts' | 'chain' | 'output';

/** Whether it may be null. What is `unchecked` may be anything, since Vulkan sometimes ignores it. */
export type Presence = 'required' | 'optional' | 'unchecked';

export interface Member {
  readonly name: string;
  readonly at: number;
  /** A key of `SCALARS`, or the name of a struct or of a type of handle. */
  readonly type: string;
  readonly form: Form;
  readonly presence: Presence;
  /** Of an `array`. */
  readonly count: number;
}

export interface Layout {
  readonly name: string;
  readonly bytes: number;
  readonly sType: number | undefined;
  readonly isUnion: boolean;
  readonly members: readonly Member[];
}

export interface ScalarType {
  readonly bytes: number;
  read(from: Buffer, at: number): number | bigint;
  write(to: Buffer, at: number, value: number | bigint): void;
}

/** Sizes, addresses and our handles all fit in a number. `VK_WHOLE_SIZE` comes out larger than any of them. */
export const readSize = (from: Buffer, at: number): number =>
  from.readUint32LE(at) + from.readUint32LE(at + 4) * 2 ** 32;

export function writeSize(to: Buffer, at: number, size: number): void {
  to.writeUint32LE(size >>> 0, at);
  to.writeUint32LE(Math.floor(size / 2 ** 32) >>> 0, at + 4);
}

// biome-ignore format: a table
export const SCALARS: Readonly<Record<string, ScalarType | undefined>> = {
  char: { bytes: 1, read: (from, at) => from.readUint8(at), write: (to, at, x) => to.writeUint8(Number(x), at) },
  u8: { bytes: 1, read: (from, at) => from.readUint8(at), write: (to, at, x) => to.writeUint8(Number(x), at) },
  u32: { bytes: 4, read: (from, at) => from.readUint32LE(at), write: (to, at, x) => to.writeUint32LE(Number(x) >>> 0, at) },
  i32: { bytes: 4, read: (from, at) => from.readInt32LE(at), write: (to, at, x) => to.writeInt32LE(Number(x) | 0, at) },
  f32: { bytes: 4, read: (from, at) => from.readFloatLE(at), write: (to, at, x) => to.writeFloatLE(Number(x), at) },
  size: { bytes: 8, read: readSize, write: (to, at, x) => writeSize(to, at, Number(x)) },
  u64: { bytes: 8, read: (from, at) => from.readBigUint64LE(at), write: (to, at, x) => to.writeBigUint64LE(BigInt(x), at) },
  i64: { bytes: 8, read: (from, at) => from.readBigInt64LE(at), write: (to, at, x) => to.writeBigInt64LE(BigInt(x), at) },
};

export const rowsOf = (table: string): string[][] =>
  table
    .trim()
    .split('\n')
    .map((row) => row.split(' '));

function memberFrom(text: string): Member {
  const [name, at, type, form = 'value', presence = 'required', count = 1] = text.split(':');
  return { name, at: Number(at), type, form: form as Form, presence: presence as Presence, count: Number(count) };
}

function layoutFrom([name, bytes, kind, ...members]: readonly string[]): Layout {
  const sType = /^\d/.test(kind) ? Number(kind) : undefined;
  return { name, bytes: Number(bytes), sType, isUnion: kind === 'union', members: members.map(memberFrom) };
}

const layouts = rowsOf(STRUCTS).map(layoutFrom);

export const STRUCTS_BY_NAME: ReadonlyMap<string, Layout> = new Map(layouts.map((layout) => [layout.name, layout]));

export const STRUCTS_BY_TYPE: ReadonlyMap<number | undefined, Layout> = new Map(
  layouts.map((layout) => [layout.sType, layout]),
);

/** The arguments of each command, by its number. */
export const COMMAND_LAYOUTS: readonly Layout[] = rowsOf(COMMANDS).map(([name, ...members]) =>
  layoutFrom([name, '0', 'plain', ...members]),
);

export const HANDLE_BYTES = 8;

export const bytesOfType = (type: string): number =>
  SCALARS[type]?.bytes ?? STRUCTS_BY_NAME.get(type)?.bytes ?? HANDLE_BYTES;
