// Writes types and expressions.
import { roundFloat } from '../../../base/numeric/float.js';
import { F16 as HALF, F32 as SINGLE } from '../../../base/numeric/formats.js';
import { type Expression, Form, type Helper, type Procedure, type Variable } from '../tree/nodes.js';
import { BOOL, F16, I32, Shape, U32, type WgslType } from '../tree/types.js';

export type Named = Variable | Procedure | Helper | WgslType;

const LARGEST = { f16: 65_504, f32: 3.4028234663852886e38 };

/** The fewest digits that give the same float back. */
function floatText(value: number, type: WgslType): string {
  const [format, largest] = type === F16 ? [HALF, LARGEST.f16] : [SINGLE, LARGEST.f32];
  const size = Math.abs(value);
  let shortest = size;
  for (let digits = Number.isInteger(size) && size < 1e7 ? 17 : 1; digits <= 9; digits++) {
    const near = Number(size.toPrecision(digits));
    if (near > largest || roundFloat(format, near) !== size) continue;
    shortest = near;
    break;
  }
  const text = shortest >= 1e10 ? shortest.toExponential() : `${shortest}`;
  return `${value < 0 || Object.is(value, -0) ? '-' : ''}${text}${/[.e]/.test(text) ? '' : '.0'}${type === F16 ? 'h' : ''}`;
}

/** With no suffix, a number is an `i32` or an `f32` unless its use asks for another type, and no use here does. */
function literalText(value: number, type: WgslType): string {
  if (type === BOOL) return value ? 'true' : 'false';
  if (type === U32)
    return value > 0xffff && /(.)\1\1/.test(value.toString(16)) ? `0x${value.toString(16)}u` : `${value}u`;
  return type === I32 ? `${value}` : floatText(value, type);
}

const isProduct = (operator: string): boolean => operator === '*' || operator === '/' || operator === '%';
const isArithmetic = (operator: string): boolean => isProduct(operator) || operator === '+' || operator === '-';
const isComparison = (operator: string): boolean => /^([<>]=?|[=!]=)$/.test(operator);

/** WGSL ranks few of its operators against one another. Any others need parentheses to be mixed. */
function canHold(outer: string, inner: string, isLeft: boolean): boolean {
  if (isArithmetic(outer))
    return isArithmetic(inner) && (isProduct(inner) === isProduct(outer) ? isLeft : isProduct(inner));
  if (isComparison(outer)) return isArithmetic(inner);
  if (outer === '&&' || outer === '||') return isComparison(inner) || (isLeft && inner === outer);
  return isLeft && inner === outer && outer.length === 1;
}

const isPrefixed = ({ form, number = 0 }: Expression): boolean =>
  form === Form.Unary || number < 0 || Object.is(number, -0);

export class ExpressionPrinter {
  constructor(private readonly names: ReadonlyMap<Named, string>) {}

  type(type: WgslType): string {
    const { shape, element, count, length } = type;
    if (shape === Shape.Pointer) return `ptr<function, ${this.type(element)}>`;
    if (shape !== Shape.Array) return this.names.get(type) ?? type.name;
    return `array<${this.type(element)}${length ? `, ${this.names.get(length)}` : count > 0 ? `, ${count}` : ''}>`;
  }

  expression(expression: Expression): string {
    const { form, type, text, operands, subject } = expression;
    switch (form) {
      case Form.Literal:
        return literalText(subject as number, type);
      case Form.Name:
        return this.names.get(subject as Variable) as string;
      case Form.Member:
        return `${this.tightly(operands[0])}.${text}`;
      case Form.Index:
        return `${this.tightly(operands[0])}[${this.expression(operands[1])}]`;
      case Form.Unary:
        return (
          text +
          (text === '-' || operands[0].form === Form.Binary ? this.tightly(operands[0]) : this.expression(operands[0]))
        );
      case Form.Binary:
        return `${this.operand(text, operands[0], true)} ${text} ${this.operand(text, operands[1], false)}`;
      default:
        return `${this.callee(expression)}(${this.arguments(expression).join(', ')})`;
    }
  }

  /** The parts of a chain such as `a * b + c - d`, each but the first with its operator. */
  terms({ text, operands: [left, right] }: Expression): string[] {
    const isChain = left.form === Form.Binary && canHold(text, left.text, true) && canHold(left.text, text, true);
    const earlier = isChain ? this.terms(left) : [this.operand(text, left, true)];
    return [...earlier, `${text} ${this.operand(text, right, false)}`];
  }

  callee({ form, type, text, subject }: Expression): string {
    return form === Form.Construct
      ? this.type(type)
      : form === Form.Builtin
        ? text
        : (this.names.get(subject as Procedure) as string);
  }

  /** In `f(a < b, c > d)`, WGSL would read a list of template arguments. */
  arguments({ operands }: Expression): string[] {
    return operands.map((operand, i) => {
      const text = this.expression(operand);
      return operand.form === Form.Binary &&
        i < operands.length - 1 &&
        operand.type.scalar === BOOL &&
        text.includes(' < ')
        ? `(${text})`
        : text;
    });
  }

  private tightly(expression: Expression): string {
    const text = this.expression(expression);
    return expression.form === Form.Binary || isPrefixed(expression) ? `(${text})` : text;
  }

  private operand(operator: string, operand: Expression, isLeft: boolean): string {
    const text = this.expression(operand);
    return operand.form === Form.Binary && !canHold(operator, operand.text, isLeft) ? `(${text})` : text;
  }
}
