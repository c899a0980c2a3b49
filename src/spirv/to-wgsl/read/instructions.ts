// Finds the rule for each instruction.
import { Op } from '../../generated/enums.js';
import type { Id } from '../../module.js';
import type { Node } from '../../optimize/ir/node.js';
import { refuse } from '../../reflect/webgpu/resources.js';
import { indexRules, type RuleIndex } from '../../rule-table.js';
import { Holds } from '../../types.js';
import { convert, literal } from '../tree/expressions.js';
import { Action, type Expression, Statement } from '../tree/nodes.js';
import { assign, bind, local } from '../tree/statements.js';
import { VOID } from '../tree/types.js';
import type { Body, Choice, Rule } from './body.js';
import { refuseOpcode } from './lacking.js';
import { arithmeticRules } from './rules/arithmetic.js';
import { atomicRules } from './rules/atomics.js';
import { compositeRules } from './rules/composites.js';
import { mathRules } from './rules/math.js';
import { memoryRules } from './rules/memory.js';
import { makesByte, matrixArithmetic, matrixRules } from './rules/subgroup-matrices.js';
import { subgroupRules } from './rules/subgroups.js';
import { textureRules } from './rules/textures.js';

const MOST_COPIES = 4096;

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

/** WGSL cannot index bindings, so an instruction that uses such an element is written once for each, in a switch. */
function readForEachElement(body: Body, node: Node, id: Id): void {
  const { analysed, types } = body.reader;
  const choice = body.choices.get(id) as Choice;
  const { index, count } = choice;
  const choose: Choice['choose'] = (element, use) => {
    body.choices.delete(id);
    choice.choose(element, () => {
      readInstruction(body, node);
      use();
    });
    body.choices.set(id, choice);
  };
  const source = analysed.types.get(node.type);
  if (source.holds & (Holds.LogicalPointer | Holds.Descriptor)) {
    body.choices.set(node.result, { index, count, choose });
    return;
  }
  const result =
    node.type !== 0 && source.opcode !== Op.TypeVoid ? local(types.of(source), analysed.names.of(node.result)) : null;
  const clause = (element: number): void =>
    choose(element, () => {
      if (result) body.block.push(assign(result, body.value(node.result)));
    });
  body.copies *= count;
  if (body.copies > MOST_COPIES)
    refuse(`WGSL cannot index bindings, and this would need more than ${MOST_COPIES} cases; use constant indices`);
  const elements = Array.from({ length: count }, (_, element) => element);
  const statement = new Statement(
    Action.Switch,
    null,
    index,
    elements.map((element) => body.nested(() => clause(element))),
  );
  body.copies /= count;
  statement.labels = elements.map((element) => [element === count - 1 ? null : literal(index.type, element)]);
  body.block.push(statement);
  if (result) body.values.set(node.result, result);
}

export function readInstruction(body: Body, node: Node): void {
  const { analysed, progress, constants } = body.reader;
  progress.reach(node);
  const chosen = body.choices.size > 0 ? node.ids.find((at) => body.choices.has(node.operands[at])) : undefined;
  if (chosen !== undefined) {
    readForEachElement(body, node, node.operands[chosen]);
    return;
  }
  if (makesByte(body, node)) return;
  // Folding leaves fewer constants to defer.
  const folded = isArithmetic(node.opcode) ? body.reader.fold(node) : 0;
  const value = folded ? constants.of(folded) : applyRule(body, node);
  if (value) body.values.set(node.result, bind(body.block, value, analysed.names.of(node.result)));
}
