import { POISON } from '../../semantics/constants.js';
import { Address, type Expression, MemoryScope, type Needs, Operation, Semantics } from '../../semantics/tree.js';
import { isFloat, type Type } from '../../semantics/types.js';
import { Capability, MemorySemantics, Op } from '../../spirv/generated/enums.js';
import { type BuiltinCall, Use } from '../check/builtin-call.js';
import { quoted } from '../check/type-names.js';
import { MEMORY_MODEL, Ordering, scopeOperand, semanticsOf } from '../extensions/memory-model.js';
import type { Family, Gate, Lowering, Predeclared } from '../records.js';
import { byKind, fn, overloaded } from './define.js';

const FLOAT = 'GL_EXT_shader_atomic_float';
const FLOAT2 = 'GL_EXT_shader_atomic_float2';
const INT64 = 'GL_EXT_shader_atomic_int64';
const SEMANTICS = 'literal i32, literal i32';

function gateOf(opcode: Op, type: Type): Gate {
  if (!isFloat(type)) return type.format.width === 64 ? [INT64, 'GL_NV_shader_atomic_int64'] : null;
  return type.format.width === 16 || opcode === Op.AtomicFMinEXT || opcode === Op.AtomicFMaxEXT
    ? [FLOAT2]
    : [FLOAT, FLOAT2];
}

function needsOf(opcode: Op, type: Type): Needs | null {
  const byWidth = (...capabilities: Capability[]): Needs => ({
    capabilities: [capabilities[Math.log2(type.format.width / 16)]],
  });
  if (opcode === Op.AtomicFAddEXT)
    return byWidth(Capability.AtomicFloat16AddEXT, Capability.AtomicFloat32AddEXT, Capability.AtomicFloat64AddEXT);
  if (opcode === Op.AtomicFMinEXT || opcode === Op.AtomicFMaxEXT) {
    return byWidth(
      Capability.AtomicFloat16MinMaxEXT,
      Capability.AtomicFloat32MinMaxEXT,
      Capability.AtomicFloat64MinMaxEXT,
    );
  }
  return type.format.width === 64 && !isFloat(type) ? { capabilities: [Capability.Int64Atomics] } : null;
}

/** The arguments are the memory, `values` values, and then either nothing or a scope and each set of semantics. */
function atomic(call: BuiltinCall, opcode: Op, values: number, use: Use, ...orderings: Ordering[]): Expression {
  const { args } = call;
  const { type } = args[0];
  if (!call.checkMemory(0, use)) return POISON;
  call.require(gateOf(opcode, type), `'${call.name}' on ${quoted(type)}`);
  const isExplicit = args.length > values + 1;
  const scope = isExplicit ? scopeOperand(call, values + 1) : new MemoryScope(null);
  const semantics = orderings.map(
    (ordering, i) =>
      new Semantics(isExplicit ? semanticsOf(call, values + 2 + 2 * i, ordering) : MemorySemantics.Relaxed),
  );
  // SPIR-V has the new value before the one to compare with.
  return new Operation(call.type, opcode, [
    new Address(args[0]),
    scope,
    ...semantics,
    ...args.slice(1, values + 1).reverse(),
  ]).needing(needsOf(opcode, type));
}

function modifying(types: string, signed: Op, unsigned = signed, float = signed): Predeclared {
  const lower: Lowering = (call) =>
    atomic(call, byKind(call.type, float, signed, unsigned), 1, Use.Read | Use.Write, Ordering.Any);
  return overloaded(
    fn(`<T: ${types}> T (mem T, T)`, lower),
    fn(`<T: ${types}> T (mem T, T, literal i32, ${SEMANTICS})`, lower, MEMORY_MODEL),
  );
}

export function atomics(): Family {
  const integers = 'u32 i32 u64 i64';
  const numbers = `${integers} real`;
  const swap: Lowering = (call) =>
    atomic(call, Op.AtomicCompareExchange, 2, Use.Read | Use.Write, Ordering.Any, Ordering.Load);
  return {
    title: 'Atomics',
    extensions: {
      [INT64]: { summary: 'atomics on 64-bit integers' },
      GL_NV_shader_atomic_int64: { summary: 'the same' },
      [FLOAT]: { summary: 'atomic add, exchange, load and store on `float` and `double`' },
      [FLOAT2]: { summary: 'the same on `float16_t`, and atomic minimum and maximum on all three' },
    },
    names: {
      atomicAdd: modifying(numbers, Op.AtomicIAdd, Op.AtomicIAdd, Op.AtomicFAddEXT),
      atomicMin: modifying(numbers, Op.AtomicSMin, Op.AtomicUMin, Op.AtomicFMinEXT),
      atomicMax: modifying(numbers, Op.AtomicSMax, Op.AtomicUMax, Op.AtomicFMaxEXT),
      atomicAnd: modifying(integers, Op.AtomicAnd),
      atomicOr: modifying(integers, Op.AtomicOr),
      atomicXor: modifying(integers, Op.AtomicXor),
      atomicExchange: modifying(numbers, Op.AtomicExchange),
      atomicCompSwap: overloaded(
        fn(`<T: ${integers}> T (mem T, T, T)`, swap),
        fn(`<T: ${integers}> T (mem T, T, T, literal i32, ${SEMANTICS}, ${SEMANTICS})`, swap, MEMORY_MODEL),
      ),
      atomicLoad: fn(
        `<T: ${numbers}> T (mem T, literal i32, ${SEMANTICS})`,
        (call) => atomic(call, Op.AtomicLoad, 0, Use.Read, Ordering.Load),
        MEMORY_MODEL,
      ),
      atomicStore: fn(
        `<T: ${numbers}> void (mem T, T, literal i32, ${SEMANTICS})`,
        (call) => atomic(call, Op.AtomicStore, 1, Use.Write, Ordering.Store),
        MEMORY_MODEL,
      ),
    },
  };
}
