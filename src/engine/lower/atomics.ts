// Atomics and barriers. Every atomic is sequentially consistent, so a memory barrier has nothing to add.
import type { NumberFormat } from '../../base/numeric/formats.js';
import { Op, Scope } from '../../spirv/generated/enums.js';
import type { Type } from '../../spirv/types.js';
import { Code } from '../ir/codes.js';
import { AtomicKind, Repr, type Value } from '../ir/nodes.js';
import { signExtend } from '../math/bits.js';
import { guardOf, locationOf, noteWrite } from './access.js';
import { compose, numbersOf } from './data.js';
import type { Lowering, Rule, Rules } from './lowering.js';
import { bytesIn } from './memory.js';
import { type Pointer, Space } from './pointer.js';
import { numberMax, numberMin } from './std450.js';
import { formatOf } from './type-parts.js';

/** On the bits of a number. */
function atomic(
  l: Lowering,
  kind: AtomicKind,
  pointer: Pointer,
  format: NumberFormat,
  bits?: Value,
  expected?: Value,
): Value {
  const bytes = bytesIn(pointer, format);
  const zero = l.b.bits(bytes === 8 ? Repr.I64 : Repr.I32, 0);
  if (kind !== AtomicKind.Load) noteWrite(l, pointer);
  l.plan.hasBufferAtomics ||= pointer.extent.space === Space.Buffer;
  return l.b.atomic(kind, locationOf(l, pointer, guardOf(l, pointer, bytes)), bytes, bits ?? zero, expected);
}

/** For what the IR has no atomic: tries until no other invocation has come between. Gives the old value. */
export function updateAtomically(
  l: Lowering,
  pointer: Pointer,
  format: NumberFormat,
  update: (old: Value) => Value,
): Value {
  const { b, floats } = l;
  const bytes = bytesIn(pointer, format);
  l.watcher?.updating({ pointer, guard: guardOf(l, pointer, bytes), bytes });
  const first = atomic(l, AtomicKind.Load, pointer, format);
  const end = b.openBlock([first.repr]);
  const top = b.openLoop([first]);
  const [expected] = top.variables;
  const wanted = floats.toBits(format, update(floats.fromBits(format, expected)));
  const found = atomic(l, AtomicKind.CompareExchange, pointer, format, wanted, expected);
  b.exitIf(b.eq(found, expected), end, [found]);
  b.exit(top, [found]);
  b.close();
  return floats.fromBits(format, b.closeBlock(end)[0]);
}

type Operate = (l: Lowering, pointer: Pointer, format: NumberFormat, values: Value[]) => Value;

/** The values start at operand `first`. A vector is atomic in each component by itself. */
function atomicRule(operate: Operate, first = 3): Rule {
  return (l, { type: result, operands }) => {
    const ids = operands.slice(first);
    const type: Type = ids.length > 0 ? l.typeOf(ids[0]) : result;
    const values = ids.map((id) => numbersOf(l, id));
    const pointer = l.pointer(operands[0]);
    const at = (i: number): Pointer => (type.isScalar ? pointer : l.typeParts.step(pointer, type, l.b.i32(i)));
    return compose(
      l,
      type,
      Array.from({ length: type.count }, (_, i) =>
        operate(
          l,
          at(i),
          formatOf(type),
          values.map((parts) => parts[i]),
        ),
      ),
    );
  };
}

function native(kind: AtomicKind, operand?: (l: Lowering, given: Value, one: Value) => Value, first?: number): Rule {
  return atomicRule((l, pointer, format, values) => {
    const [bits, expected] = values.map((value) => l.floats.toBits(format, value));
    const one = l.b.number(format.width === 64 ? Repr.I64 : Repr.I32, 1);
    return l.floats.fromBits(
      format,
      atomic(l, kind, pointer, format, operand ? operand(l, bits, one) : bits, expected),
    );
  }, first);
}

function looped(combine: (l: Lowering, old: Value, value: Value, format: NumberFormat) => Value): Rule {
  return atomicRule((l, pointer, format, [value]) =>
    updateAtomically(l, pointer, format, (old) => combine(l, old, value, format)),
  );
}

function signedChoice(prefersLess: boolean): Rule {
  return looped(({ b }, old, value, { width }) => {
    const isLess = b.lt(signExtend(b, value, width), signExtend(b, old, width));
    return prefersLess ? b.select(isLess, value, old) : b.select(isLess, old, value);
  });
}

const barrier: Rule = (l, { operands: [scope] }) =>
  l.b.sync(l.integer(scope) === Scope.Subgroup ? l.b.grid.subgroup : l.b.grid.padded);
export const nothing: Rule = () => {};

export const atomicRules = (): Rules => ({
  [Op.AtomicLoad]: native(AtomicKind.Load),
  [Op.AtomicStore]: native(AtomicKind.Exchange),
  [Op.AtomicExchange]: native(AtomicKind.Exchange),
  [Op.AtomicCompareExchange]: native(AtomicKind.CompareExchange, undefined, 4),
  [Op.AtomicIIncrement]: native(AtomicKind.Add, (_l, _given, one) => one),
  [Op.AtomicIDecrement]: native(AtomicKind.Add, ({ b }, _given, one) => b.neg(one)),
  [Op.AtomicIAdd]: native(AtomicKind.Add),
  [Op.AtomicISub]: native(AtomicKind.Add, ({ b }, given) => b.neg(given)),
  [Op.AtomicAnd]: native(AtomicKind.And),
  [Op.AtomicOr]: native(AtomicKind.Or),
  [Op.AtomicXor]: native(AtomicKind.Xor),
  [Op.AtomicUMin]: looped(({ b }, old, value) => b.minU(old, value)),
  [Op.AtomicUMax]: looped(({ b }, old, value) => b.maxU(old, value)),
  [Op.AtomicSMin]: signedChoice(true),
  [Op.AtomicSMax]: signedChoice(false),
  [Op.AtomicFAddEXT]: looped(({ floats }, old, value, format) => floats.arithmetic(format, Code.Add, old, value)),
  [Op.AtomicFMinEXT]: looped(({ b }, old, value) => numberMin(b, old, value)),
  [Op.AtomicFMaxEXT]: looped(({ b }, old, value) => numberMax(b, old, value)),
  [Op.ControlBarrier]: barrier,
  [Op.ControlBarrierArriveEXT]: nothing,
  [Op.ControlBarrierWaitEXT]: barrier,
  [Op.MemoryBarrier]: nothing,
});
