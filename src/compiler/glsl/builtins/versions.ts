// The functions that the oldest versions lack. Each came as an extension, which counts as on from the version that took
// it in.
import type { Family } from '../check/records.js';

/** The part of version 400 that was in GLSL ES before the rest. */
export const SHADER_5_OR_ES = ['GL_ARB_gpu_shader5', 'GL_ARB_ES3_1_compatibility'];
export const BIT_ENCODING = ['GL_ARB_shader_bit_encoding', 'GL_ARB_gpu_shader5'];
export const PACKING = ['GL_ARB_shading_language_packing'];
export const EARLY_PACKING = [...PACKING, 'GL_ARB_gpu_shader5'];
export const INTEGER_MIX = ['GL_EXT_shader_integer_mix'];

export function laterFunctions(): Family {
  return {
    title: 'Core language',
    extensions: {
      [BIT_ENCODING[0]]: { summary: '`floatBitsToInt` and its like before version 330', core: [330, 310] },
      [PACKING[0]]: { summary: '`packHalf2x16` and its like before version 420', core: [420, 310] },
      [INTEGER_MIX[0]]: { summary: '`mix` of integers and booleans before version 450', core: [450, 310] },
      [SHADER_5_OR_ES[1]]: { summary: 'the functions of version 310 es in earlier desktop versions', core: [450, 310] },
    },
    names: {},
  };
}
