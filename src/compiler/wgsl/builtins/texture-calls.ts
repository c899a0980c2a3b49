// The parameters of a texture builtin follow from its texture, so they are worked out for each call.

import { Dim } from '../../../spirv/generated/enums.js';
import { numbersOf } from '../../semantics/constants.js';
import type { Expression } from '../../semantics/tree.js';
import { isScalarOrVector, reshaped, type Type, TypeKind, vectorOf } from '../../semantics/types.js';
import type { Builtin, Site } from '../check/builtin.js';
import { converted } from '../check/conversions.js';
import { withOperands } from '../check/guarantees.js';
import { type Texture, textureOf } from '../check/texture-types.js';
import { concreteScalar, converts, isIndex, nameOf } from '../check/types.js';
import { BAD, runtime, type Value } from '../check/values.js';
import { noOverload } from './define.js';

export interface TextureArgument extends Texture {
  readonly type: Type;
  /** How many coordinates select a texel in one layer. */
  readonly axes: number;
}

type Role =
  | 'component'
  | 'texture'
  | 'sampler'
  | 'coords'
  | 'layer'
  | 'level'
  | 'sample'
  | 'bias'
  | 'depth'
  | 'ddx'
  | 'ddy'
  | 'offset'
  | 'value';

/** A number stands for so many integers of either sign. */
export type Parameter = readonly [role: Role, type: Type | number, presence?: 'optional'];

export type Operands = Readonly<Record<'texture' | 'coords', Expression> & Partial<Record<Role, Expression>>>;

export interface TextureFunction {
  /** False if it does not take such a texture. A false entry is a parameter that this texture does not have. */
  readonly parameters: (subject: TextureArgument, site: Site) => readonly (Parameter | false)[] | false;
  readonly lower: (operands: Operands, subject: TextureArgument, site: Site) => Expression;
}

const CONSTANT_RANGES: Partial<Record<Role, readonly [number, number]>> = { component: [0, 3], offset: [-8, 7] };

function typeFor([, wanted]: Parameter, given: Type): Type | null {
  if (typeof wanted !== 'number') return converts(given, wanted) ? wanted : null;
  return isScalarOrVector(given) && given.length === wanted && isIndex(given.scalar)
    ? reshaped(given, concreteScalar(given.scalar))
    : null;
}

function describe(parameters: readonly Parameter[]): string {
  const typeText = (type: Type | number): string =>
    typeof type !== 'number' ? nameOf(type) : type === 1 ? 'an integer' : `${type} integers`;
  const list = parameters.map(([role, type, presence]) => `${role}${presence ? '?' : ''}: ${typeText(type)}`);
  return `(${list.join(', ')}) with this texture`;
}

function checkArgument({ context, call, values }: Site, [role]: Parameter, type: Type, i: number): Value {
  const value = converted(context, values[i], type, call.arguments[i]);
  const [least, most] = CONSTANT_RANGES[role] ?? [];
  if (least === undefined || most === undefined || value === BAD) return value;
  const isInRange = value.isConst && numbersOf(value.constant).every((number) => number >= least && number <= most);
  return isInRange
    ? value
    : context.error(call.arguments[i], `the ${role} must be a const-expression from ${least} to ${most}`);
}

export function textureBuiltin({ parameters: parametersOf, lower }: TextureFunction): Builtin {
  const call = (site: Site): Value => {
    const { values } = site;
    const type = values.find((value) => value.type.kind === TypeKind.Image)?.type;
    if (!type) return noOverload(site, ['a texture']);
    const texture = textureOf(type);
    const subject = { ...texture, type, axes: texture.dim === Dim.Cube ? 3 : texture.dim + 1 };
    const listed = parametersOf(subject, site);
    if (!listed) return noOverload(site, ['other kinds of texture']);
    const all = listed.filter((parameter) => parameter !== false);
    const parameters = all.filter(([, , presence], i) => !presence || i < values.length);
    const types = parameters.map((parameter, i) => values[i] && typeFor(parameter, values[i].type));
    if (values.length !== parameters.length || !types.every((each) => each)) return noOverload(site, [describe(all)]);
    const checked = parameters.map((parameter, i) => checkArgument(site, parameter, types[i] as Type, i));
    if (checked.includes(BAD)) return BAD;
    const named = (codes: Expression[]): Operands =>
      Object.fromEntries(codes.map((code, i) => [parameters[i][0], code])) as Operands;
    return runtime(
      withOperands(
        checked.map(({ code }) => code),
        (codes) => lower(named(codes), subject, site),
      ),
    );
  };
  return { call };
}

export const texelType = ({ type }: TextureArgument): Type => vectorOf(type.element, 4);
