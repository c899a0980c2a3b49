import { type Attribute, DeclKind } from '../syntax/ast.js';
import type { Context } from './context.js';
import { concrete } from './conversions.js';
import { checkValue } from './expressions.js';
import { isIndex } from './types.js';
import { BAD } from './values.js';

export const PORT_ATTRIBUTES = ['builtin', 'location', 'interpolate', 'invariant', 'blend_src'];

export const ATTRIBUTES_OF: Readonly<Partial<Record<DeclKind, readonly string[]>>> = {
  [DeclKind.Var]: ['group', 'binding'],
  [DeclKind.Override]: ['id'],
  [DeclKind.Member]: ['align', 'size', ...PORT_ATTRIBUTES],
  [DeclKind.Function]: ['vertex', 'fragment', 'compute', 'workgroup_size', 'subgroup_size', 'must_use', 'diagnostic'],
};

export type Attributes = Readonly<Partial<Record<string, Attribute>>>;

const NONE: Attributes = {};

/** By name, without those that do not belong on `what`. */
export function readAttributes(
  context: Context,
  list: readonly Attribute[],
  allowed: readonly string[] | undefined,
  what: string,
): Attributes {
  if (list.length === 0) return NONE;
  const found: Record<string, Attribute> = {};
  for (const attribute of list) {
    const { name } = attribute;
    if (!allowed?.includes(name)) context.error(attribute, `'@${name}' is not for ${what}`);
    else if (found[name] && name !== 'diagnostic')
      context.error(attribute, `'@${name}' is given twice`, [{ message: 'first here', span: found[name] }]);
    else found[name] = attribute;
  }
  return found;
}

/** The argument of an attribute that takes a number. Undefined if it is absent or wrong. */
export function numberIn(
  context: Context,
  attribute: Attribute | undefined,
  least = 0,
  most = 2 ** 32 - 1,
): number | undefined {
  if (!attribute) return undefined;
  const [expr] = attribute.arguments;
  const value = concrete(context, checkValue(context, expr), expr);
  if (value === BAD) return undefined;
  const number = value.isConst && isIndex(value.type) ? Number(value.constant.bits) : undefined;
  if (number !== undefined && number >= least && number <= most) return number;
  const wanted =
    number === undefined
      ? 'a const-expression that is an integer'
      : number < least
        ? `at least ${least}`
        : `at most ${most}`;
  context.error(expr, `the argument of '@${attribute.name}' must be ${wanted}`);
  return undefined;
}
