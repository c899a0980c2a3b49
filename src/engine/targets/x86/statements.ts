// Selects instructions for a kernel in the machine form, statement by statement.
import { Code, has, Trait } from '../../ir/codes.js';
import { isExit, isValue, type Region, type Value } from '../../ir/nodes.js';
import { Address, CONTEXT_BASE, JumpTarget, type Listing, type VirtualRegister } from './code.js';
import { selectBits } from './conditions.js';
import { Context, Status } from './context.js';
import { X } from './forms.js';
import { selectAtomic, selectLoad, selectStore } from './memory.js';
import { flagsFor, selectScalar } from './scalars.js';
import { immediateOf, Selector } from './selector.js';
import { selectVector } from './vectors.js';

class StatementSelector {
  readonly s: Selector;
  private readonly targets = new Map<Region, JumpTarget>();

  constructor(root: Region, lanes: number, hasAvx512: boolean) {
    this.s = new Selector(root, lanes, hasAvx512, (value) => this.registersOf(value));
  }

  /** Only a variable can change, so any other value can stand for its copy. */
  private copy(value: Value): VirtualRegister[] {
    const { s } = this;
    const copyPart = (part: number): VirtualRegister => {
      const source = s.of(value.args[0], part);
      if (source.accesses === null) return source;
      const result = s.like(value);
      s.listing.move(result, source);
      return result;
    };
    return value.isVector ? s.eachPart(copyPart) : [copyPart(0)];
  }

  private registersOf(value: Value): VirtualRegister[] {
    const { s } = this;
    const { code, isVector } = value;
    if (code === Code.Copy || (code === Code.Bitcast && isVector)) return this.copy(value);
    if (code === Code.Atomic) return [selectAtomic(s, value)];
    if (has(code, Trait.Accesses)) return selectLoad(s, value);
    if (code === Code.Bits) return [selectBits(s, value.args[0])];
    return isVector ? selectVector(s, value) : [selectScalar(s, value)];
  }

  private assign(variable: Value, value: Value): void {
    const { s } = this;
    const immediate = value.isVector ? undefined : immediateOf(value);
    for (let part = 0; part < (variable.isVector ? s.parts : 1); part++) {
      const to = s.of(variable, part);
      s.listing.move(to, immediate === undefined ? s.of(value, part) : s.immediate(immediate, to.bytes));
    }
  }

  private callHost({ code, args, index }: Value): void {
    const { s } = this;
    const words = code === Code.Report ? [s.immediate(index), ...args.map((arg) => s.of(arg))] : [];
    for (const [i, reg] of words.entries())
      s.emit(X.movTo, 4, null, { rm: new Address(CONTEXT_BASE, Context.Report + 4 * i), reg });
    s.listing.yield(code === Code.Report ? Status.Reporting : Status.Polling);
  }

  private value(value: Value): void {
    const { s } = this;
    const { code, args, target } = value;
    if (target) this.assign(target, args[0]);
    else if (code === Code.Report || code === Code.Poll) this.callHost(value);
    else if (code === Code.Prefetch) s.emit(X.prefetch, 4, null, { rm: s.addressOf(args[0], value.access.offset) });
    else if (has(code, Trait.Effect) && code !== Code.Atomic) selectStore(s, value);
    else if (!s.isPending(value)) s.of(value);
  }

  /** Where one operand of a conjunction or a disjunction is enough to jump, each gets a jump of its own. */
  private jumpIf(condition: Value, isTrue: boolean, target: JumpTarget): void {
    const { s } = this;
    const { code, args } = condition;
    if (s.isPending(condition) && code === Code.Not) this.jumpIf(args[0], !isTrue, target);
    else if (s.isPending(condition) && code === (isTrue ? Code.Or : Code.And))
      for (const arg of args) this.jumpIf(arg, isTrue, target);
    else s.listing.jump(target, flagsFor(s, condition) ^ Number(!isTrue));
  }

  private branch(region: Region, end: JumpTarget): void {
    const { listing } = this.s;
    const { args, body, isCold } = region;
    const [first] = body;
    if (first && isExit(first)) this.jumpIf(args[0], true, this.targets.get(first.to) as JumpTarget);
    else if (isCold) {
      const start = new JumpTarget();
      this.jumpIf(args[0], true, start);
      listing.aside(start, () => {
        this.body(region);
        if (body.length === 0 || !isExit(body[body.length - 1])) listing.jump(end);
      });
    } else {
      this.jumpIf(args[0], false, end);
      this.body(region);
    }
  }

  private region(region: Region): void {
    const { listing } = this.s;
    if (region.code === Code.Loop) {
      listing.repeat((top) => {
        this.targets.set(region, top);
        this.body(region);
      });
      return;
    }
    const end = new JumpTarget();
    this.targets.set(region, end);
    if (region.code === Code.If) this.branch(region, end);
    else this.body(region);
    if (end.isJumpedTo) listing.label(end);
  }

  body(region: Region): void {
    for (const statement of region.body) {
      if (isValue(statement)) this.value(statement);
      else if (!isExit(statement)) this.region(statement);
      else if (statement.to !== region || region.code === Code.Loop)
        this.s.listing.jump(this.targets.get(statement.to) as JumpTarget);
    }
  }
}

export function selectInstructions(root: Region, lanes: number, hasAvx512: boolean): Listing {
  const selector = new StatementSelector(root, lanes, hasAvx512);
  // Position 0 is no instruction's, since a variable's accesses are told apart by their sign.
  selector.s.listing.label(new JumpTarget());
  selector.body(root);
  return selector.s.listing;
}
