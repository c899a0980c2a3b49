// The WGSL that we write, as a tree. It has no names yet, only variables and functions that wish for one, and its local
// variables are not declared until a pass has found the narrowest scope for each.
import type { Id } from '../../module.js';
import type { WgslType } from './types.js';

export const enum Space {
  /** A `let`, a `var` or a parameter of a function. */
  Local,
  Const,
  Override,
  Handle,
  Uniform,
  Immediate,
  Storage,
  Workgroup,
  Private,
}

/** Anything that has a name and a value or a place in memory. */
export class Variable {
  /** Such as `@group(0) @binding(1)`. */
  attributes = '';
  /** Of a variable outside the functions. */
  initialiser: Expression | null = null;
  /** Of a local: whether it may be read in a later turn of a loop than the one that wrote it. */
  mayCarry = false;
  /** Of a buffer that is not an element of an array: its id in the module. */
  id: Id = 0;

  /** `name` is empty for a temporary. */
  constructor(
    readonly name: string,
    readonly type: WgslType,
    readonly space: Space,
    public isMutable: boolean,
  ) {}
}

/** When WGSL evaluates an expression. What goes wrong before run time is an error, even in code that never runs. */
export const enum Phase {
  Const,
  Override,
  Runtime,
}

/** What a call does beside computing with its arguments. */
export const enum Trait {
  None = 0,
  Reads = 1 << 0,
  Writes = 1 << 1,
  /** Its result may differ between invocations that give it the same arguments. */
  Varies = 1 << 2,
  Barrier = 1 << 3,
  Derivative = 1 << 4,
  Subgroup = 1 << 5,
  SubgroupMatrix = 1 << 6,
  Discards = 1 << 7,
  /** It depends on which invocations make the call together. */
  Convergent = Barrier | Derivative | Subgroup | SubgroupMatrix,
}

export const enum Form {
  Literal,
  Name,
  /** A member or a swizzle. */
  Member,
  Index,
  Unary,
  Binary,
  /** A constructor or a conversion. */
  Construct,
  Builtin,
  /** Of a function or a helper. */
  Call,
  /** A constant that must pass through a `let`, so that what is done with it waits for run time. */
  Deferred,
}

/** A function that WGSL lacks, as text. */
export interface Helper {
  readonly name: string;
  /** All that follows the name. */
  readonly text: string;
}

/** Immutable, so it can be shared. */
export class Expression {
  /** Those of every call in it. */
  readonly effects: Trait;
  /** The count of its nodes. */
  readonly size: number;

  constructor(
    readonly form: Form,
    readonly type: WgslType,
    readonly phase: Phase,
    /** The operator, or the name of the member or the built-in function. */
    readonly text: string,
    readonly operands: readonly Expression[],
    /** The number of a literal, the variable of a name, the callee of a call, or a barrier's index in the module. */
    readonly subject: number | Variable | Procedure | Helper | null = null,
    readonly traits: Trait = Trait.None,
  ) {
    let [effects, size] = [traits, 1];
    for (let i = 0; i < operands.length; i++) {
      effects |= operands[i].effects;
      size += operands[i].size;
    }
    this.effects = effects;
    this.size = size;
  }

  get variable(): Variable | null {
    return this.form === Form.Name ? (this.subject as Variable) : null;
  }

  /** The value of a literal. */
  get number(): number | undefined {
    return this.form === Form.Literal ? (this.subject as number) : undefined;
  }

  is(form: Form, text: string): boolean {
    return this.form === form && this.text === text;
  }

  /** The variable into which a path of members, indices, `*` and `&` leads. */
  get root(): Variable | null {
    let at: Expression = this;
    while (at.form === Form.Member || at.form === Form.Index || at.is(Form.Unary, '*') || at.is(Form.Unary, '&'))
      at = at.operands[0];
    return at.variable;
  }
}

/** The comment on each gives what it has of a statement's parts. */
export const enum Action {
  /** target, value */
  Let,
  /** target, and perhaps a value */
  Var,
  /** target, value */
  Assign,
  /** value */
  Evaluate,
  /** value, and the blocks for true and for false */
  If,
  /** value, and a block and its labels for each clause */
  Switch,
  /** the body and the continuing block */
  Loop,
  /** value, and the initialiser, the body and the update */
  For,
  /** value */
  BreakIf,
  Break,
  Continue,
  /** perhaps a value */
  Return,
  Discard,
}

export type Block = Statement[];

/** A label of null is `default`. */
export type Labels = readonly (Expression | null)[];

export class Statement {
  labels: readonly Labels[] = [];

  constructor(
    public action: Action,
    public target: Expression | null = null,
    public value: Expression | null = null,
    public blocks: Block[] = [],
  ) {}
}

export interface Parameter {
  readonly variable: Variable;
  readonly attributes: string;
  /** Of an entry point: whether all invocations get the same value. */
  readonly isUniform: boolean;
}

/** A WGSL function. */
export class Procedure {
  readonly parameters: Parameter[] = [];
  body: Block = [];
  /** Such as `@compute @workgroup_size`. Empty unless it is an entry point. */
  stage = '';
  workgroupSize: readonly Expression[] = [];
  resultAttributes = '';
  /** Those of a call to it. */
  traits = Trait.None;
  /** The rules of uniformity that it breaks, and that WGSL lets it turn off. */
  readonly silenced = new Set<string>();

  constructor(
    readonly name: string,
    public result: WgslType,
    /** Its place among the module's functions. */
    readonly rank: number,
  ) {}
}

export interface Program {
  /** Callees come first. */
  readonly procedures: Procedure[];
  /** Declared though nothing uses them, since a host may set them. */
  readonly overrides: Variable[];
  /** Such as `enable f16`. */
  readonly directives: Set<string>;
  /** Of the members of the structs that entry points return. */
  readonly memberAttributes: Map<WgslType, readonly string[]>;
}
