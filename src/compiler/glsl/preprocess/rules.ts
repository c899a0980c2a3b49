// What GLSL forbids in directives that C++ would take.
import type { Reporter } from '../../../base/diagnostics.js';
import type { Span } from '../../../base/source.js';
import type { Macro } from './macro.js';
import { type Token, TokenKind } from './tokens.js';

export interface NamingRules {
  readonly isEs: boolean;
  /** Whether a shader may define names that start with `GL_`. */
  readonly allowsReservedNames?: boolean;
}

/** Says whether a `#define` or an `#undef` of this name goes ahead. */
export function checkMacroName(reporter: Reporter, name: string, span: Span, rules: NamingRules): boolean {
  const isReserved =
    name === 'defined' ||
    (name.startsWith('GL_') && !rules.allowsReservedNames) ||
    (rules.isEs && /^__(LINE|FILE|VERSION)__$/.test(name));
  if (isReserved) reporter.error(span, `the macro name '${name}' is reserved`);
  else if (name.includes('__')) reporter.warning(span, `names with '__' in them, as '${name}' has, are reserved`);
  return !isReserved;
}

/** `base` is the position of the file that defines it. */
export function checkMacroBody(reporter: Reporter, { body, parameters }: Macro, base: number, isEs: boolean): void {
  if (!parameters && body.length > 0 && !body[0].followsSpace)
    reporter.warning(body[0].moved(base), "there should be a space after the macro's name");
  const operator = isEs && body.find(({ kind }) => kind === TokenKind.Hash || kind === TokenKind.Paste);
  if (operator) reporter.error(operator.moved(base), `GLSL ES has no '${operator.text}' operator`);
}

/** A setting other than `on` or `off` is one that we do not know, and so is ignored like any unknown pragma. */
export function checkPragma(reporter: Reporter, operands: readonly Token[]): void {
  const [name, opening, , closing] = operands;
  if (name?.text !== 'optimize' && name?.text !== 'debug') return;
  if (operands.length !== 4 || opening.kind !== TokenKind.LeftParen || closing.kind !== TokenKind.RightParen)
    reporter.error(name, `expected '#pragma ${name.text}(on)' or '#pragma ${name.text}(off)'`);
}
