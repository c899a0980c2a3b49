import { Decoration, Op, StorageClass } from '../../../spirv/generated/enums.js';
import { isStorageImage } from '../../semantics/handles.js';
import { keepInMemory, type Variable } from '../../semantics/program.js';
import { type Expression, Index, Kind, Operation } from '../../semantics/tree.js';
import { Access, innermost, Trait } from '../../semantics/types.js';
import { accessOf, isPlace, storageOf } from './access.js';
import type { Context, Operand } from './context.js';
import { quoted } from './type-names.js';

export const isCombination = (value: Expression): value is Operation =>
  value.kind === Kind.Operation && value.opcode === Op.SampledImage;

/** The place that an opaque value comes from, or null. A `nonuniformEXT` around it moves to its index. */
export function placeOfHandle(value: Expression): Expression | null {
  if (value.kind === Kind.Once) return placeOfHandle(value.value);
  if (value.kind !== Kind.Operation) return isPlace(value) ? value : null;
  const place = value.opcode === Op.CopyObject ? placeOfHandle(value.operands[0]) : null;
  if (place?.kind !== Kind.Index) return place;
  const index = new Operation(place.index.type, Op.CopyObject, [place.index]).decorated(Decoration.NonUniform);
  return new Index(place.type, place.base, index);
}

export function accessOfHandle(value: Expression): Access {
  return accessOf(placeOfHandle(isCombination(value) ? value.operands[0] : value) ?? value);
}

const KEPT_QUALIFIERS: readonly (readonly [Access, string])[] = [
  [Access.ReadOnly, 'readonly'],
  [Access.WriteOnly, 'writeonly'],
  [Access.Volatile, 'volatile'],
  [Access.AnyCoherent, 'coherent'],
];

/** An opaque argument of one of the shader's own functions. */
export function handleArgument(context: Context, parameter: Variable, arg: Operand): Expression {
  const place = placeOfHandle(arg.value);
  if (!place)
    return context.error(arg, `a constructed ${quoted(arg.value.type)} can only be given to a built-in function`);
  // SPIR-V passes only a whole variable of these, and a parameter has one storage class.
  if (
    (place.type.traits & Trait.RayState || storageOf(place) === StorageClass.TileImageEXT) &&
    place.kind !== Kind.Reference
  )
    return context.error(
      arg,
      `${quoted(place.type)} as an element of an array cannot be given to the shader's own function`,
    );
  if (storageOf(place) === StorageClass.TileAttachmentQCOM)
    return context.error(arg, 'a tile attachment can only be given to a built-in function');
  const kept = isStorageImage(innermost(place.type)) ? KEPT_QUALIFIERS : KEPT_QUALIFIERS.slice(0, 2);
  const dropped = kept.find(([access]) => accessOf(place) & access && !(parameter.access & access));
  if (dropped) context.error(arg, `the parameter must be ${dropped[1]}, as this argument is`);
  keepInMemory(place);
  return place;
}
