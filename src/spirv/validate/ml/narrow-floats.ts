// Conversions of the microscaling formats. What no narrow float may do is in `module/uses.ts`.
import { Op } from '../../generated/enums.js';
import { Holds } from '../../types.js';
import { INT, INTS, likeResult, NUMBERS } from '../shapes.js';
import type { RuleTable, Validator } from '../validator.js';

function checkConversion(v: Validator): void {
  if (!v.isVulkan) return;
  if (v.result.holds & Holds.Microscaling)
    v.fail(`nothing converts to ${v.result.scalar.format?.name}: cast its bits instead`, v.result.id);
  if (v.type(0).holds & Holds.Microscaling && v.opcode !== Op.FConvert)
    v.reject(0, 'can only be converted to another float');
}

function checkBitcastExtract(v: Validator): void {
  const { width, holds, id } = v.wantResult(NUMBERS);
  if (v.want(0, likeResult(v.isVulkan ? INTS : NUMBERS)).width <= width) v.reject(0, 'must be wider than the result');
  v.want(1, INT);
  if (v.isVulkan && !(holds & Holds.SubByteFloat)) v.fail('the result must hold floats of 4 or 6 bits', id);
}

export const narrowFloatRules = (): RuleTable => [
  [checkConversion, Op.ConvertFToU, Op.ConvertFToS, Op.ConvertSToF, Op.ConvertUToF, Op.FConvert],
  [checkBitcastExtract, Op.BitcastExtractEXT],
];
