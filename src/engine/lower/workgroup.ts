// The size of a workgroup, and the built-in variables that follow from it.
import { BuiltIn } from '../../spirv/generated/enums.js';
import { roundUp } from '../../spirv/layout.js';
import type { Builder } from '../ir/builder.js';
import { type Grid, Repr, type Value } from '../ir/nodes.js';
import { lowOnes } from '../math/bits.js';
import { Table } from '../memory-map.js';

export interface Workgroup {
  readonly size: readonly number[];
  readonly invocations: number;
  readonly subgroupSize: number;
  /** Whether each four invocations in the engine's order are a square of two by two, as derivatives can ask. */
  readonly isInQuads?: boolean;
  /** Whether ids start from a base that the dispatch gives. */
  readonly hasBaseGroup?: boolean;
}

/** The local invocation index of the invocation that the engine gives this number. */
export function localIndexOf({ size: [width], isInQuads }: Workgroup, invocation: number): number {
  if (!isInQuads) return invocation;
  const inRows = invocation % (2 * width);
  return invocation - inRows + ((inRows >> 1) & 1) * width + 2 * (inRows >> 2) + (inRows & 1);
}

/** The same in the kernel. */
function localIndex(b: Builder, { size: [width], isInQuads }: Workgroup): Value {
  const { invocation } = b;
  if (!isInQuads) return invocation;
  const inRows = b.remU(invocation, 2 * width);
  const column = b.add(b.shl(b.shrU(inRows, 2), 1), b.and(inRows, 1));
  return b.add(b.add(b.sub(invocation, inRows), b.mul(b.and(b.shrU(inRows, 1), 1), width)), column);
}

export function gridOf({ invocations, subgroupSize }: Workgroup, usesSubgroups: boolean, mostLanes: number): Grid {
  const whole = invocations === 1 ? 1 : Math.max(4, 2 ** Math.ceil(Math.log2(invocations)));
  const unit = Math.min(whole, usesSubgroups ? subgroupSize : mostLanes);
  const padded = roundUp(invocations, unit);
  return { lanes: Math.min(unit, mostLanes), subgroup: usesSubgroups ? unit : padded, padded };
}

export function tableWord(b: Builder, offset: number): Value {
  return b.loadFixed(Repr.I32, b.at(b.add(b.table, offset)));
}

export const laneOf = (b: Builder, { subgroupSize }: Workgroup): Value => b.and(b.invocation, subgroupSize - 1);

/** The four words of a ballot with the lanes below `count`. */
export const lanesBelow = (b: Builder, count: Value): Value[] =>
  [0, 32, 64, 96].map((first) => lowOnes(b, b.max(b.sub(count, first), 0)));

/** Undefined for a built-in that the engine lacks. */
export function builtInWords(b: Builder, workgroup: Workgroup, builtIn: BuiltIn): readonly Value[] | undefined {
  const { size, invocations, subgroupSize } = workgroup;
  const { invocation, grid } = b;
  const index = localIndex(b, workgroup);
  const row = b.divU(index, size[0]);
  const local = [b.remU(index, size[0]), b.remU(row, size[1]), b.remU(b.divU(row, size[1]), size[2])];
  const lane = laneOf(b, workgroup);
  const group = b.group.map((id, axis) =>
    workgroup.hasBaseGroup ? b.add(id, tableWord(b, Table.BaseGroup + 4 * axis)) : id,
  );
  const between = (first: Value | number, end: Value | number): Value[] => {
    const lower = lanesBelow(b, b.i32(first));
    return lanesBelow(b, b.i32(end)).map((word, i) => b.xor(word, lower[i]));
  };
  // biome-ignore format: a table
  switch (builtIn) {
    case BuiltIn.NumWorkgroups: return [0, 4, 8].map((offset) => tableWord(b, Table.GroupCounts + offset));
    case BuiltIn.WorkgroupSize: return size.map((length) => b.i32(length));
    case BuiltIn.WorkgroupId: return group;
    case BuiltIn.LocalInvocationId: return local;
    case BuiltIn.GlobalInvocationId: return local.map((id, axis) => b.add(b.mul(group[axis], size[axis]), id));
    case BuiltIn.LocalInvocationIndex: return [index];
    case BuiltIn.SubgroupSize: return [b.i32(subgroupSize)];
    case BuiltIn.NumSubgroups: return [b.i32(Math.ceil(invocations / subgroupSize))];
    case BuiltIn.SubgroupId: return [b.divU(grid.subgroup === subgroupSize ? b.subgroupStart : invocation, subgroupSize)];
    case BuiltIn.SubgroupLocalInvocationId: return [lane];
    case BuiltIn.SubgroupEqMask: return between(lane, b.add(lane, 1));
    case BuiltIn.SubgroupGeMask: return between(lane, subgroupSize);
    case BuiltIn.SubgroupGtMask: return between(b.add(lane, 1), subgroupSize);
    case BuiltIn.SubgroupLeMask: return between(0, b.add(lane, 1));
    case BuiltIn.SubgroupLtMask: return between(0, lane);
    case BuiltIn.DeviceIndex: return [b.i32(0)];
    default: return undefined;
  }
}
