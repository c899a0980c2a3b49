import type { Id } from '../../module.js';
import type { Place } from '../../place.js';
import type { Block, Node } from './node.js';
import type { Unit } from './unit.js';

/** Copies code under new ids. Call `finish` after the last copy, since a phi or a branch can name a later one. */
export class Cloner {
  private readonly copies: Node[] = [];

  /** `renamed` starts with what stands for ids that are not copied. */
  constructor(
    private readonly unit: Unit,
    readonly renamed: Map<Id, Id> = new Map(),
  ) {}

  private rename(id: Id): Id {
    const fresh = this.unit.newId();
    this.renamed.set(id, fresh);
    return fresh;
  }

  readonly node = (node: Node): Node => {
    const copy = this.unit.copy(node, node.result && this.rename(node.result));
    this.copies.push(copy);
    return copy;
  };

  /** Leaves out the phis that already have a stand-in. */
  readonly block = (block: Block): Block => {
    const copy = this.unit.newBlock(this.node(block.terminator), this.rename(block.label));
    copy.phis = block.phis.filter(({ result }) => !this.renamed.has(result)).map(this.node);
    copy.body = block.body.map(this.node);
    copy.merge = block.merge && this.node(block.merge);
    copy.isInContinue = block.isInContinue;
    copy.depth = block.depth;
    return copy;
  };

  idFor(id: Id): Id {
    const resolved = this.unit.resolve(id);
    return this.renamed.get(resolved) ?? resolved;
  }

  /** Adds a call to the places of the copies. Neighbours that shared a place still do. */
  placeAt(call: Place): void {
    let before: Place | null = null;
    let after: Place | null = null;
    for (const copy of this.copies) {
      if (copy.place !== before) {
        before = copy.place;
        after = before?.inlinedAt(call) ?? null;
      }
      copy.place = after;
    }
  }

  finish(): void {
    for (const { ids, operands } of this.copies)
      for (let i = 0; i < ids.length; i++) operands[ids[i]] = this.idFor(operands[ids[i]]);
  }
}
