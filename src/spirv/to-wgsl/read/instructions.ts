// Finds the rule for each instruction.
import { Op } from '../../generated/enums.js';
import type { Node } from '../../optimize/ir/node.js';
import { indexRules, type RuleIndex } from '../../rule-table.js';
import { Holds } from '../../types.js';
import { convert } from '../tree/expressions.js';
import type { Expression } from '../tree/nodes.js';
import { bind } from '../tree/statements.js';
import { VOID } from '../tree/types.js';
import type { Body, Rule } from './body.js';
import { refuseOpcode } from './lacking.js';
import { arithmeticRules } from './rules/arithmetic.js';
import { atomicRules } from './rules/atomics.js';
import { compositeRules } from './rules/composites.js';
import { mathRules } from './rules/math.js';
import { memoryRules } from './rules/memory.js';
import { makesByte, matrixArithmetic, matrixRules } from './rules/subgroup-matrices.js';
import { subgroupRules } from './rules/subgroups.js';
import { textureRules } from './rules/textures.js';

let rules: RuleIndex<Rule> | undefined;

function ruleFor(opcode: Op): Rule {
  rules ??= indexRules(
    [
      arithmeticRules,
      compositeRules,
      mathRules,
      memoryRules,
      atomicRules,
      textureRules,
      subgroupRules,
      matrixRules,
    ].flatMap((rows) => rows()),
  );
  return rules[opcode]?.[0] ?? refuseOpcode(opcode);
}

const isArithmetic = (opcode: Op): boolean => opcode >= Op.ConvertFToU && opcode <= Op.BitCount;

/** Writes the statements of an instruction, and gives its value. */
export function applyRule(body: Body, node: Node): Expression | undefined {
  const { analysed, types } = body.reader;
  const source = analysed.types.get(node.type);
  const isValue = node.type !== 0 && !(source.holds & (Holds.LogicalPointer | Holds.Descriptor));
  const rule = source.isCooperativeMatrix && isArithmetic(node.opcode) ? matrixArithmetic : ruleFor(node.opcode);
  const type = isValue ? types.of(source) : VOID;
  const value = rule(body, node, type);
  if (!isValue && value) types.of(source);
  return value && type.isInteger ? convert(value, type.scalar) : value;
}

export function readInstruction(body: Body, node: Node): void {
  const { analysed, progress, constants } = body.reader;
  progress.reach(node);
  if (makesByte(body, node)) return;
  // Folding leaves fewer constants to defer.
  const folded = isArithmetic(node.opcode) ? body.reader.fold(node) : 0;
  const value = folded ? constants.of(folded) : applyRule(body, node);
  if (value) body.values.set(node.result, bind(body.block, value, analysed.names.of(node.result)));
}
