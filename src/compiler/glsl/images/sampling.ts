// `texture` and its many relatives. Each word of a name adds parameters, always in one order.

import { Capability, Dim, ImageOperands, Op } from '../../../spirv/generated/enums.js';
import { componentsOf, filled } from '../../semantics/constants.js';
import { convert } from '../../semantics/convert.js';
import type { ImageShape } from '../../semantics/handles.js';
import { extract, swizzle } from '../../semantics/operations.js';
import { type Expression, isKnown, Kind, type Needs, once } from '../../semantics/tree.js';
import { F16, F32, I32, reshaped, type Type, vectorOf } from '../../semantics/types.js';
import type { Names } from '../builtins/define.js';
import { SHADER_5_OR_ES } from '../builtins/versions.js';
import type { BuiltinCall } from '../check/builtin-call.js';
import type { Gate } from '../check/records.js';
import { noteTangle } from '../check/tangles.js';
import { quoted } from '../check/type-names.js';
import { SHADER_5 } from '../check/versions.js';
import { hasZeroDerivatives } from '../pipeline/derivatives.js';
import {
  axesOf,
  canBeSparse,
  type Form,
  hasLevels,
  imageFunction,
  Optionals,
  readTexels,
  SPARSE,
  slot,
  withOptional,
} from './define.js';

export const CLAMP = ['GL_ARB_sparse_texture_clamp'];
export const GATHER_LOD = ['GL_AMD_texture_gather_bias_lod'];
export const SHADOW_LOD = ['GL_EXT_texture_shadow_lod'];
export const VARIABLE_OFFSETS = ['GL_EXT_texture_offset_non_const'];
export const GATHER = ['GL_ARB_texture_gather', ...SHADER_5];

/** What the words of a function's name ask for. */
type Variant = Readonly<
  Record<'sparse' | 'proj' | 'gather' | 'lod' | 'grad' | 'offset' | 'offsets' | 'clamp', boolean>
>;

function variantOf(name: string): Variant {
  const words = name.split(/(?=[A-Z])/);
  const has = (word: string): boolean => words.includes(word);
  return {
    sparse: has('sparse'),
    proj: has('Proj'),
    gather: has('Gather'),
    lod: has('Lod'),
    grad: has('Grad'),
    offset: has('Offset'),
    offsets: has('Offsets'),
    clamp: has('Clamp'),
  };
}

/** The shadow samplers that the core language gives no bias or level. */
const lacksShadowLod = ({ isDepth, dim, isArrayed }: ImageShape, isExplicit: boolean): boolean =>
  isDepth && ((isArrayed && dim !== Dim._1D) || (isExplicit && dim === Dim.Cube));

function applies(variant: Variant, shape: ImageShape): boolean {
  const { dim, isArrayed, isMultisampled, isDepth } = shape;
  if (isMultisampled || dim === Dim.Buffer || (variant.sparse && !canBeSparse(shape))) return false;
  if (dim === Dim.Cube && (variant.proj || variant.offset || variant.offsets)) return false;
  if (variant.gather && (dim === Dim._1D || dim === Dim._3D || (variant.lod && isDepth))) return false;
  if (variant.lod && (!hasLevels(shape) || (variant.sparse && lacksShadowLod(shape, true)))) return false;
  return !(variant.proj && isArrayed);
}

/** The lengths that the coordinate can have, and whether it ends with the depth to compare with. */
function coordinatesOf(variant: Variant, shape: ImageShape, scalar: Type): [lengths: number[], holdsDepth: boolean] {
  const plain = axesOf(shape) + Number(shape.isArrayed);
  if (!shape.isDepth || variant.gather) return [variant.proj ? [...new Set([plain + 1, 4])] : [plain], false];
  const length = variant.proj ? 4 : Math.max(plain + 1, 3);
  // A depth is never 16 bits wide, and a vector has room for only four numbers.
  return scalar === F16 || length > 4 ? [[length - 1], false] : [[length], true];
}

function formsOf(variant: Variant, shape: ImageShape, scalar: Type): Form[] {
  const { channel, isDepth } = shape;
  const { sparse, gather, lod, grad } = variant;
  const texel = isDepth && !gather ? channel : vectorOf(channel, 4);
  const gradient = vectorOf(scalar, axesOf(shape));
  const isPlain = !sparse && !variant.clamp;
  const takesBias = !lod && !grad && hasLevels(shape) && (gather ? !isDepth : isPlain || !lacksShadowLod(shape, false));
  const [lengths, holdsDepth] = coordinatesOf(variant, shape, scalar);
  return lengths.flatMap((length) =>
    withOptional(
      [
        sparse ? I32 : texel,
        slot('coordinate', vectorOf(scalar, length)),
        isDepth && !holdsDepth && slot('depth', F32),
        lod && slot('lod', scalar),
        grad && slot('dx', gradient),
        grad && slot('dy', gradient),
        variant.offset && slot('offset', vectorOf(I32, axesOf(shape))),
        variant.offsets && slot('offsets', 'array', 'const'),
        variant.clamp && slot('clamp', scalar),
        sparse && slot('texel', texel, 'out'),
      ],
      gather && !isDepth && slot('component', I32, 'const'),
      takesBias && slot('bias', scalar),
    ),
  );
}

/** `gl_MinProgramTexelOffset` and `gl_MaxProgramTexelOffset`. */
const [LEAST_OFFSET, MOST_OFFSET] = [-8, 7];

/** Adds the `offset` argument, if the call has one. `gate` is for one that is not a constant. */
export function addOffset(
  call: BuiltinCall,
  optionals: Optionals,
  isGather: boolean,
  gate: Gate = isGather ? SHADER_5 : VARIABLE_OFFSETS,
): void {
  const index = call.indexOf('offset');
  if (index < 0) return;
  const offset = call.args[index];
  if (!isKnown(offset)) {
    call.require(gate, 'an offset that is not a constant');
  } else if (!isGather && offset.kind === Kind.Constant) {
    if (componentsOf(offset).some((each) => each < LEAST_OFFSET || each > MOST_OFFSET))
      call.fail(index, `a texel offset must be from ${LEAST_OFFSET} to ${MOST_OFFSET}`);
  }
  optionals.add(isKnown(offset) ? ImageOperands.ConstOffset : ImageOperands.Offset, offset);
}

/** Which of a texel's components a gather takes. */
export function componentOf(call: BuiltinCall): Expression {
  const index = call.indexOf('component');
  const value = call.constant(index) ?? 0;
  if (value < 0 || value > 3) return call.fail(index, 'the component must be 0, 1, 2 or 3');
  return call.args[index] ?? filled(I32, 0);
}

export function requireDerivatives(call: BuiltinCall, what: string): void {
  if (!call.context.hasDerivatives)
    call.fail(-1, `${what} needs derivatives, which only fragment shaders and those with a derivative group have`);
}

/** Devices take coordinates and levels as 32-bit floats, to which narrower ones convert exactly. */
export function floatArgument(call: BuiltinCall, role: string): Expression | undefined {
  const value = call.named(role);
  return value && convert(value, reshaped(value.type, F32));
}

function checkAvailability(call: BuiltinCall, variant: Variant, shape: ImageShape): void {
  const hasBias = call.indexOf('bias') >= 0;
  if (hasBias && (variant.gather || !hasZeroDerivatives(call.context))) requireDerivatives(call, 'a bias');
  if (!variant.gather) {
    const isMissingFromEs = variant.offset && !variant.grad && call.context.dialect.isEs;
    if ((hasBias || variant.lod || isMissingFromEs) && lacksShadowLod(shape, variant.lod))
      call.require(SHADOW_LOD, `this form of '${call.name}' on ${quoted(call.args[0].type)}`);
    return;
  }
  const isBasic = !shape.isDepth && call.indexOf('component') < 0 && !variant.offsets;
  call.require(isBasic ? GATHER : variant.offsets ? SHADER_5 : SHADER_5_OR_ES);
  if (hasBias) call.require(GATHER_LOD, 'a gather with a bias');
}

function optionalsOf(call: BuiltinCall, variant: Variant, lod: Expression | undefined): Expression[] {
  // Derivatives of zero give the first level whatever the bias, and a clamp then names the level.
  const clamp = floatArgument(call, 'clamp');
  const optionals = new Optionals(call)
    .add(ImageOperands.Bias, lod ? undefined : floatArgument(call, 'bias'))
    .add(ImageOperands.Lod, lod && (clamp ?? lod))
    .add(ImageOperands.Grad, floatArgument(call, 'dx'), floatArgument(call, 'dy'));
  addOffset(call, optionals, variant.gather);
  const offsets = call.named('offsets');
  if (offsets && (offsets.type.element !== vectorOf(I32, 2) || offsets.type.length !== 4))
    call.fail(call.indexOf('offsets'), `the offsets must be 'ivec2[4]', not ${quoted(offsets.type)}`);
  return optionals
    .add(ImageOperands.ConstOffsets, offsets)
    .add(ImageOperands.MinLod, lod ? undefined : clamp)
    .list();
}

function gather(call: BuiltinCall, variant: Variant, shape: ImageShape, coordinate: Expression): Expression {
  const lod = floatArgument(call, 'lod');
  const needs: Needs | null = lod || call.named('bias') ? { capabilities: [Capability.ImageGatherBiasLodAMD] } : null;
  return readTexels(
    call,
    shape.isDepth ? [Op.ImageDrefGather, Op.ImageSparseDrefGather] : [Op.ImageGather, Op.ImageSparseGather],
    [call.args[0], coordinate, call.named('depth') ?? componentOf(call), ...optionalsOf(call, variant, lod)],
    needs,
  );
}

/** Each with its sparse form. The index has a bit for an explicit level, one for a depth and one for a projection. */
const SAMPLING: readonly (readonly Op[])[] = [
  [Op.ImageSampleImplicitLod, Op.ImageSparseSampleImplicitLod],
  [Op.ImageSampleExplicitLod, Op.ImageSparseSampleExplicitLod],
  [Op.ImageSampleDrefImplicitLod, Op.ImageSparseSampleDrefImplicitLod],
  [Op.ImageSampleDrefExplicitLod, Op.ImageSparseSampleDrefExplicitLod],
  [Op.ImageSampleProjImplicitLod],
  [Op.ImageSampleProjExplicitLod],
  [Op.ImageSampleProjDrefImplicitLod],
  [Op.ImageSampleProjDrefExplicitLod],
];

/** Without derivatives, the level is the first. */
export function firstLevel(call: BuiltinCall): Expression {
  call.context.atLink(() => {
    if (call.context.hasDerivatives)
      call.fail(-1, `the derivative group must be declared before '${call.name}' is called`);
  });
  return filled(F32, 0);
}

function sample(call: BuiltinCall, variant: Variant, shape: ImageShape, given: Expression): Expression {
  const { length } = given.type;
  const axes = axesOf(shape);
  // SPIR-V wants the divisor straight after the coordinates.
  const coordinate = variant.proj && length > axes + 1 ? swizzle(given, [...[0, 1].slice(0, axes), length - 1]) : given;
  const depth = shape.isDepth ? [call.named('depth') ?? extract(given, variant.proj ? 2 : length - 1)] : [];
  if (variant.clamp && !variant.grad && !hasZeroDerivatives(call.context)) requireDerivatives(call, `'${call.name}'`);
  const lod =
    floatArgument(call, 'lod') ?? (variant.grad || call.context.hasDerivatives ? undefined : firstLevel(call));
  if (!lod && !variant.grad) noteTangle(call.context, call.span, `'${call.name}'`);
  const opcodes = SAMPLING[Number(variant.grad || lod !== undefined) + 2 * depth.length + 4 * Number(variant.proj)];
  return readTexels(call, opcodes, [call.args[0], coordinate, ...depth, ...optionalsOf(call, variant, lod)]);
}

const LEVELS = ['', 'Offset', 'Lod', 'LodOffset', 'Grad', 'GradOffset'];
const GATHERS = ['Gather', 'GatherOffset', 'GatherOffsets'];

export function samplingFunctions(): Names {
  const names: Names = {};
  const add = (name: string, gate: Gate): void => {
    const variant = variantOf(name);
    names[name] = imageFunction(
      (shape, isCombined) =>
        isCombined && applies(variant, shape)
          ? (shape.channel === F16 ? [F32, F16] : [F32]).flatMap((scalar) => formsOf(variant, shape, scalar))
          : [],
      (call, shape) => {
        checkAvailability(call, variant, shape);
        const coordinate = once(floatArgument(call, 'coordinate') as Expression);
        return (variant.gather ? gather : sample)(call, variant, shape, coordinate);
      },
      gate,
    );
  };
  for (const words of [...LEVELS, ...GATHERS]) {
    add(`texture${words}`, null);
    add(`sparseTexture${words}ARB`, SPARSE);
  }
  for (const words of LEVELS) add(`textureProj${words}`, null);
  for (const start of ['texture', 'sparseTexture']) {
    for (const words of LEVELS) if (!words.includes('Lod')) add(`${start}${words}ClampARB`, CLAMP);
    for (const words of GATHERS) add(`${start}${words.replace('Gather', 'GatherLod')}AMD`, GATHER_LOD);
  }
  return names;
}
