// Names the features that WGSL lacks. The names of all SPIR-V's enumerants would add 13 KB to a page, so a feature that has
// no words here goes by its extension.
import { BuiltIn, ExecutionMode, ExecutionModel, type Op, OperandKind } from '../../generated/enums.js';
import { enumerantEntry, type GrammarEntry, instructionEntry } from '../../grammar.js';
import { opcodeName } from '../../grammar-names.js';
import { refuse } from '../../reflect/webgpu/resources.js';

const [MESHES, RAYS] = ['task or mesh stages', 'ray tracing stages'];

const WORDS: Readonly<Partial<Record<OperandKind, Readonly<Record<number, string>>>>> = {
  [OperandKind.ExecutionModel]: {
    [ExecutionModel.TessellationControl]: 'tessellation stages',
    [ExecutionModel.TessellationEvaluation]: 'tessellation stages',
    [ExecutionModel.Geometry]: 'geometry stage',
    [ExecutionModel.TaskNV]: MESHES,
    [ExecutionModel.MeshNV]: MESHES,
    [ExecutionModel.TaskEXT]: MESHES,
    [ExecutionModel.MeshEXT]: MESHES,
    [ExecutionModel.RayGenerationKHR]: RAYS,
    [ExecutionModel.IntersectionKHR]: RAYS,
    [ExecutionModel.AnyHitKHR]: RAYS,
    [ExecutionModel.ClosestHitKHR]: RAYS,
    [ExecutionModel.MissKHR]: RAYS,
    [ExecutionModel.CallableKHR]: RAYS,
  },
  [OperandKind.ExecutionMode]: { [ExecutionMode.Xfb]: 'transform feedback' },
  [OperandKind.BuiltIn]: {
    [BuiltIn.CullDistance]: 'cull distances',
    [BuiltIn.BaseVertex]: 'base vertex; pass it in a buffer, or in Slang use SV_VulkanVertexID',
    [BuiltIn.BaseInstance]: 'base instance; pass it in a buffer, or in Slang use SV_VulkanInstanceID',
    [BuiltIn.Layer]: 'layered rendering',
    [BuiltIn.ViewportIndex]: 'choice of viewport',
    [BuiltIn.PointCoord]: 'point coordinates, since every point in WebGPU is one pixel',
    [BuiltIn.SamplePosition]: 'sample positions',
    [BuiltIn.HelperInvocation]: 'test for helper invocations',
  },
};

function extensionOf(entry: GrammarEntry | undefined): string {
  const capabilities =
    entry?.capabilities.map((capability) => enumerantEntry(OperandKind.Capability, capability)) ?? [];
  const all = [entry, ...capabilities].flatMap((each) => each?.extensions ?? []);
  const extension = all.find((name) => name.startsWith('SPV_KHR')) ?? all[0];
  return extension ? `, which is part of ${extension}` : '';
}

/** `subject` says what has the enumerant, as in "this stage". */
export function refuseEnumerant(kind: OperandKind, value: number, subject: string): never {
  const words = WORDS[kind]?.[value];
  return refuse(
    words ? `WGSL has no ${words}` : `WGSL has nothing like ${subject}${extensionOf(enumerantEntry(kind, value))}`,
  );
}

export function refuseOpcode(opcode: Op): never {
  return refuse(`WGSL has nothing like ${opcodeName(opcode)}${extensionOf(instructionEntry(opcode))}`);
}
