// A function declares each local before its use, so the parser can resolve those. Other names wait for the whole
// module.
import type { Reporter } from '../../../base/diagnostics.js';
import type { Span } from '../../../base/source.js';
import type { Declaration, Name } from './ast.js';

/** The body of a `loop`, whose declarations its `continuing` block can see. */
export class LoopScope {
  firstContinue: Span | null = null;
  isInContinuing = false;
}

interface Binding {
  readonly declaration: Declaration;
  readonly depth: number;
  readonly shadowed: Binding | undefined;
}

export function reportRedeclaration(reporter: Reporter, again: Declaration, first: Declaration): void {
  reporter.error(again, `'${again.name}' is already declared`, [{ message: 'declared here', span: first }]);
}

export class Scopes {
  /** Collects the names that are not local. */
  uses: Name[] = [];
  /** The loop that `continue` would go on with. */
  loop: LoopScope | null = null;
  private readonly bindings = new Map<string, Binding | undefined>();
  private readonly open: { bindings: Binding[]; loop: LoopScope | null }[] = [];

  constructor(private readonly reporter: Reporter) {}

  get depth(): number {
    return this.open.length;
  }

  enter(loop: LoopScope | null = null): void {
    this.open.push({ bindings: [], loop });
  }

  leave(): void {
    for (const { declaration, shadowed } of this.open.pop()?.bindings.reverse() ?? [])
      this.bindings.set(declaration.name, shadowed);
  }

  declare(declaration: Declaration): void {
    const { depth } = this;
    const shadowed = this.bindings.get(declaration.name);
    if (shadowed?.depth === depth) reportRedeclaration(this.reporter, declaration, shadowed.declaration);
    const binding = { declaration, depth, shadowed };
    this.bindings.set(declaration.name, binding);
    this.open[depth - 1].bindings.push(binding);
  }

  resolve(name: Name): void {
    const binding = this.bindings.get(name.text);
    if (!binding) {
      this.uses.push(name);
      return;
    }
    const { declaration, depth } = binding;
    name.declaration = declaration;
    const { loop } = this.open[depth - 1];
    if (!loop?.isInContinuing || !loop.firstContinue || loop.firstContinue.start > declaration.start) return;
    this.reporter.error(
      loop.firstContinue,
      `this skips the declaration of '${name.text}', which the continuing block uses`,
      [
        { message: 'declared here', span: declaration },
        { message: 'used here', span: name },
      ],
    );
  }
}
