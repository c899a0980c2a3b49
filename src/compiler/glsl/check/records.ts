// The records in which a family states what it adds to the language.
//
// The checker knows no type, qualifier or function by name, not even `float`. It asks the registry what a word means,
// and gets one of the records below. A record may have a gate, which lists the extensions of which one must be on.

import type { Span } from '../../../base/source.js';
import type { Version } from '../../../spirv/target.js';
import type { Expression } from '../../semantics/tree.js';
import type { Type, TypeKind } from '../../semantics/types.js';
import type { BlockDeclaration } from './blocks.js';
import type { BuiltinCall } from './builtin-call.js';
import type { Context } from './context.js';
import type { StageRule, StorageRules, TypeRules } from './hooks.js';
import type { LayoutRule } from './layouts.js';
import type { QualifierRule, Storage } from './qualifiers.js';
import type { Redeclaration } from './redeclarations.js';
import type { Stages } from './stages.js';

/** The extensions of which any one unlocks something. Null for what is always there. */
export type Gate = readonly string[] | null;

export const enum Meaning {
  Type,
  Template,
  /** A type with a syntax of its own, which `parse/syntax.ts` describes. */
  TypeSyntax,
  Qualifier,
  Value,
  Function,
  /** A word that is a statement by itself. */
  Statement,
  /** The name of a built-in block. */
  Block,
  /** A word that the language keeps for itself. */
  Reserved,
}

export type Lowering = (call: BuiltinCall) => Expression;

/** Overloads that share a lowering. `signatures.ts` describes the notation. */
export interface Builtin {
  readonly signatures: string;
  readonly lower: Lowering;
  readonly gate: Gate;
}

export interface TypeArgument extends Span {
  readonly type: Type;
  /** Null if the argument is a type. */
  readonly value: Expression | null;
}

export type Instantiate = (context: Context, args: readonly TypeArgument[], span: Span) => Type;

export interface ValueRecord {
  readonly meaning: Meaning.Value;
  readonly gate: Gate;
  readonly create: (context: Context, span: Span) => Expression;
  /** For a value that a shader may declare again, to say more about it. */
  readonly redeclare?: (context: Context, declaration: Redeclaration) => void;
}

export type Predeclared = { readonly gate: Gate } & (
  | { readonly meaning: Meaning.Type; readonly type: Type }
  | { readonly meaning: Meaning.Template; readonly instantiate: Instantiate }
  | { readonly meaning: Meaning.Qualifier; readonly rule: QualifierRule }
  | { readonly meaning: Meaning.TypeSyntax }
  | ValueRecord
  | { readonly meaning: Meaning.Statement; readonly stages: Stages; readonly lower: (context: Context) => Expression }
  | { readonly meaning: Meaning.Block; readonly redeclare: (context: Context, block: BlockDeclaration) => void }
  | { readonly meaning: Meaning.Function; readonly builtins: readonly Builtin[] }
  | { readonly meaning: Meaning.Reserved }
);

export interface Extension {
  /** For the table in the docs. */
  readonly summary: string;
  readonly implies?: readonly string[];
  /** The versions of desktop GLSL and of GLSL ES from which it is always on. 0 stands for none. */
  readonly core?: readonly [desktop: number, es: number];
  /** The oldest SPIR-V that can express it. */
  readonly since?: Version;
  /** Whether it takes SPIR-V 1.4 only once something of it is used. */
  readonly isUsedFrom14?: boolean;
  /** What it does to a shader that has asked for it, once all of that has been read. */
  readonly finish?: (context: Context) => void;
}

export type NameTable = Readonly<Record<string, Predeclared>>;

/** Names that most shaders never use. They are made when a word that `pattern` matches is first looked up. */
export interface LazyNames {
  /** Must match every one of the names, and should match few other words. */
  readonly pattern: RegExp;
  readonly create: () => NameTable;
}

/** One file's worth of the language. Functions of the same name in several families are overloads of each other. */
export interface Family {
  readonly title: string;
  readonly extensions: Readonly<Record<string, Extension>>;
  readonly names: NameTable | LazyNames;
  /** Layout qualifiers, by their names in lower case. They are made when a shader first uses one that is not basic. */
  readonly layouts?: () => Readonly<Record<string, LayoutRule>>;
  /** For the kinds of type that `semantics` has. A type that a family makes from a template carries its own rules. */
  readonly types?: Partial<Record<TypeKind, TypeRules>>;
  readonly storages?: Partial<Record<Storage, StorageRules>>;
  readonly stages?: readonly StageRule[];
}
