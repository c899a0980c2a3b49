// Cooperative matrices, as the subgroup matrices that Chromium offers.
import { CooperativeMatrixLayout, CooperativeMatrixOperands, Op } from '../../../generated/enums.js';
import type { Id } from '../../../module.js';
import type { Node } from '../../../optimize/ir/node.js';
import { refuse } from '../../../reflect/webgpu/resources.js';
import { Kind, type Type } from '../../../types.js';
import { addressOf, builtin, convert, literal, within } from '../../tree/expressions.js';
import { type Expression, Form } from '../../tree/nodes.js';
import { Shape, VOID, type WgslType } from '../../tree/types.js';
import type { Body, Rule, RuleRows } from '../body.js';
import { PlainMemory } from '../references.js';

/** Such an instruction is passed over. WGSL fills a matrix of bytes from a word, and any other use of the byte is refused. */
export const makesByte = (body: Body, { opcode, result }: Node): boolean =>
  (opcode === Op.SConvert || opcode === Op.UConvert) && body.typeOf(result).format?.width === 8;

/** The scalar with which a matrix is filled. */
export function filling(body: Body, id: Id, { element }: WgslType): Expression {
  const node = body.reader.unit.node(id);
  if (makesByte(body, node)) return convert(body.value(node.operands[0]), element);
  return body.values.get(id) ?? body.reader.constants.filling(id, element);
}

/** The scalar of a matrix that has the same one everywhere. */
function uniformScalar({ form, type, operands }: Expression): Expression | undefined {
  return form === Form.Construct ? (operands[0] ?? literal(type.element, 0)) : undefined;
}

// biome-ignore format: a table
const SCALAR_OPERATIONS: Readonly<Record<number, string>> = {
  [Op.IAdd]: 'Add', [Op.FAdd]: 'Add', [Op.ISub]: 'Subtract', [Op.FSub]: 'Subtract',
  [Op.IMul]: 'Multiply', [Op.FMul]: 'Multiply', [Op.MatrixTimesScalar]: 'Multiply', [Op.FNegate]: 'Multiply',
};

export const matrixArithmetic: Rule = (body, { opcode, operands: [a, b] }, type) => {
  const name =
    SCALAR_OPERATIONS[opcode] ??
    refuse('WGSL can only add a scalar to a subgroup matrix, subtract one, or multiply by one');
  const scalarOf = (id: Id): Expression | undefined => {
    const node = body.reader.unit.node(id);
    if (!body.typeOf(id).isCooperativeMatrix) return filling(body, id, type);
    return node.opcode === Op.CompositeConstruct
      ? filling(body, node.operands[0], type)
      : uniformScalar(body.value(id));
  };
  const right = opcode === Op.FNegate ? literal(type.element, -1) : scalarOf(b);
  const [matrix, scalar] = right || name === 'Subtract' ? [a, right] : [b, scalarOf(a)];
  if (!scalar) refuse('WGSL cannot combine two subgroup matrices a component at a time');
  return builtin(`subgroupMatrixScalar${name}`, type, [body.value(matrix), scalar]);
};

/** The arguments that say where a matrix lies: its order, an array, an offset and a stride. */
function placeOf(
  body: Body,
  matrix: Type,
  pointer: Id,
  [layoutId, strideId]: readonly number[],
): [string, ...Expression[]] {
  const { constants } = body.reader.analysed;
  const reference = body.reference(pointer);
  const element = reference instanceof PlainMemory ? reference.expression : null;
  const layout = constants.integer(layoutId);
  if (
    element?.form !== Form.Index ||
    element.operands[0].type.shape !== Shape.Array ||
    element.type.shape > Shape.Vector
  )
    refuse('WGSL loads and stores a subgroup matrix only in a plain array of scalars or vectors');
  if (layout !== CooperativeMatrixLayout.RowMajorKHR && layout !== CooperativeMatrixLayout.ColumnMajorKHR)
    refuse('WGSL lays a subgroup matrix out only by rows or by columns');
  const [array, offset] = element.operands;
  const shape = matrix.instruction.operands.slice(2, 4).map((id) => constants.integer(id) as number);
  const [lines, components] = layout === CooperativeMatrixLayout.RowMajorKHR ? shape : shape.toReversed();
  const least = Math.ceil((components * matrix.width) / 8 / element.type.stride);
  const fits = (start: number, step: number): boolean =>
    step >= least && start + step * (lines - 1) + least <= (array.type.count || 2 ** 31);
  if (!fits(0, least)) refuse('this array is too short to hold the subgroup matrix');
  const stride = within(body.value(strideId), (step) => fits(offset.number ?? 0, step));
  const order = layout === CooperativeMatrixLayout.RowMajorKHR ? 'row_major' : 'col_major';
  return [order, addressOf(array), within(offset, (start) => fits(start, least)), stride];
}

const load: Rule = (body, { result, operands: [pointer, ...rest] }, type) => {
  const [order, ...place] = placeOf(body, body.typeOf(result), pointer, rest);
  return builtin(`subgroupMatrixLoad<${type.name}, ${order}>`, type, place);
};

const store: Rule = (body, { operands: [pointer, matrix, ...rest] }) => {
  const value = body.value(matrix);
  const [order, array, offset, stride] = placeOf(body, body.typeOf(matrix), pointer, rest);
  return body.evaluate(builtin(`subgroupMatrixStore<${order}>`, VOID, [array, offset, value, stride]));
};

const multiply: Rule = (body, { result, operands: [a, b, c, flags = 0] }, type) => {
  const types = [a, b, c, result].map((id) => body.typeOf(id));
  const operands = [a, b, c].map(body.value);
  if (flags & CooperativeMatrixOperands.SaturatingAccumulationKHR)
    refuse('WGSL has no saturating product of subgroup matrices');
  const isAsTyped = types.every(({ kind, isSigned }, i) => kind !== Kind.Int || isSigned === ((flags >> i) % 2 === 1));
  if (
    !isAsTyped ||
    types[0].scalar !== types[1].scalar ||
    types[2].scalar !== types[3].scalar ||
    types[0].kind !== types[3].kind
  )
    refuse('WGSL multiplies only subgroup matrices that have one type of component, into one of the same kind');
  // The validator passes over a size that can be specialised.
  const [left, right, sum] = types.map(({ instruction }) =>
    instruction.operands.slice(2, 4).map((id) => body.reader.analysed.constants.integer(id)),
  );
  if (left[1] !== right[0] || left[0] !== sum[0] || right[1] !== sum[1] || operands[2].type.name !== type.name)
    refuse('with the default values of its specialisation constants, the sizes in a product of matrices do not match');
  return builtin('subgroupMatrixMultiplyAccumulate', type, operands);
};

export const matrixRules = (): RuleRows => [
  [load, Op.CooperativeMatrixLoadKHR],
  [store, Op.CooperativeMatrixStoreKHR],
  [multiply, Op.CooperativeMatrixMulAddKHR],
];
