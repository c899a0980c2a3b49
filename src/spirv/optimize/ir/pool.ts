import type { Scalar } from '../../../base/numeric/formats.js';
import { literalValue } from '../../constants.js';
import { Capability, Op, type StorageClass } from '../../generated/enums.js';
import { scalarWords } from '../../literals.js';
import type { Id } from '../../module.js';
import { Holds, type Type } from '../../types.js';
import type { Node } from './node.js';
import type { Unit } from './unit.js';

/** A constant that no specialisation can change. */
export const isFixed = ({ opcode }: Node): boolean =>
  (opcode >= Op.ConstantTrue && opcode <= Op.ConstantComposite) ||
  opcode === Op.ConstantNull ||
  opcode === Op.ConstantCompositeReplicateEXT;

const keyOf = (opcode: Op, type: Id, operands: readonly number[]): string => `${opcode} ${type} ${operands}`;

/** The constants, undefined values and pointer types of a module, one of each. */
export class Pool {
  private readonly known = new Map<string, Id>();
  /** Types that the module may store but not compute with. There can be no constants of them. */
  private readonly storageOnly: number;

  constructor(private readonly unit: Unit) {
    const unless = (capability: Capability, holds: Holds): number =>
      unit.outline.capabilities.has(capability) ? 0 : holds;
    this.storageOnly =
      unless(Capability.Int8, Holds.Int8) |
      unless(Capability.Int16, Holds.Int16) |
      unless(Capability.Float16, Holds.Half);
  }

  /** Appends a global. Functions use the first of equal constants. */
  add(node: Node): void {
    const { unit, known } = this;
    const { opcode, type, result, operands } = node;
    unit.globals.push(node);
    if (node.isPinned || !(isFixed(node) || opcode === Op.Undef || opcode === Op.TypePointer)) return;
    const key = keyOf(opcode, type, operands);
    const earlier = known.get(key);
    if (earlier === undefined) known.set(key, result);
    else if (opcode !== Op.TypePointer) unit.forward(result, earlier);
  }

  canHold(type: Type): boolean {
    return (type.holds & this.storageOnly) === 0;
  }

  private intern(opcode: Op, type: Id, operands: number[]): Id {
    const found = this.known.get(keyOf(opcode, type, operands));
    if (found !== undefined) return found;
    const node = this.unit.value(opcode, type, operands);
    this.add(node);
    if (opcode === Op.TypePointer) this.unit.types.add(node);
    return node.result;
  }

  pointer(storage: StorageClass, pointee: Id): Id {
    return this.intern(Op.TypePointer, 0, [storage, pointee]);
  }

  undefined(type: Id): Id {
    return this.intern(Op.Undef, type, []);
  }

  zero(type: Type): Id {
    return type.isScalar ? this.scalar(type, type.width === 64 ? 0n : 0) : this.intern(Op.ConstantNull, type.id, []);
  }

  scalar(type: Type, value: Scalar): Id {
    if (type.opcode === Op.TypeBool) return this.intern(value ? Op.ConstantTrue : Op.ConstantFalse, type.id, []);
    return this.intern(Op.Constant, type.id, scalarWords(value));
  }

  composite(type: Type, parts: Id[]): Id {
    return this.intern(Op.ConstantComposite, type.id, parts);
  }

  /** A scalar or a vector. */
  numbers(type: Type, values: readonly Scalar[]): Id {
    const parts = values.map((value) => this.scalar(type.scalar, value));
    return type.isScalar ? parts[0] : this.composite(type, parts);
  }

  /** `OpTypeBool`, or an unsigned integer of some width. */
  scalarType(opcode: Op, operands: number[]): Type {
    const { unit } = this;
    const found = unit.types.all.find(
      (type) => type.opcode === opcode && `${type.instruction.operands}` === `${operands}`,
    );
    if (found) return found;
    const node = unit.value(opcode, 0, operands);
    unit.globals.push(node);
    unit.types.add(node);
    return unit.types.get(node.result);
  }

  /** The value of a scalar constant. */
  scalarOf(id: Id): Scalar | undefined {
    const node = this.unit.node(id);
    const format = isFixed(node) ? this.unit.types.get(node.type).format : undefined;
    return format && literalValue(node, format);
  }

  /** The components of a constant scalar or vector. */
  numbersOf(id: Id): Scalar[] | undefined {
    const node = this.unit.node(id);
    if (!isFixed(node)) return undefined;
    const { opcode, count, scalar, isScalar } = this.unit.types.get(node.type);
    const { format } = scalar;
    if (!format || !(isScalar || opcode === Op.TypeVector)) return undefined;
    const values: Scalar[] = [];
    for (let i = 0; i < count; i++) {
      const part = isScalar || node.opcode === Op.ConstantNull ? id : (node.operands[i] ?? node.operands[0]);
      if (!isFixed(this.unit.node(part))) return undefined;
      values.push(literalValue(this.unit.node(part), format));
    }
    return values;
  }
}
