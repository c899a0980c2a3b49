// The hooks for a word that reads the tokens after it for itself, as `spirv_type(...)` does.

import type { Type } from '../../semantics/types.js';
import type { QualifierRule, Qualifiers } from '../check/qualifiers.js';
import type { Gate, Meaning } from '../check/records.js';
import type { Name } from '../check/scopes.js';
import type { Parser } from './parser.js';
export interface TypeSyntax {
  readonly meaning: Meaning.TypeSyntax;
  readonly gate: Gate;
  readonly parse: (parser: Parser, keyword: Name) => Type;
}

export interface QualifierSyntax extends QualifierRule {
  readonly hasSyntax: true;
  readonly parse: (parser: Parser, qualifiers: Qualifiers, keyword: Name) => void;
}
