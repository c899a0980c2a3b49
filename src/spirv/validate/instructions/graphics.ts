// Instructions that belong to one stage of the graphics pipeline.

import { ExecutionMode, ExecutionModel, Op, OperandKind, StorageClass } from '../../generated/enums.js';
import { enumerantName, opcodeName } from '../../grammar-names.js';
import type { EntryPoint } from '../../outline.js';
import { range } from '../../rule-table.js';
import { Kind } from '../../types.js';
import { advisory, BOOL, FLOAT32, INT, INT32, onlyIn, SAME, several, signature, UINT32, vector } from '../shapes.js';
import { Stage } from '../stages.js';
import type { RuleTable, Validator } from '../validator.js';

function lacksDerivatives(entry: EntryPoint): string | undefined {
  const hasGroups =
    entry.mode(ExecutionMode.DerivativeGroupQuadsKHR) ?? entry.mode(ExecutionMode.DerivativeGroupLinearKHR);
  return entry.model === ExecutionModel.Fragment || hasGroups
    ? undefined
    : 'the mode DerivativeGroupQuadsKHR or DerivativeGroupLinearKHR';
}

export function demandDerivatives(v: Validator): void {
  v.demand(opcodeName(v.opcode), Stage.Fragment | Stage.Grouped, lacksDerivatives);
}

function checkDerivative(v: Validator): void {
  v.wantResult(v.hasExtension('SPV_AMD_gpu_shader_half_float') ? several(Kind.Float, 16, 32) : several(Kind.Float, 32));
  v.want(0, SAME);
  demandDerivatives(v);
}

function checkMeshCounts(v: Validator): void {
  const counts = [v.integer(0) ?? 0, v.integer(1) ?? 0];
  for (const [i, mode] of [ExecutionMode.OutputVertices, ExecutionMode.OutputPrimitivesEXT].entries()) {
    const lack = `${enumerantName(OperandKind.ExecutionMode, mode)} of at least ${counts[i]}`;
    v.demand(`a mesh of ${counts[i]} ${i === 0 ? 'vertices' : 'primitives'}`, Stage.All, (entry) =>
      (entry.mode(mode)?.[0] ?? counts[i]) < counts[i] ? lack : undefined,
    );
  }
}

function lacksInterlock(entry: EntryPoint): string | undefined {
  return range(ExecutionMode.PixelInterlockOrderedEXT, ExecutionMode.ShadingRateInterlockUnorderedEXT).some((mode) =>
    entry.mode(mode),
  )
    ? undefined
    : 'an interlock mode';
}

function checkPayload(v: Validator): void {
  if (v.operands.length < 4) return;
  if (v.definition(3).opcode !== Op.Variable) v.reject(3, 'must be a variable');
  v.wantStorage(3, [StorageClass.TaskPayloadWorkgroupEXT]);
}

// biome-ignore format: a table
export const graphicsRules = (): RuleTable => [
  [checkDerivative, ...range(Op.DPdx, Op.FwidthCoarse)],
  [onlyIn(Stage.Fragment),
    Op.Kill, Op.TerminateInvocation, Op.DemoteToHelperInvocation, Op.IsHelperInvocationEXT, Op.ColorAttachmentReadEXT,
    Op.DepthAttachmentReadEXT, Op.StencilAttachmentReadEXT],
  [signature(BOOL), Op.IsHelperInvocationEXT],
  [advisory(signature(vector(4, Kind.Number), null, INT32)), Op.ColorAttachmentReadEXT],
  [advisory(signature(FLOAT32, INT32)), Op.DepthAttachmentReadEXT],
  [advisory(signature(INT32, INT32)), Op.StencilAttachmentReadEXT],
  [(v) => v.demand('an interlock', Stage.Fragment, lacksInterlock), Op.BeginInvocationInterlockEXT,
    Op.EndInvocationInterlockEXT],
  [onlyIn(Stage.Geometry), ...range(Op.EmitVertex, Op.EndStreamPrimitive)],
  [(v) => v.wantConstant(0, INT), Op.EmitStreamVertex, Op.EndStreamPrimitive],
  [onlyIn(Stage.TaskEXT), Op.EmitMeshTasksEXT],
  [onlyIn(Stage.MeshEXT), Op.SetMeshOutputsEXT],
  [signature(null, UINT32, UINT32, UINT32), Op.EmitMeshTasksEXT, Op.SetMeshOutputsEXT],
  [checkMeshCounts, Op.SetMeshOutputsEXT],
  [checkPayload, Op.EmitMeshTasksEXT],
  [advisory(signature(null, INT32, INT32)), Op.WritePackedPrimitiveIndices4x8NV],
];
