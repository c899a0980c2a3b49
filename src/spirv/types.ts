import { BOOL, I8, I16, I32, I64, type NumberFormat, U8, U16, U32, U64 } from '../base/numeric/formats.js';
import { type Definitions, floatFormat, idTable } from './definitions.js';
import { FPEncoding, Op, StorageClass } from './generated/enums.js';
import { TYPE_NAMES } from './generated/tables.js';
import { type Id, Instruction, type Module } from './module.js';

/** The kind of number in a scalar, a vector or a cooperative matrix. */
export const enum Kind {
  None = 0,
  Bool = 1,
  Int = 2,
  Float = 4,
  Number = Int | Float,
  Any = Bool | Number,
}

/** What a type is or holds, at any depth short of a pointer. */
export const enum Holds {
  Bool = 1 << 0,
  Int8 = 1 << 1,
  Int16 = 1 << 2,
  Half = 1 << 3,
  BFloat16 = 1 << 4,
  Float8 = 1 << 5,
  /** FP4 and FP6, which have no place in memory. */
  SubByteFloat = 1 << 6,
  /** The two 8-bit formats of microscaling: ue8m0 and mxint8. */
  ScaleFloat = 1 << 7,
  RuntimeArray = 1 << 8,
  Matrix = 1 << 9,
  CooperativeMatrix = 1 << 10,
  /** A vector whose length is an id. */
  IdVector = 1 << 11,
  LongVector = 1 << 12,
  LogicalPointer = 1 << 13,
  PhysicalPointer = 1 << 14,
  /** An image, a sampler, a tensor, an acceleration structure or a buffer: what a descriptor heap can hold. */
  Descriptor = 1 << 15,
  /** An opaque type that is no descriptor. */
  OtherOpaque = 1 << 16,
  Opaque = Descriptor | OtherOpaque,
  Microscaling = SubByteFloat | ScaleFloat,
  EncodedFloat = BFloat16 | Float8 | Microscaling,
}

/** The count of something whose length is not known before specialisation, or before it runs. */
export const UNKNOWN_COUNT = -1;

const INTEGER_FORMATS: Readonly<Record<number, readonly NumberFormat[]>> = {
  8: [U8, I8],
  16: [U16, I16],
  32: [U32, I32],
  64: [U64, I64],
};

/** A type instruction, with its operands followed and its derived facts at hand. */
export class Type {
  readonly opcode: Op;
  /** A component, a column, an element, a pointee, a return type, a sampled type or an image. */
  element: Type = this;
  /** The members of a struct, or the parameters of a function. */
  members: readonly Type[] = [];
  /** The component of a vector or of a matrix of either sort. Any other type is its own. */
  scalar: Type = this;
  kind = Kind.None;
  /** Of the scalar, in bits. */
  width = 0;
  /** Of components, columns, elements or members. */
  count = 1;
  storage: StorageClass | undefined = undefined;
  holds = 0;
  depth = 0;
  /** The width of the widest number or address in it. */
  widestScalar = 0;

  constructor(readonly instruction: Instruction) {
    this.opcode = instruction.opcode;
  }

  get id(): Id {
    return this.instruction.result;
  }

  get isScalar(): boolean {
    return this.kind !== Kind.None && this.scalar === this;
  }

  get isVector(): boolean {
    return this.opcode === Op.TypeVector || this.opcode === Op.TypeVectorIdEXT;
  }

  get isArray(): boolean {
    return this.opcode === Op.TypeArray || this.opcode === Op.TypeRuntimeArray;
  }

  get isCooperativeMatrix(): boolean {
    return this.opcode === Op.TypeCooperativeMatrixKHR || this.opcode === Op.TypeCooperativeMatrixNV;
  }

  get isPointer(): boolean {
    return this.storage !== undefined;
  }

  get isSigned(): boolean {
    return this.kind === Kind.Int && this.scalar.instruction.operands[1] !== 0;
  }

  /** Of a scalar. */
  get format(): NumberFormat | undefined {
    if (this.opcode === Op.TypeInt) return INTEGER_FORMATS[this.width]?.[Number(this.isSigned)];
    return this.opcode === Op.TypeFloat
      ? floatFormat(this.instruction)
      : this.opcode === Op.TypeBool
        ? BOOL
        : undefined;
  }

  /** The type of a member, or of any component, column or element. */
  part(index: number): Type {
    return this.members[index] ?? this.element;
  }

  /** What is left when every level of array is taken off. */
  get innermost(): Type {
    let type: Type = this;
    while (type.isArray) type = type.element;
    return type;
  }
}

/** Stands for what is not a type, so that a faulty module needs no special care. */
export const NO_TYPE: Type = /* @__PURE__ */ new Type(/* @__PURE__ */ new Instruction(Op.Nop, 0, 0, []));

export const declaresType = (opcode: Op): boolean => opcode in TYPE_NAMES;

function floatHolds([width, encoding]: readonly number[]): number {
  // biome-ignore format: a table
  switch (encoding) {
    case undefined: return width === 16 ? Holds.Half : 0;
    case FPEncoding.BFloat16KHR: return Holds.BFloat16;
    case FPEncoding.Float8E4M3EXT: case FPEncoding.Float8E5M2EXT: return Holds.Float8;
    default: return width < 8 ? Holds.SubByteFloat : Holds.ScaleFloat;
  }
}

/** The types of a module. Only a pointer may refer to a later type, so nothing else can form a cycle. */
export class Types {
  readonly all: Type[] = [];
  private readonly table: (Type | undefined)[];

  constructor(
    module: Module,
    private readonly definitions: Definitions,
  ) {
    this.table = idTable(module);
    this.addAll(module.instructions);
  }

  addAll(instructions: readonly Instruction[]): void {
    for (const instruction of instructions) {
      const { opcode, type, result, operands } = instruction;
      if (opcode === Op.TypeForwardPointer) this.announce(operands[0]);
      else if (type === 0 && result !== 0 && opcode !== Op.Label && declaresType(opcode)) this.add(instruction);
    }
  }

  get(id: Id): Type {
    return this.table[id] ?? NO_TYPE;
  }

  /** The type of a value. */
  of(id: Id): Type {
    return this.table[this.definitions.get(id)?.type ?? 0] ?? NO_TYPE;
  }

  private announce(id: Id): void {
    const pointer = this.definitions.get(id);
    if (pointer?.opcode !== Op.TypePointer && pointer?.opcode !== Op.TypeUntypedPointerKHR) return;
    this.table[id] ??= new Type(pointer);
    this.describe(this.table[id]);
  }

  add(instruction: Instruction): void {
    if (this.definitions.get(instruction.result) !== instruction) return;
    const type = this.table[instruction.result] ?? new Type(instruction);
    this.describe(type);
    this.table[instruction.result] = type;
    this.all.push(type);
  }

  private contain(type: Type, part: Type): Type {
    type.holds |= part.holds;
    type.depth = Math.max(type.depth, part.depth + 1);
    type.widestScalar = Math.max(type.widestScalar, part.widestScalar);
    return part;
  }

  private describe(type: Type): void {
    const { operands } = type.instruction;
    const first = operands[0];
    switch (type.opcode) {
      case Op.TypeVoid:
        break;
      case Op.TypeBool:
        type.kind = Kind.Bool;
        type.holds = Holds.Bool;
        break;
      case Op.TypeInt:
      case Op.TypeFloat:
        type.kind = type.opcode === Op.TypeInt ? Kind.Int : Kind.Float;
        type.width = first;
        type.widestScalar = first;
        type.holds =
          type.opcode === Op.TypeFloat
            ? floatHolds(operands)
            : first === 8
              ? Holds.Int8
              : first === 16
                ? Holds.Int16
                : 0;
        break;
      case Op.TypeVector:
      case Op.TypeVectorIdEXT:
      case Op.TypeMatrix:
      case Op.TypeCooperativeMatrixKHR:
      case Op.TypeCooperativeMatrixNV:
        this.describeNumbers(type);
        break;
      case Op.TypeArray:
      case Op.TypeRuntimeArray:
      case Op.TypeNodePayloadArrayAMDX:
        type.element = this.contain(type, this.get(first));
        type.count =
          (type.opcode === Op.TypeArray ? this.definitions.integer(operands[1]) : undefined) ?? UNKNOWN_COUNT;
        if (type.opcode === Op.TypeRuntimeArray) type.holds |= Holds.RuntimeArray;
        break;
      case Op.TypeStruct:
        type.members = operands.map((member) => this.contain(type, this.get(member)));
        type.count = operands.length;
        break;
      case Op.TypeFunction:
        type.element = this.get(first);
        type.members = operands.slice(1).map((parameter) => this.get(parameter));
        break;
      case Op.TypePointer:
      case Op.TypeUntypedPointerKHR:
        type.storage = first;
        type.widestScalar = 64;
        type.element = this.get(operands[1] ?? 0);
        type.holds = first === StorageClass.PhysicalStorageBuffer ? Holds.PhysicalPointer : Holds.LogicalPointer;
        break;
      case Op.TypeImage:
      case Op.TypeSampledImage:
      case Op.TypeTensorARM:
        type.element = this.get(first);
        type.holds = Holds.Descriptor;
        break;
      case Op.TypeSampler:
      case Op.TypeAccelerationStructureKHR:
      case Op.TypeBufferEXT:
        type.holds = Holds.Descriptor;
        break;
      case Op.TypeTensorLayoutNV:
      case Op.TypeTensorViewNV:
        break;
      default:
        type.holds = Holds.OtherOpaque;
    }
  }

  private describeNumbers(type: Type): void {
    const { opcode, instruction } = type;
    const [element, count] = instruction.operands;
    type.element = this.contain(type, this.get(element));
    type.scalar = type.element.scalar;
    type.width = type.scalar.width;
    type.kind = opcode === Op.TypeMatrix ? Kind.None : type.scalar.kind;
    if (type.isCooperativeMatrix) type.count = UNKNOWN_COUNT;
    else type.count = opcode === Op.TypeVectorIdEXT ? (this.definitions.integer(count) ?? UNKNOWN_COUNT) : count;
    if (type.isCooperativeMatrix) type.holds |= Holds.CooperativeMatrix;
    if (opcode === Op.TypeMatrix) type.holds |= Holds.Matrix;
    if (opcode === Op.TypeVectorIdEXT) type.holds |= Holds.IdVector;
    if (type.isVector && type.count > 4) type.holds |= Holds.LongVector;
  }
}
