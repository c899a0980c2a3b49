// Where the host finds a block or a tensor.
import type { Span } from '../../base/source.js';
import { Variable } from '../../semantics/program.js';
import { Access, isUnsized, type Type, TypeKind } from '../../semantics/types.js';
import { StorageClass } from '../../spirv/generated/enums.js';
import type { Context } from './context.js';
import type { Qualifiers } from './qualifiers.js';

/** Stands for a binding that `assignBindings` is to choose. */
const UNASSIGNED = -1;

function missingBinding(context: Context, { storage }: Variable, span: Span): number {
  if (context.options.autoBind) return UNASSIGNED;
  // Other compilers accept a tensor without one.
  if (storage === StorageClass.UniformConstant)
    context.reporter.warning(span, 'this tensor has no binding, so it gets binding 0');
  else context.error(span, "a block needs a binding, as in 'layout(binding = 0)'");
  return 0;
}

function bindResource(context: Context, variable: Variable, qualifiers: Qualifiers, span: Span): void {
  const slot = qualifiers.layoutItem('set', 'binding');
  const stride = qualifiers.layoutItem('descriptor_stride');
  const heap = qualifiers.layoutItem('descriptor_heap');
  if (stride && !heap) context.error(stride, "'descriptor_stride' needs 'descriptor_heap'");
  if (variable.storage === StorageClass.PushConstant) {
    const misplaced = slot ?? heap;
    if (misplaced) context.error(misplaced, `push constants have no '${misplaced.text}'`);
  } else if (heap) {
    if (slot) context.error(slot, `a resource in the descriptor heap has no '${slot.text}'`);
    if (variable.type.kind !== TypeKind.Array)
      context.error(span, 'a resource in the descriptor heap must be declared as an array');
    variable.type.isRuntimeSized ||= isUnsized(variable.type);
    variable.binding = { inHeap: true, stride: stride?.value ?? 0 };
    context.features.descriptorHeap = true;
  } else {
    const binding = qualifiers.layoutItem('binding')?.value ?? missingBinding(context, variable, span);
    variable.binding = { inHeap: false, set: qualifiers.layoutItem('set')?.value ?? 0, binding };
  }
}

export function declareResource(
  context: Context,
  name: string,
  type: Type,
  storage: StorageClass,
  qualifiers: Qualifiers,
  span: Span,
): Variable {
  const variable = new Variable(name, type, storage, span.start);
  variable.access = qualifiers.access & Access.Memory;
  if (type.kind === TypeKind.Array && type.element.kind === TypeKind.Array)
    context.error(span, 'Vulkan has no arrays of arrays of resources');
  bindResource(context, variable, qualifiers, span);
  context.resources.push(variable);
  return variable;
}

/** Gives each resource without a binding the lowest that is free in its set. */
export function assignBindings(resources: readonly Variable[]): void {
  const slots = resources.flatMap(({ binding }) => (binding && !binding.inHeap ? [binding] : []));
  const taken = new Set(slots.map(({ set, binding }) => `${set}.${binding}`));
  const nextInSet = new Map<number, number>();
  for (const slot of slots.filter(({ binding }) => binding === UNASSIGNED)) {
    slot.binding = nextInSet.get(slot.set) ?? 0;
    while (taken.has(`${slot.set}.${slot.binding}`)) slot.binding++;
    nextInSet.set(slot.set, slot.binding + 1);
  }
}
