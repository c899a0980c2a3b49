// Instructions that belong to one stage of the graphics pipeline.
import { ExecutionMode, ExecutionModel, Op, StorageClass } from '../../spirv/generated/enums.js';
import { opcodeName } from '../../spirv/grammar.js';
import type { EntryPoint } from '../../spirv/outline.js';
import { Kind } from '../../spirv/types.js';
import {
  advisory,
  BOOL,
  FLOAT32,
  INT,
  INT32,
  onlyIn,
  range,
  SAME,
  several,
  signature,
  UINT32,
  vector,
} from '../shapes.js';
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
  [signature(several(Kind.Float, 32), SAME), ...range(Op.DPdx, Op.FwidthCoarse)],
  [demandDerivatives, ...range(Op.DPdx, Op.FwidthCoarse)],
  [onlyIn(Stage.Fragment),
    Op.Kill, Op.TerminateInvocation, Op.DemoteToHelperInvocation, Op.IsHelperInvocationEXT, Op.ColorAttachmentReadEXT,
    Op.DepthAttachmentReadEXT, Op.StencilAttachmentReadEXT],
  [signature(BOOL), Op.IsHelperInvocationEXT],
  [advisory(signature(vector(4, Kind.Number), null, INT32)), Op.ColorAttachmentReadEXT],
  [advisory(signature(FLOAT32, INT32)), Op.DepthAttachmentReadEXT],
  [advisory(signature(INT32, INT32)), Op.StencilAttachmentReadEXT],
  [(v) => v.demand('an interlock', Stage.Fragment, lacksInterlock), Op.BeginInvocationInterlockEXT, Op.EndInvocationInterlockEXT],
  [onlyIn(Stage.Geometry), ...range(Op.EmitVertex, Op.EndStreamPrimitive)],
  [(v) => v.wantConstant(0, INT), Op.EmitStreamVertex, Op.EndStreamPrimitive],
  [onlyIn(Stage.TaskEXT), Op.EmitMeshTasksEXT],
  [onlyIn(Stage.MeshEXT), Op.SetMeshOutputsEXT],
  [signature(null, UINT32, UINT32, UINT32), Op.EmitMeshTasksEXT, Op.SetMeshOutputsEXT],
  [checkPayload, Op.EmitMeshTasksEXT],
  [advisory(signature(null, INT32, INT32)), Op.WritePackedPrimitiveIndices4x8NV],
];
