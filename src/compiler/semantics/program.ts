import {
  type BuiltIn,
  type ExecutionModel,
  FunctionControl,
  type SelectionControl,
  type SourceLanguage,
  StorageClass,
} from '../../spirv/generated/enums.js';
import type { Id } from '../../spirv/module.js';
import { type Constant, type Expression, Kind, type Known, type Needs, Reference, rootOf, type Spec } from './tree.js';
import { Access, type Type } from './types.js';

/** A decoration or an execution mode, and then its operands: literals, strings, or constants and variables for ids. */
export type Annotation = readonly (number | string | Expression | undefined)[];

/** Where the host finds a resource. */
export type Binding = { readonly inHeap: false; set: number; binding: number } | HeapBinding;

/** An array of descriptors, or a block of descriptors and data, that is laid over a heap. */
export interface HeapBinding {
  readonly inHeap: true;
  readonly isSamplerHeap: boolean;
  /** Of an array. 0 stands for the size of the descriptor. */
  readonly stride: number;
  /** Of a block, in bytes. */
  readonly offset: Expression | null;
}

export class Variable {
  access = Access.None;
  /** For a buffer reference, the qualifiers of what it points to. */
  pointeeAccess = Access.None;
  binding: Binding | null = null;
  builtIn: BuiltIn | null = null;
  /** Those that follow from nothing else here, such as a location or how an input is interpolated. */
  decorations: Annotation[] | null = null;
  needs: Needs | null = null;
  /** What a module-scope variable holds from the start. */
  initializer: Known | null = null;
  /** Whether a local or a parameter needs an address. One that is set once and read whole is just a value. */
  needsMemory = false;
  /** Whether it is in the module though no function uses it. The emitter finds that out. */
  isUnused = false;
  /** The pointer to it, or without `needsMemory` its value. */
  id: Id = 0;
  reference: Reference;

  constructor(
    readonly name: string,
    public type: Type,
    readonly storage: StorageClass,
    /** The position of its declaration. */
    readonly at: number,
  ) {
    this.needsMemory = storage !== StorageClass.Function;
    this.reference = new Reference(type, this);
  }
}

export function addDecoration(target: { decorations: Annotation[] | null }, ...decoration: Annotation): void {
  target.decorations ??= [];
  target.decorations.push(decoration);
}

export const hasDecoration = (target: { readonly decorations: readonly Annotation[] | null }, kind: number): boolean =>
  target.decorations?.some(([each]) => each === kind) ?? false;

export function isInHeap(lvalue: Expression): boolean {
  const root = rootOf(lvalue);
  return root.kind === Kind.Reference && root.variable.binding?.inHeap === true;
}

/** Notes that an expression is used as an lvalue. */
export function keepInMemory(lvalue: Expression): void {
  const root = rootOf(lvalue);
  if (root.kind === Kind.Reference) root.variable.needsMemory = true;
}

export const enum Direction {
  In = 1,
  Out = 2,
  InOut = In | Out,
}

export interface Parameter {
  readonly variable: Variable;
  readonly direction: Direction;
}

export class FunctionDefinition {
  /** Null while there is only a prototype. */
  body: Statement[] | null = null;
  /** The functions that it calls or passes on, each with the position of its first mention. */
  readonly callees = new Map<FunctionDefinition, number>();
  control = FunctionControl.None;
  /** Its name in the module, where that is not `name`. */
  symbol: string | null = null;
  hasPreciseResult = false;
  hasNonUniformResult = false;
  decorations: Annotation[] | null = null;
  id: Id = 0;

  constructor(
    readonly name: string,
    readonly result: Type,
    public parameters: readonly Parameter[],
    public at: number,
  ) {}
}

export const enum StatementKind {
  Declare,
  Evaluate,
  If,
  Loop,
  Switch,
  Break,
  Continue,
  Return,
  /** Evaluates an instruction after which the invocation does not go on. */
  Terminate,
}

// Scopes are a front end's business, so a block is just a list. `at` is a source position.
export interface Declare {
  readonly kind: StatementKind.Declare;
  readonly at: number;
  readonly variable: Variable;
  /** Null if it has no initialiser. */
  readonly value: Expression | null;
}

export interface Evaluate {
  readonly kind: StatementKind.Evaluate | StatementKind.Terminate;
  readonly at: number;
  readonly value: Expression;
}

export interface If {
  readonly kind: StatementKind.If;
  readonly at: number;
  readonly condition: Expression;
  readonly whenTrue: readonly Statement[];
  readonly whenFalse: readonly Statement[];
  readonly control: SelectionControl;
}

export interface Loop {
  readonly kind: StatementKind.Loop;
  readonly at: number;
  /** Tested before each pass, or with `testsLast` after it. */
  readonly condition: Expression | null;
  readonly testsLast: boolean;
  readonly body: readonly Statement[];
  readonly continuing: readonly Statement[];
  /** The loop control mask and its operands. */
  readonly control: readonly number[];
}

/** Control falls from the end of one case into the next. */
export interface Case {
  readonly values: Known[];
  isDefault: boolean;
  readonly body: Statement[];
}

export interface Switch {
  readonly kind: StatementKind.Switch;
  readonly at: number;
  readonly selector: Expression;
  readonly cases: readonly Case[];
  readonly control: SelectionControl;
}

export interface Jump {
  readonly kind: StatementKind.Break | StatementKind.Continue | StatementKind.Return;
  readonly at: number;
  readonly value: Expression | null;
}

export type Statement = Declare | Evaluate | If | Loop | Switch | Jump;

export interface EntryPoint {
  readonly model: ExecutionModel;
  readonly definition: FunctionDefinition;
  /** Empty for a stage without workgroups. */
  readonly workgroupSize: readonly Known[];
  /** A number is a mode without operands. */
  readonly modes: readonly (number | Annotation)[];
  /** Those of the module that it reaches. Null stands for all that any function does. */
  readonly variables: readonly Variable[] | null;
}

/** Choices that hold for the whole module, and that any line of the source may make. */
export class Features {
  vulkanMemoryModel = false;
  deviceAddresses = false;
  descriptorHeap = false;
  replicatedComposites = false;
  /** Storage buffers get the `StorageBuffer` class even where the target's core lacks it. */
  storageBufferClass = false;
  /** Addresses in buffers are worked out in 64 bits. */
  wideIndexing = false;
  /** An unsigned index has all of its 32 bits, though SPIR-V takes indices as signed. */
  widensUnsignedIndices = false;
  /** Whether anything has a relaxed precision, which then spreads to what is computed from it. */
  relaxedPrecision = false;
  /** Constants that were declared with full precision. Others take theirs from where they are used. */
  readonly exactConstants: Constant[] = [];
  /** Where the source first spells SPIR-V for itself, or 0. Only the validator can tell whether that is right. */
  spelledAt = 0;
  /** What the source asks of a device in so many words. */
  readonly needs: Needs[] = [];
}

export interface Program {
  readonly entryPoints: readonly EntryPoint[];
  /** All that go in the module. */
  readonly functions: readonly FunctionDefinition[];
  /** Those that stay even if nothing uses them. */
  readonly specConstants: readonly Spec[];
  readonly keptVariables?: readonly Variable[];
  /** All that the source declares, whether it uses them or not. */
  readonly resources?: readonly Variable[];
  readonly features: Features;
  readonly language: SourceLanguage;
  readonly languageVersion: number;
  readonly languageExtensions: readonly string[];
}
