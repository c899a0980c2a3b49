import { ExecutionModel } from '../generated/enums.js';

/** Sets of execution models. */
export const enum Stage {
  None = 0,
  Vertex = 1 << 0,
  Control = 1 << 1,
  Evaluation = 1 << 2,
  Geometry = 1 << 3,
  Fragment = 1 << 4,
  Compute = 1 << 5,
  Kernel = 1 << 6,
  TaskNV = 1 << 7,
  MeshNV = 1 << 8,
  RayGeneration = 1 << 9,
  Intersection = 1 << 10,
  AnyHit = 1 << 11,
  ClosestHit = 1 << 12,
  Miss = 1 << 13,
  Callable = 1 << 14,
  TaskEXT = 1 << 15,
  MeshEXT = 1 << 16,
  All = (1 << 17) - 1,
  Tessellation = Control | Evaluation,
  Task = TaskNV | TaskEXT,
  Mesh = MeshNV | MeshEXT,
  /** Those that run in workgroups. */
  Grouped = Compute | Task | Mesh,
  Hit = AnyHit | ClosestHit,
  /** Those that may trace a ray. */
  Tracing = RayGeneration | ClosestHit | Miss,
  Ray = Tracing | Intersection | AnyHit | Callable,
}

/** In the order of the bits of `Stage`. */
const MODELS: readonly ExecutionModel[] = [
  ExecutionModel.Vertex,
  ExecutionModel.TessellationControl,
  ExecutionModel.TessellationEvaluation,
  ExecutionModel.Geometry,
  ExecutionModel.Fragment,
  ExecutionModel.GLCompute,
  ExecutionModel.Kernel,
  ExecutionModel.TaskNV,
  ExecutionModel.MeshNV,
  ExecutionModel.RayGenerationKHR,
  ExecutionModel.IntersectionKHR,
  ExecutionModel.AnyHitKHR,
  ExecutionModel.ClosestHitKHR,
  ExecutionModel.MissKHR,
  ExecutionModel.CallableKHR,
  ExecutionModel.TaskEXT,
  ExecutionModel.MeshEXT,
];

export const stageOf = (model: ExecutionModel): Stage => 1 << MODELS.indexOf(model);
