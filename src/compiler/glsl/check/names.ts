// What an identifier in an expression stands for.
import { didYouMean } from '../../../base/words.js';
import { type Expression, FunctionName } from '../../semantics/tree.js';
import { mention } from './calls.js';
import type { Context } from './context.js';
import { unsupportedFeature } from './foreign-names.js';
import { Meaning } from './records.js';
import type { Binding, Name } from './scopes.js';

/** Each suggestion compares the name with all the others. */
const MOST_SUGGESTIONS = 50;

function* knownNames(context: Context): Iterable<string> {
  yield* context.scopes.visibleNames();
  for (const [name, { meaning }] of context.registry.names) if (meaning !== Meaning.Reserved) yield name;
}

/** Reports a name that means nothing, once for its scope. */
export function undeclared(context: Context, name: Name, noun: string): Expression {
  const feature = unsupportedFeature(name.text);
  let message = `unknown ${noun} '${name.text}'`;
  if (context.predeclared(name)?.meaning === Meaning.Reserved) message = `'${name.text}' is a reserved word`;
  else if (feature) message = `'${name.text}' belongs to ${feature}`;
  else if (context.reporter.errorCount < MOST_SUGGESTIONS) message += didYouMean(name.text, knownNames(context));
  context.poison(name);
  return context.error(name, message);
}

/** A name that is not followed by arguments. */
export function valueNamed(context: Context, name: Name, binding: Binding | null): Expression {
  if (binding?.functions) {
    const [{ definition, intrinsic }] = binding.functions;
    if (binding.functions.length > 1 || intrinsic)
      return context.error(name, `only a function with a body and no overloads can be named without a call`);
    mention(context, definition, name);
    return new FunctionName(definition);
  }
  const entry = context.predeclared(name);
  if (entry?.meaning === Meaning.Value) {
    context.dialect.require(entry.gate, name, `'${name.text}'`);
    return context.valueOf(entry, name);
  }
  if (entry?.meaning === Meaning.Function && context.dialect.allows(entry.gate))
    return context.error(name, `the function '${name.text}' must be called`);
  if (entry?.meaning === Meaning.Statement && context.dialect.allows(entry.gate))
    return context.error(name, `'${name.text}' must be a statement of its own`);
  if (entry?.meaning === Meaning.Qualifier && context.dialect.allows(entry.gate))
    return context.error(name, `expected an expression, but '${name.text}' is a qualifier`);
  return undeclared(context, name, 'name');
}
