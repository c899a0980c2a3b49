// Flattens override-expressions into the steps that a module carries.

import { Op } from '../../../spirv/generated/enums.js';
import type { Step } from '../../../spirv/wgsl-notes.js';
import { partOf } from '../../semantics/constants.js';
import type { Variable } from '../../semantics/program.js';
import { type Expression, Kind } from '../../semantics/tree.js';
import { isBasic, type Type, TypeKind } from '../../semantics/types.js';

function typeName(type: Type): string {
  if (type.kind === TypeKind.Scalar) return type.format.name;
  return isBasic(type) ? `${typeName(type.element)}x${type.length}` : '';
}

/** `CopyObject` stands for a node that only passes on its operand. */
type Recipe = readonly [opcode: Op, operands: readonly Expression[], literals: readonly number[]];

function recipeOfOperation(opcode: Op, operands: readonly Expression[]): Recipe {
  return [
    opcode,
    operands.filter(({ kind }) => kind < Kind.Word),
    operands.flatMap((operand) => (operand.kind === Kind.Word ? operand.value : [])),
  ];
}

export class Steps {
  readonly all: Step[] = [];
  private readonly ofNode = new Map<Expression, number>();
  private readonly ofText = new Map<string, number>();

  /** `initialisers` has the overrides that are worked out into variables. */
  constructor(private readonly initialisers: ReadonlyMap<Variable, Expression>) {}

  /** Without recursion, since each override in a long list may be defined by the one before. */
  add(root: Expression): number {
    const stack = [{ node: root, recipe: this.recipeOf(root) }];
    while (stack.length > 0) {
      const { node, recipe } = stack[stack.length - 1];
      const [opcode, operands, literals] = recipe;
      const pending = operands.filter((operand) => !this.ofNode.has(operand));
      for (const operand of pending) stack.push({ node: operand, recipe: this.recipeOf(operand) });
      if (pending.length > 0) continue;
      stack.pop();
      const inputs = operands.map((operand) => this.ofNode.get(operand) as number);
      const step: Step = [opcode, typeName(node.type), inputs, literals];
      this.ofNode.set(node, opcode === Op.CopyObject ? inputs[0] : this.intern(step));
    }
    return this.ofNode.get(root) as number;
  }

  private intern(step: Step): number {
    const text = step.join(' ');
    if (!this.ofText.has(text)) this.ofText.set(text, this.all.push(step) - 1);
    return this.ofText.get(text) as number;
  }

  private recipeOf(node: Expression): Recipe {
    switch (node.kind) {
      case Kind.Constant: {
        const { type } = node;
        if (type.kind === TypeKind.Scalar) return [Op.Constant, [], [Number(node.bits)]];
        const length = type.kind === TypeKind.Struct ? type.members.length : type.length;
        return [Op.CompositeConstruct, Array.from({ length }, (_, i) => partOf(node, i)), []];
      }
      case Kind.Spec:
        if (node.opcode === Op.SpecConstant) return [Op.SpecConstant, [], [Number(node.value.bits), node.specId]];
        return recipeOfOperation(node.opcode, node.operands);
      case Kind.Operation:
        return recipeOfOperation(node.opcode, node.operands);
      case Kind.Index:
        return [Op.VectorExtractDynamic, [node.base, node.index], []];
      case Kind.Member:
        return [Op.CompositeExtract, [node.base], [node.index]];
      case Kind.Swizzle:
        return [Op.VectorShuffle, [node.base], node.components];
      case Kind.Conditional:
        return [Op.Select, [node.condition, node.whenTrue, node.whenFalse], []];
      case Kind.Sequence:
        return [Op.CopyObject, node.steps.slice(-1), []];
      case Kind.Once:
        return [Op.CopyObject, [node.value], []];
      case Kind.Reference:
        return [Op.CopyObject, [this.initialisers.get(node.variable) as Expression], []];
      default:
        throw new Error('this is no override-expression');
    }
  }
}
