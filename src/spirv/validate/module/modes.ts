// Execution modes: which stages take each, and which a stage needs.

import { listed } from '../../../base/words.js';
import { isConstant } from '../../definitions.js';
import { Capability, FPFastMathMode, ExecutionMode as Mode, Op, OperandKind } from '../../generated/enums.js';
import { enumerantName } from '../../grammar-names.js';
import type { EntryPoint } from '../../outline.js';
import { range } from '../../rule-table.js';
import { takesIds } from '../queries.js';
import { BOOL, INT, INT32 } from '../shapes.js';
import { Stage, stageOf } from '../stages.js';
import type { Validator } from '../validator.js';

const nameOf = (mode: Mode): string => enumerantName(OperandKind.ExecutionMode, mode);

const SPACINGS = range(Mode.SpacingEqual, Mode.SpacingFractionalOdd);
const INTERLOCKS = range(Mode.PixelInterlockOrderedEXT, Mode.ShadingRateInterlockUnorderedEXT);
const FRONT_STENCILS = range(Mode.StencilRefUnchangedFrontAMD, Mode.StencilRefLessFrontAMD);
const BACK_STENCILS = range(Mode.StencilRefUnchangedBackAMD, Mode.StencilRefLessBackAMD);

// biome-ignore format: a table
const STAGES: readonly (readonly [Stage, ...Mode[]])[] = [
  [Stage.Geometry, Mode.Invocations, Mode.InputPoints, Mode.InputLines, Mode.InputLinesAdjacency,
    Mode.InputTrianglesAdjacency, Mode.OutputLineStrip, Mode.OutputTriangleStrip],
  [Stage.Tessellation, ...SPACINGS, Mode.VertexOrderCw, Mode.VertexOrderCcw, Mode.PointMode, Mode.Quads, Mode.Isolines],
  [Stage.Geometry | Stage.Tessellation, Mode.Triangles],
  [Stage.Geometry | Stage.Tessellation | Stage.Mesh, Mode.OutputVertices],
  [Stage.Geometry | Stage.Mesh, Mode.OutputPoints],
  [Stage.Mesh, Mode.OutputLinesEXT, Mode.OutputTrianglesEXT, Mode.OutputPrimitivesEXT],
  [Stage.Fragment, ...range(Mode.PixelCenterInteger, Mode.EarlyFragmentTests), Mode.DepthReplacing,
    ...range(Mode.DepthGreater, Mode.DepthUnchanged),
    ...range(Mode.NonCoherentColorAttachmentReadEXT, Mode.NonCoherentStencilAttachmentReadEXT), ...INTERLOCKS,
    ...FRONT_STENCILS, ...BACK_STENCILS, Mode.EarlyAndLateFragmentTestsAMD, Mode.RequireFullQuadsKHR,
    Mode.NonCoherentTileAttachmentReadQCOM, Mode.PostDepthCoverage, Mode.StencilRefReplacingEXT],
  [Stage.Fragment | Stage.Compute, Mode.QuadDerivativesKHR],
  [Stage.Compute, Mode.TileShadingRateQCOM],
  [Stage.Grouped | Stage.Kernel, Mode.LocalSize, Mode.LocalSizeId, Mode.DerivativeGroupQuadsKHR,
    Mode.DerivativeGroupLinearKHR],
  [Stage.Kernel, Mode.LocalSizeHint, Mode.LocalSizeHintId, Mode.VecTypeHint, Mode.ContractionOff],
];

/** Stages, whether they must have one of the modes, and modes of which they can have at most one. */
// biome-ignore format: a table
const CHOICES: readonly (readonly [Stage, boolean, ...Mode[]])[] = [
  [Stage.Fragment, true, Mode.OriginUpperLeft, Mode.OriginLowerLeft],
  [Stage.Fragment, false, Mode.DepthGreater, Mode.DepthLess, Mode.DepthUnchanged],
  [Stage.Fragment, false, ...INTERLOCKS],
  [Stage.Fragment, false, ...FRONT_STENCILS],
  [Stage.Fragment, false, ...BACK_STENCILS],
  [Stage.Tessellation, false, ...SPACINGS],
  [Stage.Tessellation, false, Mode.Triangles, Mode.Quads, Mode.Isolines],
  [Stage.Tessellation, false, Mode.VertexOrderCw, Mode.VertexOrderCcw],
  [Stage.Geometry, true, ...range(Mode.InputPoints, Mode.InputTrianglesAdjacency)],
  [Stage.Geometry, true, Mode.OutputPoints, Mode.OutputLineStrip, Mode.OutputTriangleStrip],
  [Stage.MeshEXT, true, Mode.OutputPoints, Mode.OutputLinesEXT, Mode.OutputTrianglesEXT],
  [Stage.MeshEXT, true, Mode.OutputVertices],
  [Stage.MeshEXT, true, Mode.OutputPrimitivesEXT],
  [Stage.Grouped, false, Mode.DerivativeGroupQuadsKHR, Mode.DerivativeGroupLinearKHR],
  [Stage.Compute, false, Mode.TileShadingRateQCOM, Mode.LocalSize],
  [Stage.Compute, false, Mode.TileShadingRateQCOM, Mode.LocalSizeId],
];

function checkFastMathDefault(v: Validator, entry: EntryPoint): void {
  if (v.typeOperand(2).opcode !== Op.TypeFloat) v.reject(2, 'is not a float type');
  const mask = v.wantConstant(3, INT32) ?? v.reject(3, 'cannot be a specialisation constant');
  const both = FPFastMathMode.AllowContract | FPFastMathMode.AllowReassoc;
  if (mask & FPFastMathMode.Fast) v.reject(3, 'cannot have Fast');
  if (mask & FPFastMathMode.AllowTransform && (mask & both) !== both)
    v.reject(3, 'has AllowTransform, which needs AllowContract and AllowReassoc');
  if (entry.mode(Mode.ContractionOff) || entry.mode(Mode.SignedZeroInfNanPreserve))
    v.fail('this cannot go with ContractionOff or SignedZeroInfNanPreserve');
}

function checkParameters(v: Validator, entry: EntryPoint, mode: Mode): void {
  if (takesIds(OperandKind.ExecutionMode, mode) !== (v.opcode === Op.ExecutionModeId))
    v.fail('OpExecutionModeId is for the modes that take ids, and OpExecutionMode for the others');
  if (mode === Mode.FPFastMathDefault) checkFastMathDefault(v, entry);
  else if (mode === Mode.OpacityMicromapIdKHR) v.wantConstant(2, BOOL);
  else if (mode === Mode.LocalSizeId) for (const i of [2, 3, 4]) v.wantConstant(i, INT);
  else if (v.opcode === Op.ExecutionModeId && !isConstant(v.definition(2).opcode)) v.reject(2, 'must be a constant');
  if (mode === Mode.TileShadingRateQCOM && [2, 3].some((i) => v.operands[i] & (v.operands[i] - 1)))
    v.fail('the first two rates must be powers of two');
}

function checkMode(v: Validator, entry: EntryPoint, seen: Set<string>): void {
  const [, mode, first] = v.operands;
  const stage = stageOf(entry.model);
  const stages = STAGES.find((row) => row.includes(mode, 1))?.[0] ?? Stage.All;
  if (!(stages & stage))
    v.fail(`the ${enumerantName(OperandKind.ExecutionModel, entry.model)} stage does not take ${nameOf(mode)}`);
  checkParameters(v, entry, mode);
  const isPerType = (mode >= Mode.DenormPreserve && mode <= Mode.RoundingModeRTZ) || mode === Mode.FPFastMathDefault;
  const key = isPerType ? `${mode} ${first}` : `${mode}`;
  if (seen.has(key)) v.fail(`${nameOf(mode)} is already set`);
  seen.add(key);
  if (!v.isVulkan) return;
  if (mode === Mode.OriginLowerLeft || mode === Mode.PixelCenterInteger) v.fail(`Vulkan does not have ${nameOf(mode)}`);
  if (mode === Mode.LocalSizeId && v.target < 'vulkan1.3' && !v.options.allowLocalSizeId)
    v.fail('LocalSizeId needs Vulkan 1.3 or the feature maintenance4');
  if (stage === Stage.MeshEXT && (mode === Mode.OutputVertices || mode === Mode.OutputPrimitivesEXT) && first === 0)
    v.fail(`${nameOf(mode)} must be at least 1`);
}

function checkWorkgroupSize(v: Validator, entry: EntryPoint): void {
  const builtIn = v.workgroupSize;
  const ids = builtIn?.opcode === Op.ConstantComposite ? builtIn.operands : undefined;
  const byMode = entry.mode(Mode.LocalSize) ?? entry.mode(Mode.LocalSizeId)?.map((id) => v.definitions.integer(id));
  const byBuiltIn = ids?.map((id) => v.definitions.integer(id));
  if ((builtIn ? byBuiltIn : byMode)?.includes(0)) v.fail('a workgroup must have at least one invocation');
  if (!v.isVulkan || !(stageOf(entry.model) & Stage.Grouped)) return;
  if (!builtIn && !byMode && !entry.mode(Mode.TileShadingRateQCOM))
    v.fail('this entry point needs LocalSize, LocalSizeId or a constant that is the built-in WorkgroupSize');
  const [x = 4, y = 4, z = 4] = (builtIn ? byBuiltIn : byMode) ?? [];
  if (entry.mode(Mode.DerivativeGroupQuadsKHR) && (x % 2 || y % 2))
    v.fail('with derivatives in quads, the width and the height of a workgroup must be even');
  if (entry.mode(Mode.DerivativeGroupLinearKHR) && (x * y * z) % 4)
    v.fail('with linear derivatives, the size of a workgroup must be a multiple of 4');
}

export function checkModes(v: Validator, entry: EntryPoint): void {
  const seen = new Set<string>();
  for (const mode of entry.modes) v.apply(mode, () => checkMode(v, entry, seen));
  v.apply(entry.instruction, () => {
    for (const [stages, isNeeded, ...modes] of CHOICES) {
      if (!(stages & stageOf(entry.model))) continue;
      const { length } = modes.filter((mode) => entry.mode(mode));
      if (length > 1 || (isNeeded && length === 0))
        v.fail(`this entry point ${length > 1 ? 'can have only one of' : 'needs'} ${listed(modes.map(nameOf))}`);
    }
    checkWorkgroupSize(v, entry);
    if (v.isVulkan && v.has(Capability.TileShadingQCOM) && !(stageOf(entry.model) & (Stage.Compute | Stage.Fragment)))
      v.fail('tile shading is only for compute and fragment shaders');
  });
}
