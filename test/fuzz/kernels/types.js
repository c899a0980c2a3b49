// The number types of random kernels, and the data that their inputs hold.
import { encodeFloat } from '../../../src/base/numeric/float.ts';
import { F16 } from '../../../src/base/numeric/formats.ts';
import { Random } from '../../support/random-expressions.js';

const scalar = (name, prefix, bytes, component) => ({
  name,
  prefix,
  bytes,
  component: `gl_ComponentType${component}${8 * bytes}NV`,
  isFloat: component === 'Float',
  isSigned: component !== 'UnsignedInt',
});

export const SCALARS = {
  i8: scalar('int8_t', 'i8', 1, 'SignedInt'),
  u8: scalar('uint8_t', 'u8', 1, 'UnsignedInt'),
  i16: scalar('int16_t', 'i16', 2, 'SignedInt'),
  u16: scalar('uint16_t', 'u16', 2, 'UnsignedInt'),
  i32: scalar('int', 'i', 4, 'SignedInt'),
  u32: scalar('uint', 'u', 4, 'UnsignedInt'),
  i64: scalar('int64_t', 'i64', 8, 'SignedInt'),
  u64: scalar('uint64_t', 'u64', 8, 'UnsignedInt'),
  f16: scalar('float16_t', 'f16', 2, 'Float'),
  f32: scalar('float', '', 4, 'Float'),
  f64: scalar('double', 'd', 8, 'Float'),
};

/** A scalar, or a vector of them. */
export const typeOf = (scalar, width = 1) => ({
  scalar,
  width,
  name: width === 1 ? scalar.name : `${scalar.prefix}vec${width}`,
  /** In an array, a vector of three takes the room of four. */
  stride: scalar.bytes * (width === 3 ? 4 : width),
});

export const UINT = typeOf(SCALARS.u32);

/** Numbers whose products with a stride, or sums with a length, wrap around to something that looks harmless. */
const WRAPPING = [0, 2 ** 16, 2 ** 24, 2 ** 27, 2 ** 28, 2 ** 29, 2 ** 30, 0x5555_5555, 2 ** 31, 3 * 2 ** 30];

export const hostileWord = (random) =>
  (random.pick(WRAPPING) + random.pick([0, 0, 1, 2, 7, -1, -1, -2, -4, -8, -33, -64, 100, 1000])) >>> 0;

// biome-ignore format: a table
const EDGE_FLOATS = [
  0, -0, 1, -1, 0.5, 1.5, 2.5, -2.5, Infinity, -Infinity, NaN, 127.5, -129, 256, 448, 32768, 65504, 65520, 2 ** -14, 2 ** -24,
  2 ** -25, 1 + 2 ** -11, 1 + 2 ** -11 + 2 ** -30, 2 ** 31, -(2 ** 31), 2 ** 32, 2 ** 63, -(2 ** 63), 2 ** 64, 1e-40, 3e38, 1e300,
  5e-324,
];

function floatsOf(random, scalar, count, hasEdges) {
  const ordinary = () => (random.word() / 2 ** 31 - 1) * random.pick(hasEdges ? [1, 4, 300, 1e5, 1e-5, 1e18] : [1, 4]);
  const values = Array.from({ length: count }, () =>
    hasEdges && random.below(3) === 0 ? random.pick(EDGE_FLOATS) : ordinary(),
  );
  if (scalar.bytes === 2) return Uint16Array.from(values, (value) => encodeFloat(F16, value));
  return (scalar.bytes === 4 ? Float32Array : Float64Array).from(values);
}

function integersOf(random, scalar, count, hasEdges) {
  const top = 1n << BigInt(8 * scalar.bytes - 1);
  const edges = [0n, 1n, 2n, 3n, -1n, -2n, 31n, 32n, 64n, top, top - 1n, top + 1n, top + (top >> 24n) + 1n];
  const anyBits = () => (BigInt(random.word()) << 32n) | BigInt(random.word());
  const values = Array.from({ length: count }, () => (hasEdges && random.below(2) ? random.pick(edges) : anyBits()));
  if (scalar.bytes === 8) return BigUint64Array.from(values);
  const array = { 1: Uint8Array, 2: Uint16Array, 4: Uint32Array }[scalar.bytes];
  return array.from(values, (value) => Number(BigInt.asUintN(32, value)));
}

const POOL_BYTES = 1 << 16;
const pools = new Map();

/** A random stretch of a pool that is made once, since making data would take longer than running the kernel. */
export function randomBytes(random, scalar, byteLength, hasEdges) {
  const key = `${scalar.name} ${hasEdges}`;
  if (!pools.has(key)) {
    const make = scalar.isFloat ? floatsOf : integersOf;
    pools.set(key, new Uint8Array(make(new Random(scalar.bytes), scalar, POOL_BYTES / scalar.bytes, hasEdges).buffer));
  }
  const start = 8 * random.below((POOL_BYTES - byteLength) >> 3);
  return pools.get(key).subarray(start, start + byteLength);
}
