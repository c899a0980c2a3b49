// Resources that are found by their place in a heap: as arrays of one kind, or as blocks of descriptors and data.

import { StorageClass } from '../../../spirv/generated/enums.js';
import { convert } from '../../semantics/convert.js';
import { Packing } from '../../semantics/layout.js';
import { Variable } from '../../semantics/program.js';
import { type Expression, isKnown, Kind } from '../../semantics/tree.js';
import { Access, ERROR, innermost, isIntegerScalar, Trait, type Type, TypeKind, U32 } from '../../semantics/types.js';
import { qualifier } from '../builtins/define.js';
import { accessOf, storageOf } from '../check/access.js';
import { type BlockDeclaration, bindBlock, defineBufferType, defineMembers, layOutBlock } from '../check/blocks.js';
import type { Context } from '../check/context.js';
import { checkSite, type LayoutItem, Site, Storage } from '../check/qualifiers.js';
import type { Family } from '../check/records.js';
import { Binding } from '../check/scopes.js';
import { quoted } from '../check/type-names.js';

const STRUCTURED = ['GL_EXT_structured_descriptor_heap'];
const HEAPS = ['GL_EXT_descriptor_heap'];

function declareBufferType(context: Context, declaration: BlockDeclaration): void {
  const { name, instance } = declaration;
  if (instance) context.error(instance.name, 'a buffer type cannot have an instance name');
  context.bind(new Binding(name, null, defineBufferType(context, declaration), null));
}

/** A descriptor that this heap cannot hold, at any depth. */
function misfitIn(type: Type, isSamplerHeap: boolean): Type | undefined {
  const inner = innermost(type);
  if (!(inner.traits & Trait.Opaque)) return undefined;
  if (inner.kind === TypeKind.Struct && !inner.block)
    return inner.members.map((member) => misfitIn(member.type, isSamplerHeap)).find(Boolean);
  return inner.kind === TypeKind.SampledImage || (inner.kind === TypeKind.Sampler) !== isSamplerHeap
    ? inner
    : undefined;
}

function isFixed(value: Expression): boolean {
  if (isKnown(value)) return true;
  if (value.kind === Kind.Index && !isFixed(value.index)) return false;
  const storage = storageOf(value);
  const isUniform = storage === StorageClass.PushConstant || storage === StorageClass.Uniform;
  return isUniform || (storage === StorageClass.StorageBuffer && (accessOf(value) & Access.ReadOnly) !== 0);
}

function offsetFrom(context: Context, item: LayoutItem | undefined): Expression | null {
  const value = item?.expression;
  if (!value || value.type === ERROR) return null;
  if (isIntegerScalar(value.type) && isFixed(value)) return convert(value, U32);
  context.error(item, "'heap_offset' must be an integer that is constant, or in memory that the shader cannot write");
  return null;
}

function declareHeapBlock(context: Context, declaration: BlockDeclaration): void {
  const { qualifiers, name, members, instance } = declaration;
  const isSamplerHeap = qualifiers.word('samplerheap') !== undefined;
  const block = context.types.struct(name.text);
  checkSite(context, qualifiers, Site.HeapBlock);
  defineMembers(context, block, members, Site.HeapMember, name);
  layOutBlock(context, block, declaration, { packing: Packing.Scalar, rowMajor: false });
  for (const [i, member] of block.members.entries()) {
    const misfit = misfitIn(member.type, isSamplerHeap);
    const size = members[i].qualifiers.layoutItem('descriptor_size');
    if (misfit)
      context.error(
        members[i].name,
        `the ${isSamplerHeap ? 'sampler' : 'resource'} heap cannot hold ${quoted(misfit)}`,
      );
    if (size && !(member.type.traits & Trait.Opaque)) context.error(size, `${quoted(member.type)} is not a descriptor`);
    member.size = size?.value ?? 0;
  }
  if (instance && instance.lengths.length > 0) context.error(instance.name, 'there are no arrays of heap blocks');
  const variable = new Variable(instance?.name.text ?? '', block, StorageClass.UniformConstant, name.start);
  variable.binding = {
    inHeap: true,
    isSamplerHeap,
    stride: 0,
    offset: offsetFrom(context, qualifiers.layoutItem('heap_offset')),
  };
  context.features.descriptorHeap = true;
  bindBlock(context, variable, declaration);
}

export function descriptorHeaps(): Family {
  return {
    title: 'Memory',
    extensions: {
      [HEAPS[0]]: {
        summary: 'arrays of buffers and tensors in the resource heap, reached through untyped pointers',
      },
      [STRUCTURED[0]]: { summary: '`resourceheap` and `samplerheap` blocks of descriptors and data', implies: HEAPS },
    },
    names: {
      pattern: /^(?:resource|sampler)heap$/,
      create() {
        const heap = qualifier({ sites: Site.HeapBlock, storage: Storage.Heap }, STRUCTURED);
        return { resourceheap: heap, samplerheap: heap };
      },
    },
    storages: { [Storage.Heap]: { declareBlock: declareHeapBlock } },
    layouts: () => ({
      descriptor_heap: { sites: Site.Block | Site.Resource, gate: HEAPS },
      descriptor_stride: { sites: Site.Block | Site.Resource, least: 1, isPowerOfTwo: true, gate: HEAPS },
      descriptor_size: { sites: Site.HeapMember, least: 1, gate: STRUCTURED },
      heap_offset: { sites: Site.HeapBlock, least: 0, takesExpression: true, gate: STRUCTURED },
      buffer_type: { sites: Site.Block, gate: STRUCTURED, declareBlock: declareBufferType },
    }),
  };
}
