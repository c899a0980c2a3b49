import { Op } from '../../../spirv/generated/enums.js';
import { Operation } from '../../semantics/tree.js';
import { fn } from '../builtins/define.js';
import { EXPLICIT_TYPES } from '../check/dialect.js';
import type { Family, Predeclared } from '../check/records.js';

const GATE = ['GL_NV_gpu_shader5'];

const vote = (opcode: Op): Predeclared =>
  fn('bool (bool)', ({ type, args }) => new Operation(type, opcode, args), GATE);

export function nvidiaFunctions(): Family {
  return {
    title: 'Vendors',
    extensions: {
      [GATE[0]]: {
        summary: 'the sized types, and votes such as `anyThreadNV`',
        implies: [EXPLICIT_TYPES, 'GL_ARB_gpu_shader5'],
      },
      GL_NV_explicit_typecast: { summary: 'casts, as in `(vec3) x`' },
    },
    names: {
      pattern: /^a(?:ny|ll)Thread\w*NV$/,
      create: () => ({
        anyThreadNV: vote(Op.SubgroupAnyKHR),
        allThreadsNV: vote(Op.SubgroupAllKHR),
        allThreadsEqualNV: vote(Op.SubgroupAllEqualKHR),
      }),
    },
  };
}
