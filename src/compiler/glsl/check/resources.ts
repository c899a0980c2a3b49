// Where the host finds a block or a handle.
import type { Span } from '../../../base/source.js';
import { StorageClass } from '../../../spirv/generated/enums.js';
import { isImage } from '../../semantics/handles.js';
import { Variable } from '../../semantics/program.js';
import { Access, innermost, isUnsized, Trait, type Type, TypeKind } from '../../semantics/types.js';
import type { Context } from './context.js';
import { checkAttachmentIndex, checkHandleAccess, formatted } from './opaque.js';
import { qualify } from './precision.js';
import { checkSite, type Qualifiers, Site, Storage } from './qualifiers.js';
import type { Name } from './scopes.js';
import { quoted } from './type-names.js';

/** Stands for a binding that `assignBindings` is to choose. */
const UNASSIGNED = -1;

function missingBinding(context: Context, declared: Type, qualifiers: Qualifiers, span: Span): number {
  if (context.options.autoBind) return UNASSIGNED;
  // Shaders give a buffer reference an instance name that they never use, and glslang asks no binding of it.
  if (qualifiers.layoutItem('buffer_reference')) return 0;
  const type = innermost(declared);
  // Other compilers accept a tensor or an acceleration structure without one, and anything where there are heaps.
  const needsOne = type.block || isImage(type) || type.kind === TypeKind.Sampler;
  if (needsOne && !context.dialect.allows(['GL_EXT_descriptor_heap']))
    context.error(span, `${type.block ? 'a block' : quoted(type)} needs a binding, as in 'layout(binding = 0)'`);
  else
    context.reporter.warning(
      span,
      `this ${type.kind === TypeKind.Tensor ? 'tensor' : 'resource'} has no binding, so it gets binding 0`,
    );
  return 0;
}

function bindInHeap(context: Context, variable: Variable, stride: number, span: Span): void {
  const { type } = variable;
  const { kind } = innermost(type);
  if (type.kind !== TypeKind.Array)
    context.error(span, 'a resource in the descriptor heap must be declared as an array');
  if (kind === TypeKind.SampledImage)
    context.error(span, 'a heap holds textures and samplers, but not both in one descriptor');
  if (isUnsized(type)) type.isRuntimeSized = true;
  variable.binding = { inHeap: true, isSamplerHeap: kind === TypeKind.Sampler, stride, offset: null };
  context.features.descriptorHeap = true;
}

function bindResource(context: Context, variable: Variable, qualifiers: Qualifiers, span: Span): void {
  const slot = qualifiers.layoutItem('set', 'binding');
  const stride = qualifiers.layoutItem('descriptor_stride');
  const heap = qualifiers.layoutItem('descriptor_heap');
  if (stride && !heap) context.error(stride, "'descriptor_stride' needs 'descriptor_heap'");
  if (variable.storage === StorageClass.PushConstant || variable.storage === StorageClass.ShaderRecordBufferKHR) {
    const misplaced = slot ?? heap;
    const what = variable.storage === StorageClass.PushConstant ? 'push constants have' : 'a shader record has';
    if (misplaced) context.error(misplaced, `${what} no '${misplaced.text}'`);
  } else if (heap) {
    if (slot) context.error(slot, `a resource in the descriptor heap has no '${slot.text}'`);
    bindInHeap(context, variable, stride?.value ?? 0, span);
  } else {
    const binding = qualifiers.layoutItem('binding')?.value ?? missingBinding(context, variable.type, qualifiers, span);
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
  qualify(context, variable, qualifiers, type, span);
  if (type.kind === TypeKind.Array && type.element.kind === TypeKind.Array)
    context.error(span, 'Vulkan has no arrays of arrays of resources');
  bindResource(context, variable, qualifiers, span);
  context.resources.push(variable);
  return variable;
}

function whyNotUniform({ storage }: Qualifiers, type: Type): string | null {
  if (storage === Storage.Buffer) return `in Vulkan, a buffer variable of ${quoted(type)} must be inside a block`;
  if (!(type.traits & Trait.Opaque)) return `in Vulkan, a uniform of ${quoted(type)} must be inside a block`;
  if (type.traits & Trait.RayState) return `${quoted(type)} cannot be uniform`;
  return innermost(type).kind === TypeKind.Struct
    ? `in Vulkan, ${quoted(type)} cannot be uniform, since a struct with a descriptor in it can only be in a heap block`
    : null;
}

/** A uniform that is not a block. */
export function declareUniform(context: Context, qualifiers: Qualifiers, declared: Type, name: Name): void {
  checkSite(context, qualifiers, Site.Resource);
  const reason = whyNotUniform(qualifiers, declared);
  if (reason) {
    context.error(name, reason);
    context.bindValue(name, new Variable(name.text, declared, StorageClass.UniformConstant, name.start).reference);
    return;
  }
  const type = formatted(context, qualifiers, declared);
  const tile = qualifiers.layoutItem('tile_attachmentqcom');
  if (tile && !isImage(innermost(type))) context.error(tile, `${quoted(type)} cannot be a tile attachment`);
  checkHandleAccess(context, qualifiers, type, name);
  checkAttachmentIndex(context, qualifiers, type, name);
  const storage = tile ? StorageClass.TileAttachmentQCOM : StorageClass.UniformConstant;
  context.bindValue(name, declareResource(context, name.text, type, storage, qualifiers, name).reference);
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
