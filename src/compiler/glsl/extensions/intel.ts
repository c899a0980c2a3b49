import { Op } from '../../../spirv/generated/enums.js';
import { Operation } from '../../semantics/tree.js';
import { isSigned } from '../../semantics/types.js';
import { anyOf, fn, type Names } from '../builtins/define.js';
import type { Family, Predeclared } from '../check/records.js';

const GATE = ['GL_INTEL_shader_integer_functions2'];

function bySign(signatures: string, unsigned: Op, signed = unsigned): Predeclared {
  return fn(
    signatures,
    ({ type, args }) => new Operation(type, isSigned(args[0].type) ? signed : unsigned, args),
    GATE,
  );
}

function create(): Names {
  const pair = '<T: i32 u32 i64 u64 i16 u16> T[N] (T[N], T[N])';
  const differences = [32, 64, 16].flatMap((bits) =>
    ['i', 'u'].map((sign) => `u${bits}[N] (${sign}${bits}[N], ${sign}${bits}[N])`),
  );
  return {
    countLeadingZeros: bySign('u32[N] (u32[N])', Op.UCountLeadingZerosINTEL),
    countTrailingZeros: bySign('u32[N] (u32[N])', Op.UCountTrailingZerosINTEL),
    absoluteDifference: bySign(differences.join('; '), Op.AbsUSubINTEL, Op.AbsISubINTEL),
    addSaturate: bySign(pair, Op.UAddSatINTEL, Op.IAddSatINTEL),
    subtractSaturate: bySign(pair, Op.USubSatINTEL, Op.ISubSatINTEL),
    average: bySign(pair, Op.UAverageINTEL, Op.IAverageINTEL),
    averageRounded: bySign(pair, Op.UAverageRoundedINTEL, Op.IAverageRoundedINTEL),
    multiply32x16: bySign('<T: i32 u32> T[N] (T[N], T[N])', Op.UMul32x16INTEL, Op.IMul32x16INTEL),
  };
}

export function intelFunctions(): Family {
  return {
    title: 'Vendors',
    extensions: { [GATE[0]]: { summary: 'saturating sums, averages, differences and counts of zeros' } },
    names: {
      pattern: anyOf(
        /^(?:count(?:Lead|Trail)ingZeros|absoluteDifference)$/,
        /^(?:(?:add|subtract)Saturate|average(?:Rounded)?|multiply32x16)$/,
      ),
      create,
    },
  };
}
