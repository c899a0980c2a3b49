import { F16, F32, F64, I8, I16, I32, I64, U8, U16, U32, U64 } from '../../semantics/types.js';
import { bitcast, fn, matrices, scalarAndVectors } from '../builtins/define.js';
import { EXPLICIT_TYPES, SIZED_TYPES } from '../check/dialect.js';
import type { Family, Lowering } from '../check/records.js';
import { requireVersion } from '../check/versions.js';

const STORAGE_16 = 'GL_EXT_shader_16bit_storage';
const STORAGE_8 = 'GL_EXT_shader_8bit_storage';

export function arithmeticTypes(): Family {
  const all = SIZED_TYPES;
  const [int8, int16, int32, int64, float16, float32, float64] = all;
  const long = [int64, 'GL_ARB_gpu_shader_int64'];
  // From these versions on, glslang has the functions without an extension, and ballots give them their arguments.
  const bitcastOfLong: Lowering = (call) => {
    requireVersion(call.context, { desktop: 450, es: 310, gate: long }, call.span, `'${call.name}'`);
    return bitcast(call);
  };
  return {
    title: 'Sized types',
    extensions: {
      [EXPLICIT_TYPES]: { summary: 'all of the next seven', implies: all },
      [int8]: { summary: '`int8_t`, `uint8_t` and their vectors' },
      [int16]: { summary: '`int16_t`, `uint16_t` and their vectors' },
      [int32]: { summary: '`int32_t`, `uint32_t` and their vectors' },
      [int64]: { summary: '`int64_t`, `uint64_t` and their vectors' },
      [float16]: { summary: '`float16_t`, its vectors and matrices' },
      [float32]: { summary: '`float32_t`, its vectors and matrices' },
      [float64]: { summary: '`float64_t`, its vectors and matrices' },
      GL_ARB_gpu_shader_int64: { summary: '`int64_t`, `uint64_t` and their vectors' },
      GL_AMD_gpu_shader_half_float: { summary: '`float16_t`, its vectors and matrices', implies: [float16] },
      GL_AMD_gpu_shader_int16: { summary: '`int16_t`, `uint16_t` and their vectors', implies: [int16] },
      [STORAGE_16]: { summary: '16-bit types in buffers, without arithmetic' },
      [STORAGE_8]: { summary: '8-bit types in buffers, without arithmetic' },
    },
    names: {
      ...scalarAndVectors(I8, [int8, STORAGE_8]),
      ...scalarAndVectors(U8, [int8, STORAGE_8]),
      ...scalarAndVectors(I16, [int16, STORAGE_16]),
      ...scalarAndVectors(U16, [int16, STORAGE_16]),
      ...scalarAndVectors(I32, [int32], ['int32_t', 'i32']),
      ...scalarAndVectors(U32, [int32], ['uint32_t', 'u32']),
      ...scalarAndVectors(I64, long),
      ...scalarAndVectors(U64, long),
      ...scalarAndVectors(F16, [float16, STORAGE_16]),
      ...scalarAndVectors(F32, [float32], ['float32_t', 'f32']),
      ...scalarAndVectors(F64, [float64], ['float64_t', 'f64']),
      ...matrices(F16, [float16]),
      ...matrices(F32, [float32], 'f32'),
      ...matrices(F64, [float64], 'f64'),

      float16BitsToInt16: fn('i16[N] (f16[N])', bitcast, all),
      float16BitsToUint16: fn('u16[N] (f16[N])', bitcast, all),
      halfBitsToInt16: fn('i16[N] (f16[N])', bitcast, all),
      halfBitsToUint16: fn('u16[N] (f16[N])', bitcast, all),
      int16BitsToFloat16: fn('f16[N] (i16[N])', bitcast, all),
      uint16BitsToFloat16: fn('f16[N] (u16[N])', bitcast, all),
      int16BitsToHalf: fn('f16[N] (i16[N])', bitcast, all),
      uint16BitsToHalf: fn('f16[N] (u16[N])', bitcast, all),
      doubleBitsToInt64: fn('i64[N] (f64[N])', bitcastOfLong),
      doubleBitsToUint64: fn('u64[N] (f64[N])', bitcastOfLong),
      int64BitsToDouble: fn('f64[N] (i64[N])', bitcastOfLong),
      uint64BitsToDouble: fn('f64[N] (u64[N])', bitcastOfLong),

      packFloat2x16: fn('u32 (f16[2])', bitcast, [float16, ...all]),
      unpackFloat2x16: fn('f16[2] (u32)', bitcast, [float16, ...all]),
      packInt2x16: fn('i32 (i16[2])', bitcast, [int16, ...all]),
      packUint2x16: fn('u32 (u16[2])', bitcast, [int16, ...all]),
      packInt4x16: fn('i64 (i16[4])', bitcast, [int16, ...all]),
      packUint4x16: fn('u64 (u16[4])', bitcast, [int16, ...all]),
      unpackInt2x16: fn('i16[2] (i32)', bitcast, [int16, ...all]),
      unpackUint2x16: fn('u16[2] (u32)', bitcast, [int16, ...all]),
      unpackInt4x16: fn('i16[4] (i64)', bitcast, [int16, ...all]),
      unpackUint4x16: fn('u16[4] (u64)', bitcast, [int16, ...all]),
      packInt2x32: fn('i64 (i32[2])', bitcastOfLong),
      packUint2x32: fn('u64 (u32[2])', bitcastOfLong),
      unpackInt2x32: fn('i32[2] (i64)', bitcastOfLong),
      unpackUint2x32: fn('u32[2] (u64)', bitcastOfLong),
      pack16: fn('i16 (i8[2]); u16 (u8[2])', bitcast, all),
      pack32: fn('i32 (i8[4]); u32 (u8[4]); i32 (i16[2]); u32 (u16[2])', bitcast, all),
      pack64: fn('i64 (i16[4]); u64 (u16[4]); i64 (i32[2]); u64 (u32[2])', bitcast, [int64, ...all]),
      unpack8: fn('i8[2] (i16); u8[2] (u16); i8[4] (i32); u8[4] (u32)', bitcast, all),
      unpack16: fn('i16[2] (i32); u16[2] (u32); i16[4] (i64); u16[4] (u64)', bitcast, [int16, ...all]),
      unpack32: fn('i32[2] (i64); u32[2] (u64)', bitcast, [int64, ...all]),
    },
  };
}
