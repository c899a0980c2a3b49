import { WHOLE } from '../decorations.js';
import { BuiltIn, Decoration, ExecutionMode, ExecutionModel, OperandKind, StorageClass } from '../generated/enums.js';
import { enumerantName } from '../grammar-names.js';
import { Packing, roundUp } from '../layout.js';
import type { Id } from '../module.js';
import type { EntryPoint } from '../outline.js';
import type { Type } from '../types.js';
import type { AnalysedModule } from './analysed-module.js';
import type { EntryPointInfo, StageVariable } from './reflection.js';
import type { TypeDescriber } from './types.js';

/** As `compile` names the stages. */
export function stageName(model: ExecutionModel): string {
  if (model === ExecutionModel.GLCompute) return 'compute';
  return enumerantName(OperandKind.ExecutionModel, model)
    .replace(/(KHR|EXT|NV)$/, '')
    .replace(/\B[A-Z]/g, '-$&')
    .toLowerCase();
}

export function workgroupSizeOf(
  { decorations, constants }: AnalysedModule,
  entry: EntryPoint,
): (number | null)[] | undefined {
  const builtIn = decorations.builtIn(BuiltIn.WorkgroupSize);
  if (builtIn !== undefined && /compute|task|mesh/.test(stageName(entry.model)))
    return [0, 1, 2].map((axis) => constants.integer(builtIn, axis) ?? null);
  return (
    entry.mode(ExecutionMode.LocalSize) ??
    entry.mode(ExecutionMode.LocalSizeId)?.map((id) => constants.integer(id) ?? null)
  );
}

/** As Vulkan counts it: blocks overlap, and other variables follow one another in std430. */
function sharedBytesOf(analysed: AnalysedModule, entry: EntryPoint): number {
  const { layouts, decorations, used } = analysed;
  let end = 0;
  for (const { id, type } of analysed.globalsIn(StorageClass.Workgroup)) {
    if (!used.get(entry)?.has(id)) continue;
    const start = decorations.has(type.id, Decoration.Block) ? 0 : roundUp(end, layouts.alignment(type, Packing.Base));
    end = Math.max(end, start + layouts.size(type));
  }
  return end;
}

function stageVariables(
  analysed: AnalysedModule,
  describer: TypeDescriber,
  entry: EntryPoint,
  storage: StorageClass,
): StageVariable[] {
  const { decorations, names, globals } = analysed;
  const describe = (id: Id, member: number, name: string, type: Type): StageVariable => {
    const [location, component, builtIn] = [Decoration.Location, Decoration.Component, Decoration.BuiltIn].map((kind) =>
      decorations.value(id, kind, member),
    );
    return {
      name,
      type: describer.describe(type),
      ...(location !== undefined && { location }),
      ...(component !== undefined && { component }),
      ...(builtIn !== undefined && { builtIn: enumerantName(OperandKind.BuiltIn, builtIn) }),
    };
  };
  return [...new Set(entry.interface)].flatMap((id) => {
    const global = globals.get(id);
    if (global?.storage !== storage) return [];
    const block = global.type.innermost;
    const isByMember =
      decorations.onAnyMember(block.id, Decoration.BuiltIn) || decorations.onAnyMember(block.id, Decoration.Location);
    if (isByMember) return block.members.map((type, i) => describe(block.id, i, names.of(block.id, i), type));
    return [describe(id, WHOLE, names.of(id) || names.of(block.id), global.type)];
  });
}

export function entryPointsOf(analysed: AnalysedModule, describer: TypeDescriber): EntryPointInfo[] {
  return analysed.outline.entryPoints.map((entry) => {
    const workgroupSize = workgroupSizeOf(analysed, entry);
    return {
      name: entry.name,
      stage: stageName(entry.model),
      ...(workgroupSize && { workgroupSize }),
      sharedBytes: sharedBytesOf(analysed, entry),
      inputs: stageVariables(analysed, describer, entry, StorageClass.Input),
      outputs: stageVariables(analysed, describer, entry, StorageClass.Output),
    };
  });
}
