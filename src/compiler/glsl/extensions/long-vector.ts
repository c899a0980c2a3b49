// A long vector is a vector like any other to the operators and builtins. This is only its name.
import { Limit } from '../../../base/limits.js';
import type { Span } from '../../../base/source.js';
import { Op } from '../../../spirv/generated/enums.js';
import { extract } from '../../semantics/operations.js';
import { type Expression, Operation, once } from '../../semantics/tree.js';
import { ERROR, isSpecSized, type Type, TypeKind } from '../../semantics/types.js';
import { template } from '../builtins/define.js';
import type { Context } from '../check/context.js';
import type { Family, TypeArgument } from '../records.js';
import { checkCount, componentArgument, sizeArgument } from './type-arguments.js';

const GATE = ['GL_EXT_long_vector'];

function vectorType(context: Context, args: readonly TypeArgument[], span: Span): Type {
  const component =
    checkCount(context, args, 2, 2, 'vector<component, length>', span) &&
    componentArgument(context, args[0], true, true);
  if (!component) return ERROR;
  const length = sizeArgument(context, args[1], 'the length', 1, Limit.CompositeParts);
  return !length.isSpec && length.bits > Limit.CompositeParts ? ERROR : context.types.vector(component, length);
}

/** Makes a cooperative vector from a vector of the same components and length, or the reverse. Null for any other pair. */
export function betweenVectorKinds({ types }: Context, value: Expression, to: Type): Expression | null {
  const [cooperative, plain] = to.kind === TypeKind.CooperativeVector ? [to, value.type] : [value.type, to];
  if (plain.kind !== TypeKind.Vector || plain !== types.vector(cooperative.scalar, cooperative.parameters[0]))
    return null;
  // With a length that is yet to be specialised, the two are one type in SPIR-V.
  if (isSpecSized(to)) return new Operation(to, Op.CopyObject, [value]);
  const whole = once(value);
  return new Operation(
    to,
    Op.CompositeConstruct,
    Array.from({ length: to.length }, (_, i) => extract(whole, i)),
  );
}

export function longVectors(): Family {
  return {
    title: 'Machine learning',
    extensions: { [GATE[0]]: { summary: '`vector<T, N>` of any length, with the operators and functions of vectors' } },
    names: { vector: template(vectorType, GATE) },
  };
}
