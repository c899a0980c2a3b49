// Makes every branch uniform. Where invocations part, both ways run in turn under masks, and those that leave early
// wait at the end of their block. Code never runs for a whole region's width of idle invocations.
//
// Afterwards an `If` takes any scalar and may fall off its end, and the last operand of a guarded access is a mask.
// Only a load from scattered or uniform addresses keeps its condition.

import type { Builder } from '../ir/builder.js';
import { Code, Exit, type Grid, isExit, isValue, Region, Repr, type Statement, type Value } from '../ir/nodes.js';
import { LOAD_WINDOW } from '../memory-map.js';
import { type Mask, Masks } from './masks.js';
import { sameFor } from './shapes.js';

/** Whether a load's lanes lie so near each other that all can be read if one is valid. */
export const readsWindow = ({ stride }: Value, lanes: number): boolean =>
  stride !== 0 && Math.abs(stride) * lanes < LOAD_WINDOW;

class Predicator {
  private readonly grid: Grid;
  private readonly masks: Masks;
  private mask: Mask = null;
  /** Where to go when no invocation is left: the end of the nearest region at which others wait. */
  private resume: Region | null = null;
  /** The invocations that have reached a block's end, or that go round a loop. */
  private readonly arrivals = new Map<Region, Value>();
  private readonly assigned = new Set<Value>();
  /** Assignments that are made once for many groups of lanes, and so after those of each group. */
  private wideSets: Value[] = [];

  constructor(private readonly kernel: Builder) {
    this.grid = kernel.grid;
    this.masks = new Masks(this.grid, []);
  }

  private keep(statement: Statement): void {
    if (!isValue(statement)) this.flushSets();
    statement.guard = this.mask;
    this.masks.out.push(statement);
  }

  private flushSets(): void {
    if (this.wideSets.length === 0) return;
    for (const set of this.wideSets.sort((a, b) => a.width - b.width)) this.masks.out.push(set);
    this.wideSets = [];
  }

  body(region: Region): void {
    const statements = region.body;
    this.masks.within(region, () => {
      for (let i = 0; i < statements.length; i++) {
        const statement = statements[i];
        if (isValue(statement)) this.value(statement);
        else if (isExit(statement)) this.exit(statement);
        else if (statement.code === Code.If) this.branch(statement);
        else this.enter(statement);
      }
    });
  }

  private jump(from: Region, to: Region): void {
    const exit = new Exit(from, to);
    exit.width = from.width;
    this.keep(exit);
  }

  private exit({ from, to }: Exit): void {
    const { masks, resume } = this;
    const arrived = this.arrivals.get(to);
    const mask = this.mask ?? masks.all;
    if (arrived) masks.set(arrived, to.code === Code.Loop ? mask : masks.integer(Code.Or, arrived, mask));
    this.jump(from, resume && resume.depth > to.depth ? resume : to);
  }

  private onlyIf(condition: Value, like: Region, fill: (region: Region) => void): void {
    const region = new Region(Code.If, like.parent, [condition]);
    region.width = like.width;
    this.keep(region);
    this.masks.within(region, () => fill(region));
  }

  private resumeIfEmpty(mask: Value, like: Region): void {
    const { masks, resume } = this;
    if (!resume) return;
    const isEmpty = masks.emit(Code.Eq, Repr.Bool, [masks.any(mask, like.width), masks.none]);
    isEmpty.width = like.width;
    this.onlyIf(isEmpty, like, (region) => this.jump(region, resume));
  }

  private enter(region: Region): void {
    const { masks, mask, resume } = this;
    const isLoop = region.code === Code.Loop;
    const arrived = region.losesLanes
      ? masks.variable(this.grid.lanes, isLoop ? (mask ?? masks.all) : masks.none)
      : null;
    if (arrived) this.arrivals.set(region, arrived);
    this.keep(region);
    if (region.code === Code.Once) this.mask = null;
    else if (isLoop) this.mask = arrived ?? mask;
    else if (region.isDivergent) this.resume = region;
    this.body(region);
    this.resume = resume;
    this.mask = mask;
    if (!arrived || isLoop) return;
    if (region.isDivergent) this.resumeIfEmpty(arrived, region);
    this.mask = arrived;
  }

  private branch(arm: Region): void {
    const { masks, mask, resume } = this;
    if (!arm.isDivergent) {
      this.keep(arm);
      this.body(arm);
      this.mask = mask;
      return;
    }
    const taken = masks.both(mask, masks.of(arm.args[0]));
    const rest = masks.integer(Code.Xor, taken, mask ?? masks.all);
    this.onlyIf(masks.any(taken, arm.width), arm, () => {
      arm.code = Code.Block;
      arm.args = [];
      this.keep(arm);
      [this.mask, this.resume] = [taken, arm];
      this.body(arm);
      [this.mask, this.resume] = [mask, resume];
      this.resumeIfEmpty(rest, arm);
    });
    this.mask = rest;
  }

  private blend(value: Value, otherwise: Value): Value {
    const { masks, mask } = this;
    return mask
      ? masks.emit(Code.Select, value.repr, [masks.emit(Code.Expand, Repr.Bool, [mask]), value, otherwise])
      : value;
  }

  private assign(set: Value, variable: Value): void {
    const owner = variable.region as Region;
    // A block's first exit overwrites nothing that matters, unless a loop repeats it.
    const isFirst =
      owner.code === Code.Block && !this.assigned.has(variable) && owner.exits[0].from.loop === owner.loop;
    this.assigned.add(variable);
    if (owner.isDivergent && variable.loop !== owner && !isFirst) set.args[0] = this.blend(set.args[0], variable);
    set.width = Math.min(variable.reach, owner.width);
    set.guard = this.mask;
    (set.width > this.grid.lanes ? this.wideSets : this.masks.out).push(set);
  }

  private publish({ args: [value, filler], literal, bytes }: Value): void {
    const { masks, kernel } = this;
    const element = masks.integer(Code.Add, masks.integer(Code.Mul, kernel.invocation, bytes), literal);
    const address = masks.integer(Code.Add, kernel.frame, element);
    masks.emit(Code.Store, Repr.None, [address, this.blend(value, filler)]).bytes = bytes;
  }

  /** The ballot becomes a variable, to which each group of lanes adds its bits. */
  private ballot(ballot: Value): void {
    const { masks, grid } = this;
    const first = masks.integer(Code.And, this.kernel.invocation, grid.span - grid.lanes);
    let bits = masks.integer(Code.Shl, masks.both(this.mask, masks.of(ballot.args[0])), first);
    if (grid.span > 32) {
      const isOtherWord = masks.emit(Code.Ne, Repr.Bool, [
        masks.integer(Code.Xor, masks.integer(Code.ShrU, first, 5), ballot.literal),
        masks.none,
      ]);
      bits = masks.emit(Code.Select, Repr.I32, [isOtherWord, masks.none, bits]);
    }
    ballot.code = Code.Variable;
    ballot.args = [];
    masks.set(ballot, masks.integer(Code.Or, ballot, bits));
  }

  private guardWrite({ code, args }: Value): void {
    const { masks } = this;
    const { lanes } = this.grid;
    const isUniform = code === Code.Store && sameFor(args[0]) >= lanes && sameFor(args[1]) >= lanes;
    const guard = args.length > (code === Code.Store ? 2 : 3) ? args.pop() : undefined;
    const mask = guard ? masks.both(this.mask, masks.of(guard)) : isUniform ? null : this.mask;
    if (mask) args.push(mask);
  }

  private value(value: Value): void {
    const { code, args, target } = value;
    if (target) this.assign(value, target);
    else if (code === Code.Publish) this.publish(value);
    else if (code === Code.Ballot) {
      this.masks.set(value, this.masks.none).width = this.grid.span;
      this.ballot(value);
    } else {
      const isLoad = code === Code.Load || code === Code.LoadFixed;
      if (code === Code.Store || code === Code.Atomic) this.guardWrite(value);
      else if (code === Code.Report) args.push(this.masks.both(this.mask, this.masks.of(args.pop() as Value)));
      else if (isLoad && args.length > 1 && readsWindow(args[0], this.grid.lanes)) args[1] = this.masks.of(args[1]);
      this.keep(value);
    }
  }
}

export function predicate(kernel: Builder): void {
  new Predicator(kernel).body(kernel.root);
}
