// Structs, and the blocks that lay one out in a buffer.
import { Limit } from '../../base/limits.js';
import type { Span } from '../../base/source.js';
import { POISON } from '../../semantics/constants.js';
import { layoutOf, memberPacking, Packing } from '../../semantics/layout.js';
import { extract } from '../../semantics/operations.js';
import type { Known } from '../../semantics/tree.js';
import { Access, innermost, isUnsized, Member, Trait, type Type, TypeKind, VOID } from '../../semantics/types.js';
import { StorageClass } from '../../spirv/generated/enums.js';
import { arrayOf, checkNesting } from './arrays.js';
import type { BlockDefaults, Context } from './context.js';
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

const DEFAULT_ADDRESS_ALIGNMENT = 16;
const FEW_MEMBERS = 12;

function defineMembers(
  context: Context,
  struct: Type,
  declarations: readonly MemberDeclaration[],
  site: Site,
  span: Span,
): void {
  if (declarations.length > Limit.StructMembers)
    context.reporter.fatal(span, `a struct can have at most ${Limit.StructMembers} members`);
  const seen = declarations.length > FEW_MEMBERS ? new Set<number>() : null;
  const members = declarations.map(({ qualifiers, type, name }, index) => {
    context.checkName(name);
    checkSite(context, qualifiers, site);
    const isRepeated = seen
      ? seen.size === seen.add(name.word).size
      : declarations.findIndex((other) => other.name.word === name.word) < index;
    if (isRepeated) context.error(name, `there is already a member '${name.text}'`);
    const unfit = site === Site.StructMember ? Trait.Opaque : Trait.Opaque | Trait.Cooperative | Trait.SubByte;
    if (type === VOID || type.traits & unfit)
      context.error(name, `${quoted(type)} cannot be a member of a ${site === Site.StructMember ? 'struct' : 'block'}`);
    if (type.kind === TypeKind.Array && (site === Site.StructMember ? type : type.element).traits & Trait.Unsized) {
      context.error(name, `the array '${name.text}' needs a length`);
    }
    const member = new Member(name.text, type);
    member.access = qualifiers.access;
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

/** `layout(...) uniform;` or `layout(...) buffer;` */
export function setBlockDefaults(context: Context, qualifiers: Qualifiers): void {
  checkSite(context, qualifiers, Site.BlockDefaults);
  const defaults = qualifiers.storage === Storage.Uniform ? context.uniformDefaults : context.bufferDefaults;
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

function defineBlock(
  context: Context,
  block: Type,
  qualifiers: Qualifiers,
  declarations: readonly MemberDeclaration[],
  name: Name,
): void {
  const isStorage = qualifiers.storage === Storage.Buffer;
  const isPushed = qualifiers.layoutItem('push_constant') !== undefined;
  const defaults = isStorage
    ? context.bufferDefaults
    : isPushed
      ? { packing: Packing.Std430, rowMajor: false }
      : context.uniformDefaults;
  const { packing, rowMajor } = layoutFrom(context, qualifiers, defaults);
  defineMembers(context, block, declarations, isStorage ? Site.BufferMember : Site.UniformMember, name);
  block.block = {
    packing,
    isStorage,
    addressAlignment: qualifiers.layoutItem('buffer_reference_align')?.value ?? DEFAULT_ADDRESS_ALIGNMENT,
  };
  block.members.forEach((member, index) => {
    const own = declarations[index].qualifiers;
    const order = own.layoutItem('row_major', 'column_major');
    member.access |= qualifiers.access & Access.Memory;
    member.rowMajor = order ? order.text === 'row_major' : rowMajor;
    member.offset = own.layoutItem('offset')?.value ?? -1;
    member.align = (own.layoutItem('align') ?? qualifiers.layoutItem('align'))?.value ?? 1;
    if (isStorage && index === declarations.length - 1 && isUnsized(member.type)) member.type.isRuntimeSized = true;
  });
  if (!(block.traits & Trait.Error)) checkOffsets(context, block, declarations, packing, name);
}

function claimBlockName(context: Context, qualifiers: Qualifiers, name: Name): void {
  context.checkName(name);
  // A uniform and a buffer block may share a name. Nothing else at global scope may.
  const earlier = context.blockNames.get(name.word);
  const clash = earlier?.storage === qualifiers.storage ? earlier.name : context.scopes.findHere(name.word)?.name;
  if (clash) context.reportClash(name, clash);
  context.blockNames.set(name.word, { name, storage: qualifiers.storage });
}

function storageOfBlock(context: Context, qualifiers: Qualifiers, type: Type, name: Name): StorageClass {
  if (qualifiers.storage === Storage.Buffer) return StorageClass.StorageBuffer;
  if (!qualifiers.layoutItem('push_constant')) return StorageClass.Uniform;
  if (context.pushConstants)
    context.error(name, 'a shader can have only one block of push constants', [
      { message: 'the first is here', span: context.pushConstants },
    ]);
  if (type.kind === TypeKind.Array) context.error(name, 'push constants cannot be an array of blocks');
  context.pushConstants = name;
  return StorageClass.PushConstant;
}

/** `reference` is the type that `declareReference` gave, if the block is a buffer reference. */
export function declareBlock(
  context: Context,
  qualifiers: Qualifiers,
  name: Name,
  declarations: readonly MemberDeclaration[],
  instance: Instance | null,
  reference: Type | null,
): void {
  checkSite(context, qualifiers, qualifiers.storage === Storage.Buffer ? Site.BufferBlock : Site.UniformBlock);
  const block = reference?.element ?? context.types.struct(name.text);
  defineBlock(context, block, qualifiers, declarations, name);
  if (reference) context.forwardReferences.delete(reference);
  else claimBlockName(context, qualifiers, name);
  if (reference && !instance) return;
  const type =
    instance && instance.lengths.length > 0 ? arrayOf(context, block, instance.lengths, instance.name) : block;
  const variable = declareResource(
    context,
    instance?.name.text ?? '',
    type,
    storageOfBlock(context, qualifiers, type, name),
    qualifiers,
    name,
  );
  if (instance) context.bindValue(instance.name, innermost(type) === block ? variable.reference : POISON);
  else
    for (const [i, each] of declarations.entries())
      context.bindValue(each.name, each.type.traits & Trait.Error ? POISON : extract(variable.reference, i));
}
