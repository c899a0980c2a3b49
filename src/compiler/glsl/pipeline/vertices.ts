// The built-in variables that go with a vertex or a primitive from stage to stage.

import { BuiltIn, Capability, Decoration, StorageClass } from '../../../spirv/generated/enums.js';
import { Version } from '../../../spirv/target.js';
import { uint } from '../../semantics/constants.js';
import type { Needs } from '../../semantics/tree.js';
import { F32, I32, type Type, U32, vectorOf } from '../../semantics/types.js';
import { constants, input, type Names, needing } from '../builtins/define.js';
import type { Context } from '../check/context.js';
import type { LayoutRule } from '../check/layouts.js';
import { Site } from '../check/qualifiers.js';
import type { Family, Gate, NameTable, ValueRecord } from '../check/records.js';
import { Stages } from '../check/stages.js';
import {
  type BuiltInBlock,
  type BuiltInMember,
  blockInstance,
  blockMember,
  blockName,
} from '../interface/builtin-blocks.js';
import { type BuiltInRule, builtInVariable } from '../interface/builtin-variables.js';
import { GEOMETRY, GPU_SHADER5 } from './primitives.js';

const DRAW_PARAMETERS = ['GL_ARB_shader_draw_parameters'];
const LAYER_ARRAY = 'GL_ARB_shader_viewport_layer_array';
const VIEWPORT_MASKS = ['GL_NV_viewport_array2'];
const STEREO = ['GL_NV_stereo_view_rendering'];
const PER_VIEW = ['GL_NVX_multiview_per_view_attributes'];
const OVR = ['GL_OVR_multiview', 'GL_OVR_multiview2'];
export const SHADING_RATE = ['GL_EXT_fragment_shading_rate'];
const LAST_BEFORE_RASTER = Stages.Vertex | Stages.TessEvaluation | Stages.Geometry;
const LARGEST_LAYER_OFFSET = 2047;
const ON_HIT = Stages.Intersection | Stages.AnyHit | Stages.ClosestHit;

export const unsized =
  (element: Type) =>
  ({ types }: Context): Type =>
    types.unsizedArray(element);
export const sized =
  (element: Type, length: number) =>
  ({ types }: Context): Type =>
    types.array(element, uint(length));

function pointSizeNeeds({ stage }: Context): Needs | null {
  if (stage.bit === Stages.Geometry) return needing(Capability.GeometryPointSize);
  return stage.bit & Stages.Tessellation ? needing(Capability.TessellationPointSize) : null;
}

/** What every stage knows of a vertex. */
export function vertexMembers(): BuiltInMember[] {
  const isMesh = ({ stage }: Context): boolean => stage.bit === Stages.Mesh;
  return [
    { name: 'gl_Position', type: vectorOf(F32, 4), builtIn: BuiltIn.Position },
    { name: 'gl_PointSize', type: F32, builtIn: BuiltIn.PointSize, needs: pointSizeNeeds },
    {
      name: 'gl_ClipDistance',
      type: unsized(F32),
      builtIn: BuiltIn.ClipDistance,
      needs: needing(Capability.ClipDistance),
      isIn: (context) => !context.dialect.isEs || isMesh(context),
    },
    {
      name: 'gl_CullDistance',
      type: unsized(F32),
      builtIn: BuiltIn.CullDistance,
      needs: needing(Capability.CullDistance),
      isIn: (context) => context.dialect.version >= 450 || isMesh(context),
    },
  ];
}

/** NVIDIA's outputs for several views, each with its gate, and whether later stages can read it. */
function viewMembers(): (readonly [BuiltInMember, Gate, boolean])[] {
  const vec4 = vectorOf(F32, 4);
  return [
    [{ name: 'gl_ViewportMask', type: unsized(I32), builtIn: BuiltIn.ViewportMaskNV }, VIEWPORT_MASKS, false],
    [{ name: 'gl_SecondaryPositionNV', type: vec4, builtIn: BuiltIn.SecondaryPositionNV }, STEREO, true],
    [
      { name: 'gl_SecondaryViewportMaskNV', type: unsized(I32), builtIn: BuiltIn.SecondaryViewportMaskNV },
      STEREO,
      false,
    ],
    [{ name: 'gl_PositionPerViewNV', type: unsized(vec4), builtIn: BuiltIn.PositionPerViewNV }, PER_VIEW, true],
    [{ name: 'gl_ViewportMaskPerViewNV', type: unsized(I32), builtIn: BuiltIn.ViewportMaskPerViewNV }, PER_VIEW, false],
  ];
}

/** One record for some stages, and another for the rest. */
function either(stages: Stages, first: ValueRecord, second: ValueRecord): ValueRecord {
  const pick = ({ stage }: Context): ValueRecord => (stage.bit & stages ? first : second);
  return {
    ...first,
    create: (context, span) => context.valueOf(pick(context), span),
    redeclare: (context, declaration) => pick(context).redeclare?.(context, declaration),
  };
}

function perVertex(): Names {
  const views = viewMembers();
  const core = vertexMembers();
  const block = (instance: string, storage: StorageClass, stages: Stages): BuiltInBlock => {
    const extra = views.filter(([, , isPassedOn]) => isPassedOn || storage === StorageClass.Output);
    const members = extra.map(([row, gate]) => ({ ...row, gate, isIn: () => instance !== '' }));
    return { name: 'gl_PerVertex', instance, storage, stages, members: [...core, ...members] };
  };
  const taken = block('gl_in', StorageClass.Input, Stages.Tessellation | Stages.Geometry);
  const ofPatch = block('gl_out', StorageClass.Output, Stages.TessControl);
  const given = block('', StorageClass.Output, LAST_BEFORE_RASTER);
  const names: Names = {
    gl_PerVertex: blockName([taken, ofPatch, given]),
    gl_in: blockInstance(taken),
    gl_out: blockInstance(ofPatch),
  };
  for (const { name, type, builtIn, needs, isIn } of core) {
    const member = blockMember(given, name);
    const versions = { desktop: builtIn === BuiltIn.CullDistance ? 450 : 140, es: 0, gate: [] };
    const rule = { inputOf: Stages.Fragment, needs, versions, isRedeclarable: true };
    names[name] = isIn ? either(Stages.Fragment, builtInVariable(name, type, builtIn, rule), member) : member;
  }
  for (const [{ name, type, builtIn }, gate] of views)
    names[name] = builtInVariable(name, type, builtIn, { outputOf: LAST_BEFORE_RASTER, gate, isRedeclarable: true });
  return names;
}

/** `gl_Layer` or `gl_ViewportIndex`. */
function routing(name: string, builtIn: BuiltIn, usual: Capability, early: Capability, gate: Gate): ValueRecord {
  const isEarly = ({ stage }: Context): boolean => !(stage.bit & (Stages.Geometry | Stages.Fragment));
  const earlyNeeds = ({ options }: Context): Needs =>
    options.version >= Version.V1_5
      ? needing(early)
      : needing(Capability.ShaderViewportIndexLayerEXT, 'SPV_EXT_shader_viewport_index_layer');
  const record = builtInVariable(name, I32, builtIn, {
    inputOf: Stages.Fragment,
    outputOf: LAST_BEFORE_RASTER,
    gateIn: (context) => (isEarly(context) ? [LAYER_ARRAY, ...VIEWPORT_MASKS] : gate),
    needs: (context) => (isEarly(context) ? earlyNeeds(context) : needing(usual)),
    isRedeclarable: true,
  });
  // NVIDIA's extensions let a control shader declare it, but Vulkan does not let one use it.
  return either(Stages.TessControl, { ...record, redeclare: () => {} }, record);
}

function drawing(): Names {
  const names: Names = {};
  const rows = {
    gl_BaseVertex: BuiltIn.BaseVertex,
    gl_BaseInstance: BuiltIn.BaseInstance,
    gl_DrawID: BuiltIn.DrawIndex,
  };
  for (const [name, builtIn] of Object.entries(rows)) {
    const stages = builtIn === BuiltIn.DrawIndex ? Stages.Vertex | Stages.Task | Stages.Mesh : Stages.Vertex;
    const needs = needing(Capability.DrawParameters);
    names[name] = input(name, I32, builtIn, { stages, needs, gate: DRAW_PARAMETERS });
    names[`${name}ARB`] = names[name];
  }
  return names;
}

function names(): NameTable {
  const viewing = Stages.All & ~Stages.Compute;
  const primitiveId: BuiltInRule = {
    inputOf: Stages.Tessellation | Stages.Fragment | ON_HIT,
    outputOf: Stages.Geometry,
    gateIn: ({ stage, dialect }) => (stage.bit === Stages.Fragment && dialect.isEs ? GEOMETRY : null),
    needs: ({ stage }) => (stage.bit === Stages.Fragment ? needing(Capability.Geometry) : null),
    isRedeclarable: true,
  };
  return {
    ...perVertex(),
    ...drawing(),
    gl_VertexIndex: input('gl_VertexIndex', I32, BuiltIn.VertexIndex, { stages: Stages.Vertex }),
    gl_InstanceIndex: input('gl_InstanceIndex', I32, BuiltIn.InstanceIndex, { stages: Stages.Vertex }),
    gl_ViewIndex: input('gl_ViewIndex', I32, BuiltIn.ViewIndex, { stages: viewing, gate: ['GL_EXT_multiview'] }),
    gl_ViewID_OVR: input('gl_ViewID_OVR', U32, BuiltIn.ViewIndex, { stages: viewing, gate: OVR }),
    gl_PrimitiveID: builtInVariable('gl_PrimitiveID', I32, BuiltIn.PrimitiveId, primitiveId),
    gl_PrimitiveIDIn: input('gl_PrimitiveIDIn', I32, BuiltIn.PrimitiveId, { stages: Stages.Geometry }),
    gl_InvocationID: builtInVariable('gl_InvocationID', I32, BuiltIn.InvocationId, {
      inputOf: Stages.TessControl | Stages.Geometry,
      gateIn: ({ stage, dialect }) => (stage.bit === Stages.Geometry && !dialect.isEs ? GPU_SHADER5 : null),
    }),
    gl_Layer: routing('gl_Layer', BuiltIn.Layer, Capability.Geometry, Capability.ShaderLayer, GEOMETRY),
    gl_ViewportIndex: routing(
      'gl_ViewportIndex',
      BuiltIn.ViewportIndex,
      Capability.MultiViewport,
      Capability.ShaderViewportIndex,
      ['GL_ARB_viewport_array'],
    ),
    gl_PrimitiveShadingRateEXT: builtInVariable('gl_PrimitiveShadingRateEXT', I32, BuiltIn.PrimitiveShadingRateKHR, {
      outputOf: Stages.Vertex | Stages.Geometry,
      gate: SHADING_RATE,
      isRedeclarable: true,
    }),
    ...constants(
      'gl_ShadingRateFlag*PixelsEXT',
      { '2Vertical': 1, '4Vertical': 2, '2Horizontal': 4, '4Horizontal': 8 },
      SHADING_RATE,
    ),
  };
}

function layouts(): Record<string, LayoutRule> {
  const onLayer = { sites: Site.Output, stages: Stages.VertexProcessing, builtIn: 'gl_Layer' };
  return {
    viewport_relative: { ...onLayer, gate: VIEWPORT_MASKS, decoration: Decoration.ViewportRelativeNV },
    secondary_view_offset: {
      ...onLayer,
      gate: STEREO,
      least: -LARGEST_LAYER_OFFSET,
      decoration: Decoration.SecondaryViewportRelativeNV,
    },
    // In Vulkan the render pass says how many there are.
    num_views: { sites: Site.StageInput, gate: OVR, least: 1 },
  };
}

export function vertexVariables(): Family {
  return {
    title: 'Graphics stages',
    extensions: {
      [DRAW_PARAMETERS[0]]: { summary: '`gl_DrawIDARB` and its like before version 460', core: [460, 0] },
      GL_EXT_multiview: { summary: '`gl_ViewIndex`' },
      [OVR[0]]: { summary: '`gl_ViewID_OVR`' },
      [OVR[1]]: { summary: 'the same' },
      GL_ARB_viewport_array: { summary: '`gl_ViewportIndex` before version 410', core: [410, 0] },
      [LAYER_ARRAY]: { summary: '`gl_Layer` and `gl_ViewportIndex` before the geometry stage' },
      [SHADING_RATE[0]]: { summary: '`gl_PrimitiveShadingRateEXT` and `gl_ShadingRateEXT`' },
      [VIEWPORT_MASKS[0]]: { summary: '`gl_ViewportMask`' },
      [STEREO[0]]: { summary: 'a second position and viewport mask' },
      [PER_VIEW[0]]: { summary: 'a position and a viewport mask for each view' },
    },
    names: {
      pattern: /^gl_(?:in$|out$|P[eor]|C[lu]|V|Base|Draw|In[sv]|Layer|Secondary|ShadingRateFlag)/,
      create: names,
    },
    layouts,
  };
}
