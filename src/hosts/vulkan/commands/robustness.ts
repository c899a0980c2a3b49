// Which stray accesses a pipeline may make. The device's features decide, unless the pipeline or its stage has its own wish.
import { Robust } from '../../../engine/robustness.js';
import { Vk, type VkComputePipelineCreateInfo } from '../generated/api.js';

/** Images have the same numbers for these. */
const DEFAULT = Vk.PIPELINE_ROBUSTNESS_BUFFER_BEHAVIOR_DEVICE_DEFAULT;
const DISABLED = Vk.PIPELINE_ROBUSTNESS_BUFFER_BEHAVIOR_DISABLED;

export function robustnessOf(features: ReadonlySet<string>, { pNext, stage }: VkComputePipelineCreateInfo): Robust {
  const asked = stage.pNext.VkPipelineRobustnessCreateInfo ?? pNext.VkPipelineRobustnessCreateInfo;
  const isRobust = (wish: number | undefined, ...names: string[]): boolean =>
    wish === undefined || wish === DEFAULT ? names.some((name) => features.has(name)) : wish !== DISABLED;
  return (
    (isRobust(asked?.storageBuffers, 'robustBufferAccess') ? Robust.StorageBuffers : 0) |
    (isRobust(asked?.uniformBuffers, 'robustBufferAccess') ? Robust.UniformBuffers : 0) |
    (isRobust(asked?.images, 'robustImageAccess', 'robustImageAccess2') ? Robust.Images : 0) |
    (features.has('cooperativeMatrixRobustBufferAccess') ? Robust.Matrices : 0)
  );
}
