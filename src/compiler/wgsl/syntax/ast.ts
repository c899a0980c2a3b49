// The syntax tree. Fields that are not readonly are filled in by the checker, for the analyses that follow it.
import type { Span } from '../../../base/source.js';
import type { Token } from './tokens.js';

export const enum ExprKind {
  Literal,
  Name,
  Call,
  Unary,
  Chain,
  Member,
  Index,
}

export interface Literal extends Span {
  readonly kind: ExprKind.Literal;
  readonly token: Token;
  readonly text: string;
}

export interface Name extends Span {
  readonly kind: ExprKind.Name;
  readonly text: string;
  readonly templates: readonly Expr[] | null;
  /** Null for a predeclared or an unknown name. */
  declaration: Declaration | null;
}

export interface Call extends Span {
  readonly kind: ExprKind.Call;
  readonly callee: Name;
  readonly arguments: readonly Expr[];
}

export interface Unary extends Span {
  readonly kind: ExprKind.Unary;
  readonly operator: Token;
  readonly operand: Expr;
}

/** Its span is that of the operator. */
export interface Link extends Span {
  readonly operator: Token;
  readonly operand: Expr;
}

/** Binary operators of one precedence, as a list, so that a long sum is not a deep tree. */
export interface Chain extends Span {
  readonly kind: ExprKind.Chain;
  readonly first: Expr;
  readonly links: readonly Link[];
}

export interface Word extends Span {
  readonly text: string;
}

export interface Member extends Span {
  readonly kind: ExprKind.Member;
  readonly base: Expr;
  readonly member: Word;
}

export interface Index extends Span {
  readonly kind: ExprKind.Index;
  readonly base: Expr;
  readonly index: Expr;
}

export type Expr = Literal | Name | Call | Unary | Chain | Member | Index;

/** Its arguments are expressions or plain words, by its name. */
export interface Attribute extends Span {
  readonly name: string;
  readonly arguments: readonly Expr[];
  readonly words: readonly Word[];
}

export const NO_ATTRIBUTES: readonly Attribute[] = [];

export const enum DeclKind {
  Var,
  Let,
  Const,
  Override,
  Parameter,
  Member,
  Alias,
  Struct,
  Function,
  Assertion,
}

/** Its span is that of its name. */
export class Declaration implements Span {
  attributes = NO_ATTRIBUTES;
  /** Of a `var`: its address space and access mode. */
  templates: readonly Expr[] | null = null;
  /** Of a function: what it returns. */
  type: Name | null = null;
  initializer: Expr | null = null;
  /** Members or parameters. */
  parts: readonly Declaration[] = [];
  resultAttributes = NO_ATTRIBUTES;
  body: Block | null = null;
  /** At module scope: the names in it that are not its own locals. Otherwise null. */
  uses: Name[] | null = null;
  /** What the checker makes of it: a value, a type or a function. */
  meaning: object | null = null;

  constructor(
    readonly kind: DeclKind,
    readonly name: string,
    readonly start: number,
    readonly end: number,
  ) {}
}

export const enum StmtKind {
  Block,
  Declare,
  Assign,
  Call,
  If,
  Switch,
  Loop,
  Break,
  Continue,
  Return,
  Discard,
}

/** The ways in which control can leave a statement. */
export const enum Behavior {
  None = 0,
  Next = 1,
  Break = 2,
  Continue = 4,
  Return = 8,
}

export interface Block extends Span {
  readonly kind: StmtKind.Block;
  readonly attributes: readonly Attribute[];
  readonly statements: readonly Stmt[];
  behavior: Behavior;
}

export interface Declare extends Span {
  readonly kind: StmtKind.Declare;
  readonly declaration: Declaration;
}

/** Its span is that of the operator. `++` and `--` have no value, and `_` is no target. */
export interface Assign extends Span {
  readonly kind: StmtKind.Assign;
  readonly target: Expr | null;
  readonly operator: Token;
  readonly value: Expr | null;
}

export interface CallStatement extends Span {
  readonly kind: StmtKind.Call;
  readonly call: Call;
}

/** A statement whose paths meet again. */
export interface Fork extends Span {
  readonly attributes: readonly Attribute[];
  behavior: Behavior;
  /** The function's variables and pointer parameters that it may write. */
  readonly written: Set<Declaration>;
}

export interface If extends Fork {
  readonly kind: StmtKind.If;
  readonly condition: Expr;
  readonly whenTrue: Block;
  readonly whenFalse: Block | If | null;
}

/** Its span is that of the keyword. A null selector is `default`. */
export interface Clause extends Span {
  readonly selectors: readonly (Expr | null)[];
  readonly body: Block;
}

export interface Switch extends Fork {
  readonly kind: StmtKind.Switch;
  readonly selector: Expr;
  readonly bodyAttributes: readonly Attribute[];
  readonly clauses: readonly Clause[];
}

/** `loop`, `while` or `for`. */
export interface Loop extends Fork {
  readonly kind: StmtKind.Loop;
  readonly initializer: Stmt | null;
  readonly condition: Expr | null;
  readonly body: Block;
  readonly continuing: Block | null;
  readonly breakIf: Expr | null;
}

export interface Jump extends Span {
  readonly kind: StmtKind.Break | StmtKind.Continue | StmtKind.Return | StmtKind.Discard;
  readonly value: Expr | null;
}

export type Stmt = Block | Declare | Assign | CallStatement | If | Switch | Loop | Jump;

export interface TranslationUnit {
  readonly enabled: readonly Word[];
  readonly required: readonly Word[];
  readonly filters: readonly Attribute[];
  readonly declarations: readonly Declaration[];
}
