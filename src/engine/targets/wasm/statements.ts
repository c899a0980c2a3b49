// Encodes a kernel in the machine form as one Wasm function.
//
// V8 shapes three choices. Hot paths call nothing, since a call spills every vector register. Vector constants are read
// from globals. And what has been moved out of a loop is pinned there, since V8 would move it back down to its use.
import { Code, has, Trait } from '../../ir/codes.js';
import { isExit, isRegion, isValue, type Region, Repr, type Statement, type Value } from '../../ir/nodes.js';
import { encodeOperation } from './arithmetic.js';
import { NO_RESULT, Wasm } from './encoder/opcodes.js';
import { Callee } from './instructions.js';
import { type Lifetimes, lifetimesOf } from './lifetimes.js';
import type { Locals } from './locals.js';
import { encodeAtomic, encodeLoad, encodeStore } from './memory.js';

/** The values that are computed outside a loop and used inside it, other than on a cold path. */
function invariantsOf(root: Region): Set<Value> {
  const invariants = new Set<Value>();
  const visit = ({ body }: Region, loop: Region | null): void => {
    for (const statement of body) {
      for (const arg of statement.args) {
        const isMovable = has(arg.code, Trait.Pure) && !has(arg.code, Trait.Accesses) && arg.repr !== Repr.Bool;
        if (isMovable && (arg.loop?.depth ?? 0) < (loop?.depth ?? 0)) invariants.add(arg);
      }
      if (isRegion(statement) && !statement.isCold) visit(statement, statement.loop);
    }
  };
  visit(root, null);
  return invariants;
}

class StatementEncoder {
  private position = -1;
  private depth = 0;
  private readonly depths = new Map<Region, number>();

  constructor(
    private readonly locals: Locals,
    private readonly lifetimes: Lifetimes,
    private readonly invariants: ReadonlySet<Value>,
  ) {}

  /** `tail` is the region whose end follows these statements directly. */
  list(statements: readonly Statement[], tail: Region | null): void {
    const { locals, lifetimes } = this;
    for (let i = 0; i < statements.length; i++) {
      const statement = statements[i];
      const position = ++this.position;
      lifetimes.births[position]?.forEach(locals.allocate);
      if (isValue(statement)) this.value(statement);
      else if (!isExit(statement)) this.region(statement);
      else if (statement.to !== tail)
        locals.out.op(Wasm.Br).unsigned(this.depth - (this.depths.get(statement.to) as number));
      lifetimes.deaths[position]?.forEach(locals.release);
    }
  }

  private region(region: Region): void {
    const { out } = this.locals;
    const { code, args, body } = region;
    if (code === Code.If) this.locals.get(args[0]);
    out.op(code === Code.If ? Wasm.If : code === Code.Loop ? Wasm.Loop : Wasm.Block).byte(NO_RESULT);
    this.depths.set(region, ++this.depth);
    this.list(body, code === Code.Loop ? null : region);
    this.depth--;
    out.op(Wasm.End);
  }

  private value(value: Value): void {
    const { locals } = this;
    const { code, args, target } = value;
    if (target) {
      for (let quad = 0; quad < locals.partsOf(target); quad++) {
        locals.get(args[0], quad);
        locals.define(target, quad);
      }
    } else if (code === Code.Atomic) encodeAtomic(locals, value);
    else if (has(code, Trait.Accesses)) (has(code, Trait.Effect) ? encodeStore : encodeLoad)(locals, value);
    else if (has(code, Trait.Effect)) {
      if (code === Code.Report) locals.out.i32(value.index);
      for (const arg of args) locals.get(arg);
      locals.out.op(Wasm.Call).byte(code === Code.Report ? Callee.Report : Callee.Poll);
    } else {
      encodeOperation(locals, value);
      if (this.invariants.has(value)) locals.pin(value);
    }
  }
}

export function encodeStatements(locals: Locals, root: Region): void {
  new StatementEncoder(locals, lifetimesOf(root.body), invariantsOf(root)).list(root.body, null);
}
