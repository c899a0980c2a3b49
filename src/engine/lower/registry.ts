import { Op } from '../../spirv/generated/enums.js';
import { readString } from '../../spirv/literals.js';
import { atomicRules, nothing } from './atomics.js';
import { compositeRules } from './composites.js';
import { constantRules } from './constants.js';
import { conversionRules } from './conversions.js';
import { floatRules } from './floats.js';
import { geometryRules } from './geometry.js';
import { integerRules } from './integers.js';
import { debugPrintf } from './log.js';
import type { Rule, Rules } from './lowering.js';
import { matrixRules } from './ml/matrices.js';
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
  };
  return (l, site) => {
    const [id, number, ...operands] = site.operands;
    const set = l.unit.definitions.importedSet(id);
    const rule = sets[set?.family ?? '']?.[number];
    if (rule || set?.isNonSemantic) return rule?.(l, { ...site, operands });
    return l.refuse(
      `${set?.instructions.get(number)?.names[0] ?? `instruction ${number}`} of ${readString(l.unit.node(id).operands, 0)}`,
    );
  };
}

// biome-ignore format: a table
const FAMILIES = [
  constantRules, variableRules, pointerRules, compositeRules, integerRules, floatRules, conversionRules, atomicRules,
  subgroupRules, reductionRules, dotProductRules, matrixRules, tensorAddressingRules, vectorRules, tensorRules,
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
    [Op.AssumeTrueKHR]: nothing,
    [Op.UntypedPrefetchKHR]: nothing,
  } satisfies Rules) as Rules;
  return all;
}
