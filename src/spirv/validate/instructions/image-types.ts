// Image types, and instructions on an image that touch no texel.

import { Capability, Decoration, Dim, ImageFormat, Op, OperandKind, StorageClass } from '../../generated/enums.js';
import { enumerantName } from '../../grammar-names.js';
import { range } from '../../rule-table.js';
import { Version } from '../../target.js';
import { Holds, Kind, NO_TYPE, type Type } from '../../types.js';
import { declared } from '../queries.js';
import {
  BOOL,
  FLOATS,
  INT,
  INT32,
  INTS,
  NUMBERS,
  ofOpcode,
  POINTER,
  signature,
  TYPED_POINTER,
  UNTYPED_POINTER,
  vector,
} from '../shapes.js';
import type { RuleTable, Validator } from '../validator.js';
import { demandDerivatives } from './graphics.js';

export const IMAGE = ofOpcode('an image', Op.TypeImage);
export const SAMPLED_IMAGE = ofOpcode('a sampled image', Op.TypeSampledImage);
const SAMPLER = ofOpcode('a sampler', Op.TypeSampler);

/** The operands of an `OpTypeImage`. */
export interface Image {
  readonly texel: Type;
  readonly dim: Dim;
  readonly isArrayed: boolean;
  readonly isMultisampled: boolean;
  /** 1 for use with a sampler, 2 for storage, 0 if that is not known. */
  readonly sampled: number;
  readonly format: ImageFormat;
  /** How many coordinates select a texel in one layer. */
  readonly axes: number;
}

export function imageOf(type: Type): Image {
  const { element, instruction } = type.opcode === Op.TypeSampledImage ? type.element : type;
  const [, dim, , arrayed, multisampled, sampled, format] = instruction.operands;
  const axes = dim === Dim._1D || dim === Dim.Buffer ? 1 : dim === Dim._3D || dim === Dim.Cube ? 3 : 2;
  return { texel: element, dim, isArrayed: arrayed === 1, isMultisampled: multisampled === 1, sampled, format, axes };
}

export const hasLevels = ({ dim }: Image): boolean => dim <= Dim.Cube;

function checkVulkanFormat(v: Validator, { texel, format }: Image): void {
  const name = enumerantName(OperandKind.ImageFormat, format);
  const kind = name.endsWith('i') ? Kind.Int : Kind.Float;
  const isWide = format === ImageFormat.R64i || format === ImageFormat.R64ui;
  if (format !== ImageFormat.Unknown && (texel.kind !== kind || (texel.width === 64) !== isWide))
    v.reject(0, `does not fit the format ${name}`);
}

function checkImageType(v: Validator): void {
  const texel = v.typeOperand(0);
  const image = imageOf(declared(v));
  const { dim, sampled, format } = image;
  if (texel.opcode !== Op.TypeVoid && !(texel.isScalar && texel.kind & Kind.Number))
    v.reject(0, 'must be a scalar number or void');
  if (texel.kind === Kind.Int && texel.width === 64) v.need(Capability.Int64ImageEXT, 'an image of 64-bit integers');
  for (const [i, name, most] of [
    [2, 'Depth', 2],
    [3, 'Arrayed', 1],
    [4, 'MS', 1],
    [5, 'Sampled', 2],
  ] as const) {
    if (v.operands[i] > most) v.fail(`${name} must be at most ${most}, not ${v.operands[i]}`);
  }
  const isAttachment = dim === Dim.SubpassData || dim === Dim.TileImageDataEXT;
  if (isAttachment && (sampled !== 2 || format !== ImageFormat.Unknown))
    v.fail('an attachment must have Sampled 2 and the format Unknown');
  if (isAttachment && image.isArrayed && (v.isVulkan || dim === Dim.TileImageDataEXT))
    v.fail('an attachment cannot be arrayed');
  if (!isAttachment && image.isMultisampled && sampled === 2)
    v.need(Capability.StorageImageMultisample, 'a multisampled storage image');
  if (!v.isVulkan) return;
  if (texel.width !== 32 && !(texel.kind === Kind.Int && texel.width === 64))
    v.reject(0, 'must be a 32-bit number or a 64-bit integer');
  if (sampled === 0) v.fail('Sampled must be 1 or 2');
  if (dim === Dim.Rect) v.fail('Vulkan does not have the dimension Rect');
  checkVulkanFormat(v, image);
}

function checkSampledImageType(v: Validator): void {
  const type = v.typeOperand(0);
  if (type.opcode !== Op.TypeImage) v.reject(0, 'is not an image type');
  const { sampled, dim } = imageOf(type);
  if (sampled === 2) v.reject(0, 'is a storage image, which cannot be sampled');
  if (dim === Dim.Buffer && v.version >= Version.V1_6)
    v.reject(0, 'is a buffer, which cannot be sampled from SPIR-V 1.6');
}

function checkSampledImage(v: Validator): void {
  const wanted = v.wantResult(SAMPLED_IMAGE).element;
  const { operands } = v.want(0, IMAGE).instruction;
  const depth = 2;
  if (!operands.every((word, i) => i === depth || word === wanted.instruction.operands[i])) v.wantType(0, wanted);
  v.want(1, SAMPLER);
}

const ATOMIC_FORMATS = [ImageFormat.R64i, ImageFormat.R64ui, ImageFormat.R32f, ImageFormat.R32i, ImageFormat.R32ui];

function checkTexelPointer(v: Validator): void {
  const isTyped = v.opcode === Op.ImageTexelPointer;
  const { storage, element, id } = v.wantResult(isTyped ? TYPED_POINTER : POINTER);
  if (!isTyped) v.advise(() => v.wantResult(UNTYPED_POINTER));
  if (storage !== StorageClass.Image) v.fail('the result must point to Image memory', id);
  const at = isTyped ? 0 : 1;
  const pointer = v.want(at, isTyped ? TYPED_POINTER : UNTYPED_POINTER);
  const type = isTyped ? pointer.element : v.typeOperand(0);
  if (type.opcode !== Op.TypeImage) v.reject(0, `must ${isTyped ? 'point to an image' : 'be an image type'}`);
  const { texel, dim, isArrayed, isMultisampled, format, axes } = imageOf(type);
  const isHalves =
    v.has(Capability.AtomicFloat16VectorNV) &&
    (format === ImageFormat.Rg16f || format === ImageFormat.Rgba16f) &&
    (element === NO_TYPE || element.holds === Holds.Half);
  if (isTyped && !isHalves && element !== texel) v.fail(`the result must point to a ${v.name(texel.id)}`, id);
  if (dim === Dim.SubpassData || dim === Dim.TileImageDataEXT)
    v.reject(0, 'is an attachment, which has no texel pointers');
  const count = axes + (isArrayed && dim !== Dim.Cube ? 1 : 0);
  if (v.want(at + 1, INTS).count !== count) v.reject(at + 1, `must have ${count} components`);
  v.want(at + 2, INT);
  if (!isMultisampled && v.integer(at + 2) !== 0)
    v.reject(at + 2, 'must be the constant 0, since the image has one sample');
  if (v.isVulkan && !isHalves && !ATOMIC_FORMATS.includes(format))
    v.reject(0, 'must have the format R32f, R32i, R32ui, R64i or R64ui');
}

function checkLevelQuery(v: Validator): void {
  const image = imageOf(v.want(0, v.opcode === Op.ImageQueryLod ? SAMPLED_IMAGE : IMAGE));
  if (!hasLevels(image) || (image.isMultisampled && v.opcode === Op.ImageQuerySizeLod)) v.reject(0, 'has no levels');
  if (v.isVulkan && image.sampled !== 1) v.reject(0, 'must have Sampled 1');
  if (v.opcode !== Op.ImageQueryLod) return;
  demandDerivatives(v);
  if (v.want(1, v.isShader ? FLOATS : NUMBERS).count < image.axes)
    v.reject(1, `must have at least ${image.axes} components`);
}

function checkSizeQuery(v: Validator): void {
  const image = imageOf(v.want(0, IMAGE));
  const { dim, axes, isArrayed } = image;
  const count = (dim === Dim.Cube ? 2 : axes) + (isArrayed ? 1 : 0);
  if (v.wantResult(INTS).count !== count) v.fail(`the result must have ${count} components`, v.result.id);
  if (dim > Dim.Buffer) v.reject(0, 'is an attachment, which has no size');
  if (v.opcode === Op.ImageQuerySizeLod) v.want(1, INT32);
  else if (hasLevels(image) && !image.isMultisampled && image.sampled === 1)
    v.reject(0, 'has levels, so its size needs OpImageQuerySizeLod');
}

function checkSamplesQuery(v: Validator): void {
  const { dim, isMultisampled } = imageOf(v.type(0));
  if (dim !== Dim._2D || !isMultisampled) v.reject(0, 'must be two-dimensional and multisampled');
}

/** Operand `i` must come from a variable with a decoration, whether or not a sampler was joined to it. */
function wantDecoratedTexture(v: Validator, i: number, decoration: Decoration): void {
  const { opcode, operands } = v.definition(i);
  const part = decoration === Decoration.BlockMatchSamplerQCOM ? 1 : 0;
  const load = opcode === Op.SampledImage ? v.definitions.get(operands[part]) : v.definition(i);
  if (load?.opcode !== Op.Load || !v.decorations.has(load.operands[0], decoration))
    v.reject(i, `must be loaded from a variable decorated ${enumerantName(OperandKind.Decoration, decoration)}`);
}

const decorated =
  (decoration: Decoration, ...operands: number[]) =>
  (v: Validator): void => {
    for (const i of operands) wantDecoratedTexture(v, i, decoration);
  };

// biome-ignore format: a table
export const imageTypeRules = (): RuleTable => [
  [checkImageType, Op.TypeImage],
  [checkSampledImageType, Op.TypeSampledImage],
  [checkSampledImage, Op.SampledImage],
  [(v) => v.wantResultType(v.want(0, SAMPLED_IMAGE).element), Op.Image],
  [checkTexelPointer, Op.ImageTexelPointer, Op.UntypedImageTexelPointerEXT],
  [signature(INT, IMAGE), Op.ImageQueryFormat, Op.ImageQueryOrder, Op.ImageQueryLevels, Op.ImageQuerySamples],
  [signature(vector(2, Kind.Float)), Op.ImageQueryLod],
  [checkLevelQuery, Op.ImageQueryLod, Op.ImageQueryLevels, Op.ImageQuerySizeLod],
  [checkSizeQuery, Op.ImageQuerySize, Op.ImageQuerySizeLod],
  [checkSamplesQuery, Op.ImageQuerySamples],
  [signature(BOOL, INT), Op.ImageSparseTexelsResident],
  [decorated(Decoration.WeightTextureQCOM, 2), Op.ImageSampleWeightedQCOM],
  [decorated(Decoration.BlockMatchTextureQCOM, 0, 2), Op.ImageBlockMatchSSDQCOM, Op.ImageBlockMatchSADQCOM,
    ...range(Op.ImageBlockMatchWindowSSDQCOM, Op.ImageBlockMatchGatherSADQCOM)],
  [decorated(Decoration.BlockMatchSamplerQCOM, 0, 2), Op.ImageBlockMatchWindowSSDQCOM, Op.ImageBlockMatchWindowSADQCOM],
];
