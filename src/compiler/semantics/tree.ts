// The checked program that a front end hands to the emitter. Every conversion is explicit and every operator is
// already a SPIR-V opcode; what remains abstract is where values live, which only the whole program can settle.
//
// Operands are evaluated left to right. A node is evaluated each time that it is reached, so one that is used
// twice goes in a `Once`.
import type { Scalar } from '../../base/numeric/formats.js';
import type { Capability, Decoration, ImageOperands, MemorySemantics, Op, Scope } from '../../spirv/generated/enums.js';
import type { Id } from '../../spirv/module.js';
import type { FunctionDefinition, Variable } from './program.js';
import type { TypeTable } from './type-table.js';
import { type Access, FUNCTION, STRING, type Type, VOID } from './types.js';

export const enum Kind {
  Constant,
  Spec,
  // Those that can be lvalues, which name memory.
  Reference,
  Index,
  Member,
  Swizzle,
  Dereference,
  // Computations.
  Operation,
  Assign,
  Update,
  Call,
  Conditional,
  Sequence,
  Once,
  // Those that are only operands of an `Operation` or a `Call`.
  Word,
  Text,
  Address,
  MemoryOperands,
  TexelOperands,
  MemoryScope,
  Semantics,
  FunctionName,
  TypeName,
  InstructionSet,
  Output,
}

export class Constant {
  readonly kind = Kind.Constant;
  readonly isSpec = false;

  constructor(
    readonly type: Type,
    readonly bits: Scalar,
    /** Null for a scalar, and for a composite that is all zeros. A cooperative type has its one repeated part. */
    readonly parts: readonly Constant[] | null,
    /** Of a float in GLSL: the number that `bits` were rounded from. */
    readonly unrounded?: number,
  ) {}
}

/** A specialisation constant, or an operation on some. Equal operations are one node, so sizes compare by `===`. */
export class Spec {
  readonly kind = Kind.Spec;
  readonly isSpec = true;
  name = '';
  specId = -1;
  id: Id = 0;

  constructor(
    readonly type: Type,
    /** `SpecConstant` for a declared constant. */
    readonly opcode: Op,
    readonly operands: readonly SpecOperand[],
    /** The value when nothing is specialised. */
    readonly value: Constant,
    readonly table: TypeTable,
    readonly serial: number,
  ) {}
}

export type Known = Constant | Spec;
export type SpecOperand = Known | Word | TypeName;

export class Reference {
  readonly kind = Kind.Reference;

  constructor(
    readonly type: Type,
    readonly variable: Variable,
  ) {}
}

export class Index {
  readonly kind = Kind.Index;

  constructor(
    readonly type: Type,
    readonly base: Expression,
    readonly index: Expression,
  ) {}
}

export class MemberOf {
  readonly kind = Kind.Member;

  constructor(
    readonly type: Type,
    readonly base: Expression,
    readonly index: number,
  ) {}
}

/** Two or more components of a vector. A single one is an `Index`. */
export class Swizzle {
  readonly kind = Kind.Swizzle;

  constructor(
    readonly type: Type,
    readonly base: Expression,
    readonly components: readonly number[],
  ) {}
}

/** The block that a buffer reference points to. */
export class Dereference {
  readonly kind = Kind.Dereference;

  constructor(
    readonly type: Type,
    readonly address: Expression,
    readonly access: Access,
  ) {}
}

/** What an instruction asks of a device where the grammar leaves a choice or says nothing. */
export interface Needs {
  readonly capabilities?: readonly Capability[];
  readonly extensions?: readonly string[];
}

/** One instruction. */
export class Operation {
  readonly kind = Kind.Operation;
  decoration: Decoration | null = null;
  needs: Needs | null = null;
  /** Of its result in the module. */
  name: string | null = null;

  constructor(
    readonly type: Type,
    readonly opcode: Op,
    readonly operands: readonly Expression[],
  ) {}

  needing(needs: Needs | null): this {
    this.needs = needs;
    return this;
  }

  decorated(decoration: Decoration): this {
    this.decoration = decoration;
    return this;
  }
}

export class Assign {
  readonly kind = Kind.Assign;

  constructor(
    readonly type: Type,
    readonly target: Expression,
    readonly value: Expression,
  ) {}
}

/** `target += operand` and its like. `value` is computed from `operand` and `current`, what the target held. */
export class Update {
  readonly kind = Kind.Update;

  constructor(
    readonly type: Type,
    readonly current: Once,
    readonly operand: Expression,
    readonly value: Expression,
    readonly yieldsOldValue: boolean,
  ) {}
}

export class Call {
  readonly kind = Kind.Call;

  constructor(
    readonly type: Type,
    readonly callee: FunctionDefinition,
    readonly operands: readonly Expression[],
  ) {}
}

/** An argument that is copied back after the call. */
export class Output {
  readonly kind = Kind.Output;

  constructor(
    readonly type: Type,
    /** The argument. For an `inout` parameter, also its value before the call. */
    readonly target: Once,
    /** `target` as the parameter's type, or null for an `out` parameter. */
    readonly copyIn: Expression | null,
    /** Stands for the parameter's value after the call. */
    readonly result: Once,
    /** `result` as the argument's type. */
    readonly copyOut: Expression,
  ) {}
}

/** Evaluates only the chosen side. */
export class Conditional {
  readonly kind = Kind.Conditional;

  constructor(
    readonly type: Type,
    readonly condition: Expression,
    readonly whenTrue: Expression,
    readonly whenFalse: Expression,
  ) {}
}

/** Evaluates each step, and gives the value of the last. */
export class Sequence {
  readonly kind = Kind.Sequence;

  constructor(
    readonly type: Type,
    readonly steps: Expression[],
  ) {}
}

/** Evaluated where it is first reached, which must come before the other uses on every path. */
export class Once {
  readonly kind = Kind.Once;
  id: Id = 0;

  constructor(
    readonly type: Type,
    readonly value: Expression,
  ) {}
}

/** A literal operand. */
export class Word {
  readonly kind = Kind.Word;
  readonly type = VOID;

  constructor(readonly value: number) {}
}

export class Text {
  readonly kind = Kind.Text;
  readonly type = STRING;

  constructor(readonly value: string) {}
}

/** A pointer to an lvalue, or to the texel that an `ImageTexelPointer` operation picks. */
export class Address {
  readonly kind = Kind.Address;
  readonly type = VOID;

  constructor(readonly lvalue: Expression) {}
}

/** The memory operands for reading or writing through the `Address` that comes earlier in the same operation. */
export class MemoryOperands {
  readonly kind = Kind.MemoryOperands;
  readonly type = VOID;

  constructor(readonly isWrite: boolean) {}
}

/** The mask of an image instruction's optional operands. The memory model may add to it what `access` calls for. */
export class TexelOperands {
  readonly kind = Kind.TexelOperands;
  readonly type = VOID;

  constructor(
    readonly mask: ImageOperands,
    readonly access: Access,
  ) {}
}

/** Null stands for the scope of an atomic or a barrier that names none, which depends on the memory model. */
export class MemoryScope {
  readonly kind = Kind.MemoryScope;
  readonly type = VOID;

  constructor(readonly scope: Scope | null) {}
}

/** Of an atomic. The memory model may add to them what the atomic's `Address` is qualified with. */
export class Semantics {
  readonly kind = Kind.Semantics;
  readonly type = VOID;

  constructor(readonly semantics: MemorySemantics) {}
}

export class FunctionName {
  readonly kind = Kind.FunctionName;
  readonly type = FUNCTION;

  constructor(readonly definition: FunctionDefinition) {}
}

export class TypeName {
  readonly kind = Kind.TypeName;
  readonly type = VOID;

  constructor(readonly named: Type) {}
}

/** An extended instruction set. */
export class InstructionSet {
  readonly kind = Kind.InstructionSet;
  readonly type = VOID;

  constructor(readonly name: string) {}
}

export type Expression =
  | Constant
  | Spec
  | Reference
  | Index
  | MemberOf
  | Swizzle
  | Dereference
  | Operation
  | Assign
  | Update
  | Call
  | Conditional
  | Sequence
  | Once
  | Word
  | Text
  | Address
  | MemoryOperands
  | TexelOperands
  | MemoryScope
  | Semantics
  | FunctionName
  | TypeName
  | InstructionSet
  | Output;

export function isKnown(expression: Expression): expression is Known {
  return expression.kind <= Kind.Spec;
}

/** For an expression that will be used more than once. */
export function once(expression: Expression): Expression {
  return expression.kind <= Kind.Spec || expression.kind === Kind.Once
    ? expression
    : new Once(expression.type, expression);
}

export function sequence(steps: Expression[]): Expression {
  return new Sequence(steps[steps.length - 1].type, steps);
}

/** Evaluates the steps, and has no value. */
export function effects(...steps: Expression[]): Expression {
  return new Sequence(VOID, steps);
}

/** What is left after the indices, members and swizzles. */
export function rootOf(expression: Expression): Expression {
  let root = expression;
  while (root.kind === Kind.Index || root.kind === Kind.Member || root.kind === Kind.Swizzle) root = root.base;
  return root;
}
