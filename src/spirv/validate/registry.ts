import { indexRules } from '../rule-table.js';
import { accessChainRules } from './instructions/access-chains.js';
import { annotationRules } from './instructions/annotations.js';
import { arithmeticRules } from './instructions/arithmetic.js';
import { atomicRules } from './instructions/atomics.js';
import { compositeRules } from './instructions/composites.js';
import { constantRules } from './instructions/constants.js';
import { conversionRules } from './instructions/conversions.js';
import { extendedRules } from './instructions/extended.js';
import { functionRules } from './instructions/functions.js';
import { graphicsRules } from './instructions/graphics.js';
import { imageTypeRules } from './instructions/image-types.js';
import { imageRules } from './instructions/images.js';
import { memoryRules } from './instructions/memory.js';
import { rayRules } from './instructions/rays.js';
import { subgroupRules } from './instructions/subgroups.js';
import { typeRules } from './instructions/types.js';
import { variableRules } from './instructions/variables.js';
import { cooperativeMatrixRules } from './ml/cooperative-matrix.js';
import { cooperativeVectorRules } from './ml/cooperative-vector.js';
import { descriptorHeapRules } from './ml/descriptor-heaps.js';
import { dotProductRules } from './ml/dot-products.js';
import { graphRules } from './ml/graphs.js';
import { matrixArrayRules } from './ml/matrix-arrays.js';
import { matrixCallbackRules } from './ml/matrix-callbacks.js';
import { narrowFloatRules } from './ml/narrow-floats.js';
import { tensorAddressingRules } from './ml/tensor-addressing.js';
import { tensorRules } from './ml/tensors.js';
import type { RulesByOpcode } from './validator.js';

/** An instruction meets its rules in this order, so a topic that narrows a core instruction comes before the core's. */
const TOPICS = [
  cooperativeVectorRules,
  typeRules,
  constantRules,
  annotationRules,
  variableRules,
  memoryRules,
  accessChainRules,
  functionRules,
  compositeRules,
  conversionRules,
  arithmeticRules,
  extendedRules,
  atomicRules,
  subgroupRules,
  imageTypeRules,
  imageRules,
  graphicsRules,
  rayRules,
  cooperativeMatrixRules,
  matrixCallbackRules,
  matrixArrayRules,
  tensorAddressingRules,
  tensorRules,
  graphRules,
  descriptorHeapRules,
  narrowFloatRules,
  dotProductRules,
];

let rules: RulesByOpcode | undefined;

/** The rules of each opcode, in the order of their topics. */
export function rulesByOpcode(): RulesByOpcode {
  rules ??= indexRules(TOPICS.flatMap((topic) => topic()));
  return rules;
}
