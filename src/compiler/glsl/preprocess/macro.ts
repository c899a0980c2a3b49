import type { Span } from '../../../base/source.js';
import type { Problem } from './outline.js';
import { type Token, TokenKind, textOf } from './tokens.js';

/** What a `#define` says. Like its tokens, it is shared between compiles. */
export class Macro {
  /** For each token of the body, the parameter that it names, or -1. */
  readonly slots: readonly number[];
  /** Whether the body can be read as it stands, with nothing to substitute or paste. */
  readonly isPlain: boolean;
  readonly span: Span;

  constructor(
    readonly name: Token,
    /** Null for a macro without parentheses. */
    readonly parameters: ReadonlyMap<number, number> | null,
    readonly body: readonly Token[],
  ) {
    this.slots = body.map(({ word }) => parameters?.get(word) ?? -1);
    this.isPlain = !parameters && !body.some(({ kind }) => kind === TokenKind.Paste);
    this.span = { start: (body[0] ?? name).start, end: (body.at(-1) ?? name).end };
  }

  equals(other: Macro): boolean {
    const spell = ({ parameters, body }: Macro): string => `${parameters && [...parameters.keys()]};${textOf(body)}`;
    return this === other || spell(this) === spell(other);
  }
}

const problem = ({ start, end }: Span, message: string): Problem => ({ start, end, message });

/** `tokens` are those after `#define`, which is at `head`. */
export function parseMacro(tokens: readonly Token[], head: Span): Macro | Problem {
  const [name, opening] = tokens;
  if (!name || name.word < 0) return problem(name ?? head, 'expected the name of a macro');
  let parameters: Map<number, number> | null = null;
  let at = 1;
  if (opening?.kind === TokenKind.LeftParen && !opening.followsSpace) {
    parameters = new Map();
    if (tokens[2]?.kind === TokenKind.RightParen) at = 2;
    while (tokens[at].kind !== TokenKind.RightParen) {
      const [parameter, separator] = [tokens[at + 1], tokens[at + 2]];
      if (parameter?.kind === TokenKind.Dot) return problem(parameter, 'GLSL has no variadic macros');
      if (!parameter || parameter.word < 0) return problem(parameter ?? tokens[at], 'expected the name of a parameter');
      if (parameters.has(parameter.word))
        return problem(parameter, `the macro already has a parameter '${parameter.text}'`);
      if (separator?.kind !== TokenKind.Comma && separator?.kind !== TokenKind.RightParen)
        return problem(separator ?? parameter, "expected ',' or ')'");
      parameters.set(parameter.word, parameters.size);
      at += 2;
    }
    at++;
  }
  const body = tokens.slice(at);
  const isParameter = (token?: Token): boolean => parameters?.has(token?.word ?? -1) === true;
  const lone = parameters && body.find(({ kind }, i) => kind === TokenKind.Hash && !isParameter(body[i + 1]));
  if (lone) return problem(lone, "'#' needs a parameter after it");
  const stray = [body[0], body.at(-1)].find((token) => token?.kind === TokenKind.Paste);
  return stray ? problem(stray, "'##' needs a token on each side") : new Macro(name, parameters, body);
}
