// The floats of fewer than 32 bits: every code, and both sides of every tie.
import { describe, expect, test } from 'vitest';
import { decodeFloat, encodeFloat, floatFromInteger } from '../../src/base/numeric/float.ts';
import {
  BF16,
  E2M1,
  E2M3,
  E3M2,
  E4M3,
  E5M2,
  F16,
  F32,
  F64,
  I8,
  I32,
  I64,
  MXINT8,
  NumberKind,
  TopCodes,
  U8,
  U32,
  U64,
  UE8M0,
} from '../../src/base/numeric/formats.ts';
import { run } from '../../src/index.ts';
import { list, WORD_ARRAYS } from '../support/ml.js';
import { assembled, listing } from '../support/modules.js';

const ENCODINGS = new Map([
  [F16, ''],
  [BF16, 'BFloat16KHR'],
  [E4M3, 'Float8E4M3EXT'],
  [E5M2, 'Float8E5M2EXT'],
  [E3M2, 'Float6E3M2EXT'],
  [E2M3, 'Float6E2M3EXT'],
  [E2M1, 'Float4E2M1EXT'],
  [UE8M0, 'Float8UnsignedE8M0EXT'],
  [MXINT8, 'MXInt8EXT'],
]);
const NEEDS = `Int8 Int16 Int64 Float16 Float64 BFloat16TypeKHR Float8EXT Float6EXT Float4EXT Float8UnsignedE8M0EXT MXInt8EXT
  BitcastExtractEXT StorageBuffer8BitAccess StorageBuffer16BitAccess SPV_KHR_bfloat16 SPV_EXT_float8 SPV_EXT_ocp_microscaling_types`;
const TYPES = [
  '%u8_t = OpTypeInt 8 0 %i8_t = OpTypeInt 8 1 %u64_t = OpTypeInt 64 0 %i64_t = OpTypeInt 64 1 %f64_t = OpTypeFloat 64',
  ...[...ENCODINGS].map(([{ name, width }, encoding]) => `%${name}_t = OpTypeFloat ${width} ${encoding}`),
].join('\n');
const typeOf = ({ name, width }) => (width === 32 ? `%${name}` : `%${name}_t`);
const named = (...formats) => formats.map((format) => [format.name, format]);
const SATURATES = 'SaturatedToLargestFloat8NormalConversionEXT';

/** Has `body` make `%y` of each `%x`. Both are given as bits. */
async function mapped(from, to, inputs, body, { decoration, globals = '' } = {}) {
  const buffers = [from, to].map((format, i) => ({
    decorations: `OpDecorate %array${i} ArrayStride ${format.width / 8} OpDecorate %block${i} Block
      OpMemberDecorate %block${i} 0 Offset 0 OpDecorate %buffer${i} DescriptorSet 0 OpDecorate %buffer${i} Binding ${i}`,
    globals: `%array${i} = OpTypeRuntimeArray ${typeOf(format)} %block${i} = OpTypeStruct %array${i}
      %toBlock${i} = OpTypePointer StorageBuffer %block${i} %buffer${i} = OpVariable %toBlock${i} StorageBuffer
      %toElement${i} = OpTypePointer StorageBuffer ${typeOf(format)}`,
  }));
  const text = listing({
    needs: NEEDS,
    decorations: `${buffers.map(({ decorations }) => decorations).join('\n')}
      OpDecorate %id BuiltIn GlobalInvocationId ${decoration ? `OpDecorate %y ${decoration}` : ''}`,
    globals: `${TYPES} ${buffers.map((buffer) => buffer.globals).join('\n')} ${globals}
      %toId = OpTypePointer Input %uvec3 %id = OpVariable %toId Input`,
    body: `%ids = OpLoad %uvec3 %id %i = OpCompositeExtract %u32 %ids 0
      %source = OpAccessChain %toElement0 %buffer0 %u0 %i %x = OpLoad ${typeOf(from)} %source
      ${body}
      %target = OpAccessChain %toElement1 %buffer1 %u0 %i OpStore %target %y`,
  });
  const outputs = new WORD_ARRAYS[to.width](inputs.length);
  await run(assembled(text), {
    groups: [Math.ceil(inputs.length / 32), 1, 1],
    bindings: { '0.0': WORD_ARRAYS[from.width].from(inputs), 0.1: outputs },
    threads: 1,
  });
  return [...outputs];
}

/** A format of fewer than 8 bits cannot be stored, so it comes from a byte. */
async function converted(from, to, inputs, decoration) {
  const opcode =
    from.kind === NumberKind.Float ? 'FConvert' : from.kind === NumberKind.Signed ? 'ConvertSToF' : 'ConvertUToF';
  let body = `%y = Op${opcode} ${typeOf(to)} %x`;
  if (from.width < 8) body = `%small = OpBitcastExtractEXT ${typeOf(from)} %x %u0 %y = OpFConvert ${typeOf(to)} %small`;
  const outputs = await mapped(from.width < 8 ? U8 : from, to, inputs, body, { decoration });
  return outputs.map((bits) => decodeFloat(to, bits));
}

/** Shows only the first few that differ. */
function expectAll(inputs, found, wanted) {
  const wrong = inputs.flatMap((input, i) =>
    Object.is(found[i], wanted(input)) ? [] : [[input, found[i], wanted(input)]],
  );
  expect(wrong.slice(0, 5)).toEqual([]);
}

const codesOf = ({ width }) => list(2 ** width, (code) => code);
const nearest = (format, x, saturates) => decodeFloat(format, encodeFloat(format, x, saturates));

/** The format's finite magnitudes in order, and the next that it would have with more range. */
function ladder(format) {
  const steps = codesOf(format)
    .map((code) => decodeFloat(format, code))
    .filter((x) => x > 0 && x < Infinity);
  return [0, ...steps, steps.at(-1) + 2 ** (Math.floor(Math.log2(steps.at(-1))) - format.fractionBits)];
}

/** Each value and each tie, with their neighbours in `wide`. Of 16 bits, some steps from the middle are left out. */
function hardCases(format, wide) {
  const steps = ladder(format);
  const points = steps.flatMap((x, i) =>
    i < 300 || i > steps.length - 300 || i % 61 === 0 ? [x, (x + (steps[i + 1] ?? 3 * x)) / 2] : [],
  );
  const around = (x) =>
    [-1, 0, 1].map((step) => {
      const bits = encodeFloat(wide, x);
      return x === 0 && step < 0 ? 0 : decodeFloat(wide, wide === F64 ? bits + BigInt(step) : bits + step);
    });
  const magnitudes = [...points, 1e-42, 3.4e38, 1e300].flatMap(around).concat(Infinity);
  return [...magnitudes, ...magnitudes.map((x) => -x), Number.NaN];
}
const fromNumbers = (from, to, numbers, decoration) =>
  converted(
    from,
    to,
    numbers.map((x) => encodeFloat(from, x)),
    decoration,
  );

/** What a directed rounding gives: the nearest value, or its neighbour if that is on the wrong side. */
function directed(format, mode, x) {
  if (mode === 'RTE' || !Number.isFinite(x) || x === 0) return nearest(format, x);
  const magnitude = Math.abs(x);
  const code = encodeFloat(format, magnitude, true);
  const near = decodeFloat(format, code);
  return Math.sign(x) * decodeFloat(format, code - Number(near > magnitude));
}

describe.each(named(...ENCODINGS.keys()))('%s', (_, format) => {
  const targets = named(F32, F64, F16, BF16, E4M3, E5M2).filter(([, to]) => to !== format);
  test.each(targets)('converts to %s from every code', async (_name, to) => {
    const codes = codesOf(format);
    expectAll(codes, await converted(format, to, codes), (code) => nearest(to, decodeFloat(format, code)));
  });
});

test.each(named(F16, BF16, E4M3, E5M2, UE8M0, MXINT8))(
  '%s keeps every bit through a local array and a choice',
  async (_, format) => {
    const codes = codesOf(format);
    const type = typeOf(format);
    const found = await mapped(
      format,
      format,
      codes,
      `%slot = OpBitwiseAnd %u32 %i %u1 %place = OpAccessChain %toOwn %own %slot OpStore %place %x
      %back = OpLoad ${type} %place %isSmall = OpULessThan %bool %slot %u2 %y = OpSelect ${type} %isSmall %back %zero`,
      {
        globals: `%pair = OpTypeArray ${type} %u2 %toPair = OpTypePointer Private %pair %toOwn = OpTypePointer Private ${type}
        %own = OpVariable %toPair Private %zero = OpConstantNull ${type}`,
      },
    );
    expectAll(codes, found, (code) => code);
  },
);

describe.each(named(F16, BF16, E4M3, E5M2))('in memory, %s', (_, format) => {
  const codes = codesOf(format);

  test.each(named(F32, F64))('is rounded once from %s', async (_name, wide) => {
    const numbers = hardCases(format, wide);
    expectAll(numbers, await fromNumbers(wide, format, numbers), (x) => nearest(format, x));
  });

  test('is encoded from every value that it holds', async () => {
    const numbers = codes.map((code) => decodeFloat(format, code));
    expectAll(numbers, await fromNumbers(F32, format, numbers), (x) => x);
  });

  test('converts to an integer, towards zero', async () => {
    const inRange = codes.filter((code) => Math.abs(decodeFloat(format, code)) < 2 ** 31);
    const found = await mapped(format, I32, inRange, '%y = OpConvertFToS %i32 %x');
    expectAll(inRange, found, (code) => decodeFloat(format, code) >>> 0);
  });

  test.each(named(F32, F64))('takes a NaN of %s with only its lowest bit as a NaN', async (_name, wide) => {
    const lowest = wide === F64 ? 0x7ff0_0000_0000_0001n : 0x7f80_0001;
    const highest = wide === F64 ? 2n ** 64n - 1n : 2 ** 32 - 1;
    expect(await converted(wide, format, [lowest, highest])).toEqual(list(2, () => nearest(format, Number.NaN)));
  });
});

describe.each(named(F16, BF16, E4M3, E5M2))('rounding to %s', (_, format) => {
  test.each(['RTE', 'RTZ'])('follows %s', async (mode) => {
    for (const wide of [F32, F64]) {
      const numbers = hardCases(format, wide);
      expectAll(numbers, await fromNumbers(wide, format, numbers, `FPRoundingMode ${mode}`), (x) =>
        directed(format, mode, x),
      );
    }
  });

  test.each(named(I8, U8, I32, U32, I64, U64))('is done once from %s', async (_name, from) => {
    const wrap = from.kind === NumberKind.Signed ? BigInt.asIntN : BigInt.asUintN;
    const whole = hardCases(format, F32).filter((x) => Number.isInteger(x) && Math.abs(x) <= 2 ** 64);
    const integers = [
      ...new Set(whole.flatMap((x) => [-1n, 0n, 1n].map((step) => wrap(from.width, BigInt(x) + step)))),
    ];
    const found = await converted(from, format, from.width === 64 ? integers : integers.map(Number));
    expectAll(integers, found, (x) => decodeFloat(format, floatFromInteger(format, x)));
  });
});

describe.each(named(E4M3, E5M2))('a saturated conversion to %s', (_, format) => {
  test.each(named(F32, F64))('from %s', async (_name, wide) => {
    const numbers = hardCases(format, wide);
    expectAll(numbers, await fromNumbers(wide, format, numbers, SATURATES), (x) => nearest(format, x, true));
  });

  test.each(named(F16, BF16, format.top === TopCodes.Ieee ? E4M3 : E5M2))('from every %s', async (_name, from) => {
    const codes = codesOf(from);
    expectAll(codes, await converted(from, format, codes, SATURATES), (code) =>
      nearest(format, decodeFloat(from, code), true),
    );
  });

  test('from an integer', async () => {
    const integers = [0, 17, 464, 465, -465, 61439, 61440, 2 ** 31 - 1, -(2 ** 31)];
    expectAll(integers, await converted(I32, format, integers, SATURATES), (x) => nearest(format, x, true));
  });
});

test.each(named(E2M1, E2M3, E3M2))('%s is extracted at any offset', async (_, format) => {
  const words = list(27, (i) => Math.imul(i + 1, 0x9e37_79b9) >>> 0);
  const found = await mapped(
    U32,
    F32,
    words,
    `%small = OpBitcastExtractEXT ${typeOf(format)} %x %i %y = OpFConvert %f32 %small`,
  );
  expect(found.map((bits) => decodeFloat(F32, bits))).toEqual(
    words.map((word, i) => decodeFloat(format, (word >>> i) % 2 ** format.width)),
  );
});
