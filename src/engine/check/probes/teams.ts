// How a probe lets the invocations of a team compare notes, without leaving the generated code.
import type { Type } from '../../../spirv/types.js';
import type { Location } from '../../ir/builder.js';
import { bytesOf, type Repr, type Value } from '../../ir/nodes.js';
import type { Lowering } from '../../lower/lowering.js';

export type Team = 'invocation' | 'quad' | 'subgroup' | 'workgroup';

/** Those who share a cooperative matrix. */
export const ownersOf = (l: Lowering, matrix: Type): Team =>
  l.typeParts.matrix(matrix).isWorkgroup ? 'workgroup' : 'subgroup';

/** A number in the frame for each team. Where several members set it at once, the last of them wins. */
export class TeamCell {
  private readonly size: number;
  private readonly start: number;

  constructor(
    private readonly l: Lowering,
    team: Team,
    private readonly repr: Repr,
  ) {
    const { padded } = l.b.grid;
    const sizes = { invocation: 1, quad: 4, subgroup: l.workgroup.subgroupSize, workgroup: padded };
    this.size = Math.min(sizes[team], padded);
    this.start = l.plan.inFrame(Math.ceil(padded / this.size) * bytesOf(repr));
  }

  private get location(): Location {
    const { size, l } = this;
    const { b } = l;
    const member = size === b.grid.subgroup ? b.subgroupStart : b.invocation;
    const team = size === b.grid.padded ? b.i32(0) : b.divU(member, size);
    return b.inFrame(b.add(b.mul(team, bytesOf(this.repr)), this.start));
  }

  set(value: Value): void {
    this.l.b.store(this.location, value);
  }

  get(): Value {
    return this.l.b.load(this.repr, this.location);
  }

  /** Waits for the rest of the team. */
  sync(): void {
    const { b } = this.l;
    if (this.size > b.grid.lanes) b.sync(this.size <= b.grid.subgroup ? b.grid.subgroup : b.grid.padded);
  }
}
