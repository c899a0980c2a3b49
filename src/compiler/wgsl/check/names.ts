import { didYouMean } from '../../../base/words.js';
import { ERROR } from '../../semantics/types.js';
import { DeclKind, type Name } from '../syntax/ast.js';
import { type Context, Stage } from './context.js';
import { TEXEL_FORMATS } from './texture-types.js';
import { predeclaredTypes } from './type-names.js';
import { MODE_NAMES, SPACES } from './types.js';
import { BAD, Phase, Value } from './values.js';

const DECLARATION_NAMES: Readonly<Record<number, string>> = {
  [DeclKind.Var]: 'a variable',
  [DeclKind.Let]: 'a value',
  [DeclKind.Const]: 'a constant',
  [DeclKind.Override]: 'an override',
  [DeclKind.Parameter]: 'a parameter',
  [DeclKind.Alias]: 'a type',
  [DeclKind.Struct]: 'a type',
  [DeclKind.Function]: 'a function',
};

function describePredeclared(context: Context, text: string): string | undefined {
  if (predeclaredTypes().has(text)) return 'a type';
  if (context.builtins().has(text)) return 'a function';
  return SPACES.has(text) || MODE_NAMES.includes(text) || TEXEL_FORMATS.includes(text) ? 'an enumerant' : undefined;
}

/** Reports a name that is not what its place needs. */
export function misuse(context: Context, name: Name, wanted: string): Value {
  const { text, declaration } = name;
  if (declaration?.meaning === BAD || declaration?.meaning === ERROR) return BAD;
  if (declaration)
    return context.error(name, `'${text}' is ${DECLARATION_NAMES[declaration.kind]}, not ${wanted}`, [
      { message: 'declared here', span: declaration },
    ]);
  const actual = describePredeclared(context, text);
  if (actual) return context.error(name, `'${text}' is ${actual}, not ${wanted}`);
  if (/^buffer(View|ArrayView|Length)?$/.test(text))
    return context.error(name, `'${text}' is part of the language feature 'buffer_view', which is not supported`);
  const locals = context.function?.locals.map((local) => local.name) ?? [];
  const known = [
    ...locals.reverse(),
    ...context.names.keys(),
    ...predeclaredTypes().keys(),
    ...context.builtins().keys(),
  ];
  return context.error(name, `'${text}' is not declared${didYouMean(text, known)}`);
}

export function checkName(context: Context, name: Name): Value {
  const { declaration } = name;
  const value = declaration?.meaning;
  if (!declaration || !(value instanceof Value)) return misuse(context, name, 'a value');
  if (name.templates) return context.error(name, `'${name.text}' takes no template arguments`);
  const global = declaration.uses && value.phase !== Phase.Const ? context.globals.get(declaration) : undefined;
  if (!global) return value;
  if (declaration.kind === DeclKind.Var && !context.function)
    return context.error(name, `'${name.text}' is a variable, so only a function can use it`);
  context.usage.globals.add(global);
  if (global.stages !== Stage.Any) context.onlyIn(global.stages, name, `'${name.text}'`);
  return context.usesDefaults ? global.default : value;
}
