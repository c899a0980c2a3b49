import { ExecutionModel } from '../../../spirv/generated/enums.js';

/** Shader stages as bits, so that a record can name any set of them. */
export const enum Stages {
  None = 0,
  Compute = 1 << 0,
  Vertex = 1 << 1,
  TessControl = 1 << 2,
  TessEvaluation = 1 << 3,
  Geometry = 1 << 4,
  Fragment = 1 << 5,
  Task = 1 << 6,
  Mesh = 1 << 7,
  RayGeneration = 1 << 8,
  Intersection = 1 << 9,
  AnyHit = 1 << 10,
  ClosestHit = 1 << 11,
  Miss = 1 << 12,
  Callable = 1 << 13,
  Tessellation = TessControl | TessEvaluation,
  /** Those that take vertices and pass them on. */
  VertexProcessing = Vertex | Tessellation | Geometry,
  /** Those that run in workgroups. */
  Workgroup = Compute | Task | Mesh,
  RayTracing = RayGeneration | Intersection | AnyHit | ClosestHit | Miss | Callable,
  All = (1 << 14) - 1,
}

export interface StageRecord {
  readonly bit: Stages;
  /** As in "a vertex shader". */
  readonly noun: string;
  readonly model: ExecutionModel;
  /** The macro that only this stage defines. */
  readonly macro: string;
}

const STAGES: Readonly<Record<string, readonly [Stages, ExecutionModel, string]>> = {
  compute: [Stages.Compute, ExecutionModel.GLCompute, 'GL_COMPUTE_SHADER'],
  vertex: [Stages.Vertex, ExecutionModel.Vertex, 'GL_VERTEX_SHADER'],
  'tessellation-control': [Stages.TessControl, ExecutionModel.TessellationControl, 'GL_TESSELLATION_CONTROL_SHADER'],
  'tessellation-evaluation': [
    Stages.TessEvaluation,
    ExecutionModel.TessellationEvaluation,
    'GL_TESSELLATION_EVALUATION_SHADER',
  ],
  geometry: [Stages.Geometry, ExecutionModel.Geometry, 'GL_GEOMETRY_SHADER'],
  fragment: [Stages.Fragment, ExecutionModel.Fragment, 'GL_FRAGMENT_SHADER'],
  task: [Stages.Task, ExecutionModel.TaskEXT, 'GL_TASK_SHADER_EXT'],
  mesh: [Stages.Mesh, ExecutionModel.MeshEXT, 'GL_MESH_SHADER_EXT'],
  'ray-generation': [Stages.RayGeneration, ExecutionModel.RayGenerationKHR, 'GL_RAY_GENERATION_SHADER_EXT'],
  intersection: [Stages.Intersection, ExecutionModel.IntersectionKHR, 'GL_INTERSECTION_SHADER_EXT'],
  'any-hit': [Stages.AnyHit, ExecutionModel.AnyHitKHR, 'GL_ANY_HIT_SHADER_EXT'],
  'closest-hit': [Stages.ClosestHit, ExecutionModel.ClosestHitKHR, 'GL_CLOSEST_HIT_SHADER_EXT'],
  miss: [Stages.Miss, ExecutionModel.MissKHR, 'GL_MISS_SHADER_EXT'],
  callable: [Stages.Callable, ExecutionModel.CallableKHR, 'GL_CALLABLE_SHADER_EXT'],
};

/** `name` is as the option `stage` has it. */
export function stageNamed(name: string): StageRecord {
  const [bit, model, macro] = STAGES[name];
  return { bit, noun: `${/^[ai]/.test(name) ? 'an' : 'a'} ${name} shader`, model, macro };
}

/** "vertex and fragment shaders" */
export function describeStages(stages: Stages): string {
  const names = Object.keys(STAGES).filter((name) => STAGES[name][0] & stages);
  const last = names.pop();
  return `${names.length > 0 ? `${names.join(', ')} and ` : ''}${last} shaders`;
}
