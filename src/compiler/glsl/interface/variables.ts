// The inputs and outputs that a shader declares, as variables or as blocks.

import type { Span } from '../../../base/source.js';
import { Decoration, StorageClass } from '../../../spirv/generated/enums.js';
import { Packing } from '../../semantics/layout.js';
import { addDecoration, hasDecoration, Variable } from '../../semantics/program.js';
import {
  Access,
  holds,
  innermost,
  isInteger,
  isUnsized,
  type Member,
  Trait,
  type Type,
  TypeKind,
} from '../../semantics/types.js';
import {
  type BlockDeclaration,
  bindBlock,
  defineMembers,
  layOutBlock,
  type MemberDeclaration,
  typeOfBlock,
} from '../check/blocks.js';
import type { Context } from '../check/context.js';
import type { StorageRules } from '../check/hooks.js';
import { applyLayouts } from '../check/layouts.js';
import { qualify } from '../check/precision.js';
import { checkSite, copyDecorations, type Qualifiers, Site, Storage } from '../check/qualifiers.js';
import { checkInvariant, makeInvariant } from '../check/redeclarations.js';
import type { Name } from '../check/scopes.js';
import { Stages } from '../check/stages.js';
import { quoted } from '../check/type-names.js';
import { type Availability, requireVersion } from '../check/versions.js';
import { ArrayedIo, arrayedLengthOf, isAll, whyNotOutput, withViews } from './arrayed.js';
import { Feedback } from './feedback.js';
import { Locations } from './locations.js';

export const IO_BLOCKS = ['GL_EXT_shader_io_blocks', 'GL_OES_shader_io_blocks'];
const WITH_IO = Stages.VertexProcessing | Stages.Fragment | Stages.Task | Stages.Mesh;
const UNFIT =
  Trait.Bool | Trait.Opaque | Trait.Cooperative | Trait.MlFloat | Trait.Reference | Trait.LongVector | Trait.OpenVector;
const UNINTERPOLATED = [Decoration.Flat, Decoration.PerVertexKHR, Decoration.ExplicitInterpAMD, Decoration.BuiltIn];
/** What is said of a block is said of each member. */
const INHERITED: readonly unknown[] = [Decoration.PerPrimitiveEXT, Decoration.PerViewNV, Decoration.PerTaskNV];

export const storageOfIo = ({ storage }: Qualifiers): StorageClass =>
  storage === Storage.In ? StorageClass.Input : StorageClass.Output;

const isExact = (type: Type): boolean => type.kind <= TypeKind.Matrix && (isInteger(type) || type.format.width === 64);

function whyNotInEs(type: Type, isVertexInput: boolean): string | null {
  const inner = innermost(type);
  if (type.kind === TypeKind.Array && (isVertexInput || type.element.kind === TypeKind.Array))
    return 'this kind of array';
  if (inner.kind !== TypeKind.Struct) return null;
  if (inner !== type) return 'an array of structs';
  return inner.depth > 1 && inner.members.some((member) => member.type.kind >= TypeKind.Array)
    ? 'a struct with an array or a struct in it'
    : null;
}

/** `type` is that of one vertex, and `owner` the variable or the member that has it. */
function checkIoType(context: Context, variable: Variable, owner: Variable | Member, type: Type, span: Span): void {
  const { stage, dialect } = context;
  const isInput = variable.storage === StorageClass.Input;
  const what = `${isInput ? 'an input' : 'an output'} of ${stage.noun}`;
  const isAtEnd = stage.bit === (isInput ? Stages.Vertex : Stages.Fragment);
  const inner = innermost(type);
  const isUnfitAtEnd =
    inner.kind === TypeKind.Struct || (!isInput && (inner.kind === TypeKind.Matrix || inner.format.width === 64));
  const isBuiltIn = hasDecoration(owner, Decoration.BuiltIn);
  if ((type.traits & UNFIT && !isBuiltIn) || (isAtEnd && isUnfitAtEnd)) {
    context.error(span, `${what} cannot be ${quoted(type)}`);
  } else if (
    type.kind === TypeKind.Array &&
    type.element.traits & Trait.SpecSized &&
    type.element.kind === TypeKind.Array
  ) {
    context.error(span, `only the first length of ${what} can be a specialisation constant`);
  } else if (stage.bit === Stages.Fragment && isInput && holds(type, isExact)) {
    if (!UNINTERPOLATED.some((kind) => hasDecoration(owner, kind) || hasDecoration(variable, kind)))
      context.error(span, `${quoted(type)} cannot be interpolated, so '${owner.name}' must be 'flat'`);
  }
  const isLimited = dialect.isEs && owner === variable && stage.bit & (Stages.Vertex | Stages.Fragment);
  const reason = isLimited ? whyNotInEs(type, isAtEnd && isInput) : null;
  if (reason) context.error(span, `in GLSL ES, ${what} cannot be ${reason}`);
}

function locationVersions({ stage }: Context, site: Site): Availability {
  const isAtEnd =
    (site === Site.Input && stage.bit === Stages.Vertex) || (site === Site.Output && stage.bit === Stages.Fragment);
  if (isAtEnd)
    return { desktop: 330, es: 310, gate: ['GL_ARB_explicit_attrib_location', 'GL_ARB_separate_shader_objects'] };
  if (site & Site.Io) return { desktop: 410, es: 310, gate: ['GL_ARB_separate_shader_objects'] };
  return { desktop: 440, es: 310, gate: ['GL_ARB_enhanced_layouts'] };
}

/**
 * Checks the qualifiers of an input or an output, or of a member of one. `builtIn` is its name if it is a built-in
 * variable.
 */
export function checkIoSite(context: Context, qualifiers: Qualifiers, site: Site, builtIn = ''): void {
  checkSite(context, qualifiers, site);
  for (const item of qualifiers.layout)
    if (item.rule.builtIn && item.rule.builtIn !== builtIn)
      context.error(item, `'${item.text}' is only for ${item.rule.builtIn}`);
  const location = qualifiers.layoutItem('location');
  if (location) requireVersion(context, locationVersions(context, site), location, "'location' here");
  const interpolation = qualifiers.word('patch') && qualifiers.wordIn('interpolation');
  if (interpolation) context.error(interpolation, "what belongs to a whole 'patch' is not interpolated");
  const invariant = qualifiers.word('invariant');
  if (invariant && site & Site.AnyInput) checkInvariant(context, StorageClass.Input, invariant);
  applyLayouts(context, qualifiers, site);
}

/** Whether the stage has inputs, or outputs. Task and mesh shaders share memory in their place. */
function requireIo(context: Context, qualifiers: Qualifiers, name: Name): boolean {
  const { stage } = context;
  const isInput = qualifiers.storage === Storage.In;
  const isForTasks = stage.bit === (isInput ? Stages.Mesh : Stages.Task);
  const isAllowed = isForTasks ? qualifiers.word('taskNV') : stage.bit & WITH_IO & ~Stages.Task;
  if (isAllowed) return true;
  // Other compilers let this pass, though nothing is connected to it.
  const isTolerated = (stage.bit & Stages.RayTracing) !== 0;
  context.reporter[isTolerated ? 'warning' : 'error'](
    name,
    `${stage.noun} has no ${isInput ? 'inputs' : 'outputs'} of its own`,
  );
  return isTolerated;
}

/** Returns the type of one vertex. */
function sizeIo(context: Context, variable: Variable, span: Span): Type {
  const arrayedLength = arrayedLengthOf(context, variable);
  const mayBeSingle = variable.type.kind !== TypeKind.Array && hasDecoration(variable, Decoration.PassthroughNV);
  if (!arrayedLength || mayBeSingle) return variable.type;
  context.stateOf(ArrayedIo).add(variable, arrayedLength, span);
  return variable.type.kind === TypeKind.Array ? variable.type.element : variable.type;
}

/** What every input and output goes through, built in or not. Returns the type of one vertex. */
export function addIo(
  context: Context,
  variable: Variable,
  qualifiers: Qualifiers,
  members: readonly MemberDeclaration[],
  span: Span,
): Type {
  const type = sizeIo(context, variable, span);
  if (variable.storage === StorageClass.Output) {
    if (context.dialect.isAllInvariant)
      for (const each of members.length > 0 ? innermost(type).members : [variable]) makeInvariant(each);
    if (context.stage.bit & Stages.VertexProcessing) context.stateOf(Feedback).add(variable, qualifiers, members);
  }
  // The neighbouring stage may count on it, whether or not this one uses it.
  context.keptVariables.push(variable);
  return type;
}

function withInnerViews(context: Context, type: Type, span: Span): Type {
  if (type.kind !== TypeKind.Array) return type;
  const element = withViews(context, type.element, span);
  return isUnsized(type) ? context.types.unsizedArray(element) : context.types.array(element, type.parameters[0]);
}

function declareIo(context: Context, qualifiers: Qualifiers, declared: Type, name: Name): void {
  const type = qualifiers.word('perviewNV') ? withInnerViews(context, declared, name) : declared;
  const variable = new Variable(name.text, type, storageOfIo(qualifiers), name.start);
  if (requireIo(context, qualifiers, name)) {
    checkIoSite(context, qualifiers, qualifiers.storage === Storage.In ? Site.Input : Site.Output);
    variable.access = qualifiers.access;
    qualify(context, variable, qualifiers, type, name);
    const single = addIo(context, variable, qualifiers, [], name);
    if (
      single.kind === TypeKind.Array &&
      (context.dialect.isEs || single !== variable.type ? single : single.element).traits & Trait.Unsized
    )
      context.error(name, `the array '${name.text}' needs a length`);
    checkIoType(context, variable, variable, single, name);
    context.stateOf(Locations).add(variable, single, qualifiers, [], name);
  }
  context.bindValue(name, variable.reference);
}

/** The struct of an input or an output block. Returns the declarations, with their lengths filled in. */
export function defineIoBlock(
  context: Context,
  block: Type,
  { qualifiers, name, members }: BlockDeclaration,
): MemberDeclaration[] {
  const isInput = qualifiers.storage === Storage.In;
  const declarations = members.map((member) =>
    qualifiers.word('perviewNV') || member.qualifiers.word('perviewNV')
      ? { ...member, type: withViews(context, member.type, member.name) }
      : member,
  );
  checkIoSite(context, qualifiers, isInput ? Site.InputBlock : Site.OutputBlock);
  defineMembers(context, block, declarations, isInput ? Site.InputMember : Site.OutputMember, name);
  block.block = { packing: Packing.None, isStorage: false, addressAlignment: 0 };
  const inherited = qualifiers.decorations?.filter(([kind]) => INHERITED.includes(kind)) ?? [];
  block.members.forEach((member, i) => {
    member.access |= qualifiers.access & Access.Precise;
    applyLayouts(context, declarations[i].qualifiers, isInput ? Site.InputMember : Site.OutputMember);
    for (const [kind] of inherited) if (!hasDecoration(member, kind as Decoration)) addDecoration(member, kind);
  });
  return declarations;
}

export function ioBlockVariable(context: Context, block: Type, declaration: BlockDeclaration): Variable {
  const { qualifiers, instance, name } = declaration;
  const variable = new Variable(
    instance?.name.text ?? '',
    typeOfBlock(context, block, instance),
    storageOfIo(qualifiers),
    name.start,
  );
  copyDecorations(qualifiers, variable);
  variable.decorations &&= variable.decorations.filter(([kind]) => !INHERITED.includes(kind));
  return variable;
}

function checkIoBlock(context: Context, { qualifiers, name, members }: BlockDeclaration): void {
  const { stage, dialect } = context;
  const isInput = qualifiers.storage === Storage.In;
  if (stage.bit === (isInput ? Stages.Vertex : Stages.Fragment))
    context.error(name, `${stage.noun} cannot have ${isInput ? 'an input' : 'an output'} block`);
  else if (dialect.isEs && !(stage.bit & Stages.Workgroup))
    dialect.require(IO_BLOCKS, name, 'an input or output block');
  else if (dialect.version < 150) dialect.require(['GL_ARB_separate_shader_objects'], name, 'an input or output block');
  if (qualifiers.word('taskNV')) return;
  for (const own of [qualifiers, ...members.map((member) => member.qualifiers)]) {
    const item = own.layoutItem('std140', 'std430', 'scalar', 'row_major', 'column_major', 'offset');
    if (item) context.error(item, `'${item.text}' does not apply to inputs and outputs`);
  }
}

function declareIoBlock(context: Context, declaration: BlockDeclaration): void {
  const { qualifiers, name } = declaration;
  const block = context.types.struct(name.text);
  const members = defineIoBlock(context, block, declaration);
  const variable = ioBlockVariable(context, block, declaration);
  if (requireIo(context, qualifiers, name) && !(variable.type.traits & Trait.Error)) {
    checkIoBlock(context, declaration);
    const single = addIo(context, variable, qualifiers, members, name);
    if (isAll(variable, Decoration.PerTaskNV)) {
      context.requireSingle("'taskNV' block", name);
      layOutBlock(context, block, declaration, { packing: Packing.Std430, rowMajor: false });
    } else {
      for (const [i, member] of block.members.entries())
        checkIoType(context, variable, member, member.type, members[i].name);
    }
    context.stateOf(Locations).add(variable, single, qualifiers, members, name);
  }
  bindBlock(context, variable, declaration);
}

function settleLengths(context: Context, span: Span): void {
  if (context.stage.bit !== Stages.Compute) context.stateOf(ArrayedIo).update(span);
}

export const INPUTS: StorageRules = {
  declareVariable: declareIo,
  declareBlock: declareIoBlock,
  afterLayout: settleLengths,
};

export const OUTPUTS: StorageRules = {
  declareVariable: declareIo,
  declareBlock: declareIoBlock,
  afterLayout(context, span, qualifiers) {
    context.stateOf(Feedback).setDefaults(qualifiers);
    settleLengths(context, span);
  },
  whyNotWritable: whyNotOutput,
};
