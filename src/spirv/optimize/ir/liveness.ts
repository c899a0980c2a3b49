import type { Node } from './node.js';
import type { Unit } from './unit.js';

/** Finds the nodes that some roots depend on. It uses their marks, so only one can be at work at a time. */
export class Liveness {
  private readonly walk: number;
  private readonly pending: Node[] = [];

  constructor(private readonly unit: Unit) {
    this.walk = unit.newWalk();
  }

  readonly isLive = ({ mark }: Node): boolean => mark === this.walk;

  readonly keep = (node: Node | undefined): void => {
    if (!node || node.mark === this.walk) return;
    node.mark = this.walk;
    this.pending.push(node);
  };

  /** Keeps the operands of all that is kept. `keepMore` adds whatever else a node needs. */
  spread(keepMore: (node: Node) => void): void {
    for (let node = this.pending.pop(); node; node = this.pending.pop()) {
      const { ids, operands } = node;
      for (let i = 0; i < ids.length; i++) this.keep(this.unit.find(operands[ids[i]]));
      keepMore(node);
    }
  }
}
