// Arrayed inputs and outputs, which have an element for each vertex or primitive.
//
// In a geometry shader, `in vec4 colour[];` has three elements if the shader says `layout(triangles) in;`. That line
// may come before or after the variable, and the variable may be indexed in between. So a variable whose length is not
// yet known waits in `ArrayedIo`. When a layout settles the length, the variable gets its real type, and the length
// that it was declared or used with is checked against that.

import type { Span } from '../../../base/source.js';
import { BuiltIn, Decoration, StorageClass } from '../../../spirv/generated/enums.js';
import { uint } from '../../semantics/constants.js';
import { hasDecoration, type Variable } from '../../semantics/program.js';
import { type Expression, isKnown, Kind } from '../../semantics/tree.js';
import { innermost, isUnsized, type Type, TypeKind } from '../../semantics/types.js';
import type { Context } from '../check/context.js';
import { Stages } from '../check/stages.js';
import { retype } from '../check/variables.js';

export const MOST_PATCH_VERTICES = 32;
export const MOST_MESH_VIEWS = 4;

/** What a shader's layouts settle, by the words for it in messages. */
export const enum Setting {
  InputPrimitive = 'the input primitive',
  OutputPrimitive = 'the output primitive',
  OutputVertices = 'the number of output vertices',
  OutputPrimitives = 'the number of output primitives',
  Spacing = 'the spacing of vertices',
  Order = 'the order of vertices',
}

const VERTICES: Readonly<Record<string, number>> = {
  points: 1,
  lines: 2,
  triangles: 3,
  lines_adjacency: 4,
  triangles_adjacency: 6,
};

/** Gives the length of an array, or undefined while that is not known. */
export type ArrayedLength = (context: Context) => number | undefined;

export const verticesOf = ({ modes }: Context, setting: Setting): number | undefined =>
  VERTICES[modes.chosen(setting)?.text ?? ''];

const perInputVertex: ArrayedLength = (context) => {
  if (context.stage.bit === Stages.Geometry) return verticesOf(context, Setting.InputPrimitive);
  return context.stage.bit === Stages.Fragment ? VERTICES.triangles : MOST_PATCH_VERTICES;
};
export const perOutputVertex: ArrayedLength = ({ modes }) => modes.chosen(Setting.OutputVertices)?.value;
export const perOutputPrimitive: ArrayedLength = ({ modes }) => modes.chosen(Setting.OutputPrimitives)?.value;

/** Whether the variable or all of its members are so decorated. */
export function isAll(variable: Variable, decoration: Decoration): boolean {
  const { block, members } = innermost(variable.type);
  return (
    hasDecoration(variable, decoration) || (block !== null && members.every((each) => hasDecoration(each, decoration)))
  );
}

/** Null for an input or an output that is not arrayed. */
export function arrayedLengthOf({ stage }: Context, variable: Variable): ArrayedLength | null {
  if (isAll(variable, Decoration.Patch) || isAll(variable, Decoration.PerTaskNV)) return null;
  if (variable.storage === StorageClass.Input) {
    const isArrayed = stage.bit & (Stages.Tessellation | Stages.Geometry) || isAll(variable, Decoration.PerVertexKHR);
    return isArrayed ? perInputVertex : null;
  }
  if (!(stage.bit & (Stages.TessControl | Stages.Mesh))) return null;
  return isAll(variable, Decoration.PerPrimitiveEXT) ? perOutputPrimitive : perOutputVertex;
}

/** `type` with the length that a `perviewNV` array has to have. */
export function withViews(context: Context, type: Type, span: Span): Type {
  if (isUnsized(type)) return context.types.array(type.element, uint(MOST_MESH_VIEWS));
  if (type.kind !== TypeKind.Array || type.length !== MOST_MESH_VIEWS)
    context.error(span, "a 'perviewNV' output must be an array of gl_MaxMeshViewCountNV elements");
  return type;
}

export class ArrayedIo {
  private waiting: { readonly variable: Variable; readonly arrayedLength: ArrayedLength }[] = [];

  constructor(private readonly context: Context) {}

  add(variable: Variable, arrayedLength: ArrayedLength, span: Span): void {
    const { type, name } = variable;
    const other = this.waiting.find(
      (each) => each.arrayedLength === arrayedLength && !isUnsized(each.variable.type),
    )?.variable;
    if (type.kind !== TypeKind.Array)
      this.context.error(span, `'${name || type.name}' must be an array, with an element for each vertex or primitive`);
    else if (other && !isUnsized(type) && type.length !== other.type.length)
      this.context.error(span, `'${name}' must have the length of '${other.name}', which is ${other.type.length}`);
    else if (!this.settle(variable, arrayedLength, span)) this.waiting.push({ variable, arrayedLength });
  }

  /** To be called when a layout may have given a length. */
  update(span: Span): void {
    this.waiting = this.waiting.filter(({ variable, arrayedLength }) => !this.settle(variable, arrayedLength, span));
  }

  private settle(variable: Variable, arrayedLength: ArrayedLength, span: Span): boolean {
    const { context } = this;
    const { type, name } = variable;
    const length = arrayedLength(context);
    if (length === undefined) return false;
    // A fragment may leave out the later vertices.
    const mayBeShorter = isUnsized(type) || context.stage.bit === Stages.Fragment;
    const has = isUnsized(type) ? 'has been used as if it had' : 'has';
    if (mayBeShorter ? type.length > length : type.length !== length)
      context.error(span, `'${name}' must have ${length} elements, but ${has} ${type.length}`);
    if (isUnsized(type)) retype(context, variable, context.types.array(type.element, uint(Math.max(length, 1))));
    return true;
  }
}

/** Null if this part of an output can be written. Some outputs can only have certain indices. */
export function whyNotOutput(context: Context, place: Expression): string | null {
  const { stage, dialect } = context;
  let node = place;
  let index: Expression | null = null;
  for (; node.kind === Kind.Index || node.kind === Kind.Member || node.kind === Kind.Swizzle; node = node.base)
    index = node.kind === Kind.Index && node.base.type.kind === TypeKind.Array ? node.index : null;
  if (!index || node.kind !== Kind.Reference || node.variable.builtIn !== null) return null;
  const { name } = node.variable;
  if (stage.bit === Stages.Fragment && dialect.isEs && !isKnown(index))
    return `in GLSL ES, the index of '${name}' must be constant`;
  if (stage.bit !== Stages.TessControl || !arrayedLengthOf(context, node.variable)) return null;
  const isOwn = index.kind === Kind.Reference && index.variable.builtIn === BuiltIn.InvocationId;
  return isOwn ? null : `'${name}' can only be written at the index gl_InvocationID`;
}
