import type { Submission } from '../types.js';
import { createSetLayouts, createSets } from './descriptors.js';
import { Vk } from './generated/api.js';
import type { Images } from './images.js';
import type { Memory } from './memory.js';
import type { Needs } from './needs.js';
import type { Session } from './session.js';
import { Struct } from './struct.js';

const SPEC_STRIDE = 8;

function specialisationOf({ spec }: Submission): Struct {
  const pData = new Uint8Array(SPEC_STRIDE * spec.size);
  const pMapEntries = [...spec].map(([constantID, bytes], i) => {
    pData.set(bytes, SPEC_STRIDE * i);
    return new Struct('VkSpecializationMapEntry', { constantID, offset: SPEC_STRIDE * i, size: bytes.length });
  });
  return new Struct('VkSpecializationInfo', { mapEntryCount: spec.size, pMapEntries, dataSize: pData.length, pData });
}

/** Compiles the kernel. Gives a function that records its binding, with all of its arguments. */
export function createPipeline(
  session: Session,
  submission: Submission,
  needs: Needs,
  memory: Memory,
  images: Images,
): (commands: bigint) => void {
  const { vk } = session;
  const { spirv, descriptors, pushSize } = submission;
  const setLayouts = createSetLayouts(session, descriptors);
  const layoutInfo = new Struct('VkPipelineLayoutCreateInfo', {
    setLayoutCount: setLayouts.length,
    pSetLayouts: setLayouts,
    pushConstantRangeCount: pushSize > 0 ? 1 : 0,
    pPushConstantRanges: new Struct('VkPushConstantRange', { stageFlags: Vk.SHADER_STAGE_COMPUTE_BIT, size: pushSize }),
  });
  const layout = session.create('vkCreatePipelineLayout', 'vkDestroyPipelineLayout', layoutInfo);
  const code = new Struct('VkShaderModuleCreateInfo', { codeSize: spirv.byteLength, pCode: spirv });
  const { subgroupSize: requiredSubgroupSize } = needs;
  const info = new Struct('VkComputePipelineCreateInfo', {
    'stage.pNext': requiredSubgroupSize
      ? new Struct('VkPipelineShaderStageRequiredSubgroupSizeCreateInfo', { requiredSubgroupSize })
      : null,
    'stage.flags': needs.stageFlags,
    'stage.stage': Vk.SHADER_STAGE_COMPUTE_BIT,
    'stage.module': session.create('vkCreateShaderModule', 'vkDestroyShaderModule', code),
    'stage.pName': submission.entry.name,
    'stage.pSpecializationInfo': specialisationOf(submission),
    layout,
  });
  const pipeline = session.create('vkCreateComputePipelines', 'vkDestroyPipeline', null, 1, info);
  const sets = createSets(session, descriptors, setLayouts, memory, images);
  const push = new Uint8Array(pushSize);
  push.set(submission.push((region) => memory.addressOf(region)));
  return (commands) => {
    const point = Vk.PIPELINE_BIND_POINT_COMPUTE;
    vk.call('vkCmdBindPipeline', commands, point, pipeline);
    if (sets.length > 0) vk.call('vkCmdBindDescriptorSets', commands, point, layout, 0, sets.length, sets, 0, null);
    if (pushSize > 0) vk.call('vkCmdPushConstants', commands, layout, Vk.SHADER_STAGE_COMPUTE_BIT, 0, pushSize, push);
  };
}
