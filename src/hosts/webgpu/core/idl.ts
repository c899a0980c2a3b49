// WebIDL's conversions of arguments. What fails here throws a `TypeError` at once, as it does in a browser, where a
// rule of validation only makes an object invalid.
import { didYouMean, listed } from '../../../base/words.js';

export function required<Value>(value: Value | undefined, name: string): Value {
  if (value === undefined) throw new TypeError(`'${name}' is required`);
  return value;
}

export function inRange(value: unknown, least: number, most: number, name: string): number {
  const whole = Math.trunc(+(required(value, name) as number));
  if (whole >= least && whole <= most) return whole + 0;
  throw new TypeError(`'${name}' must be a number from ${least} to ${most}, not ${String(value)}`);
}

export const uint32 = (value: unknown, name: string): number => inRange(value, 0, 0xffff_ffff, name);

export const uint64 = (value: unknown, name: string): number => inRange(value, 0, Number.MAX_SAFE_INTEGER, name);

export const optional = <Value>(
  convert: (value: unknown, name: string) => Value,
  value: unknown,
  name: string,
): Value | undefined => (value === undefined ? undefined : convert(value, name));

export function finite(value: unknown, name: string): number {
  const number = +(value as number);
  if (Number.isFinite(number)) return number;
  throw new TypeError(`'${name}' must be a finite number, not ${String(value)}`);
}

export function choice<Choice extends string>(value: unknown, choices: readonly Choice[], name: string): Choice {
  const text = `${required(value, name)}` as Choice;
  if (choices.includes(text)) return text;
  const hint = choices.length > 8 ? didYouMean(text, choices) : `; it must be ${listed(choices.map((c) => `'${c}'`))}`;
  throw new TypeError(`'${name}' cannot be '${text}'${hint}`);
}

export function instance<Instance>(
  value: unknown,
  type: abstract new (...parameters: never[]) => Instance,
  name: string,
): Instance {
  if (value instanceof type) return value;
  throw new TypeError(`'${name}' must be a ${type.name}`);
}

export function sequence<Item>(value: Iterable<Item>, name: string): Item[] {
  if (typeof value === 'object' && value !== null && Symbol.iterator in value) return [...value];
  throw new TypeError(`'${name}' must be an array or another iterable`);
}

export type Triple = readonly [number, number, number];

export function extent(value: GPUExtent3DStrict, name: string): Triple {
  const list = Symbol.iterator in Object(required(value, name)) ? [...(value as Iterable<number>)] : undefined;
  if (list && (list.length < 1 || list.length > 3)) throw new TypeError(`'${name}' must have one to three numbers`);
  const named = value as GPUExtent3DDict;
  const [width, height = 1, depth = 1] = list ?? [named.width, named.height, named.depthOrArrayLayers];
  return [uint32(width, 'width'), uint32(height, 'height'), uint32(depth, 'depthOrArrayLayers')];
}

export function origin(value: GPUOrigin3D | undefined): Triple {
  const list = Symbol.iterator in Object(value) ? [...(value as Iterable<number>)] : undefined;
  if (list && list.length > 3) throw new TypeError("'origin' must have at most three numbers");
  const named = (value ?? {}) as GPUOrigin3DDict;
  const [x = 0, y = 0, z = 0] = list ?? [named.x, named.y, named.z];
  return [uint32(x, 'x'), uint32(y, 'y'), uint32(z, 'z')];
}

/** A test runner's sandbox has its own `ArrayBuffer`, so `instanceof` would not do. */
export function bytesOf(data: unknown): Uint8Array {
  if (ArrayBuffer.isView(data)) return new Uint8Array(data.buffer, data.byteOffset, data.byteLength);
  if (Object.prototype.toString.call(data).endsWith('ArrayBuffer]')) return new Uint8Array(data as ArrayBuffer);
  throw new TypeError("'data' must be an ArrayBuffer, a typed array or a DataView");
}

export const operationError = (message: string): DOMException => new DOMException(message, 'OperationError');

/** The part of `data` that `writeBuffer` and `setImmediates` take. A typed array is counted in its elements. */
export function wordsOf(data: unknown, dataOffset: unknown, size: unknown): Uint8Array {
  const bytes = bytesOf(data);
  const unit = (data as Uint8Array).BYTES_PER_ELEMENT ?? 1;
  const start = uint64(dataOffset, 'dataOffset') * unit;
  const end = size === undefined ? bytes.length : start + uint64(size, 'size') * unit;
  if (start > end || end > bytes.length)
    throw operationError(
      `the data has ${bytes.length / unit} elements, but the offset and size reach ${Math.max(start, end) / unit}`,
    );
  if ((end - start) % 4 !== 0) throw operationError(`the data must be a multiple of 4 bytes long, not ${end - start}`);
  return end - start === bytes.length ? bytes : bytes.subarray(start, end);
}
