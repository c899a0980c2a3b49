// Whether an expression may be read or written, and what memory it lies in.

import type { Span } from '../../../base/source.js';
import { StorageClass } from '../../../spirv/generated/enums.js';
import { isInHeap, keepInMemory } from '../../semantics/program.js';
import { type Expression, isKnown, Kind, rootOf, sequence } from '../../semantics/tree.js';
import { Access, ERROR, Trait, TypeKind } from '../../semantics/types.js';
import type { Context } from './context.js';
import { meshKind } from './limits.js';
import { Storage } from './qualifiers.js';
import { Stages } from './stages.js';
import { quoted } from './type-names.js';

export const isPlace = ({ kind }: Expression): boolean => kind >= Kind.Reference && kind <= Kind.Dereference;

/** Keeps an operation that happens to do nothing, such as `int(i)`, from being assigned to. */
export const asValue = (expression: Expression): Expression =>
  isPlace(expression) ? sequence([expression]) : expression;

export function accessOf(place: Expression): Access {
  let access = Access.None;
  let node = place;
  for (; node.kind === Kind.Index || node.kind === Kind.Member || node.kind === Kind.Swizzle; node = node.base) {
    if (node.kind === Kind.Member) access |= node.base.type.members[node.index].access;
  }
  if (node.kind === Kind.Reference) return access | node.variable.access;
  return node.kind === Kind.Dereference ? access | node.access : access;
}

/** A block inside a heap's own block stands for the buffer that its descriptor points to. */
function heapBufferOf(place: Expression): StorageClass | null {
  for (
    let node = place;
    node.kind === Kind.Index || node.kind === Kind.Member || node.kind === Kind.Swizzle;
    node = node.base
  ) {
    const { block } = node.base.type;
    if (block && node.base.kind !== Kind.Reference)
      return block.isStorage ? StorageClass.StorageBuffer : StorageClass.Uniform;
  }
  return null;
}

/** Null for what is not in a variable or behind a reference. */
export function storageOf(place: Expression): StorageClass | null {
  const root = rootOf(place);
  if (root.kind === Kind.Reference) return (isInHeap(place) ? heapBufferOf(place) : null) ?? root.variable.storage;
  return root.kind === Kind.Dereference ? StorageClass.PhysicalStorageBuffer : null;
}

export function isInBuffer(place: Expression): boolean {
  const storage = storageOf(place);
  return storage === StorageClass.StorageBuffer || storage === StorageClass.PhysicalStorageBuffer;
}

export const isInBufferOrShared = (place: Expression): boolean =>
  isInBuffer(place) ||
  storageOf(place) === StorageClass.Workgroup ||
  storageOf(place) === StorageClass.TaskPayloadWorkgroupEXT;

/** The innermost name on the way to a place. */
function nameOf(place: Expression): string {
  let node = place;
  while (node.kind === Kind.Index || node.kind === Kind.Swizzle) node = node.base;
  if (node.kind === Kind.Member) return `'${node.base.type.members[node.index].name}'`;
  return node.kind === Kind.Reference ? `'${node.variable.name}'` : 'this';
}

export function checkNotWriteOnly(context: Context, place: Expression, span: Span): void {
  if (accessOf(place) & Access.WriteOnly) context.error(span, `${nameOf(place)} is writeonly, so it cannot be read`);
}

export function checkNotMeshOutput(context: Context, place: Expression, span: Span): void {
  if (context.stage.bit === Stages.Mesh && storageOf(place) === StorageClass.Output && meshKind(context) === 'ext')
    context.error(span, `${nameOf(place)} is an output of a mesh shader, so it cannot be read`);
}

function whyNotWhole({ type }: Expression): string | null {
  if (type.kind === TypeKind.Array && type.traits & Trait.Unsized)
    return 'an array of unknown length can only be used by its elements';
  let inner = type;
  while (inner.kind === TypeKind.Array) inner = inner.element;
  return inner.block ? `the block ${quoted(inner)} can only be used by its members` : null;
}

/** Checks an expression whose value is about to be used. */
export function read(context: Context, expression: Expression, span: Span): Expression {
  if (!isPlace(expression)) {
    if (expression.kind === Kind.FunctionName)
      return context.error(span, `the function '${expression.definition.name}' must be called`);
    return expression.kind === Kind.Text
      ? context.error(span, 'a string can only be the argument of a function that takes one')
      : expression;
  }
  const { type } = expression;
  if (type.kind > TypeKind.Matrix) {
    const reason = whyNotWhole(expression);
    if (reason) return context.error(span, reason);
    // The qualifiers of a tensor are about its elements.
    if (type.traits & Trait.Opaque) return expression;
  }
  checkNotWriteOnly(context, expression, span);
  checkNotMeshOutput(context, expression, span);
  return expression;
}

function whyNotWritable(context: Context, place: Expression): string | null {
  const storage = storageOf(place);
  if (storage === null)
    return isKnown(rootOf(place))
      ? 'a constant cannot be changed'
      : 'only a variable, or a part of one, can be changed';
  if (storage === StorageClass.Input) return `${nameOf(place)} is an input, so it cannot be changed`;
  if (
    storage === StorageClass.Uniform ||
    storage === StorageClass.PushConstant ||
    storage === StorageClass.UniformConstant
  ) {
    return `${nameOf(place)} is uniform, so it cannot be changed`;
  }
  if (place.type.traits & Trait.RayState) return `${quoted(place.type)} cannot be assigned to`;
  const access = accessOf(place);
  if (access & (Access.Const | Access.ReadOnly))
    return `${nameOf(place)} is ${access & Access.Const ? 'const' : 'readonly'}, so it cannot be changed`;
  if (place.kind === Kind.Swizzle && new Set(place.components).size < place.components.length) {
    return 'a swizzle that repeats a component cannot be assigned to';
  }
  return storage === StorageClass.Output
    ? (context.registry.storages[Storage.Out]?.whyNotWritable?.(context, place) ?? null)
    : null;
}

/** Checks a place that is about to be changed, in part or as a whole, and says whether it can be. */
export function checkWritable(context: Context, place: Expression, span: Span, isWhole = true): boolean {
  if (place.type === ERROR) return false;
  const reason =
    whyNotWritable(context, place) ?? (isWhole && place.type.kind > TypeKind.Matrix ? whyNotWhole(place) : null);
  if (reason) context.error(span, reason);
  else keepInMemory(place);
  context.sideEffects++;
  return reason === null;
}
