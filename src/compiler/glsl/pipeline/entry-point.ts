// What each stage has to have said by the end of a shader, and what it gets where it has not.

import type { Span } from '../../../base/source.js';
import { Capability, Decoration, ExecutionMode, ExecutionModel } from '../../../spirv/generated/enums.js';
import { hasDecoration } from '../../semantics/program.js';
import { needing } from '../builtins/define.js';
import type { Context } from '../check/context.js';
import { meshKind } from '../check/limits.js';
import type { Family } from '../check/records.js';
import { Stages } from '../check/stages.js';
import { isAll, Setting, verticesOf } from '../interface/arrayed.js';
import { MESH_EXT, MESH_NV } from './mesh.js';
import { GEOMETRY, TESSELLATION } from './primitives.js';
import { RAYS_EXT, RAYS_NV } from './ray-tracing.js';

function requireLayout(context: Context, setting: Setting, example: string, span: Span): void {
  if (!context.modes.chosen(setting))
    context.error(span, `${context.stage.noun} must declare ${setting}, as in 'layout(${example};'`);
}

function finishTessellation(context: Context, span: Span): void {
  const { modes } = context;
  context.dialect.require(TESSELLATION, span, context.stage.noun);
  if (context.stage.bit === Stages.TessControl) {
    requireLayout(context, Setting.OutputVertices, 'vertices = 3) out', span);
    return;
  }
  requireLayout(context, Setting.InputPrimitive, 'triangles) in', span);
  if (!modes.chosen(Setting.Spacing)) modes.add(ExecutionMode.SpacingEqual);
  if (!modes.chosen(Setting.Order)) modes.add(ExecutionMode.VertexOrderCcw);
}

function finishGeometry(context: Context, span: Span): void {
  const { modes } = context;
  context.dialect.require(GEOMETRY, span, context.stage.noun);
  requireLayout(context, Setting.InputPrimitive, 'triangles) in', span);
  if (!modes.has(ExecutionMode.Invocations)) modes.add(ExecutionMode.Invocations, 1);
  if (!modes.chosen('passthrough')) {
    requireLayout(context, Setting.OutputPrimitive, 'triangle_strip) out', span);
    requireLayout(context, Setting.OutputVertices, 'max_vertices = 3) out', span);
    return;
  }
  // What comes out is what went in, without the adjacent vertices.
  const taken = verticesOf(context, Setting.InputPrimitive) ?? 1;
  const vertices = taken > 3 ? taken / 2 : taken;
  const outputs = [ExecutionMode.OutputPoints, ExecutionMode.OutputLineStrip, ExecutionMode.OutputTriangleStrip];
  if (!modes.chosen(Setting.OutputPrimitive)) modes.add(outputs[vertices - 1]);
  if (!modes.chosen(Setting.OutputVertices)) modes.add(ExecutionMode.OutputVertices, vertices);
}

function finishFragment(context: Context): void {
  const { dialect, features, keptVariables } = context;
  context.modes.add(ExecutionMode.OriginUpperLeft);
  const isUsed = (decoration: Decoration): boolean =>
    keptVariables.some(
      (variable) =>
        isAll(variable, decoration) || variable.type.members.some((member) => hasDecoration(member, decoration)),
    );
  if (isUsed(Decoration.PerPrimitiveEXT))
    features.needs.push(needing(dialect.allows(MESH_EXT) ? Capability.MeshShadingEXT : Capability.MeshShadingNV));
  if (isUsed(Decoration.PerVertexKHR) && !dialect.allows(['GL_EXT_fragment_shader_barycentric']))
    features.needs.push({ extensions: ['SPV_NV_fragment_shader_barycentric'] });
}

function meshModel(context: Context): ExecutionModel {
  if (meshKind(context) === 'ext') return context.stage.model;
  return context.stage.bit === Stages.Task ? ExecutionModel.TaskNV : ExecutionModel.MeshNV;
}

function finishMesh(context: Context, span: Span): void {
  const { dialect, stage } = context;
  dialect.require([...MESH_EXT, ...MESH_NV], span, stage.noun);
  if (stage.bit === Stages.Task) return;
  requireLayout(context, Setting.OutputPrimitive, 'triangles) out', span);
  requireLayout(context, Setting.OutputVertices, 'max_vertices = 3) out', span);
  requireLayout(context, Setting.OutputPrimitives, 'max_primitives = 1) out', span);
  for (const setting of [Setting.OutputVertices, Setting.OutputPrimitives]) {
    const item = context.modes.chosen(setting);
    if (item?.value === 0 && meshKind(context) === 'ext') context.error(item, `${setting} must be at least 1`);
  }
}

function finishRays({ dialect, features }: Context): void {
  const isNv = dialect.allows(RAYS_NV) && !dialect.allows(RAYS_EXT);
  features.needs.push(needing(isNv ? Capability.RayTracingNV : Capability.RayTracingKHR));
}

export function entryPoints(): Family {
  return {
    title: 'Graphics stages',
    extensions: {},
    names: {},
    stages: [
      { stages: Stages.Tessellation, finish: finishTessellation },
      { stages: Stages.Geometry, finish: finishGeometry },
      { stages: Stages.Fragment, finish: finishFragment },
      { stages: Stages.Task | Stages.Mesh, finish: finishMesh, model: meshModel },
      { stages: Stages.RayTracing, finish: finishRays },
    ],
  };
}
