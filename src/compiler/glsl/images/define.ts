// What the records of all image functions share.

import { Dim, ImageOperands, Op } from '../../../spirv/generated/enums.js';
import { Version } from '../../../spirv/target.js';
import { POISON } from '../../semantics/constants.js';
import { convert } from '../../semantics/convert.js';
import { type ImageShape, isImage, shapeOf, storedChannel } from '../../semantics/handles.js';
import { type Expression, type Needs, Operation, TexelOperands } from '../../semantics/tree.js';
import { I32, isFloat, isSigned, type Type, TypeKind } from '../../semantics/types.js';
import { pairOf, splitResult } from '../builtins/mathematics.js';
import type { BuiltinCall } from '../check/builtin-call.js';
import { accessOfHandle } from '../check/handles.js';
import { type Gate, type Lowering, Meaning, type Predeclared } from '../check/records.js';
import type { ComputedBuiltin, Overload, Passing, Slot } from '../check/signatures.js';
import { quoted } from '../check/type-names.js';

export const SPARSE = ['GL_ARB_sparse_texture2'];

export const slot = (role: string, type: Type | string, passing: Passing = 'in'): Slot => ({ role, type, passing });

/** A result, and the parameters after the image. Those that are `false` are left out. */
export type Form = readonly [result: Type, ...parameters: (Slot | false)[]];

/** A form, and one more for each further parameter that may follow it. */
export function withOptional(form: Form, ...optional: (Slot | false)[]): Form[] {
  const given = optional.filter(Boolean);
  return [form, ...given.map((_, i): Form => [...form, ...given.slice(0, i + 1)])];
}

/** A function whose first argument is an image or a combined sampler, which decides what else it takes. */
export function imageFunction(
  formsFor: (shape: ImageShape, isCombined: boolean) => readonly Form[],
  lower: (call: BuiltinCall, shape: ImageShape) => Expression,
  gate: Gate = null,
): Predeclared {
  const overloadsFor = (first: Type): Overload[] =>
    (isImage(first) ? formsFor(shapeOf(first), first.kind === TypeKind.SampledImage) : []).map(([result, ...rest]) => ({
      result,
      parameters: [slot('image', first), ...rest.filter((each) => each !== false)],
      isVariadic: false,
    }));
  const checked: Lowering = (call) => {
    const { type } = call.args[0];
    const shape = shapeOf(type);
    return shape.dim === Dim.Rect
      ? call.fail(0, `Vulkan has no rectangle images, such as ${quoted(type)}`)
      : lower(call, shape);
  };
  const builtin: ComputedBuiltin = { signatures: '', overloadsFor, lower: checked, gate };
  return { meaning: Meaning.Function, gate, builtins: [builtin] };
}

/** How many coordinates pick a place within one layer. */
export function axesOf({ dim }: ImageShape): number {
  if (dim === Dim._1D || dim === Dim.Buffer) return 1;
  return dim === Dim._3D || dim === Dim.Cube ? 3 : 2;
}

export const hasLevels = ({ dim, isMultisampled }: ImageShape): boolean =>
  !isMultisampled && dim !== Dim.Rect && dim !== Dim.Buffer;
export const canBeSparse = ({ dim }: ImageShape): boolean => dim !== Dim._1D && dim !== Dim.Buffer;

/** The image alone, where the value may be a combined sampler. */
export const bareImage = (value: Expression): Expression =>
  value.type.kind === TypeKind.SampledImage ? new Operation(value.type.element, Op.Image, [value]) : value;

/** Gathers the optional operands of an image instruction. They must be added in the order of their bits. */
export class Optionals {
  private mask = ImageOperands.None;
  private readonly values: Expression[] = [];

  constructor(private readonly call: BuiltinCall) {}

  add(bit: ImageOperands, ...values: (Expression | undefined)[]): this {
    for (const value of values) {
      if (!value) continue;
      this.mask |= bit;
      this.values.push(value);
    }
    return this;
  }

  /** `movesTexels` is false for an instruction whose result is not made of the image's own components. */
  list(movesTexels = true): Expression[] {
    const { args, context } = this.call;
    const { channel } = shapeOf(args[0].type);
    const isExtended = movesTexels && !isFloat(channel) && context.options.version >= Version.V1_4;
    const extension = isSigned(channel) ? ImageOperands.SignExtend : ImageOperands.ZeroExtend;
    return [new TexelOperands(this.mask | (isExtended ? extension : 0), accessOfHandle(args[0])), ...this.values];
  }
}

/** Reads texels. A call with a `texel` parameter stores them there, and gives their residency. */
export function readTexels(
  call: BuiltinCall,
  [opcode, sparseOpcode]: readonly Op[],
  operands: readonly Expression[],
  needs: Needs | null = null,
): Expression {
  if (operands.includes(POISON)) return POISON;
  const texel = call.indexOf('texel');
  if (texel < 0) return convert(new Operation(storedChannel(call.type), opcode, operands).needing(needs), call.type);
  const pair = pairOf(call, I32, storedChannel(call.parameterType(texel)));
  return splitResult(call, new Operation(pair, sparseOpcode, operands).needing(needs), texel);
}
