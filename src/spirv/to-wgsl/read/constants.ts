// Constants, and specialisation constants as overrides.
import type { NumberFormat, Scalar } from '../../../base/numeric/formats.js';
import { toNumber } from '../../../base/numeric/scalar.js';
import { chosenValues, literalValue } from '../../constants.js';
import { isSpecConstant } from '../../definitions.js';
import { Decoration, Op, StorageClass } from '../../generated/enums.js';
import { opcodeName } from '../../grammar-names.js';
import type { Id, Instruction } from '../../module.js';
import type { Node } from '../../optimize/ir/node.js';
import { refuse } from '../../reflect/webgpu/resources.js';
import { Kind, type Type, UNKNOWN_COUNT } from '../../types.js';
import { bitcast, construct, literal, nameOf, partOf, uint, zero } from '../tree/expressions.js';
import { type Expression, Phase, Space, Variable } from '../tree/nodes.js';
import { F16, Shape, vectorOf, type WgslType } from '../tree/types.js';
import { refuseOpcode } from './lacking.js';
import type { Reader } from './reader.js';

/** A larger constant is declared once, and not written out at each use. */
const MOST_INLINE_NODES = 10;
/** What Tint takes. */
const MOST_ARGUMENTS = 32_767;
const MOST_OVERRIDE_ID = 65_535;

function scalarFrom(type: WgslType, format: NumberFormat, bits: Scalar): Expression {
  const number = toNumber(format, bits);
  if (Number.isFinite(number)) return literal(type, number);
  // No constant expression may be infinite or NaN.
  const word = uint(Number(bits) >>> 0);
  return type === F16 ? partOf(bitcast(word, vectorOf(F16, 2)), 0) : bitcast(word, type);
}

export class ConstantReader {
  /** Reads the operation of an `OpSpecConstantOp`. Null if that takes statements. */
  readOperation: (operation: Node) => Expression | null = () => null;
  private readonly known = new Map<Id, Expression>();
  private readonly overrides = new Map<number, Expression>();
  /** The specialisation constants that become plain numbers. */
  private readonly frozen: Set<Id>;
  /** The lengths of arrays. */
  private readonly lengths: Set<Id>;

  constructor(private readonly reader: Reader) {
    const { types, decorations, names, wgslNotes } = reader.analysed;
    this.frozen = new Set(chosenValues(reader.settings.spec ?? {}, types, decorations, names, wgslNotes).keys());
    this.lengths = new Set(
      types.all.flatMap(({ opcode, instruction }) => (opcode === Op.TypeArray ? instruction.operands[1] : [])),
    );
    for (const id of this.neededAsNumbers()) this.freeze(id);
  }

  of(id: Id): Expression {
    return this.known.get(id) ?? (this.known.set(id, this.read(this.reader.unit.node(id))).get(id) as Expression);
  }

  /** A host may set an override that nothing uses. */
  declareOverrides(): void {
    const { decorations, types } = this.reader.analysed;
    for (const { kind, target } of decorations.all)
      if (kind === Decoration.SpecId && /^(bool|[iuf]32)$/.test(types.of(target).format?.name ?? '')) this.of(target);
  }

  /** Of types, an override can size only an array that is a whole workgroup variable, and that is never copied. */
  private neededAsNumbers(): Id[] {
    const { types, module } = this.reader.analysed;
    const isSized = ({ opcode, count }: Type): boolean => opcode === Op.TypeArray && count === UNKNOWN_COUNT;
    const needed = types.all.flatMap((type) => (type.isCooperativeMatrix ? type.instruction.operands.slice(1) : []));
    // Past the image and its coordinate, the integers of a sample or a gather are offsets and components.
    const isSampling = ({ opcode }: Instruction): boolean =>
      opcode >= Op.ImageSampleImplicitLod && opcode <= Op.ImageDrefGather && opcode !== Op.ImageFetch;
    for (const { result } of module.instructions.filter(isSampling)) {
      const { ids, operands } = this.reader.unit.node(result);
      needed.push(
        ...ids
          .slice(2)
          .map((at) => operands[at])
          .filter((id) => types.of(id).innermost.kind === Kind.Int),
      );
    }
    if (!types.all.some(isSized)) return needed;
    const held = types.all.flatMap((type) =>
      type.storage === StorageClass.Workgroup || type.element === type ? type.members : [type.element, ...type.members],
    );
    const arrays = [...held, ...module.instructions.map(({ type }) => types.get(type))].filter(isSized);
    return [...needed, ...arrays.map(({ instruction }) => instruction.operands[1])];
  }

  private freeze(first: Id): void {
    const { unit, analysed, progress } = this.reader;
    for (const pending = [first]; pending.length > 0; ) {
      const id = pending.pop() as Id;
      const node = unit.find(id);
      if (!node || !isSpecConstant(node.opcode) || this.frozen.has(id)) continue;
      this.frozen.add(id);
      pending.push(...node.ids.map((at) => node.operands[at]));
      const specId = analysed.decorations.value(id, Decoration.SpecId);
      if (specId === undefined) continue;
      progress.reach(node);
      progress.warn(
        `the specialisation constant '${analysed.names.of(id) || specId}' is fixed at ${analysed.constants.integer(id)}, since WGSL needs a constant where it is used; give it a value to choose another`,
      );
    }
  }

  private read(node: Node): Expression {
    const { types, analysed } = this.reader;
    const source = analysed.types.get(node.type);
    const type = types.of(source);
    const format = source.scalar.format as NumberFormat;
    switch (node.opcode) {
      case Op.ConstantTrue:
      case Op.ConstantFalse:
      case Op.Constant:
        return scalarFrom(type, format, literalValue(node, format));
      case Op.ConstantNull:
      case Op.Undef:
        return zero(type);
      case Op.SpecConstantTrue:
      case Op.SpecConstantFalse:
      case Op.SpecConstant:
        return this.override(node, scalarFrom(type, format, analysed.constants.scalar(node.result) as Scalar));
      case Op.ConstantComposite:
      case Op.SpecConstantComposite:
      case Op.ConstantCompositeReplicateEXT:
      case Op.SpecConstantCompositeReplicateEXT:
        return this.composite(node, type);
      case Op.SpecConstantOp:
        return this.derived(node, type, format);
      default:
        return refuseOpcode(node.opcode);
    }
  }

  private declare({ result }: Node, space: Space, value: Expression): Expression {
    const variable = new Variable(this.reader.analysed.names.of(result), value.type, space, false);
    variable.initialiser = value;
    return nameOf(variable);
  }

  private override(node: Node, value: Expression): Expression {
    const id = this.reader.analysed.decorations.value(node.result, Decoration.SpecId);
    if (id === undefined || this.frozen.has(node.result)) return value;
    if (id > MOST_OVERRIDE_ID) refuse(`the id of an override cannot be over ${MOST_OVERRIDE_ID}, and this is ${id}`);
    if (value.phase !== Phase.Const) refuse('the default of an override must be finite');
    const earlier = this.overrides.get(id);
    if (earlier)
      return earlier.type === value.type ? earlier : refuse(`specialisation constants of two types have the id ${id}`);
    const name = this.declare(node, Space.Override, value);
    const variable = name.variable as Variable;
    variable.attributes = `@id(${id})`;
    this.reader.program.overrides.push(variable);
    this.overrides.set(id, name);
    return name;
  }

  /** A number that fills a subgroup matrix. Those of bytes take a word. */
  filling(id: Id, scalar: WgslType): Expression {
    const { types, constants } = this.reader.analysed;
    return types.of(id).width === 8
      ? literal(scalar, constants.integer(id) ?? refuse('WGSL has no 8-bit integers; use 32-bit ones'))
      : this.of(id);
  }

  private composite(node: Node, type: WgslType): Expression {
    const { operands } = node;
    if (type.shape === Shape.Opaque) return construct(type, [this.filling(operands[0], type.element)]);
    if (type.count > MOST_ARGUMENTS) refuse(`a constant in WGSL cannot have more than ${MOST_ARGUMENTS} elements`);
    const value = construct(
      type,
      Array.from({ length: type.count }, (_, i) => this.of(operands[i] ?? operands[0])),
    );
    if (value.size > 16 * MOST_ARGUMENTS) refuse('this constant is too large to write out');
    const isWorthNaming = value.phase === Phase.Const && type.shape >= Shape.Matrix && value.size > MOST_INLINE_NODES;
    return isWorthNaming ? this.declare(node, Space.Const, value) : value;
  }

  private derived(node: Node, type: WgslType, format: NumberFormat): Expression {
    const { unit, analysed } = this.reader;
    const operation = unit.make(node.operands[0], node.type, 0, node.operands.slice(1));
    const isKnown = operation.ids.every((at) => this.of(operation.operands[at]).phase === Phase.Const);
    if (isKnown && type.shape <= Shape.Vector) {
      const bits = Array.from({ length: type.count }, (_, i) => analysed.constants.scalar(node.result, i));
      const parts = bits.flatMap((part) => (part === undefined ? [] : scalarFrom(type.scalar, format, part)));
      if (parts.length === type.count) return type.count === 1 ? parts[0] : construct(type, parts);
    }
    const value = this.readOperation(operation);
    if (!value || value.phase === Phase.Runtime || value.size > MOST_ARGUMENTS)
      return refuse(`WGSL cannot work out ${opcodeName(operation.opcode)} of these overrides; give them values`);
    const isWorthNaming =
      value.size > MOST_INLINE_NODES || analysed.names.of(node.result) !== '' || this.lengths.has(node.result);
    return isWorthNaming && type.shape === Shape.Scalar && value.phase === Phase.Override && !value.variable
      ? this.declare(node, Space.Override, value)
      : value;
  }
}
