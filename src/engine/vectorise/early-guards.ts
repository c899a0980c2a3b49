// Computes the guards of later loads at the place of an earlier one, so that one test can stand for them all.
import { Code, Repr, type Statement, type Value } from '../ir/nodes.js';
import type { Masks } from './masks.js';

/** A bounds check is never deeper. */
const MOST_DEPTH = 6;

/** The tests that must all pass for a guard to hold. */
function testsIn(guard: Value): Value[] {
  return guard.code === Code.And || guard.code === Code.Bits ? guard.args.flatMap(testsIn) : [guard];
}

/** For a test that an index plus a constant is below a limit: those three. */
function boundOf({ code, literal, args: [sum, limit] }: Value): [index: Value, limit: Value, offset: number] | null {
  if ((code === Code.CompareBits ? literal : code) !== Code.LtU) return null;
  const hasOffset = sum.code === Code.Add && sum.args[1].isConstant && Math.abs(sum.args[1].literal) < 2 ** 29;
  return hasOffset ? [sum.args[0], limit, sum.args[1].literal] : [sum, limit, 0];
}

/** No limit is above 2^31, so an index that is inside at two offsets is inside between them. */
function isImplied(test: Value, all: readonly Value[]): boolean {
  const bound = boundOf(test);
  if (!bound) return false;
  const offsets = all.map(boundOf).flatMap((each) => (each?.[0] === bound[0] && each[1] === bound[1] ? each[2] : []));
  return Math.min(...offsets) < bound[2] && bound[2] < Math.max(...offsets);
}

export class EarlyGuards {
  private positions: Map<Statement, number> | undefined;

  constructor(private readonly statements: readonly Statement[]) {}

  private isBefore(value: Value, place: Value): boolean {
    this.positions ??= new Map(this.statements.map((statement, i) => [statement, i]));
    return (this.positions.get(value) ?? -1) < (this.positions.get(place) as number);
  }

  canMove(value: Value, place: Value, depth = 0): boolean {
    if (this.isBefore(value, place)) return true;
    return (
      value.code < Code.Div && depth < MOST_DEPTH && value.args.every((arg) => this.canMove(arg, place, depth + 1))
    );
  }

  /** Gives a function that computes a value again, if it comes after `place`. */
  mover(masks: Masks, place: Value): (value: Value) => Value {
    const move = (value: Value): Value => {
      if (this.isBefore(value, place)) return value;
      const copy = masks.emit(value.code, value.repr, value.args.map(move));
      copy.literal = value.literal;
      return copy;
    };
    return move;
  }

  /** The lanes in which all of these loads are inside their bounds, at the first one's place. Null if none has a guard. */
  whereAllHold(masks: Masks, loads: readonly Value[]): Value | null {
    const tests = [...new Set(loads.flatMap(({ args }) => args.slice(1).flatMap(testsIn)))];
    return tests
      .filter((test) => !isImplied(test, tests))
      .map(this.mover(masks, loads[0]))
      .reduce<Value | null>((mask, test) => masks.both(mask, test.repr === Repr.Bool ? masks.of(test) : test), null);
  }
}
