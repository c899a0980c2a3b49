// The tessellation and geometry stages, and the layouts that say what primitives a stage takes and gives.

import { BuiltIn, Capability, Decoration, ExecutionMode, Op } from '../../../spirv/generated/enums.js';
import { uint } from '../../semantics/constants.js';
import { Operation } from '../../semantics/tree.js';
import { F32, I32, VOID, vectorOf } from '../../semantics/types.js';
import { fn, input, needing, onlyIn } from '../builtins/define.js';
import type { Context } from '../check/context.js';
import type { LayoutRule } from '../check/layouts.js';
import { checkAtMost, MOST_GEOMETRY_VERTICES, MOST_MESH_VERTICES } from '../check/limits.js';
import { modeLayout } from '../check/modes.js';
import { type LayoutItem, Site } from '../check/qualifiers.js';
import type { Family, NameTable, Predeclared } from '../check/records.js';
import { Stages } from '../check/stages.js';
import { MOST_PATCH_VERTICES, Setting } from '../interface/arrayed.js';
import { builtInVariable } from '../interface/builtin-variables.js';
import { Feedback } from '../interface/feedback.js';

export const GEOMETRY = ['GL_EXT_geometry_shader', 'GL_OES_geometry_shader'];
export const TESSELLATION = ['GL_ARB_tessellation_shader', 'GL_EXT_tessellation_shader', 'GL_OES_tessellation_shader'];
export const GPU_SHADER5 = ['GL_ARB_gpu_shader5', 'GL_NV_gpu_shader5'];
const PASSTHROUGH = ['GL_NV_geometry_shader_passthrough'];
const MOST_INVOCATIONS = 32;

function level(name: string, length: number, builtIn: BuiltIn): Predeclared {
  return builtInVariable(name, ({ types }) => types.array(F32, uint(length)), builtIn, {
    inputOf: Stages.TessEvaluation,
    outputOf: Stages.TessControl,
    decorations: [[Decoration.Patch]],
  });
}

const emitting = (opcode: Op): Predeclared =>
  fn(
    'void ()',
    onlyIn(Stages.Geometry, () => new Operation(VOID, opcode, [])),
  );

const onStream = (opcode: Op): Predeclared =>
  fn(
    'void (const i32)',
    onlyIn(Stages.Geometry, ({ context, args }) => {
      context.stateOf(Feedback).hasStreams = true;
      return new Operation(VOID, opcode, args).needing(needing(Capability.GeometryStreams));
    }),
    GPU_SHADER5,
  );

const names = (): NameTable => ({
  gl_PatchVerticesIn: input('gl_PatchVerticesIn', I32, BuiltIn.PatchVertices, { stages: Stages.Tessellation }),
  gl_TessCoord: input('gl_TessCoord', vectorOf(F32, 3), BuiltIn.TessCoord, { stages: Stages.TessEvaluation }),
  gl_TessLevelOuter: level('gl_TessLevelOuter', 4, BuiltIn.TessLevelOuter),
  gl_TessLevelInner: level('gl_TessLevelInner', 2, BuiltIn.TessLevelInner),
  EmitVertex: emitting(Op.EmitVertex),
  EndPrimitive: emitting(Op.EndPrimitive),
  EmitStreamVertex: onStream(Op.EmitStreamVertex),
  EndStreamPrimitive: onStream(Op.EndStreamPrimitive),
});

/** The stages that take a primitive and its mode there, then those that give it and its mode there. */
function primitive(
  inputOf: Stages,
  taken: ExecutionMode | null,
  outputOf: Stages,
  given: ExecutionMode | null,
): LayoutRule {
  return {
    sites: Site.StageInput | Site.StageOutput,
    inputOf,
    outputOf,
    setting: 'the primitive',
    apply({ modes }, item, site) {
      const isInput = site === Site.StageInput;
      modes.choose(isInput ? Setting.InputPrimitive : Setting.OutputPrimitive, item);
      modes.add(isInput ? (taken as ExecutionMode) : (given as ExecutionMode));
    },
  };
}

function checkVertexCount(context: Context, item: LayoutItem): void {
  checkAtMost(context, item, context.stage.bit === Stages.Geometry ? MOST_GEOMETRY_VERTICES : MOST_MESH_VERTICES);
}

function layouts(): Record<string, LayoutRule> {
  const [None, Geometry, Mesh, TessEvaluation] = [Stages.None, Stages.Geometry, Stages.Mesh, Stages.TessEvaluation];
  const tessellating = (mode: ExecutionMode, setting?: string): LayoutRule =>
    modeLayout({ sites: Site.StageInput, stages: TessEvaluation }, mode, setting);
  const counting = (rule: Omit<LayoutRule, 'sites'>): LayoutRule =>
    modeLayout({ sites: Site.StageOutput, ...rule }, ExecutionMode.OutputVertices, Setting.OutputVertices);
  return {
    points: primitive(Geometry, ExecutionMode.InputPoints, Geometry | Mesh, ExecutionMode.OutputPoints),
    lines: primitive(Geometry, ExecutionMode.InputLines, Mesh, ExecutionMode.OutputLinesEXT),
    triangles: primitive(Geometry | TessEvaluation, ExecutionMode.Triangles, Mesh, ExecutionMode.OutputTrianglesEXT),
    lines_adjacency: primitive(Geometry, ExecutionMode.InputLinesAdjacency, None, null),
    triangles_adjacency: primitive(Geometry, ExecutionMode.InputTrianglesAdjacency, None, null),
    quads: primitive(TessEvaluation, ExecutionMode.Quads, None, null),
    isolines: primitive(TessEvaluation, ExecutionMode.Isolines, None, null),
    line_strip: primitive(None, null, Geometry, ExecutionMode.OutputLineStrip),
    triangle_strip: primitive(None, null, Geometry, ExecutionMode.OutputTriangleStrip),
    equal_spacing: tessellating(ExecutionMode.SpacingEqual, Setting.Spacing),
    fractional_even_spacing: tessellating(ExecutionMode.SpacingFractionalEven, Setting.Spacing),
    fractional_odd_spacing: tessellating(ExecutionMode.SpacingFractionalOdd, Setting.Spacing),
    cw: tessellating(ExecutionMode.VertexOrderCw, Setting.Order),
    ccw: tessellating(ExecutionMode.VertexOrderCcw, Setting.Order),
    point_mode: tessellating(ExecutionMode.PointMode),
    vertices: counting({ stages: Stages.TessControl, least: 1, most: MOST_PATCH_VERTICES }),
    max_vertices: counting({ stages: Geometry | Mesh, least: 0, apply: checkVertexCount }),
    invocations: modeLayout(
      { sites: Site.StageInput, stages: Geometry, least: 1, most: MOST_INVOCATIONS },
      ExecutionMode.Invocations,
    ),
    passthrough: modeLayout(
      {
        sites: Site.Input | Site.InputBlock | Site.InputMember,
        stages: Geometry,
        gate: PASSTHROUGH,
        decoration: Decoration.PassthroughNV,
      },
      null,
    ),
  };
}

export function primitiveStages(): Family {
  const stageInEs = (
    name: string,
    [ext, oes]: readonly string[],
    core: readonly [number, number],
  ): Family['extensions'] => ({
    [ext]: { summary: `${name} shaders in version 310 es`, implies: ['GL_EXT_shader_io_blocks'], core },
    [oes]: { summary: 'the same', implies: ['GL_OES_shader_io_blocks'] },
    [`GL_EXT_${name}_point_size`]: { summary: '`gl_PointSize` in them' },
    [`GL_OES_${name}_point_size`]: { summary: 'the same' },
  });
  return {
    title: 'Graphics stages',
    extensions: {
      [TESSELLATION[0]]: { summary: 'tessellation shaders before version 400', core: [400, 0] },
      ...stageInEs('tessellation', TESSELLATION.slice(1), [0, 320]),
      ...stageInEs('geometry', GEOMETRY, [150, 320]),
      [PASSTHROUGH[0]]: { summary: 'geometry shaders that pass their primitive on' },
    },
    names: { pattern: /^gl_(?:Tess|Patch)|^E(?:mit|nd)(?:Stream)?(?:Vertex|Primitive)$/, create: names },
    layouts,
  };
}
