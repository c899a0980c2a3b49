// The places in a module at which coverage is measured, and the lines and branches that each stands for.
import { Op } from '../../spirv/generated/enums.js';
import { analyseFlow } from '../../spirv/optimize/ir/flow.js';
import { type Line, lineOf, lineStarts } from '../../spirv/optimize/ir/lines.js';
import { functionName } from '../../spirv/optimize/ir/names.js';
import type { Block, Routine } from '../../spirv/optimize/ir/node.js';
import type { Unit } from '../../spirv/optimize/ir/unit.js';

/** The start of a block, or the edge from its end to a block that can also be reached in other ways. */
export interface Point {
  readonly block: Block;
  readonly towards?: Block;
}

/** Plain data, which outlives the compile. A point is known by its index. */
export interface CoverageMap {
  readonly lines: (Line & { readonly point: number })[];
  readonly functions: (Line & { readonly name: string; readonly point: number })[];
  /** A point for each way that the branch can go. */
  readonly branches: (Line & { readonly point: number; readonly ways: readonly number[] })[];
  readonly pointCount: number;
}

export function findPoints(unit: Unit): { points: Point[]; map: CoverageMap } {
  const points: Point[] = [];
  const map: Omit<CoverageMap, 'pointCount'> = { lines: [], functions: [], branches: [] };
  const known = new Map<Block, number>();
  const startOf = (block: Block): number => {
    if (!known.has(block)) known.set(block, points.push({ block }) - 1);
    return known.get(block) as number;
  };
  const addRoutine = (routine: Routine): void => {
    const { header, blocks } = routine;
    analyseFlow(unit, routine);
    const starts = lineStarts(routine);
    const [line, name] = [lineOf(unit, header), functionName(header)];
    if (line) map.functions.push({ ...line, name, point: startOf(blocks[0]) });
    if (line) map.lines.push({ ...line, point: startOf(blocks[0]) });
    for (const block of routine.blocks.filter(({ isReachable }) => isReachable)) {
      const { body, terminator, successors } = block;
      for (const node of [...body, terminator])
        if (starts.has(node)) map.lines.push({ ...(lineOf(unit, node) as Line), point: startOf(block) });
      const at = successors.length > 1 && terminator.opcode !== Op.Branch && lineOf(unit, terminator);
      if (!at) continue;
      const ways = successors.map((towards) =>
        towards.predecessors.length === 1 ? startOf(towards) : points.push({ block, towards }) - 1,
      );
      map.branches.push({ ...at, point: startOf(block), ways });
    }
  };
  for (const routine of unit.routines) if (routine.blocks.length > 0) addRoutine(routine);
  return { points, map: { ...map, pointCount: points.length } };
}
