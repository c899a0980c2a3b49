import { Capability, MemorySemantics, Op } from '../../../spirv/generated/enums.js';
import { POISON } from '../../semantics/constants.js';
import { Address, type Expression, MemoryScope, type Needs, Operation, Semantics } from '../../semantics/tree.js';
import { isFloat, type Type } from '../../semantics/types.js';
import { type BuiltinCall, Use } from '../check/builtin-call.js';
import type { Family, Gate, Lowering, Predeclared } from '../check/records.js';
import { quoted } from '../check/type-names.js';
import { byKind, fn, overloaded } from './define.js';
import { MEMORY_MODEL, Ordering, scopeOperand, semanticsOf, whyNotUnequal } from './memory-model.js';

const FLOAT = 'GL_EXT_shader_atomic_float';
const FLOAT2 = 'GL_EXT_shader_atomic_float2';
const INT64 = 'GL_EXT_shader_atomic_int64';
const HALF_VECTORS = 'GL_NV_shader_atomic_fp16_vector';
const SEMANTICS = 'literal i32, literal i32';

function gateOf(opcode: Op, type: Type): Gate {
  if (type.length > 1) return [HALF_VECTORS];
  if (!isFloat(type)) return type.format.width === 64 ? [INT64, 'GL_NV_shader_atomic_int64'] : null;
  return type.format.width === 16 || opcode === Op.AtomicFMinEXT || opcode === Op.AtomicFMaxEXT
    ? [FLOAT2]
    : [FLOAT, FLOAT2];
}

function needsOf(opcode: Op, type: Type): Needs | null {
  if (type.length > 1) return { capabilities: [Capability.AtomicFloat16VectorNV] };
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

/** One atomic operation, on memory or on an image. */
export interface AtomicRecord {
  readonly name: string;
  readonly signed: Op;
  readonly unsigned: Op;
  /** `Nop` where it is only for integers. */
  readonly float: Op;
  /** How many values it takes. */
  readonly values: number;
  readonly orderings: readonly Ordering[];
  readonly use: Use;
  readonly hasResult: boolean;
  /** Whether it lacks a form without a scope and semantics. */
  readonly needsScope: boolean;
}

function modifying(name: string, signed: Op, unsigned = signed, float = Op.Nop): AtomicRecord {
  const use = Use.Read | Use.Write;
  return {
    name,
    signed,
    unsigned,
    float,
    values: 1,
    orderings: [Ordering.Any],
    use,
    hasResult: true,
    needsScope: false,
  };
}

const moving = (name: string, opcode: Op): AtomicRecord => modifying(name, opcode, opcode, opcode);

export const ATOMICS: readonly AtomicRecord[] = [
  modifying('Add', Op.AtomicIAdd, Op.AtomicIAdd, Op.AtomicFAddEXT),
  modifying('Min', Op.AtomicSMin, Op.AtomicUMin, Op.AtomicFMinEXT),
  modifying('Max', Op.AtomicSMax, Op.AtomicUMax, Op.AtomicFMaxEXT),
  modifying('And', Op.AtomicAnd),
  modifying('Or', Op.AtomicOr),
  modifying('Xor', Op.AtomicXor),
  moving('Exchange', Op.AtomicExchange),
  { ...modifying('CompSwap', Op.AtomicCompareExchange), values: 2, orderings: [Ordering.Any, Ordering.Load] },
  { ...moving('Load', Op.AtomicLoad), values: 0, orderings: [Ordering.Load], use: Use.Read, needsScope: true },
  {
    ...moving('Store', Op.AtomicStore),
    orderings: [Ordering.Store],
    use: Use.Write,
    hasResult: false,
    needsScope: true,
  },
];

/** From `first` on, the arguments are the values, and then either nothing or a scope and each set of semantics. */
export function atomicOperation(call: BuiltinCall, record: AtomicRecord, place: Expression, first: number): Expression {
  const { type } = place;
  const opcode = byKind(type, record.float, record.signed, record.unsigned);
  const at = first + record.values;
  const isExplicit = call.args.length > at;
  // 64-bit integers come with an image's type or with scopes, and the core language can exchange an image's floats.
  const isOnImage = first > 1 && type.length === 1;
  const isIncluded = isFloat(type) ? isOnImage && opcode === Op.AtomicExchange : isOnImage || isExplicit;
  if (!isIncluded) call.require(gateOf(opcode, type), `'${call.name}' on ${quoted(type)}`);
  const scope = isExplicit ? scopeOperand(call, at) : new MemoryScope(null);
  const semantics = record.orderings.map((ordering, i) =>
    isExplicit ? semanticsOf(call, at + 1 + 2 * i, ordering, i > 0) : MemorySemantics.Relaxed,
  );
  const reason = semantics.length > 1 && whyNotUnequal(semantics[0], semantics[1]);
  if (reason) call.fail(at + 4, reason);
  // SPIR-V has the new value before the one to compare with.
  return new Operation(call.type, opcode, [
    new Address(place),
    scope,
    ...semantics.map((each) => new Semantics(each)),
    ...call.args.slice(first, at).reverse(),
  ]).needing(needsOf(opcode, type));
}

function onMemory(record: AtomicRecord): Predeclared {
  // As in glslang, an atomic may read `writeonly` memory. Shaders store a part of a word that way.
  const lower: Lowering = (call) =>
    call.checkMemory(0, record.use & ~Use.Read) ? atomicOperation(call, record, call.args[0], 1) : POISON;
  const hasFloats = record.float !== Op.Nop;
  const result = record.hasResult ? 'T' : 'void';
  const start = `<T: u32 i32 u64 i64${hasFloats ? ' real' : ''}> ${result} (mem T${', T'.repeat(record.values)}`;
  const explicit = fn(`${start}, literal i32${`, ${SEMANTICS}`.repeat(record.orderings.length)})`, lower, MEMORY_MODEL);
  if (record.needsScope) return explicit;
  const halves = hasFloats ? '; f16[2] (mem f16[2], f16[2]); f16[4] (mem f16[4], f16[4])' : '';
  return overloaded(fn(`${start})${halves}`, lower), explicit);
}

export function atomics(): Family {
  return {
    title: 'Atomics',
    extensions: {
      [INT64]: { summary: 'atomics on 64-bit integers' },
      GL_NV_shader_atomic_int64: { summary: 'the same' },
      [FLOAT]: { summary: 'atomic add, exchange, load and store on `float` and `double`' },
      [FLOAT2]: { summary: 'the same on `float16_t`, and atomic minimum and maximum on all three' },
      [HALF_VECTORS]: { summary: 'atomic add, exchange, minimum and maximum on `f16vec2` and `f16vec4`' },
    },
    names: Object.fromEntries(ATOMICS.map((record) => [`atomic${record.name}`, onMemory(record)])),
  };
}
