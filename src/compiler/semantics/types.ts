import * as formats from '../../base/numeric/formats.js';
import { type NumberFormat, NumberKind } from '../../base/numeric/formats.js';
import type { Capability, Op } from '../../spirv/generated/enums.js';
import type { Layout, Packing } from './layout.js';
import type { Annotation } from './program.js';
import type { Known, Needs, Operation } from './tree.js';
import type { TypeTable } from './type-table.js';

export const enum TypeKind {
  /** The type of an expression that has been reported. It fits everywhere, so that one slip gives one message. */
  Error,
  Void,
  Scalar,
  Vector,
  Matrix,
  Array,
  Struct,
  /** A device address of a block. */
  Reference,
  CooperativeMatrix,
  /** A value of which only its `TypeTemplate` knows more. */
  Extension,
  Tensor,
  /** Its parameters are the operands of `OpTypeImage`, and then whatever else sets it apart in the source. */
  Image,
  Sampler,
  SampledImage,
  AccelerationStructure,
  RayQuery,
  HitObject,
  /** An integer that only atomic operations can touch. */
  Atomic,
  /** One that a shader spells as an instruction. */
  Intrinsic,
  /** Exists only in a front end, which turns each use into the lvalue that it names. */
  Pointer,
  Function,
  String,
}

/** What a type is or holds at any depth, so that rules about its contents need no walk. */
export const enum Trait {
  None = 0,
  Float16 = 1 << 0,
  Int16 = 1 << 1,
  Int8 = 1 << 2,
  /** The types that a device may be able to store without being able to compute with them. */
  Narrow = Float16 | Int16 | Int8,
  Bool = 1 << 3,
  /** bfloat16, float8 and smaller: they convert and multiply as matrices, but have no arithmetic. */
  MlFloat = 1 << 4,
  SubByte = 1 << 5,
  Matrix = 1 << 6,
  Reference = 1 << 7,
  /** Cooperative matrices and the values of extensions, which have no form in memory. */
  Cooperative = 1 << 8,
  /** A handle to a resource. */
  Opaque = 1 << 9,
  SpecSized = 1 << 10,
  Unsized = 1 << 11,
  Error = 1 << 12,
  Atomic = 1 << 13,
  Pointer = 1 << 14,
  /** A ray query or a hit object: opaque, but the invocation's own, and only ever used through a pointer. */
  RayState = 1 << 15,
  /** A vector of other than 2, 3 or 4 components. Like an array, it has its length as a parameter. */
  LongVector = 1 << 16,
  /** A long vector whose length is a specialisation constant. Vulkan gives it no layout in a block. */
  OpenVector = 1 << 17,
}

/** Qualifiers of a variable or member that apply to everything inside it. */
export const enum Access {
  None = 0,
  ReadOnly = 1 << 0,
  WriteOnly = 1 << 1,
  Restrict = 1 << 2,
  Volatile = 1 << 3,
  Coherent = 1 << 4,
  DeviceCoherent = 1 << 5,
  QueueFamilyCoherent = 1 << 6,
  WorkgroupCoherent = 1 << 7,
  SubgroupCoherent = 1 << 8,
  NonPrivate = 1 << 9,
  Nontemporal = 1 << 10,
  NonUniform = 1 << 11,
  Precise = 1 << 12,
  Const = 1 << 13,
  ShaderCallCoherent = 1 << 14,
  AnyCoherent = Coherent |
    DeviceCoherent |
    QueueFamilyCoherent |
    WorkgroupCoherent |
    SubgroupCoherent |
    ShaderCallCoherent,
  Memory = ReadOnly | WriteOnly | Restrict | Volatile | AnyCoherent | NonPrivate | Nontemporal,
}

export class Member {
  access = Access.None;
  rowMajor = false;
  /** The offset that the source asks for, or -1. */
  offset = -1;
  /** The least alignment that the source asks for. */
  align = 1;
  /** The least size that the source asks for. */
  size = 0;
  decorations: Annotation[] | null = null;
  /** What a use of it asks of a device. */
  needs: Needs | null = null;

  constructor(
    readonly name: string,
    readonly type: Type,
  ) {}
}

/** What makes a struct the contents of a buffer. */
export interface BlockInfo {
  readonly packing: Packing;
  /** Whether it is a storage buffer, as opposed to a uniform or push-constant one. */
  readonly isStorage: boolean;
  /** The alignment of a reference to the block. */
  readonly addressAlignment: number;
}

/** A parameterised type as an extension describes it. Its instances are made by `TypeTable.instance`. */
export interface TypeTemplate {
  /** As the source spells it. */
  readonly name: string;
  /** `Extension`, or `Tensor` for a resource. */
  readonly kind: TypeKind;
  /** It takes the element, unless that is `VOID`, and then the parameters. */
  readonly opcode: Op;
  /** Where the grammar lists several for the opcode. */
  readonly capability?: Capability;
  /**
   * Whether a value is as many numbers as its first parameter says, to be indexed, listed and negated as a vector is.
   */
  readonly hasComponents?: boolean;
}

const NONE: readonly never[] = [];
const LINEAR_SEARCH_LIMIT = 12;

/** Types are interned, so `===` compares them. One class serves all kinds, which keeps property reads cheap. */
export class Type {
  /** A vector's component, a matrix's column, an array's element or a reference's block. A scalar's is itself. */
  element: Type = this;
  /** The component of a scalar, vector, matrix, cooperative type or tensor. Otherwise the type itself. */
  scalar: Type = this;
  /** The format of `scalar`, where that is a scalar. */
  format: NumberFormat = formats.BOOL;
  /** Components, columns or elements. For a specialisation constant, its default. */
  length = 1;
  /** An array's length, and the parameters after the component type of a cooperative type or tensor. */
  parameters: readonly Known[] = NONE;
  members: readonly Member[] = NONE;
  block: BlockInfo | null = null;
  traits = Trait.None;
  depth = 0;
  /** Of a struct, where the source raises it. */
  leastAlignment = 1;
  /** For an unsized array: whether the bound resource gives its length. Otherwise its largest index does. */
  isRuntimeSized = false;
  /** For a parameterised type, the table in which its relatives are found. */
  table: TypeTable | null = null;
  template: TypeTemplate | null = null;
  /** Of an intrinsic type, the instruction that declares it. */
  definition: Operation | null = null;
  layouts: Layout[] | null = null;
  private memberIndices: Map<string, number> | null = null;

  constructor(
    /** Small and dense, for side tables. Those of `handles.ts` are negative. */
    readonly id: number,
    readonly kind: TypeKind,
    readonly name: string,
  ) {}

  /** Makes this a type made of `element`s. */
  of(element: Type, length: number, traits = Trait.None): this {
    this.element = element;
    this.length = length;
    this.traits = element.traits | traits;
    this.depth = element.depth + 1;
    if (this.kind !== TypeKind.Array) {
      this.scalar = element.scalar;
      this.format = element.format;
    }
    return this;
  }

  define(members: readonly Member[]): this {
    this.members = members;
    this.length = members.length;
    for (const { type } of members) {
      this.traits |= type.traits;
      this.depth = Math.max(this.depth, type.depth + 1);
    }
    return this;
  }

  /** The type of a composite's part. */
  part(index: number): Type {
    return this.kind === TypeKind.Struct ? this.members[index].type : this.element;
  }

  /** -1 if there is no such member. */
  memberIndex(name: string): number {
    const { members } = this;
    if (members.length > LINEAR_SEARCH_LIMIT) {
      this.memberIndices ??= new Map(members.map((member, index) => [member.name, index]));
      return this.memberIndices.get(name) ?? -1;
    }
    for (let i = 0; i < members.length; i++) if (members[i].name === name) return i;
    return -1;
  }
}

// Scalars, vectors and matrices belong to no compile. Each scalar is followed by the ids of its other shapes.
const SHAPES = 13;
const basics: Type[] = [];
let nextId = 0;

function special(kind: TypeKind, name: string, traits = Trait.None): Type {
  const type = new Type(nextId++, kind, name);
  type.traits = traits;
  return type;
}

function scalar(format: NumberFormat, traits = Trait.None): Type {
  const type = special(TypeKind.Scalar, format.name, traits);
  type.format = format;
  nextId += SHAPES - 1;
  return type;
}

export const ERROR = special(TypeKind.Error, 'error', Trait.Error);
export const VOID = special(TypeKind.Void, 'void');
export const FUNCTION = special(TypeKind.Function, 'function');
export const STRING = special(TypeKind.String, 'string');
export const BOOL = scalar(formats.BOOL, Trait.Bool);
export const I8 = scalar(formats.I8, Trait.Int8);
export const U8 = scalar(formats.U8, Trait.Int8);
export const I16 = scalar(formats.I16, Trait.Int16);
export const U16 = scalar(formats.U16, Trait.Int16);
export const I32 = scalar(formats.I32);
export const U32 = scalar(formats.U32);
export const I64 = scalar(formats.I64);
export const U64 = scalar(formats.U64);
export const F16 = scalar(formats.F16, Trait.Float16);
export const F32 = scalar(formats.F32);
export const F64 = scalar(formats.F64);
export const BF16 = scalar(formats.BF16, Trait.MlFloat);
export const E5M2 = scalar(formats.E5M2, Trait.MlFloat);
export const E4M3 = scalar(formats.E4M3, Trait.MlFloat);
export const E3M2 = scalar(formats.E3M2, Trait.MlFloat | Trait.SubByte);
export const E2M3 = scalar(formats.E2M3, Trait.MlFloat | Trait.SubByte);
export const E2M1 = scalar(formats.E2M1, Trait.MlFloat | Trait.SubByte);
export const UE8M0 = scalar(formats.UE8M0, Trait.MlFloat);
export const MXINT8 = scalar(formats.MXINT8, Trait.MlFloat);

export const SCALARS: readonly Type[] = [
  F32,
  I32,
  U32,
  BOOL,
  I8,
  U8,
  I16,
  U16,
  I64,
  U64,
  F16,
  F64,
  BF16,
  E5M2,
  E4M3,
  E3M2,
  E2M3,
  E2M1,
  UE8M0,
  MXINT8,
];

/** The structs that a language predeclares have ids of their own too. */
export const enum PredeclaredStruct {
  Footprint2D,
  Footprint3D,
  Count,
}

export function predeclaredStruct(which: PredeclaredStruct, name: string, members: readonly Member[]): Type {
  const id = nextId + which;
  basics[id] ??= new Type(id, TypeKind.Struct, name).define(members);
  return basics[id];
}

/** Ids from here on belong to one compile. */
export const FIRST_COMPILE_TYPE_ID = nextId + PredeclaredStruct.Count;

/** A vector of one component is the scalar. */
export function vectorOf(component: Type, length: number): Type {
  if (length === 1) return component;
  const id = component.id + length - 1;
  basics[id] ??= new Type(id, TypeKind.Vector, '').of(component, length);
  return basics[id];
}

export function matrixOf(component: Type, columns: number, rows: number): Type {
  const id = component.id + 4 + (columns - 2) * 3 + rows - 2;
  basics[id] ??= new Type(id, TypeKind.Matrix, '').of(vectorOf(component, rows), columns, Trait.Matrix);
  return basics[id];
}

/** The type with the shape of `type` and another component. */
export function reshaped(type: Type, component: Type): Type {
  if (type.table) return type.table.parameterised(type.kind, component, type.parameters, type.template);
  if (type.kind === TypeKind.Matrix) return matrixOf(component, type.length, type.element.length);
  return vectorOf(component, type.length);
}

export function integerOf(width: number, signed: boolean): Type {
  if (width === 32) return signed ? I32 : U32;
  if (width === 64) return signed ? I64 : U64;
  if (width === 16) return signed ? I16 : U16;
  return signed ? I8 : U8;
}

export const isScalarOrVector = (type: Type): boolean => type.kind === TypeKind.Scalar || type.kind === TypeKind.Vector;
export const isBasic = (type: Type): boolean => type.kind >= TypeKind.Scalar && type.kind <= TypeKind.Matrix;
export const isAggregate = (type: Type): boolean => type.kind === TypeKind.Array || type.kind === TypeKind.Struct;
export const hasComponents = (type: Type): boolean => type.template?.hasComponents === true;
export const isCooperative = (type: Type): boolean => type.kind === TypeKind.CooperativeMatrix || hasComponents(type);
/** The older kind of cooperative matrix, which has no use. */
export const isNvMatrix = (type: Type): boolean =>
  type.kind === TypeKind.CooperativeMatrix && type.parameters.length === 3;
/** Its constants and constructors have one part, which stands for all. */
export const repeatsOnePart = (type: Type): boolean =>
  isCooperative(type) || (type.kind === TypeKind.Vector && (type.traits & Trait.SpecSized) !== 0);
/** A scalar, vector or matrix whose components can be counted. */
export const hasFixedShape = (type: Type): boolean => isBasic(type) && !(type.traits & Trait.SpecSized);

// These three ask about the component, whatever the shape.
export const isFloat = (type: Type): boolean => type.format.kind === NumberKind.Float;
export const isSigned = (type: Type): boolean => type.format.kind === NumberKind.Signed;
export const isInteger = (type: Type): boolean => isSigned(type) || type.format.kind === NumberKind.Unsigned;

export const isIntegerScalar = (type: Type): boolean => type.kind === TypeKind.Scalar && isInteger(type);
export const isUnsized = (type: Type): boolean => type.kind === TypeKind.Array && type.parameters.length === 0;
export const isSpecSized = (type: Type): boolean => type.parameters.some((parameter) => parameter.isSpec);

/** Of a scalar, vector or matrix. */
export function componentCount(type: Type): number {
  return type.kind === TypeKind.Matrix ? type.length * type.element.length : type.length;
}

/** The type without its array dimensions. */
export function innermost(type: Type): Type {
  let inner = type;
  while (inner.kind === TypeKind.Array) inner = inner.element;
  return inner;
}

/** Whether a type, or any element or member in it, passes the test. */
export function holds(type: Type, test: (part: Type) => boolean): boolean {
  if (test(type)) return true;
  if (type.kind === TypeKind.Array) return holds(type.element, test);
  return type.kind === TypeKind.Struct && type.members.some((member) => holds(member.type, test));
}
