import { type Declaration, DeclKind, type Name, type TranslationUnit } from '../syntax/ast.js';
import { inDependencyOrder } from '../syntax/order.js';
import { ATTRIBUTES_OF, readAttributes } from './attributes.js';
import { type Context, Usage } from './context.js';
import { checkAssertion, checkConstant } from './declarations.js';
import { checkDirectives } from './directives.js';
import { checkReach } from './entry-points.js';
import { checkFunction } from './functions.js';
import { checkGlobalVariable, checkOverride, Global } from './globals.js';
import { checkStruct } from './structs.js';
import { checkType } from './type-names.js';

function checkDeclaration(context: Context, declaration: Declaration): Declaration['meaning'] {
  const { kind } = declaration;
  context.usage = new Usage();
  context.deferredErrors.set(declaration, context.usage.deferredErrors);
  const attributes = readAttributes(context, declaration.attributes, ATTRIBUTES_OF[kind], 'this declaration');
  switch (kind) {
    case DeclKind.Function:
      return checkFunction(context, declaration, attributes);
    case DeclKind.Struct:
      return checkStruct(context, declaration);
    case DeclKind.Alias:
      return checkType(context, declaration.type as Name);
    case DeclKind.Const:
      return checkConstant(context, declaration);
    case DeclKind.Assertion:
      checkAssertion(context, declaration);
      return null;
    default: {
      const global = new Global(declaration, context.usage);
      context.globals.set(declaration, global);
      return (kind === DeclKind.Var ? checkGlobalVariable : checkOverride)(context, global, attributes);
    }
  }
}

/** An override without `@id` gets the lowest number that is free, in the order of the source. The flags come last. */
function numberOverrides(context: Context, declarations: readonly Declaration[]): void {
  const taken = new Map<number, Declaration>();
  const overrides = declarations.flatMap((declaration) => {
    const spec = context.globals.get(declaration)?.spec;
    return spec ? [{ declaration, spec }] : [];
  });
  for (const { declaration, spec } of overrides) {
    const other = taken.get(spec.specId);
    if (other)
      context.error(declaration.attributes[0], `'${other.name}' already has the id ${spec.specId}`, [
        { message: 'declared here', span: other },
      ]);
    if (spec.specId >= 0) taken.set(spec.specId, declaration);
  }
  let next = 0;
  const flags = overrides.flatMap(({ declaration }) => context.globals.get(declaration)?.isGiven ?? []);
  for (const spec of [...overrides.map((each) => each.spec), ...flags]) {
    while (taken.has(next)) next++;
    if (spec.specId < 0) spec.specId = next++;
  }
}

export function checkModule(context: Context, unit: TranslationUnit): void {
  checkDirectives(context, unit);
  for (const declaration of inDependencyOrder(unit.declarations, context.names, context.reporter))
    declaration.meaning = checkDeclaration(context, declaration);
  numberOverrides(context, unit.declarations);
  for (const owner of context.functions) if (owner.stage) checkReach(context, owner);
}
