// Structs, and the blocks that lay one out in a buffer.
import { Limit } from '../../../base/limits.js';
import type { Span } from '../../../base/source.js';
import { StorageClass } from '../../../spirv/generated/enums.js';
import { POISON } from '../../semantics/constants.js';
import { largestScalar, layoutOf, memberPacking, Packing } from '../../semantics/layout.js';
import { extract } from '../../semantics/operations.js';
import type { Variable } from '../../semantics/program.js';
import type { Expression, Known } from '../../semantics/tree.js';
import { Access, innermost, isUnsized, Member, Trait, type Type, TypeKind, VOID } from '../../semantics/types.js';
import { arrayOf, checkNesting } from './arrays.js';
import type { BlockDefaults, Context } from './context.js';
import { applyLayouts } from './layouts.js';
import { formatted } from './opaque.js';
import { qualify } from './precision.js';
import { checkSite, type Qualifiers, Site, Storage } from './qualifiers.js';
import { declareResource } from './resources.js';
import { Binding, type Name } from './scopes.js';
import { quoted } from './type-names.js';

export interface MemberDeclaration {
  readonly qualifiers: Qualifiers;
  readonly type: Type;
  readonly name: Name;
}

export interface Instance {
  readonly name: Name;
  readonly lengths: readonly (Known | null)[];
}

export interface BlockDeclaration {
  readonly qualifiers: Qualifiers;
  readonly name: Name;
  readonly members: readonly MemberDeclaration[];
  readonly instance: Instance | null;
}

const DEFAULT_ADDRESS_ALIGNMENT = 16;
const FEW_MEMBERS = 12;

function checkMemberType(context: Context, { qualifiers, type, name }: MemberDeclaration, site: Site): void {
  const isInStruct = site === Site.StructMember;
  let unfit = Trait.RayState | (isInStruct ? Trait.None : Trait.Cooperative | Trait.SubByte | Trait.OpenVector);
  if (!isInStruct && site !== Site.HeapMember) unfit |= Trait.Opaque;
  if (type === VOID || type.traits & unfit)
    context.error(name, `${quoted(type)} cannot be a member of a ${isInStruct ? 'struct' : 'block'}`);
  if (isInStruct && qualifiers.access & Access.Memory && !(type.traits & (Trait.Reference | Trait.Opaque)))
    context.error(name, `memory qualifiers do not apply to a member of ${quoted(type)}`);
  if (type.kind === TypeKind.Array && (isInStruct ? type : type.element).traits & Trait.Unsized)
    context.error(name, `the array '${name.text}' needs a length`);
}

export function defineMembers(
  context: Context,
  struct: Type,
  declarations: readonly MemberDeclaration[],
  site: Site,
  span: Span,
): void {
  if (declarations.length > Limit.StructMembers)
    context.reporter.fatal(span, `a struct can have at most ${Limit.StructMembers} members`);
  const seen = declarations.length > FEW_MEMBERS ? new Set<number>() : null;
  const isBuiltIn = struct.name.startsWith('gl_');
  const members = declarations.map((declaration, index) => {
    const { qualifiers, type, name } = declaration;
    if (!isBuiltIn) context.checkName(name);
    checkSite(context, qualifiers, site);
    const isRepeated = seen
      ? seen.size === seen.add(name.word).size
      : declarations.findIndex((other) => other.name.word === name.word) < index;
    if (isRepeated) context.error(name, `there is already a member '${name.text}'`);
    if (!isBuiltIn) checkMemberType(context, declaration, site);
    const member = new Member(name.text, formatted(context, qualifiers, type));
    member.access = qualifiers.access;
    if (!isBuiltIn) qualify(context, member, qualifiers, type, name);
    else member.decorations = qualifiers.decorations;
    return member;
  });
  checkNesting(context, struct.define(members), span);
}

export function declareStruct(
  context: Context,
  name: Name | null,
  declarations: readonly MemberDeclaration[],
  span: Span,
): Type {
  const struct = context.types.struct(name?.text ?? '');
  defineMembers(context, struct, declarations, Site.StructMember, span);
  if (name) context.bind(new Binding(name, null, struct, null));
  return struct;
}

function layoutFrom(context: Context, qualifiers: Qualifiers, defaults: BlockDefaults): BlockDefaults {
  const rules = qualifiers.layoutItem('std140', 'std430', 'scalar');
  const order = qualifiers.layoutItem('row_major', 'column_major');
  if (rules?.text === 'std430' && qualifiers.storage === Storage.Uniform && !qualifiers.layoutItem('push_constant')) {
    context.dialect.require(['GL_EXT_scalar_block_layout'], rules, "'std430' on a uniform block");
  }
  const stated = rules?.text === 'std140' ? Packing.Std140 : rules?.text === 'std430' ? Packing.Std430 : Packing.Scalar;
  return {
    packing: rules ? stated : defaults.packing,
    rowMajor: order ? order.text === 'row_major' : defaults.rowMajor,
  };
}

function defaultsFor(context: Context, qualifiers: Qualifiers): BlockDefaults {
  if (qualifiers.storage === Storage.Shared) return context.sharedDefaults;
  if (qualifiers.layoutItem('push_constant', 'shaderrecordext', 'shaderrecordnv'))
    return { packing: Packing.Std430, rowMajor: false };
  return qualifiers.storage === Storage.Uniform ? context.uniformDefaults : context.bufferDefaults;
}

/** `layout(...) uniform;` and its like. */
export function setBlockDefaults(context: Context, qualifiers: Qualifiers): void {
  checkSite(context, qualifiers, Site.BlockDefaults);
  const defaults = defaultsFor(context, qualifiers);
  Object.assign(defaults, layoutFrom(context, qualifiers, defaults));
}

/** Makes the name of a buffer reference a type, before its members are read. */
export function declareReference(context: Context, qualifiers: Qualifiers, name: Name): Type {
  const earlier = context.scopes.findHere(name.word)?.type;
  if (earlier && context.forwardReferences.has(earlier)) return earlier;
  if (qualifiers.storage !== Storage.Buffer) context.error(name, "a buffer reference must be a 'buffer' block");
  const reference = context.types.reference(context.types.struct(name.text));
  context.bind(new Binding(name, null, reference, null));
  context.forwardReferences.set(reference, name);
  context.features.deviceAddresses = true;
  return reference;
}

function checkOffsets(
  context: Context,
  block: Type,
  declarations: readonly MemberDeclaration[],
  packing: Packing,
  span: Span,
): void {
  const { offsets, size } = layoutOf(block, packing);
  if (size > Limit.BlockBytes)
    context.error(span, `the block needs ${size} bytes, but offsets end at ${Limit.BlockBytes}`);
  if (block.members.some(({ offset }) => offset >= 0)) {
    let end = 0;
    for (const index of [...offsets.keys()].sort((a, b) => offsets[a] - offsets[b])) {
      const { type, offset, name } = block.members[index];
      const layout = layoutOf(type, memberPacking(block, index, packing));
      const at = declarations[index].qualifiers.layoutItem('offset') ?? declarations[index].name;
      if (offset > 0 && offset % layout.alignment !== 0)
        context.error(at, `the offset of '${name}' must be a multiple of ${layout.alignment}`);
      else if (offsets[index] < end) context.error(at, `'${name}' overlaps another member`);
      end = type.isRuntimeSized ? Number.POSITIVE_INFINITY : offsets[index] + layout.size;
    }
  }
  // An array without a declared length may yet grow.
  for (const type of [block, ...block.members.map((member) => member.type)])
    if (type.traits & Trait.Unsized) type.layouts = null;
}

function endsInRuntimeArray(context: Context, qualifiers: Qualifiers): boolean {
  const { storage } = qualifiers;
  if (qualifiers.layoutItem('push_constant', 'shaderrecordext', 'shaderrecordnv')) return false;
  return storage === Storage.Uniform
    ? context.dialect.allows(['GL_EXT_uniform_buffer_unsized_array'])
    : storage === Storage.Buffer || storage === Storage.Heap;
}

/** Gives the members of a block, which have been defined, their places in memory. */
export function layOutBlock(
  context: Context,
  block: Type,
  { qualifiers, members, name }: BlockDeclaration,
  defaults = defaultsFor(context, qualifiers),
): void {
  const { packing, rowMajor } = layoutFrom(context, qualifiers, defaults);
  block.block = {
    packing,
    isStorage: qualifiers.storage === Storage.Buffer,
    addressAlignment: qualifiers.layoutItem('buffer_reference_align')?.value ?? DEFAULT_ADDRESS_ALIGNMENT,
  };
  block.members.forEach((member, index) => {
    const own = members[index].qualifiers;
    const order = own.layoutItem('row_major', 'column_major');
    member.access |= qualifiers.access & Access.Memory;
    member.rowMajor = order ? order.text === 'row_major' : rowMajor;
    member.offset = own.layoutItem('offset')?.value ?? -1;
    member.align = (own.layoutItem('align') ?? qualifiers.layoutItem('align'))?.value ?? 1;
    if (!isUnsized(member.type)) return;
    if (index === members.length - 1 && endsInRuntimeArray(context, qualifiers)) member.type.isRuntimeSized = true;
    else if (context.dialect.isEs) context.error(members[index].name, `the array '${member.name}' needs a length`);
  });
  if (!(block.traits & (Trait.Error | Trait.Opaque))) checkOffsets(context, block, members, packing, name);
}

export function claimBlockName(context: Context, { storage }: Qualifiers, name: Name): void {
  context.checkName(name);
  // Blocks of different interfaces may share a name. Nothing else at global scope may.
  const earlier = context.blockNames.get(name.word) ?? [];
  const clash = earlier.find((each) => each.storage === storage) ?? context.scopes.findHere(name.word);
  if (clash) context.reportClash(name, clash.name);
  context.blockNames.set(name.word, [...earlier, { name, storage }]);
}

export function typeOfBlock(context: Context, block: Type, instance: Instance | null): Type {
  return instance && instance.lengths.length > 0 ? arrayOf(context, block, instance.lengths, instance.name) : block;
}

/** Declares the instance name of a block, or else its members. */
export function bindBlock(
  context: Context,
  variable: Variable,
  { name, instance, members }: BlockDeclaration,
  isBuiltIn = false,
): void {
  const { reference, type } = variable;
  const bind = (own: Name, value: Expression): void => {
    // A clash is reported where the declaration starts.
    const clashes = context.scopes.findHere(own.word) ?? context.blockNames.get(own.word);
    const at = clashes ? { ...own, start: name.start, end: name.end } : own;
    if (isBuiltIn) context.scopes.add(new Binding(own, value, null, null));
    else context.bindValue(at, value);
  };
  if (instance) {
    bind(instance.name, innermost(type).block ? reference : POISON);
    return;
  }
  for (const member of members) {
    const index = type.memberIndex(member.name.text);
    bind(member.name, index < 0 || member.type.traits & Trait.Error ? POISON : extract(reference, index));
  }
}

function storageOfBlock(context: Context, qualifiers: Qualifiers, type: Type, name: Name): StorageClass {
  const isPushed = qualifiers.storage === Storage.Uniform && qualifiers.layoutItem('push_constant');
  const isRecord = qualifiers.storage === Storage.Buffer && qualifiers.layoutItem('shaderrecordext', 'shaderrecordnv');
  const banked = qualifiers.layoutItem('bank', 'member_offset');
  if (banked && !isPushed) context.error(banked, `'${banked.text}' needs 'push_constant'`);
  if (!isPushed && !isRecord)
    return qualifiers.storage === Storage.Buffer ? StorageClass.StorageBuffer : StorageClass.Uniform;
  if (isRecord) context.requireSingle('shader record', name);
  else if (!context.dialect.allows(['GL_NV_push_constant_bank']))
    context.requireSingle('block of push constants', name);
  if (type.kind === TypeKind.Array)
    context.error(name, `${isRecord ? 'a shader record' : 'push constants'} cannot be an array of blocks`);
  return isRecord ? StorageClass.ShaderRecordBufferKHR : StorageClass.PushConstant;
}

function checkAddressAlignment(context: Context, block: Type, qualifiers: Qualifiers): void {
  const stated = qualifiers.layoutItem('buffer_reference_align');
  if (!stated || block.traits & (Trait.Error | Trait.Opaque)) return;
  const least = largestScalar(block);
  if (stated.value < least)
    context.error(stated, `'${stated.text}' must be at least ${least}, the size of the block's largest scalar`);
}

/** Defines the struct of a `uniform` or `buffer` block. */
export function defineBuffer(context: Context, block: Type, declaration: BlockDeclaration): void {
  const { qualifiers, members, name } = declaration;
  const isStorage = qualifiers.storage === Storage.Buffer;
  checkSite(context, qualifiers, isStorage ? Site.BufferBlock : Site.UniformBlock);
  applyLayouts(context, qualifiers, isStorage ? Site.BufferBlock : Site.UniformBlock);
  defineMembers(context, block, members, isStorage ? Site.BufferMember : Site.UniformMember, name);
  layOutBlock(context, block, declaration);
  checkAddressAlignment(context, block, qualifiers);
}

/** A `uniform` or `buffer` block. `reference` is the type that `declareReference` gave, if it is a buffer reference. */
/** The type of a buffer's descriptor, which is used as the block that it points to. */
export function defineBufferType(context: Context, declaration: BlockDeclaration): Type {
  const block = context.types.struct(declaration.name.text);
  const slot = declaration.qualifiers.layoutItem('set', 'binding', 'push_constant', 'descriptor_heap');
  if (slot) context.error(slot, `a buffer type has no '${slot.text}'`);
  defineBuffer(context, block, declaration);
  block.traits = (block.traits | Trait.Opaque) & ~Trait.Unsized;
  return block;
}

export function declareBuffer(context: Context, declaration: BlockDeclaration, reference: Type | null): void {
  const { qualifiers, name, instance } = declaration;
  const block = reference?.element ?? context.types.struct(name.text);
  defineBuffer(context, block, declaration);
  if (reference) context.forwardReferences.delete(reference);
  if (reference && !instance) return;
  // What a reference points to may be laid out with other decorations than a descriptor's block.
  const own = reference ? context.types.struct(name.text).define(block.members) : block;
  own.block = block.block;
  const type = typeOfBlock(context, own, instance);
  const storage = storageOfBlock(context, qualifiers, type, name);
  const variable = declareResource(context, instance?.name.text ?? '', type, storage, qualifiers, name);
  if (storage === StorageClass.ShaderRecordBufferKHR) variable.access |= Access.ReadOnly;
  bindBlock(context, variable, declaration);
}
