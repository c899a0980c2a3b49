import { Code } from '../../ir/codes.js';
import { type Access, Repr, type Statement, Value } from '../../ir/nodes.js';
import { Operations } from '../../ir/operations.js';
import { upperBound } from '../../ir/simplify.js';

/** Adds operations to a finished kernel, each next to the one that it serves. It neither shares nor hoists them. */
export class Splicer extends Operations {
  out: Statement[] = [];
  /** The operation that is being served. */
  served = new Value(Code.Copy, Repr.None, []);

  protected visible(value: Value): Value {
    return value;
  }

  protected pure(code: Code, repr: Repr, args: Value[]): Value {
    const value = this.emit(code, repr, args);
    if (repr === Repr.I32) value.most = upperBound(code, args);
    return value;
  }

  emit(code: Code, repr: Repr, args: Value[], access?: Access): Value {
    const value = new Value(code, repr, args);
    const { place, region, loop } = this.served;
    Object.assign(value, { id: ++this.count, place, region, loop });
    if (access) value.access = access;
    this.out.push(value);
    return value;
  }
}
