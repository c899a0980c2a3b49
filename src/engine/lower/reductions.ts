// Reductions and scans over a subgroup. A reduction is a balanced tree, and a scan goes from the lowest lane up.
import type { NumberFormat } from '../../base/numeric/formats.js';
import { GroupOperation, Op, Scope } from '../../spirv/generated/enums.js';
import type { Builder } from '../ir/builder.js';
import { Code } from '../ir/codes.js';
import { isFloat, Repr, type Value } from '../ir/nodes.js';
import { signExtend, truncate } from '../math/bits.js';
import { compose, numbersOf } from './data.js';
import type { Lowering, Rule, Rules } from './lowering.js';
import { numberMax, numberMin } from './std450.js';
import { Exchange, hasLane, ownLane } from './subgroups.js';
import { formatOf } from './type-parts.js';

type Combine = (x: Value, y: Value) => Value;

interface Monoid {
  readonly combine: (l: Lowering, format: NumberFormat) => Combine;
  readonly identity: (b: Builder, repr: Repr, width: number) => Value;
  readonly isSigned?: boolean;
}

function tree(exchange: Exchange, first: number, count: number, combine: Combine): Value {
  if (count === 1) return exchange.get(first);
  return combine(tree(exchange, first, count / 2, combine), tree(exchange, first + count / 2, count / 2, combine));
}

function clustered(l: Lowering, exchange: Exchange, size: number, combine: Combine): Value {
  const { b } = l;
  const { subgroup } = b.grid;
  if (size >= subgroup) return b.once(() => tree(exchange, 0, subgroup, combine));
  b.once(() => {
    for (let first = 0; first < subgroup; first += size) exchange.set(first, tree(exchange, first, size, combine));
  });
  return exchange.get(b.and(ownLane(l), -size));
}

function scan(l: Lowering, exchange: Exchange, isInclusive: boolean, combine: Combine, identity: Value): Value {
  const { b } = l;
  b.once(() => {
    let before = identity;
    for (let lane = 0; lane < b.grid.subgroup; lane++) {
      const total = lane === 0 ? exchange.get(0) : combine(before, exchange.get(lane));
      exchange.set(lane, isInclusive ? total : before);
      before = total;
    }
  });
  return exchange.get(ownLane(l));
}

function partitioned(
  l: Lowering,
  exchange: Exchange,
  operation: GroupOperation,
  ballot: Value[],
  combine: Combine,
  identity: Value,
): Value {
  const { b } = l;
  const isWhole = operation === GroupOperation.PartitionedReduceEXT;
  const end = b.add(ownLane(l), Number(operation === GroupOperation.PartitionedInclusiveScanEXT));
  return b.fold(b.grid.subgroup, [identity], (lane, [total]) => {
    const counts = b.and(hasLane(l, ballot, lane), isWhole ? b.bool(true) : b.ltU(lane, end));
    return [b.select(counts, combine(total, exchange.get(lane)), total)];
  })[0];
}

function reduction(monoid: Monoid): Rule {
  return (l, { type, operands: [scope, operation, id, extra] }) => {
    const { b } = l;
    if (l.integer(scope) !== Scope.Subgroup) l.refuse('a group operation with any scope but Subgroup');
    const format = formatOf(type);
    const combine = monoid.combine(l, format);
    const across = (value: Value): Value => {
      const identity = monoid.identity(b, value.repr, format.width);
      const exchange = new Exchange(l, monoid.isSigned ? signExtend(b, value, format.width) : value, identity);
      if (operation === GroupOperation.Reduce) return clustered(l, exchange, b.grid.subgroup, combine);
      if (operation === GroupOperation.ClusteredReduce) return clustered(l, exchange, l.integer(extra), combine);
      if (operation > GroupOperation.ClusteredReduce)
        return partitioned(l, exchange, operation, numbersOf(l, extra), combine, identity);
      return scan(l, exchange, operation === GroupOperation.InclusiveScan, combine, identity);
    };
    const narrow = (value: Value): Value => (value.repr === Repr.I32 ? truncate(b, value, format.width) : value);
    return compose(l, type, numbersOf(l, id).map(across).map(narrow));
  };
}

const constant =
  (value: number): Monoid['identity'] =>
  (b, repr) =>
    b.number(repr, repr === Repr.Bool ? Math.abs(value) : value);

function plain(code: Code, identity: number): Rule {
  return reduction({
    combine:
      ({ b, floats }, format) =>
      (x, y) =>
        isFloat(x.repr) ? floats.arithmetic(format, code, x, y) : b.binary(code, x, y),
    identity: constant(identity),
  });
}

function signedExtreme(code: Code): Rule {
  return reduction({
    combine:
      ({ b }) =>
      (x, y) =>
        b.binary(code, x, y),
    identity: (b, repr, width) =>
      code === Code.Max ? b.number(repr, -(2 ** (width - 1))) : b.not(b.number(repr, -(2 ** (width - 1)))),
    isSigned: true,
  });
}

function floatExtreme(choose: typeof numberMin, identity: number): Rule {
  return reduction({
    combine:
      ({ b }) =>
      (x, y) =>
        choose(b, x, y),
    identity: constant(identity),
  });
}

export function reductionRules(): Rules {
  // biome-ignore format: a table
  const rows: readonly (readonly [Rule, ...Op[]])[] = [
    [plain(Code.Add, 0), Op.GroupNonUniformIAdd, Op.GroupNonUniformFAdd, Op.GroupIAdd, Op.GroupFAdd, Op.GroupIAddNonUniformAMD, Op.GroupFAddNonUniformAMD],
    [plain(Code.Mul, 1), Op.GroupNonUniformIMul, Op.GroupNonUniformFMul, Op.GroupIMulKHR, Op.GroupFMulKHR],
    [plain(Code.MinU, -1), Op.GroupNonUniformUMin, Op.GroupUMin, Op.GroupUMinNonUniformAMD],
    [plain(Code.MaxU, 0), Op.GroupNonUniformUMax, Op.GroupUMax, Op.GroupUMaxNonUniformAMD],
    [signedExtreme(Code.Min), Op.GroupNonUniformSMin, Op.GroupSMin, Op.GroupSMinNonUniformAMD],
    [signedExtreme(Code.Max), Op.GroupNonUniformSMax, Op.GroupSMax, Op.GroupSMaxNonUniformAMD],
    [floatExtreme(numberMin, Infinity), Op.GroupNonUniformFMin, Op.GroupFMin, Op.GroupFMinNonUniformAMD],
    [floatExtreme(numberMax, -Infinity), Op.GroupNonUniformFMax, Op.GroupFMax, Op.GroupFMaxNonUniformAMD],
    [plain(Code.And, -1), Op.GroupNonUniformBitwiseAnd, Op.GroupNonUniformLogicalAnd, Op.GroupBitwiseAndKHR, Op.GroupLogicalAndKHR],
    [plain(Code.Or, 0), Op.GroupNonUniformBitwiseOr, Op.GroupNonUniformLogicalOr, Op.GroupBitwiseOrKHR, Op.GroupLogicalOrKHR],
    [plain(Code.Xor, 0), Op.GroupNonUniformBitwiseXor, Op.GroupNonUniformLogicalXor, Op.GroupBitwiseXorKHR, Op.GroupLogicalXorKHR],
  ];
  return Object.fromEntries(rows.flatMap(([rule, ...opcodes]) => opcodes.map((opcode) => [opcode, rule])));
}
