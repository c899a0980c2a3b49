import type { Span } from '../../../base/source.js';
import { FALSE, POISON } from '../../semantics/constants.js';
import { Assign, type Expression, effects, Kind, Once, Update } from '../../semantics/tree.js';
import type { Type } from '../../semantics/types.js';
import { checkNotWriteOnly, checkWritable, isInBuffer, isInBufferOrShared } from './access.js';
import type { Context } from './context.js';
import { coerce, convertValue } from './conversions.js';
import type { Gate } from './records.js';
import type { Overload } from './signatures.js';

/** What a builtin does with memory that it is pointed to. */
export const enum Use {
  Read = 1,
  Write = 2,
  /** Shared memory will not do. */
  BufferOnly = 4,
}

/** A call that has matched a signature, as its lowering sees it. */
export class BuiltinCall {
  constructor(
    readonly context: Context,
    readonly name: string,
    /** Converted to the types of the parameters. An `out` or `mem` argument is the place itself. */
    readonly args: readonly Expression[],
    private readonly spans: readonly Span[],
    private readonly overload: Overload,
    readonly span: Span,
  ) {}

  /** The result type. */
  get type(): Type {
    return this.overload.result;
  }

  /** The position of the parameter with this role, or -1. */
  indexOf(role: string): number {
    return this.overload.parameters.findIndex((slot) => slot.role === role);
  }

  /** Of a parameter that is not of a class. */
  parameterType(index: number): Type {
    return this.overload.parameters[index].type as Type;
  }

  named(role: string): Expression | undefined {
    return this.args[this.indexOf(role)];
  }

  spanOf(index: number): Span {
    const { start, end } = this.spans[index] ?? this.span;
    return { start, end };
  }

  /** Reports what is wrong with an argument, or for -1 with the call. */
  fail(index: number, message: string): Expression {
    return this.context.error(this.spanOf(index), message);
  }

  require(gate: Gate, what = `'${this.name}'`): void {
    this.context.dialect.require(gate, this.span, what);
  }

  /** The value of an integer argument, or null if it is not a plain constant. */
  constant(index: number): number | null {
    const arg = this.args[index];
    return arg?.kind === Kind.Constant ? Number(arg.bits) : null;
  }

  /** An argument that the signature leaves open, as `type`. */
  as(index: number, type: Type): Expression {
    return coerce(this.context, this.args[index], type, this.spans[index], 'this argument');
  }

  /** Stores to an `out` argument. */
  output(index: number, value: Expression): Expression {
    const target = this.args[index];
    return value === POISON
      ? POISON
      : effects(new Assign(target.type, target, convertValue(this.context, value, target.type)));
  }

  /** Replaces an `out` argument with something made from its value. */
  modify(index: number, change: (current: Expression) => Expression): Expression {
    const current = new Once(this.args[index].type, this.args[index]);
    return effects(new Update(current.type, current, FALSE, change(current), false));
  }

  /** Checks that a `mem` argument lies in memory that other invocations can see, and allows the use. */
  checkMemory(index: number, use: Use): boolean {
    const [place, span] = [this.args[index], this.spans[index]];
    if (!(use & Use.BufferOnly ? isInBuffer(place) : isInBufferOrShared(place))) {
      this.fail(
        index,
        `this argument of '${this.name}' must be in a buffer${use & Use.BufferOnly ? '' : ' or in shared memory'}`,
      );
      return false;
    }
    if (use & Use.Read) checkNotWriteOnly(this.context, place, span);
    return !(use & Use.Write) || checkWritable(this.context, place, span, false);
  }
}
