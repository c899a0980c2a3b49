import { Op } from '../../spirv/generated/enums.js';
import { instructionNames } from '../../spirv/grammar-names.js';
import { readString } from '../../spirv/literals.js';
import { amdSets } from './amd.js';
import { atomicRules, nothing } from './atomics.js';
import { readClock } from './clock.js';
import { compositeRules } from './composites.js';
import { constantRules } from './constants.js';
import { conversionRules } from './conversions.js';
import { floatRules } from './floats.js';
import { geometryRules } from './geometry.js';
import { imageRules } from './images/index.js';
import { integerRules } from './integers.js';
import { intelRules } from './intel.js';
import { debugPrintf } from './log.js';
import type { Rule, Rules } from './lowering.js';
import { matrixRules, transposing } from './ml/matrices.js';
import { matrixArrayRules } from './ml/matrix-arrays.js';
import { dotProductRules } from './ml/products.js';
import { tensorAddressingRules } from './ml/tensor-addressing.js';
import { tensorRules } from './ml/tensors.js';
import { vectorRules } from './ml/vectors.js';
import { pointerRules } from './pointers.js';
import { reductionRules } from './reductions.js';
import { standardRules } from './std450.js';
import { subgroupRules } from './subgroups.js';
import { variableRules } from './variables.js';

function extendedRule(): Rule {
  const sets: Readonly<Record<string, Rules>> = {
    'GLSL.std.450': { ...standardRules(), ...geometryRules() },
    'NonSemantic.DebugPrintf': { 1: debugPrintf },
    ...amdSets(),
  };
  return (l, site) => {
    const [id, number, ...operands] = site.operands;
    if (l.markerRules.has(id)) return l.markerRules.get(id)?.(number, operands);
    const set = l.unit.definitions.importedSet(id);
    const rule = sets[set?.family ?? '']?.[number];
    if (rule || set?.isNonSemantic) return rule?.(l, { ...site, operands });
    return l.refuse(
      `${(set && instructionNames(set).get(number)?.[0]) ?? `instruction ${number}`} of ${readString(l.unit.node(id).operands, 0)}`,
    );
  };
}

const conversions = (): Rules =>
  Object.fromEntries(Object.entries(conversionRules()).map(([opcode, rule]) => [opcode, transposing(rule)]));

// biome-ignore format: a table
const FAMILIES = [
  constantRules, variableRules, pointerRules, compositeRules, integerRules, floatRules, conversions, atomicRules,
  subgroupRules, reductionRules, dotProductRules, matrixRules, tensorAddressingRules, vectorRules, tensorRules,
  matrixArrayRules, intelRules, imageRules,
];

let all: Rules | undefined;

export function allRules(): Rules {
  all ??= Object.assign({}, ...FAMILIES.map((family) => family()), {
    [Op.ExtInst]: extendedRule(),
    [Op.ExtInstWithForwardRefsKHR]: nothing,
    [Op.FunctionCall]: (l, { operands: [routine, ...args] }) =>
      l.call(
        routine,
        args.map((id) => l.get(id)),
      ),
    [Op.ReadClockKHR]: readClock,
    [Op.AssumeTrueKHR]: nothing,
    [Op.UntypedPrefetchKHR]: nothing,
  } satisfies Rules) as Rules;
  return all;
}
