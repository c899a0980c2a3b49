// Which source lines a function's instructions stand for, as a debugger or a coverage tool counts them.
import { readString } from '../../literals.js';
import type { Node, Routine } from './node.js';
import type { Unit } from './unit.js';

export interface Line {
  readonly fileName: string;
  readonly line: number;
}

export function lineOf(unit: Unit, { place }: Node): Line | undefined {
  const [file, line] = place?.line?.operands ?? [];
  return line ? { fileName: readString(unit.node(file).operands, 0), line } : undefined;
}

export const isSameLine = (x: Node, y: Node): boolean =>
  [0, 1].every((i) => x.place?.line?.operands[i] === y.place?.line?.operands[i]);

/**
 * The instructions that start a line in their block. A block that only branches on often repeats the line before it,
 * which may not have run, so such a branch counts only if it has a line of its own, as a `break` has.
 */
export function lineStarts({ header, blocks }: Routine): Set<Node> {
  const starts = new Set<Node>();
  let previous = header;
  for (const { body, terminator } of blocks) {
    for (const [i, node] of [...body, terminator].entries()) {
      const isFirst = i === 0 && node !== terminator;
      if (node.place?.line?.operands[1] && (isFirst || !isSameLine(node, previous))) starts.add(node);
      previous = node;
    }
  }
  return starts;
}
