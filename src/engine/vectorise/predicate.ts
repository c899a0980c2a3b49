// Makes every branch uniform. Where invocations part, both ways run in turn under masks, and those that leave early
// wait at the end of their block. Code never runs for a whole region's width of idle invocations.
//
// Afterwards an `If` takes any scalar and may fall off its end, and the last operand of every access is its mask.

import type { Builder } from '../ir/builder.js';
import { Code, has, isLoad, Trait } from '../ir/codes.js';
import {
  Access,
  Exit,
  type Grid,
  isExit,
  isValue,
  Memory,
  Region,
  Repr,
  type Statement,
  type Value,
} from '../ir/nodes.js';
import { type Mask, Masks } from './masks.js';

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
  /** Conditions that hold even in idle lanes, since a branch of all lanes has left if they do not. */
  private readonly proven = new Set<Value>();

  constructor(private readonly kernel: Builder) {
    this.grid = kernel.grid;
    this.masks = new Masks(this.grid, []);
  }

  private keep(statement: Statement): void {
    if (!isValue(statement)) this.flushSets();
    statement.mask = this.mask;
    this.masks.out.push(statement);
  }

  private flushSets(): void {
    if (this.wideSets.length === 0) return;
    for (const set of this.wideSets.sort((a, b) => a.width - b.width)) this.masks.out.push(set);
    this.wideSets = [];
  }

  body(region: Region): void {
    const statements = region.body;
    const proofs: Value[] = [];
    this.masks.within(region, () => {
      for (let i = 0; i < statements.length; i++) {
        const statement = statements[i];
        if (isValue(statement)) this.value(statement);
        else if (isExit(statement)) this.exit(statement);
        else if (statement.code !== Code.If) this.enter(statement);
        else {
          const proof = this.provenBy(statement);
          this.branch(statement);
          if (!proof || this.proven.has(proof)) continue;
          this.proven.add(proof);
          proofs.push(proof);
        }
      }
    });
    for (const proof of proofs) this.proven.delete(proof);
  }

  private provenBy({ isDivergent, args: [{ code, args }] }: Region): Value | undefined {
    if (isDivergent || code !== Code.Not || args[0].code === Code.Variable) return undefined;
    return args[0].shape.sameFor >= this.grid.lanes ? args[0] : undefined;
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
    set.width = Math.min(variable.shape.uniformWidth, owner.width);
    set.mask = this.mask;
    (set.width > this.grid.lanes ? this.wideSets : this.masks.out).push(set);
  }

  private publish({ args: [value, filler], access: { bytes, offset }, place }: Value): void {
    const { masks, kernel } = this;
    const element = masks.integer(Code.Add, masks.integer(Code.Mul, kernel.invocation, bytes), offset);
    const address = masks.integer(Code.Add, kernel.frame, element);
    const store = masks.emit(Code.Store, Repr.None, [address, kernel.bool(true), this.blend(value, filler), masks.all]);
    [store.access, store.place] = [new Access(bytes, 0, Memory.Frame), place];
  }

  /** The ballot becomes a variable, to which each group of lanes adds its bits. */
  private ballot(ballot: Value): void {
    const { masks, grid } = this;
    const first = masks.integer(Code.And, this.kernel.invocation, grid.subgroup - grid.lanes);
    let bits = masks.integer(Code.Shl, masks.both(this.mask, masks.of(ballot.args[0])), first);
    if (grid.subgroup > 32) {
      const isOtherWord = masks.emit(Code.Ne, Repr.Bool, [
        masks.integer(Code.Xor, masks.integer(Code.ShrU, first, 5), ballot.index),
        masks.none,
      ]);
      bits = masks.emit(Code.Select, Repr.I32, [isOtherWord, masks.none, bits]);
    }
    ballot.code = Code.Variable;
    ballot.args = [];
    masks.set(ballot, masks.integer(Code.Or, ballot, bits));
  }

  /** A load reads for idle lanes too, and code runs only if some lane is active. So the mask often does not matter. */
  private maskFor({ code, args, access }: Value): Mask {
    const { lanes } = this.grid;
    const guard = args[1];
    if (args.every(({ shape }) => shape.sameFor >= lanes) && code !== Code.Atomic) return null;
    return isLoad(code) && (guard.is(1) || access.memory !== Memory.Watched) ? null : this.mask;
  }

  /** A load of what never changes could otherwise be moved ahead of the branch that makes it safe. */
  private dropGuard(access: Value): void {
    access.args[1] = this.kernel.bool(true);
    if (access.code === Code.LoadFixed) access.code = Code.Load;
  }

  private value(value: Value): void {
    const { code, args, target } = value;
    if (target) this.assign(value, target);
    else if (code === Code.Publish) this.publish(value);
    else if (code === Code.Ballot) {
      this.masks.set(value, this.masks.none).width = this.grid.subgroup;
      this.ballot(value);
    } else {
      if (has(code, Trait.Accesses) && this.proven.has(args[1])) this.dropGuard(value);
      if (has(code, Trait.Accesses)) args.push(this.maskFor(value) ?? this.masks.all);
      else if (code === Code.Report || code === Code.Mark)
        args.push(this.masks.both(this.mask, this.masks.of(args.pop() as Value)));
      this.keep(value);
    }
  }
}

export function predicate(kernel: Builder): void {
  const { root, prologue, grid } = kernel;
  for (const value of prologue) value.width = grid.padded;
  root.body = [...prologue.splice(0), ...root.body];
  new Predicator(kernel).body(root);
}
