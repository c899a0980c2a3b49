// The inputs and outputs of entry points.
import type { Span } from '../../../base/source.js';
import { didYouMean, listed } from '../../../base/words.js';
import { BuiltIn, Decoration, ExecutionMode } from '../../../spirv/generated/enums.js';
import {
  BOOL,
  ERROR,
  F32,
  isInteger,
  isScalarOrVector,
  Trait,
  type Type,
  TypeKind,
  U32,
  vectorOf,
} from '../../semantics/types.js';
import type { Attribute, Declaration } from '../syntax/ast.js';
import { type Attributes, numberIn } from './attributes.js';
import { type Context, STAGE_NAMES, Stage } from './context.js';
import { nameOf } from './types.js';

export interface BuiltinValue {
  /** Null for one that is computed from others. */
  readonly builtIn: BuiltIn | null;
  /** Null for `clip_distances`, which has any of several lengths. */
  readonly type: Type | null;
  readonly inputOf: number;
  readonly outputOf: number;
  readonly extension?: string;
}

function builtinValues(): Readonly<Record<string, BuiltinValue>> {
  const input = (builtIn: BuiltIn | null, type: Type, inputOf: number, extension?: string): BuiltinValue => ({
    builtIn,
    type,
    inputOf,
    outputOf: 0,
    extension,
  });
  const triple = vectorOf(U32, 3);
  return {
    vertex_index: input(BuiltIn.VertexIndex, U32, Stage.Vertex),
    instance_index: input(BuiltIn.InstanceIndex, U32, Stage.Vertex),
    clip_distances: {
      builtIn: BuiltIn.ClipDistance,
      type: null,
      inputOf: 0,
      outputOf: Stage.Vertex,
      extension: 'clip_distances',
    },
    position: { builtIn: BuiltIn.Position, type: vectorOf(F32, 4), inputOf: Stage.Fragment, outputOf: Stage.Vertex },
    front_facing: input(BuiltIn.FrontFacing, BOOL, Stage.Fragment),
    frag_depth: { builtIn: BuiltIn.FragDepth, type: F32, inputOf: 0, outputOf: Stage.Fragment },
    primitive_index: input(BuiltIn.PrimitiveId, U32, Stage.Fragment, 'primitive_index'),
    sample_index: input(BuiltIn.SampleId, U32, Stage.Fragment),
    sample_mask: { builtIn: BuiltIn.SampleMask, type: U32, inputOf: Stage.Fragment, outputOf: Stage.Fragment },
    local_invocation_id: input(BuiltIn.LocalInvocationId, triple, Stage.Compute),
    local_invocation_index: input(BuiltIn.LocalInvocationIndex, U32, Stage.Compute),
    global_invocation_id: input(BuiltIn.GlobalInvocationId, triple, Stage.Compute),
    global_invocation_index: input(null, U32, Stage.Compute),
    workgroup_id: input(BuiltIn.WorkgroupId, triple, Stage.Compute),
    workgroup_index: input(null, U32, Stage.Compute),
    num_workgroups: input(BuiltIn.NumWorkgroups, triple, Stage.Compute),
    subgroup_invocation_id: input(BuiltIn.SubgroupLocalInvocationId, U32, Stage.Compute | Stage.Fragment, 'subgroups'),
    subgroup_size: input(BuiltIn.SubgroupSize, U32, Stage.Compute | Stage.Fragment, 'subgroups'),
    subgroup_id: input(BuiltIn.SubgroupId, U32, Stage.Compute, 'subgroups'),
    num_subgroups: input(BuiltIn.NumSubgroups, U32, Stage.Compute, 'subgroups'),
  };
}

/** One input or output. */
export interface Port {
  readonly declaration: Declaration;
  readonly type: Type;
  /** Its `@builtin` or `@location`. */
  readonly attribute: Attribute;
  readonly builtin: BuiltinValue | null;
  /** The name of the built-in, or the location and blend source. */
  readonly key: string;
  /** Its location. */
  readonly placement: readonly (readonly [Decoration, number?])[];
  readonly interpolation: readonly Decoration[];
  readonly isInvariant: boolean;
  readonly modes: readonly ExecutionMode[];
}

/** Null for a member or a parameter that is none. */
export type Ports = readonly (Port | null)[];

function readInterpolation(context: Context, { words: [kind, sampling] }: Attribute): Decoration[] {
  const kinds = ['perspective', 'linear', 'flat'];
  const samplings = kind.text === 'flat' ? ['first', 'either'] : ['center', 'centroid', 'sample'];
  if (!kinds.includes(kind.text)) context.error(kind, `an interpolation is ${listed(kinds)}`);
  else if (sampling && !samplings.includes(sampling.text))
    context.error(sampling, `the sampling of '${kind.text}' is ${listed(samplings)}`);
  const decorations: Record<string, Decoration> = {
    linear: Decoration.NoPerspective,
    flat: Decoration.Flat,
    centroid: Decoration.Centroid,
    sample: Decoration.Sample,
  };
  return [kind, sampling].flatMap((word) =>
    word && Object.hasOwn(decorations, word.text) ? decorations[word.text] : [],
  );
}

let values: ReturnType<typeof builtinValues> | undefined;

function readBuiltin(context: Context, attribute: Attribute, type: Type): BuiltinValue | null {
  const [word] = attribute.words;
  values ??= builtinValues();
  if (!Object.hasOwn(values, word.text)) {
    context.error(word, `there is no built-in value '${word.text}'${didYouMean(word.text, Object.keys(values))}`);
    return null;
  }
  const builtin = values[word.text];
  if (builtin.extension) context.requireExtension(builtin.extension, word, `'${word.text}'`);
  const isDistances =
    type.kind === TypeKind.Array &&
    type.element === F32 &&
    type.length >= 1 &&
    type.length <= 8 &&
    !(type.traits & Trait.SpecSized);
  if (builtin.type ? type !== builtin.type : !isDistances)
    context.error(
      attribute,
      `'${word.text}' must have type ` +
        `'${builtin.type ? nameOf(builtin.type) : 'array<f32, N>'}'${builtin.type ? '' : ' with N up to 8'}`,
    );
  return builtin;
}

function depthModes(context: Context, { words: [name, mode] }: Attribute): ExecutionMode[] {
  const isDepth = name.text === 'frag_depth';
  if (mode && !(isDepth && (mode.text === 'less' || mode.text === 'greater')))
    context.error(mode, "only 'frag_depth' takes a second argument, which is less or greater");
  return isDepth
    ? [
        ExecutionMode.DepthReplacing,
        ...(mode ? [mode.text === 'less' ? ExecutionMode.DepthLess : ExecutionMode.DepthGreater] : []),
      ]
    : [];
}

export function readPort(context: Context, attributes: Attributes, type: Type, declaration: Declaration): Port | null {
  const { builtin: named, location, interpolate, invariant, blend_src: blend } = attributes;
  const stray = location ? undefined : (interpolate ?? blend);
  if (stray) context.error(stray, `'@${stray.name}' needs '@location'`);
  if (invariant && named?.words[0].text !== 'position')
    context.error(invariant, "'@invariant' is only for '@builtin(position)'");
  const attribute = named ?? location;
  if (!attribute || type === ERROR) return null;
  if (named && location) context.error(location, "a built-in value has no '@location'");
  const isInvariant = invariant !== undefined;
  if (named) {
    const [builtin, modes] = [readBuiltin(context, named, type), depthModes(context, named)];
    const key = `@builtin(${named.words[0].text})`;
    return { declaration, type, attribute, isInvariant, key, builtin, modes, placement: [], interpolation: [] };
  }
  if (!isScalarOrVector(type) || type.scalar === BOOL)
    context.error(attribute, `'@location' is for a number or a vector of numbers, not '${nameOf(type)}'`);
  if (blend) context.requireExtension('dual_source_blending', blend, "'@blend_src'");
  const [slot = 0, source] = [numberIn(context, location), numberIn(context, blend, 0, 1)];
  if (blend && slot !== 0) context.error(blend, "'@blend_src' needs '@location(0)'");
  return {
    declaration,
    type,
    attribute,
    isInvariant,
    key: `@location(${slot})${blend ? ` @blend_src(${source})` : ''}`,
    builtin: null,
    modes: [],
    placement: [[Decoration.Location, slot], ...(blend ? [[Decoration.Index, source] as const] : [])],
    interpolation: interpolate ? readInterpolation(context, interpolate) : [],
  };
}

/** The ports of a parameter or a result: its own, or those of its members. */
export function portsOf(context: Context, own: Port | null, type: Type, span: Span): Port[] {
  if (own || type === ERROR) return own ? [own] : [];
  const members = context.ports.get(type) ?? [null];
  const missing = members.indexOf(null);
  if (missing >= 0)
    context.error(
      span,
      `${type.kind === TypeKind.Struct ? `the member '${type.members[missing].name}'` : 'this'} ` +
        "needs '@location' or '@builtin'",
    );
  return members.filter((port) => port !== null);
}

const isBlendSource = ({ placement }: Port): boolean => placement.length > 1;

/** Reports each port that has the key of an earlier one, and so is already `what`. */
function checkDistinct(context: Context, ports: readonly Port[], what: string): void {
  const seen = new Map<string, Port>();
  for (const port of ports) {
    const { key, attribute } = port;
    const other = seen.get(key);
    if (other)
      context.error(attribute, `'${key}' is already ${what}`, [{ message: 'first here', span: other.attribute }]);
    seen.set(key, port);
  }
}

/** Whether the members keep the rules that hold for any struct, even one that no entry point uses. */
export function checkLocations(context: Context, members: Ports): boolean {
  const { errorCount } = context.reporter;
  const ports = members.filter((port): port is Port => port !== null && port.placement.length > 0);
  if (ports.length === 0) return true;
  checkDistinct(context, ports, 'on a member of this struct');
  const source = ports.find(isBlendSource);
  const isPair = ports.length === 2 && ports.every(isBlendSource) && ports[0].type === ports[1].type;
  if (source && !isPair)
    context.error(
      source.attribute,
      "a struct with '@blend_src' must have just two members with '@location': the sources 0 and 1, of one type",
    );
  return context.reporter.errorCount === errorCount;
}

/** All the inputs, or all the outputs, of an entry point. */
export function checkPorts(context: Context, ports: readonly Port[], stage: Stage, isInput: boolean): void {
  const side = `${isInput ? 'an input' : 'an output'} of a ${STAGE_NAMES[stage]} shader`;
  for (const port of ports) {
    const { builtin, attribute, key, type } = port;
    const stages = builtin ? (isInput ? builtin.inputOf : builtin.outputOf) : Stage.Vertex | Stage.Fragment;
    if (!(stages & stage)) context.error(attribute, `'${key}' cannot be ${side}`);
    else if (isBlendSource(port) && (isInput || stage !== Stage.Fragment))
      context.error(attribute, `'@blend_src' is only for the outputs of a fragment shader, not for ${side}`);
    const isInterpolated = !builtin && stage === (isInput ? Stage.Fragment : Stage.Vertex);
    if (isInterpolated && isInteger(type) && !port.interpolation.includes(Decoration.Flat))
      context.error(port.declaration, `an integer that is ${side} needs '@interpolate(flat)'`);
  }
  checkDistinct(context, ports, side);
}
