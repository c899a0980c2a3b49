// A device must be told which textures and samplers Qualcomm's weighted and matching instructions use.
import { Decoration, Op } from '../../spirv/generated/enums.js';
import type { Id } from '../../spirv/module.js';
import type { Emitter } from './emitter.js';

/**
 * The pointer that a handle was loaded through. `part` is 0 for the texture of a combination, and 1 for its sampler.
 */
function sourceOf(emitter: Emitter, handle: Id, part: number): Id {
  const definition = emitter.code.findLast(({ result }) => result === handle);
  if (!definition) return handle;
  const { opcode, operands } = definition;
  return opcode === Op.Load ? operands[0] : sourceOf(emitter, operands[opcode === Op.SampledImage ? part : 0], part);
}

function mark(emitter: Emitter, handle: Id, part: number, decoration: Decoration): void {
  const pointer = sourceOf(emitter, handle, part);
  if (!emitter.annotations.some(({ operands }) => operands[0] === pointer && operands[1] === decoration))
    emitter.decorate(pointer, decoration);
}

export function markProcessed(emitter: Emitter, opcode: Op, [target, , reference]: readonly Id[]): void {
  if (opcode === Op.ImageSampleWeightedQCOM) mark(emitter, reference, 0, Decoration.WeightTextureQCOM);
  const hasWindow = opcode === Op.ImageBlockMatchWindowSADQCOM || opcode === Op.ImageBlockMatchWindowSSDQCOM;
  const isGathered = opcode === Op.ImageBlockMatchGatherSADQCOM || opcode === Op.ImageBlockMatchGatherSSDQCOM;
  if (!hasWindow && !isGathered && opcode !== Op.ImageBlockMatchSADQCOM && opcode !== Op.ImageBlockMatchSSDQCOM) return;
  for (const handle of [target, reference]) {
    mark(emitter, handle, 0, Decoration.BlockMatchTextureQCOM);
    if (hasWindow) mark(emitter, handle, 1, Decoration.BlockMatchSamplerQCOM);
  }
}
