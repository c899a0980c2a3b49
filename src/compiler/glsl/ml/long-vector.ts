// A long vector is a vector like any other to the operators and builtins. This is only its name.
import { Limit } from '../../../base/limits.js';
import type { Span } from '../../../base/source.js';
import { ERROR, type Type } from '../../semantics/types.js';
import { template } from '../builtins/define.js';
import type { Context } from '../check/context.js';
import type { Family, TypeArgument } from '../check/records.js';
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

export function longVectors(): Family {
  return {
    title: 'Machine learning',
    extensions: { [GATE[0]]: { summary: '`vector<T, N>` of any length, with the operators and functions of vectors' } },
    names: { vector: template(vectorType, GATE) },
  };
}
