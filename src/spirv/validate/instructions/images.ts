// Sampling, fetching, gathering, reading and writing texels.

import { isConstant } from '../../definitions.js';
import { Capability, Dim, GatherModes, ImageFormat, ImageOperands, Op, OperandKind } from '../../generated/enums.js';
import { enumerantName } from '../../grammar-names.js';
import { range } from '../../rule-table.js';
import { Kind, type Type } from '../../types.js';
import { checkMemoryScope } from '../scopes.js';
import { array, FLOAT32, INT, INT32, NUMBER, NUMBERS, type Shape, several, vector } from '../shapes.js';
import { Stage } from '../stages.js';
import type { Rule, RuleTable, Validator } from '../validator.js';
import { demandDerivatives } from './graphics.js';
import { hasLevels, IMAGE, type Image, imageOf, SAMPLED_IMAGE } from './image-types.js';

/** What an instruction does, as a set. */
const enum Does {
  Implicit = 1 << 0,
  Explicit = 1 << 1,
  Gather = 1 << 2,
  Fetch = 1 << 3,
  Read = 1 << 4,
  Write = 1 << 5,
  Compare = 1 << 6,
  Project = 1 << 7,
  Sparse = 1 << 8,
  /** A gather with a choice of patterns. */
  Patterned = 1 << 9,
  Sample = Implicit | Explicit | Gather,
  Address = Fetch | Read | Write,
}

const FLOATS32 = several(Kind.Float, 32);
const INTS32 = several(Kind.Int, 32);
const NUMBERS32 = several(Kind.Number, 32);
const FOUR_NUMBERS = vector(4, Kind.Number);
const OFFSETS = ImageOperands.ConstOffset | ImageOperands.Offset | ImageOperands.ConstOffsets | ImageOperands.Offsets;

/** Steps through the image operands, each of which follows from a bit of the mask. */
class OperandWalk {
  private readonly mask: number;
  private next: number;

  constructor(
    private readonly v: Validator,
    private readonly does: number,
    private readonly image: Image,
    at: number,
  ) {
    this.mask = v.operands[at] ?? 0;
    this.next = at + 1;
  }

  check(): void {
    this.checkLevel();
    this.checkOffsets();
    const { v, does, image, mask } = this;
    if (this.takes(ImageOperands.Sample, 'Sample', (does & Does.Address) !== 0 && image.isMultisampled))
      v.want(this.next++, INT32);
    else if (image.isMultisampled) v.fail('a multisampled image needs the operand Sample');
    if (
      this.takes(
        ImageOperands.MinLod,
        'MinLod',
        ((does & Does.Implicit) !== 0 || (mask & ImageOperands.Grad) !== 0) && hasLevels(image),
      )
    )
      v.want(this.next++, FLOAT32);
    const isShared = (mask & ImageOperands.NonPrivateTexel) !== 0;
    if (this.takes(ImageOperands.MakeTexelAvailable, 'MakeTexelAvailable', isShared && (does & Does.Write) !== 0))
      checkMemoryScope(v, this.next++);
    if (this.takes(ImageOperands.MakeTexelVisible, 'MakeTexelVisible', isShared && (does & Does.Read) !== 0))
      checkMemoryScope(v, this.next++);
    if (mask & ImageOperands.SignExtend && mask & ImageOperands.ZeroExtend)
      v.advise(() => v.fail('SignExtend and ZeroExtend contradict each other'));
  }

  private takes(bit: ImageOperands, name: string, isAllowed: boolean): boolean {
    if (this.mask & bit && !isAllowed)
      this.v.fail(`the operand ${name} does not go with this instruction, this image or the other operands`);
    return (this.mask & bit) !== 0;
  }

  private wantPerAxis(shape: Shape): void {
    const { v, image } = this;
    if (v.want(this.next, shape).count !== image.axes) v.reject(this.next, `must have ${image.axes} components`);
    this.next++;
  }

  private checkLevel(): void {
    const { v, does, image, mask } = this;
    const isLevelled = hasLevels(image) && !image.isMultisampled;
    const byVendor = (does & Does.Gather) !== 0 && v.has(Capability.ImageGatherBiasLodAMD);
    const takesLevel =
      (does & (Does.Explicit | Does.Fetch)) !== 0 ||
      byVendor ||
      ((does & Does.Address) !== 0 && v.has(Capability.ImageReadWriteLodAMD));
    if (this.takes(ImageOperands.Bias, 'Bias', isLevelled && ((does & Does.Implicit) !== 0 || byVendor)))
      v.want(this.next++, FLOAT32);
    if (this.takes(ImageOperands.Lod, 'Lod', isLevelled && takesLevel && !(mask & ImageOperands.Grad)))
      v.want(this.next++, does & Does.Address ? INT32 : FLOAT32);
    if (this.takes(ImageOperands.Grad, 'Grad', (does & Does.Explicit) !== 0)) {
      this.wantPerAxis(FLOATS32);
      this.wantPerAxis(FLOATS32);
    }
    if (does & Does.Explicit && !(mask & (ImageOperands.Lod | ImageOperands.Grad)))
      v.fail('this needs the operand Lod or Grad');
  }

  private checkOffsets(): void {
    const { v, does, image, mask } = this;
    const offsets = mask & OFFSETS;
    if (offsets === 0) return;
    if (offsets & (offsets - 1)) v.fail('there can be only one kind of offset');
    if (image.dim === Dim.Cube) v.fail('a cube image takes no offset');
    if (
      offsets & (ImageOperands.ConstOffset | ImageOperands.ConstOffsets) &&
      !isConstant(v.definition(this.next).opcode)
    )
      v.reject(this.next, 'must be a constant');
    if (offsets === ImageOperands.Offset && v.isVulkan && !(does & Does.Gather) && !v.options.allowOffsetTextureOperand)
      v.reject(this.next, 'must be a ConstOffset, unless this is a gather or the device has the feature maintenance8');
    if (offsets & (ImageOperands.ConstOffset | ImageOperands.Offset)) this.wantPerAxis(INTS32);
    if (this.takes(ImageOperands.ConstOffsets, 'ConstOffsets', (does & Does.Gather) !== 0))
      v.want(this.next++, array(4, vector(2, Kind.Int, 32)));
  }
}

/** The type of the texels that are read or written. */
function texelType(v: Validator, does: number): Type {
  if (does & Does.Write) return v.want(2, NUMBERS);
  const { opcode, members, id } = v.result;
  if (does & Does.Sparse && (opcode !== Op.TypeStruct || members.length !== 2 || !INT.test(members[0], v)))
    v.fail('the result must be a struct of an integer and a texel', id);
  const texel = does & Does.Sparse ? members[1] : v.result;
  const wanted =
    does & Does.Compare && !(does & Does.Gather) ? NUMBER : does & Does.Read && !v.isVulkan ? NUMBERS : FOUR_NUMBERS;
  return wanted.test(texel, v) ? texel : v.fail(`the texel must be ${wanted.text}, not ${v.name(texel.id)}`, id);
}

function checkStorageImage(
  v: Validator,
  does: number,
  { dim, sampled, format, isArrayed, isMultisampled }: Image,
): void {
  if (sampled === 1) v.reject(0, 'is not a storage image');
  if (dim === Dim.TileImageDataEXT || (dim === Dim.SubpassData && does !== Does.Read))
    v.reject(0, 'is an attachment, which this cannot access');
  if (dim === Dim.SubpassData) checkAttachmentCoordinate(v);
  else if (v.isVulkan && format === ImageFormat.Unknown) {
    v.need(
      does & Does.Write ? Capability.StorageImageWriteWithoutFormat : Capability.StorageImageReadWithoutFormat,
      'an image of unknown format',
    );
  }
  if (sampled !== 2) return;
  if (dim === Dim._1D) v.need(Capability.Image1D, 'a one-dimensional storage image');
  if (dim === Dim.Rect) v.need(Capability.ImageRect, 'a rectangular storage image');
  if (dim === Dim.Buffer) v.need(Capability.ImageBuffer, 'a storage texel buffer');
  if (dim === Dim.Cube && isArrayed) v.need(Capability.ImageCubeArray, 'an array of cube storage images');
  if (isMultisampled && isArrayed) v.need(Capability.ImageMSArray, 'an array of multisampled storage images');
}

function checkKindOfImage(v: Validator, does: number, image: Image): void {
  const { dim } = image;
  if (does & Does.Sample && image.isMultisampled) v.reject(0, 'is multisampled, so it cannot be sampled');
  if (does & Does.Project && (image.isArrayed || dim === Dim.Cube || dim > Dim.Rect))
    v.reject(0, 'cannot be sampled with a projection');
  if (does & Does.Compare && v.isVulkan && dim === Dim._3D)
    v.reject(0, 'is three-dimensional, so it has no depth comparison');
  if (does & Does.Gather && dim !== Dim._2D && dim !== Dim.Cube && dim !== Dim.Rect)
    v.reject(0, 'must be two-dimensional or a cube');
  if (does & Does.Fetch && (dim === Dim.Cube || image.sampled !== 1))
    v.reject(0, 'must have Sampled 1, and cannot be a cube');
  if (does & (Does.Read | Does.Write)) checkStorageImage(v, does, image);
}

function checkGatherMode(v: Validator): void {
  v.want(3, INT32);
  const mode = v.integer(3);
  if (mode === undefined) return;
  if (mode > GatherModes.GatherV2QCOM) v.reject(3, 'is not a gather mode');
  v.need(
    mode === GatherModes.Gather4x1QCOM ? Capability.ImageGatherLinearQCOM : Capability.ImageGatherExtendedModesQCOM,
    'this gather mode',
  );
}

function checkSign(v: Validator, texel: Type, { format }: Image, mask: number): void {
  const extension = mask & (ImageOperands.SignExtend | ImageOperands.ZeroExtend);
  if (extension && texel.kind !== Kind.Int)
    v.enforceIf(texel === v.result, () => v.fail('only integer texels can be extended'));
  if (extension & ImageOperands.ZeroExtend && texel.isSigned && texel === v.result)
    v.fail('ZeroExtend gives unsigned texels');
  if (!v.isVulkan || texel.kind !== Kind.Int || format === ImageFormat.Unknown) return;
  const name = enumerantName(OperandKind.ImageFormat, format);
  if (name.endsWith('ui') === (extension ? (extension & ImageOperands.SignExtend) !== 0 : texel.isSigned))
    v.fail(`the texels must be ${name.endsWith('ui') ? 'unsigned' : 'signed'}, as the format ${name} is`);
}

function checkAttachmentCoordinate(v: Validator): void {
  const { opcode, operands } = v.definition(1);
  const isZero =
    opcode === Op.ConstantNull ||
    (opcode === Op.ConstantComposite && operands.every((id) => v.definitions.integer(id) === 0));
  if (v.isVulkan && !isZero) v.reject(1, 'must be the constant (0, 0) for an input attachment');
  v.demand('reading an input attachment', Stage.Fragment);
}

function texelAccess(does: number): Rule {
  return (v) => {
    const texel = texelType(v, does);
    const image = imageOf(v.want(0, does & Does.Sample ? SAMPLED_IMAGE : IMAGE));
    if (image.texel.opcode !== Op.TypeVoid && texel.scalar !== image.texel)
      v.reject(0, `has texels of ${v.name(image.texel.id)}, not of ${v.name(texel.scalar.id)}`);
    checkKindOfImage(v, does, image);
    const hasLayer = image.isArrayed && !(image.dim === Dim.Cube && does & Does.Address);
    const count = image.axes + (hasLayer || does & Does.Project ? 1 : 0);
    const takesEither = (does & (Does.Read | Does.Write)) !== 0 || (does & ~Does.Sparse) === Does.Explicit;
    if (takesEither) v.want(1, NUMBERS32);
    const checkCoordinate = (): unknown => v.want(1, does & Does.Address ? INTS32 : FLOATS32);
    if (!takesEither) checkCoordinate();
    else if (v.isShader) v.adviseOnTypes(checkCoordinate);
    if (v.type(1).count < count) v.reject(1, `must have at least ${count} components`);
    if (does & Does.Compare) v.want(2, FLOAT32);
    else if (does & Does.Gather && v.isVulkan && !(does & Does.Patterned)) v.wantConstant(2, INT32);
    else if (does & Does.Gather) v.want(2, INT32);
    if (does & Does.Implicit) demandDerivatives(v);
    if (does & Does.Patterned) checkGatherMode(v);
    const at = does & Does.Patterned ? 4 : does & (Does.Compare | Does.Gather | Does.Write) ? 3 : 2;
    new OperandWalk(v, does, image, at).check();
    checkSign(v, texel, image, v.operands[at] ?? 0);
  };
}

// biome-ignore format: a table
const ACCESSES: readonly (readonly [does: number, plain: Op, sparse?: Op])[] = [
  [Does.Implicit, Op.ImageSampleImplicitLod, Op.ImageSparseSampleImplicitLod],
  [Does.Explicit, Op.ImageSampleExplicitLod, Op.ImageSparseSampleExplicitLod],
  [Does.Implicit | Does.Compare, Op.ImageSampleDrefImplicitLod, Op.ImageSparseSampleDrefImplicitLod],
  [Does.Explicit | Does.Compare, Op.ImageSampleDrefExplicitLod, Op.ImageSparseSampleDrefExplicitLod],
  [Does.Implicit | Does.Project, Op.ImageSampleProjImplicitLod],
  [Does.Explicit | Does.Project, Op.ImageSampleProjExplicitLod],
  [Does.Implicit | Does.Project | Does.Compare, Op.ImageSampleProjDrefImplicitLod],
  [Does.Explicit | Does.Project | Does.Compare, Op.ImageSampleProjDrefExplicitLod],
  [Does.Fetch, Op.ImageFetch, Op.ImageSparseFetch],
  [Does.Gather, Op.ImageGather, Op.ImageSparseGather],
  [Does.Gather | Does.Compare, Op.ImageDrefGather, Op.ImageSparseDrefGather],
  [Does.Gather | Does.Patterned, Op.ImageGatherQCOM],
  [Does.Read, Op.ImageRead, Op.ImageSparseRead],
  [Does.Write, Op.ImageWrite],
];

export const imageRules = (): RuleTable => [
  ...ACCESSES.map(([does, plain]) => [texelAccess(does), plain] as const),
  ...ACCESSES.flatMap(([does, , sparse]) => (sparse ? [[texelAccess(does | Does.Sparse), sparse] as const] : [])),
  [
    (v) => v.fail('this instruction is reserved'),
    ...range(Op.ImageSparseSampleProjImplicitLod, Op.ImageSparseSampleProjDrefExplicitLod),
  ],
];
