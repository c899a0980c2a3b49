import type { Reporter } from '../../../base/diagnostics.js';
import { type Declaration, DeclKind, type Name } from './ast.js';
import { reportRedeclaration } from './scopes.js';

interface Visit {
  readonly declaration: Declaration;
  next: number;
}

const LONGEST_CYCLE_SHOWN = 8;

function reportCycle(reporter: Reporter, cycle: readonly Visit[]): void {
  const [{ declaration }] = cycle;
  const notes = cycle.slice(0, LONGEST_CYCLE_SHOWN).map(({ declaration: user, next }) => {
    const use = (user.uses as Name[])[next - 1];
    return { message: `'${user.name}' uses '${use.text}' here`, span: use };
  });
  const problem =
    declaration.kind === DeclKind.Function ? 'is recursive, which a shader cannot be' : 'depends on itself';
  reporter.fatal(declaration, `'${declaration.name}' ${problem}`, notes);
}

/** Resolves the names of module scope, and puts each declaration after all that it uses. */
export function inDependencyOrder(
  declarations: readonly Declaration[],
  globals: Map<string, Declaration>,
  reporter: Reporter,
): Declaration[] {
  for (const declaration of declarations) {
    const first = globals.get(declaration.name);
    if (first) reportRedeclaration(reporter, declaration, first);
    else if (declaration.kind !== DeclKind.Assertion) globals.set(declaration.name, declaration);
  }
  const done = new Set<Declaration>();
  const active = new Set<Declaration>();
  for (const root of declarations) {
    const path: Visit[] = done.has(root) ? [] : [{ declaration: root, next: 0 }];
    while (path.length > 0) {
      const visit = path[path.length - 1];
      const { declaration } = visit;
      const uses = declaration.uses as Name[];
      if (visit.next === 0) active.add(declaration);
      if (visit.next === uses.length) {
        active.delete(declaration);
        done.add(declaration);
        path.pop();
        continue;
      }
      const name = uses[visit.next++];
      const used = globals.get(name.text);
      if (!used) continue;
      name.declaration = used;
      if (active.has(used)) reportCycle(reporter, path.slice(path.findIndex((each) => each.declaration === used)));
      if (!done.has(used)) path.push({ declaration: used, next: 0 });
    }
  }
  return [...done];
}
