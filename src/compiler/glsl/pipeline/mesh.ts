// The task and mesh stages, in the form of GL_EXT_mesh_shader and in NVIDIA's older one.

import type { Span } from '../../../base/source.js';
import { BuiltIn, Decoration, ExecutionMode, Op, StorageClass } from '../../../spirv/generated/enums.js';
import { Version } from '../../../spirv/target.js';
import { uint } from '../../semantics/constants.js';
import type { Annotation, Variable } from '../../semantics/program.js';
import { Address, type Expression, Operation } from '../../semantics/tree.js';
import { BOOL, F32, I32, type Type, U32, VOID, vectorOf } from '../../semantics/types.js';
import { anyOf, fn, type Names, onlyIn, qualifier, terminating } from '../builtins/define.js';
import type { BuiltinCall } from '../check/builtin-call.js';
import type { Context } from '../check/context.js';
import { checkAtMost, MOST_MESH_PRIMITIVES, meshKind } from '../check/limits.js';
import { type Memory, SpecialVariables } from '../check/memories.js';
import { modeLayout } from '../check/modes.js';
import { type QualifierRule, Site, Storage } from '../check/qualifiers.js';
import type { Family, Gate, NameTable } from '../check/records.js';
import { Stages } from '../check/stages.js';
import { MOST_MESH_VIEWS, perOutputPrimitive, perOutputVertex, Setting, verticesOf } from '../interface/arrayed.js';
import { type BuiltInBlock, type BuiltInMember, blockInstance, blockName } from '../interface/builtin-blocks.js';
import { type BuiltInRule, builtInVariable, type ForShader, forShader } from '../interface/builtin-variables.js';
import { SHADING_RATE, sized, unsized, vertexMembers } from './vertices.js';

export const MESH_EXT = ['GL_EXT_mesh_shader'];
export const MESH_NV = ['GL_NV_mesh_shader'];
const PER_PRIMITIVE: readonly Annotation[] = [[Decoration.PerPrimitiveEXT]];
const TASK_AND_MESH = Stages.Task | Stages.Mesh;

const PAYLOAD: Memory = {
  storageClass: StorageClass.TaskPayloadWorkgroupEXT,
  writableIn: Stages.Task,
  single: 'task payload',
};

function perView(
  name: string,
  element: ForShader<Type>,
  builtIn: BuiltIn,
  others: readonly Annotation[] = [],
): BuiltInMember {
  const type = (context: Context): Type => context.types.array(forShader(context, element), uint(MOST_MESH_VIEWS));
  return { name, type, builtIn, decorations: [...others, [Decoration.PerViewNV]] };
}

const ofPrimitive = (name: string, type: ForShader<Type>, builtIn: BuiltIn, gate: Gate = null): BuiltInMember => ({
  name,
  type,
  builtIn,
  decorations: PER_PRIMITIVE,
  gate,
});

function blocks(
  suffix: string,
  gate: Gate,
  ofVertices: readonly BuiltInMember[],
  ofPrimitives: readonly BuiltInMember[],
): Names {
  const block = (name: string, instance: string, members: readonly BuiltInMember[]): Names => {
    const record: BuiltInBlock = {
      name: name + suffix,
      instance: instance + suffix,
      storage: StorageClass.Output,
      stages: Stages.Mesh,
      members,
    };
    return { [record.name]: blockName([record], gate), [record.instance]: blockInstance(record, gate) };
  };
  return {
    ...block('gl_MeshPerVertex', 'gl_MeshVertices', [...vertexMembers(), ...ofVertices]),
    ...block('gl_MeshPerPrimitive', 'gl_MeshPrimitives', [
      ofPrimitive('gl_PrimitiveID', I32, BuiltIn.PrimitiveId),
      ofPrimitive('gl_Layer', I32, BuiltIn.Layer),
      ofPrimitive('gl_ViewportIndex', I32, BuiltIn.ViewportIndex),
      ...ofPrimitives,
    ]),
  };
}

function emitTasks(call: BuiltinCall): Expression {
  const payload: Variable | undefined = call.context.stateOf(SpecialVariables).byClass.get(PAYLOAD.storageClass);
  const operands = payload ? [...call.args, new Address(payload.reference)] : call.args;
  return terminating(call, new Operation(VOID, Op.EmitMeshTasksEXT, operands));
}

function setOutputs(call: BuiltinCall): Expression {
  // The layouts may come later.
  call.context.atLink(() => {
    [perOutputVertex, perOutputPrimitive].forEach((arrayedLength, i) => {
      const most = arrayedLength(call.context);
      if (most !== undefined && (call.constant(i) ?? 0) > most)
        call.fail(i, `the shader's layout allows at most ${most}`);
    });
  });
  return new Operation(VOID, Op.SetMeshOutputsEXT, call.args);
}

const ofOutputs = (decoration: Decoration, inputOf: Stages, outputOf: Stages): QualifierRule => ({
  sites: Site.Io | Site.IoBlock | Site.IoMember,
  inputOf,
  outputOf,
  decoration,
});

function indices(kind: string, length: number, builtIn: BuiltIn): Names {
  const name = `gl_Primitive${kind}IndicesEXT`;
  const rule = { outputOf: Stages.Mesh, gate: MESH_EXT, arrayedLength: perOutputPrimitive, isRedeclarable: true };
  const record = builtInVariable(name, unsized(vectorOf(U32, length)), builtIn, rule);
  const create = (context: Context, span: Span): Expression => {
    if ((verticesOf(context, Setting.OutputPrimitive) ?? length) === length) return context.valueOf(record, span);
    return context.error(span, `'${name}' needs 'layout(${kind.toLowerCase()}s) out;'`);
  };
  return { [name]: { ...record, create } };
}

function extNames(): Names {
  return {
    ...blocks(
      'EXT',
      MESH_EXT,
      [],
      [
        ofPrimitive('gl_CullPrimitiveEXT', BOOL, BuiltIn.CullPrimitiveEXT),
        ofPrimitive('gl_PrimitiveShadingRateEXT', I32, BuiltIn.PrimitiveShadingRateKHR, SHADING_RATE),
      ],
    ),
    ...indices('Point', 1, BuiltIn.PrimitivePointIndicesEXT),
    ...indices('Line', 2, BuiltIn.PrimitiveLineIndicesEXT),
    ...indices('Triangle', 3, BuiltIn.PrimitiveTriangleIndicesEXT),
    perprimitiveEXT: qualifier(ofOutputs(Decoration.PerPrimitiveEXT, Stages.Fragment, Stages.Mesh), MESH_EXT),
    taskPayloadSharedEXT: qualifier(
      { sites: Site.Special, stages: TASK_AND_MESH, storage: Storage.Special, memory: PAYLOAD },
      MESH_EXT,
    ),
    EmitMeshTasksEXT: fn('void (u32, u32, u32)', onlyIn(Stages.Task, emitTasks), MESH_EXT),
    SetMeshOutputsEXT: fn('void (u32, u32)', onlyIn(Stages.Mesh, setOutputs), MESH_EXT),
  };
}

function indexCount(context: Context): number | undefined {
  const [primitives, vertices] = [perOutputPrimitive(context), verticesOf(context, Setting.OutputPrimitive)];
  return primitives && vertices && primitives * vertices;
}

function nvNames(): Names {
  const variable = (name: string, type: ForShader<Type>, builtIn: BuiltIn, rule: BuiltInRule): Names => ({
    [name]: builtInVariable(name, type, builtIn, { gate: MESH_NV, ...rule }),
  });
  const ofVertices = [
    perView('gl_PositionPerViewNV', vectorOf(F32, 4), BuiltIn.PositionPerViewNV),
    perView('gl_ClipDistancePerViewNV', unsized(F32), BuiltIn.ClipDistancePerViewNV),
    perView('gl_CullDistancePerViewNV', unsized(F32), BuiltIn.CullDistancePerViewNV),
  ];
  const ofPrimitives = [
    ofPrimitive('gl_ViewportMask', unsized(I32), BuiltIn.ViewportMaskNV),
    perView('gl_LayerPerViewNV', I32, BuiltIn.LayerPerViewNV, PER_PRIMITIVE),
    perView('gl_ViewportMaskPerViewNV', unsized(I32), BuiltIn.ViewportMaskPerViewNV, PER_PRIMITIVE),
  ];
  const packed = ({ args }: BuiltinCall): Expression => new Operation(VOID, Op.WritePackedPrimitiveIndices4x8NV, args);
  return {
    ...blocks('NV', MESH_NV, ofVertices, ofPrimitives),
    ...variable('gl_TaskCountNV', U32, BuiltIn.TaskCountNV, { outputOf: Stages.Task }),
    ...variable('gl_PrimitiveCountNV', U32, BuiltIn.PrimitiveCountNV, { outputOf: Stages.Mesh }),
    ...variable('gl_PrimitiveIndicesNV', unsized(U32), BuiltIn.PrimitiveIndicesNV, {
      outputOf: Stages.Mesh,
      arrayedLength: indexCount,
      isRedeclarable: true,
    }),
    ...variable('gl_MeshViewCountNV', U32, BuiltIn.MeshViewCountNV, { inputOf: TASK_AND_MESH }),
    ...variable('gl_MeshViewIndicesNV', sized(U32, MOST_MESH_VIEWS), BuiltIn.MeshViewIndicesNV, {
      inputOf: TASK_AND_MESH,
    }),
    perprimitiveNV: qualifier(ofOutputs(Decoration.PerPrimitiveEXT, Stages.Fragment, Stages.Mesh), MESH_NV),
    perviewNV: qualifier(ofOutputs(Decoration.PerViewNV, Stages.None, Stages.Mesh), MESH_NV),
    taskNV: qualifier(
      { ...ofOutputs(Decoration.PerTaskNV, Stages.Mesh, Stages.Task), sites: Site.IoBlock | Site.IoMember },
      MESH_NV,
    ),
    writePackedPrimitiveIndices4x8NV: fn('void (u32, u32)', onlyIn(Stages.Mesh, packed), MESH_NV),
  };
}

export function meshStages(): Family {
  return {
    title: 'Graphics stages',
    extensions: {
      [MESH_EXT[0]]: { summary: 'task and mesh shaders', since: Version.V1_4 },
      [MESH_NV[0]]: { summary: 'their older form' },
    },
    names: {
      pattern: anyOf(
        /^gl_(?:Mesh|Task|Primitive)/,
        /^(?:perprimitive|perview|task|taskPayloadShared)(?:EXT|NV)$/,
        /^(?:EmitMeshTasks|SetMeshOutputs|writePackedPrimitiveIndices4x8)(?:EXT|NV)$/,
      ),
      create: (): NameTable => ({ ...extNames(), ...nvNames() }),
    },
    layouts: () => ({
      max_primitives: modeLayout(
        {
          sites: Site.StageOutput,
          stages: Stages.Mesh,
          least: 0,
          apply: (context, item) => checkAtMost(context, item, MOST_MESH_PRIMITIVES[meshKind(context)]),
        },
        ExecutionMode.OutputPrimitivesEXT,
        Setting.OutputPrimitives,
      ),
    }),
  };
}
