// The opaque types that have no parameters of a shader's choosing. There are only so many, so like vectors they belong
// to no compile. Each is made when it is first asked for, and has a negative id.
import { Dim, ImageFormat } from '../../spirv/generated/enums.js';
import { defaultOf, uint } from './constants.js';
import { F16, F32, reshaped, Trait, Type, TypeKind, VOID } from './types.js';

/** The operands of `OpTypeImage`. */
export interface ImageShape {
  /** The scalar type of a texel's components. */
  readonly channel: Type;
  readonly dim: Dim;
  readonly isDepth: boolean;
  readonly isArrayed: boolean;
  readonly isMultisampled: boolean;
  /** Read and written without a sampler. Attachments are too. */
  readonly isStorage: boolean;
  readonly format: ImageFormat;
}

const handles = new Map<string, Type>();

function handle(kind: TypeKind, element: Type, operands: readonly number[], traits = Trait.Opaque): Type {
  const key = `${kind} ${element.id} ${operands}`;
  let type = handles.get(key);
  if (!type) {
    type = new Type(-1 - handles.size, kind, '').of(element, 1);
    // A handle holds no texels, so what is true of them is not true of it.
    type.traits = traits;
    type.parameters = operands.map(uint);
    handles.set(key, type);
  }
  return type;
}

export function imageOf({ channel, dim, isDepth, isArrayed, isMultisampled, isStorage, format }: ImageShape): Type {
  return handle(TypeKind.Image, channel, [dim, +isDepth, +isArrayed, +isMultisampled, isStorage ? 2 : 1, format]);
}

export const sampledImageOf = (image: Type): Type => handle(TypeKind.SampledImage, image, []);
export const samplerOf = (compares: boolean): Type => handle(TypeKind.Sampler, VOID, [+compares]);
export const accelerationStructure = (): Type => handle(TypeKind.AccelerationStructure, VOID, []);
export const rayQuery = (): Type => handle(TypeKind.RayQuery, VOID, [], Trait.Opaque | Trait.RayState);
export const hitObject = (isNv: boolean): Type =>
  handle(TypeKind.HitObject, VOID, [+isNv], Trait.Opaque | Trait.RayState);

export const isImage = (type: Type): boolean => type.kind === TypeKind.Image || type.kind === TypeKind.SampledImage;

/** Of an image or a sampled image. */
export function shapeOf(type: Type): ImageShape {
  const { element, parameters } = type.kind === TypeKind.SampledImage ? type.element : type;
  const [dim, depth, arrayed, multisampled, sampled, format] = parameters.map((each) => Number(defaultOf(each).bits));
  return {
    channel: element,
    dim,
    isDepth: depth === 1,
    isArrayed: arrayed === 1,
    isMultisampled: multisampled === 1,
    isStorage: sampled === 2,
    format,
  };
}

/** Vulkan has no images of 16-bit floats, so their texels are converted on the way in and out. */
export const storedChannel = (type: Type): Type => (type.scalar === F16 ? reshaped(type, F32) : type);

export const isAttachment = ({ dim }: ImageShape): boolean => dim === Dim.SubpassData || dim === Dim.TileImageDataEXT;

export function isStorageImage(type: Type): boolean {
  if (type.kind !== TypeKind.Image) return false;
  const shape = shapeOf(type);
  return shape.isStorage && !isAttachment(shape);
}

export const withFormat = (image: Type, format: ImageFormat): Type => imageOf({ ...shapeOf(image), format });
export const withoutFormat = (image: Type): Type => withFormat(image, ImageFormat.Unknown);
