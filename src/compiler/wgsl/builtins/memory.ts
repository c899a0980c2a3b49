// Atomics, barriers, and the other builtins on pointers.

import { MemorySemantics, Op, Scope, StorageClass } from '../../../spirv/generated/enums.js';
import { componentwise, Operator } from '../../semantics/arithmetic.js';
import { uint } from '../../semantics/constants.js';
import { construct } from '../../semantics/operations.js';
import { Address, type Expression, effects, MemoryScope, Operation, once, sequence } from '../../semantics/tree.js';
import { BOOL, isSigned, Member, type Type, TypeKind, VOID } from '../../semantics/types.js';
import { lengthOf, pinned } from '../check/access.js';
import type { Builtin, Site } from '../check/builtin.js';
import { type Context, Stage } from '../check/context.js';
import { converted, resultStruct } from '../check/conversions.js';
import { Demand } from '../check/demands.js';
import { converts, isConstructible } from '../check/types.js';
import { BAD, runtime, type Value } from '../check/values.js';
import { type Builtins, noOverload } from './define.js';

/** The type that the first argument points to. */
export const pointee = ({ values: [first] }: Site): Type =>
  first?.type.kind === TypeKind.Pointer ? first.type.element : VOID;

export function atomicOperation(
  opcode: Op,
  result: Type,
  place: Expression,
  space: StorageClass,
  operands: readonly Expression[],
): Expression {
  const relaxed = uint(MemorySemantics.Relaxed);
  const scope = new MemoryScope(space === StorageClass.Workgroup ? Scope.Workgroup : null);
  return new Operation(result, opcode, [
    new Address(place),
    scope,
    relaxed,
    ...(opcode === Op.AtomicCompareExchange ? [relaxed] : []),
    ...operands,
  ]);
}

function compareExchange(
  context: Context,
  place: Expression,
  space: StorageClass,
  [given, value]: readonly Expression[],
): Expression {
  const { type } = given;
  const steps: Expression[] = [];
  const target = pinned(place, steps);
  const expected = once(given);
  const old = once(atomicOperation(Op.AtomicCompareExchange, type, target, space, [value, expected]));
  const struct = resultStruct(context, `__atomic_compare_exchange_result_${type.name}`, [
    new Member('old_value', type),
    new Member('exchanged', BOOL),
  ]);
  return sequence([...steps, expected, construct(struct, [old, componentwise(Operator.Equal, old, expected)])]);
}

function atomic(count: number, unsigned: Op, signed: Op = unsigned): Builtin {
  const call = (site: Site): Value => {
    const { context, values } = site;
    const [{ view, code: place } = BAD, ...rest] = values;
    const { kind, element: type } = pointee(site);
    if (
      !view ||
      kind !== TypeKind.Atomic ||
      rest.length !== count ||
      !rest.every((value) => converts(value.type, type))
    )
      return noOverload(site, [`(ptr<storage or workgroup, atomic<T>>${', T'.repeat(count)})`]);
    context.onlyIn(Stage.Fragment | Stage.Compute, site.call, 'an atomic');
    if (unsigned !== Op.AtomicStore) context.noteRead(view.root);
    if (count > 0) context.noteWrite(view.root);
    const operands = rest.map((value, i) => converted(context, value, type, site.call.arguments[i + 1]).code);
    if (count === 2) return runtime(compareExchange(context, place, view.space, operands));
    return runtime(
      atomicOperation(
        isSigned(type) ? signed : unsigned,
        unsigned === Op.AtomicStore ? VOID : type,
        place,
        view.space,
        operands,
      ),
    );
  };
  return { call, hasEffects: true };
}

export function barrier({ features }: Context, memory: MemorySemantics): Expression {
  const sharing = features.vulkanMemoryModel ? MemorySemantics.MakeAvailable | MemorySemantics.MakeVisible : 0;
  return new Operation(VOID, Op.ControlBarrier, [
    uint(Scope.Workgroup),
    uint(Scope.Workgroup),
    uint(MemorySemantics.AcquireRelease | memory | sharing),
  ]);
}

function synchronise({ context, call }: Site): void {
  context.onlyIn(Stage.Compute, call, `'${call.callee.text}'`);
  context.demands.set(call, Demand.ofBarrier(context));
}

function barrierOn(memory: MemorySemantics): Builtin {
  const call = (site: Site): Value => {
    if (site.values.length > 0) return noOverload(site, ['no arguments']);
    synchronise(site);
    site.context.usesStorageBarrier ||= memory === MemorySemantics.UniformMemory;
    return runtime(barrier(site.context, memory));
  };
  return { call };
}

function uniformLoad(site: Site): Value {
  const { context, values } = site;
  const [{ view, code } = BAD] = values;
  const type = pointee(site);
  const isAtomic = type.kind === TypeKind.Atomic;
  if (values.length !== 1 || view?.space !== StorageClass.Workgroup || !(isAtomic || isConstructible(type)))
    return noOverload(site, ['(ptr<workgroup, T>), where T is constructible or an atomic']);
  synchronise(site);
  context.noteRead(view.root);
  const steps: Expression[] = [];
  const place = pinned(code, steps);
  const value = once(isAtomic ? atomicOperation(Op.AtomicLoad, type.element, place, view.space, []) : place);
  const wait = barrier(context, MemorySemantics.WorkgroupMemory);
  return runtime(sequence([effects(...steps, wait, value, wait), value]));
}

function arrayLength(site: Site): Value {
  if (site.values.length !== 1 || !pointee(site).isRuntimeSized) return noOverload(site, ['(ptr<storage, array<E>>)']);
  site.context.demands.set(site.call, Demand.ON_ADDRESS);
  return runtime(lengthOf(pointee(site), site.values[0].code));
}

export const memoryBuiltins = (): Builtins => ({
  atomicLoad: atomic(0, Op.AtomicLoad),
  atomicStore: atomic(1, Op.AtomicStore),
  atomicAdd: atomic(1, Op.AtomicIAdd),
  atomicSub: atomic(1, Op.AtomicISub),
  atomicMax: atomic(1, Op.AtomicUMax, Op.AtomicSMax),
  atomicMin: atomic(1, Op.AtomicUMin, Op.AtomicSMin),
  atomicAnd: atomic(1, Op.AtomicAnd),
  atomicOr: atomic(1, Op.AtomicOr),
  atomicXor: atomic(1, Op.AtomicXor),
  atomicExchange: atomic(1, Op.AtomicExchange),
  atomicCompareExchangeWeak: atomic(2, Op.AtomicCompareExchange),
  workgroupBarrier: barrierOn(MemorySemantics.WorkgroupMemory),
  storageBarrier: barrierOn(MemorySemantics.UniformMemory),
  textureBarrier: barrierOn(MemorySemantics.ImageMemory),
  workgroupUniformLoad: { call: uniformLoad },
  arrayLength: { call: arrayLength },
});
