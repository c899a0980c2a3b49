// How a feature changes what the core does with syntax that the core owns.
//
// A feature that only adds names needs the records of `records.ts` and nothing more. But `a + b`, `T(x)`, `a[i]` and
// `shared B { ... };` have no name to look up, so the core finds their meaning by the type, the storage qualifier or
// the stage. A family fills in the hooks below, and the core calls them without knowing whose they are.

import type { Span } from '../../../base/source.js';
import type { ExecutionModel } from '../../../spirv/generated/enums.js';
import type { Operator } from '../../semantics/arithmetic.js';
import type { Expression } from '../../semantics/tree.js';
import type { Type, TypeTemplate } from '../../semantics/types.js';
import type { BlockDeclaration } from './blocks.js';
import type { Context, Operand } from './context.js';
import type { Qualifiers } from './qualifiers.js';
import type { Name } from './scopes.js';
import type { Stages } from './stages.js';

type Constructor = (context: Context, type: Type, args: readonly Operand[], span: Span) => Expression | null;

/** What a type does in expressions. Where a hook is missing or gives null, the core's own rule or error applies. */
export interface TypeRules {
  /** A constructor of this type. */
  readonly construct?: Constructor;
  /** A constructor of any type whose only argument is of this one. It is asked before `construct`. */
  readonly convert?: Constructor;
  /** A binary operator other than `==` and `!=`, with this type on either side. */
  readonly operate?: (
    context: Context,
    operator: Operator,
    left: Expression,
    right: Expression,
    span: Span,
  ) => Expression | null;
  /** `value[index]`, where that is not a part of the value. */
  readonly index?: (context: Context, value: Expression, index: Expression, span: Span) => Expression;
  /** `.length()` */
  readonly length?: (context: Context, type: Type) => Expression;
}

/** All that GLSL has to know of a parameterised type that an extension brings. */
export interface GlslTemplate extends TypeTemplate, TypeRules {
  /** What stands for any of its instances in a signature. */
  readonly className: string;
  /** How its code starts in the names that glslang gives to functions. */
  readonly mangledName: string;
}

export const templateOf = (type: Type): GlslTemplate | null => type.template as GlslTemplate | null;

export const rulesOf = ({ registry }: Context, type: Type): TypeRules | undefined =>
  templateOf(type) ?? registry.types[type.kind];

export type BlockDeclarer = (context: Context, declaration: BlockDeclaration) => void;

/** What global declarations with one storage qualifier do. */
export interface StorageRules {
  readonly declareVariable?: (context: Context, qualifiers: Qualifiers, type: Type, name: Name) => void;
  readonly declareBlock?: BlockDeclarer;
  /** Follows qualifiers that declare nothing, as in `layout(triangles) in;`. */
  readonly afterLayout?: (context: Context, span: Span, qualifiers: Qualifiers) => void;
  /** Null if this part of such a variable can be written. */
  readonly whyNotWritable?: (context: Context, place: Expression) => string | null;
}

/** What some stages do at the end of a shader. `span` is where to report what it lacks. */
export interface StageRule {
  readonly stages: Stages;
  readonly finish: (context: Context, span: Span) => void;
  /** For a stage that has more than one execution model. */
  readonly model?: (context: Context) => ExecutionModel;
}
