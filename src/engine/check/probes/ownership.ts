// Proves the commonest kernels free of races on a buffer: those in which each invocation touches only its own element.
import { BuiltIn } from '../../../spirv/generated/enums.js';
import type { Id } from '../../../spirv/module.js';
import type { Lowering } from '../../lower/lowering.js';
import type { NumberAccess } from '../../lower/watcher.js';
import { builtInWords } from '../../lower/workgroup.js';

export class Ownership {
  /** For each binding, the element that all its accesses so far stay in, or null. */
  private readonly elements = new Map<Id, string | null>();
  private hasUnknownAccess = false;

  constructor(private readonly l: Lowering) {}

  note({ pointer: { extent, offset, terms }, bytes }: NumberAccess): void {
    const { b, workgroup } = this.l;
    if (!extent.variable) {
      this.hasUnknownAccess = true;
      return;
    }
    const [index, stride] = terms[0] ?? [];
    const [globalX] = builtInWords(b, workgroup, BuiltIn.GlobalInvocationId) ?? [];
    const isOwn = terms.length === 1 && index === globalX && (offset % stride) + bytes <= stride;
    const element = isOwn ? `${stride} ${Math.floor(offset / stride)}` : null;
    const known = this.elements.get(extent.variable.result);
    this.elements.set(extent.variable.result, known === undefined || known === element ? element : null);
  }

  /** The bindings without races, as long as the dispatch goes along x alone and no other binding shares their bytes. */
  get owned(): Set<Id> {
    const { size, invocations } = this.l.workgroup;
    if (this.hasUnknownAccess || size[0] !== invocations) return new Set();
    return new Set([...this.elements].flatMap(([variable, element]) => (element ? variable : [])));
  }
}
