// Checks that a kernel keeps the rules of its form. The tests run it after every pass.
import { Code, Form, formsOf, has, isLoad, isShift, nameOf, operandCount, Trait, VARIADIC } from './codes.js';
import { isExit, isRegion, isWide, type Region, Repr, type Statement, type Value } from './nodes.js';
import { printIr } from './printer.js';

const CHANGES_REPR = [Code.Bitcast, Code.Convert, Code.ConvertU, Code.ConvertInRange, Code.DecodeHalf, Code.EncodeHalf];
const CHANGES_LANES = [Code.Bits, Code.Expand, Code.Splat, Code.Pack, Code.Lane];

function faultOfOperation({ code, repr, args, isVector }: Value): string | false {
  const [first] = args;
  const operands = code === Code.Select ? args.slice(1) : args;
  if (code === Code.Select && first.repr !== Repr.Bool) return 'its condition is no boolean';
  if (CHANGES_LANES.includes(code)) return false;
  if (args.some((arg, i) => arg.isVector !== isVector && !(i === 1 && isShift(code))))
    return 'it mixes scalars and vectors';
  if (operands.some((arg) => arg.repr !== operands[0].repr)) return 'its operands differ in type';
  const wanted = has(code, Trait.Compares) ? Repr.Bool : operands[0].repr;
  return repr !== wanted && !CHANGES_REPR.includes(code) && 'its result has the wrong type';
}

function faultOfAccess({ code, args, access }: Value, form: Form): string | false {
  if (args[0].repr !== Repr.I32) return 'its address is no word';
  if (access.bytes === 0 || access.offset < 0) return 'it has no size, or a negative offset';
  const values = isLoad(code) ? 0 : code === Code.Store ? 1 : code === Code.Atomic ? 2 : undefined;
  if (values === undefined) return false;
  const others = form === Form.Machine ? 1 : form === Form.Workgroup ? 3 : 2;
  if (args.length !== values + others) return 'it has the wrong number of operands';
  if (form === Form.Machine) return args[0].isVector && 'its address is a vector';
  return args[1].repr !== Repr.Bool && 'its guard is no boolean';
}

class Verifier {
  private readonly defined = new Set<Value>();
  private readonly open = new Set<Region>();
  /** For each value, the loop that holds it. */
  private readonly loops = new Map<Value, Region | null>();

  constructor(
    private readonly form: Form,
    private readonly lanes: number,
  ) {}

  private faultOfOperand(arg: Value): string | false {
    if ((formsOf(arg.code) & this.form) === 0) return `its operand '${nameOf(arg.code)}' is not of this form`;
    if (arg.isVector && isWide(arg.repr)) return 'an operand is a vector of wide numbers';
    if (has(arg.code, Trait.Leaf)) return false;
    if (!this.defined.has(arg) || arg.repr === Repr.None) return 'an operand is not defined before it';
    const loop = this.loops.get(arg);
    return (
      this.form === Form.Invocation && Boolean(loop) && !this.open.has(loop as Region) && 'an operand has left its loop'
    );
  }

  private faultOf(statement: Statement, isLast: boolean): string | false {
    const { form } = this;
    const { code, args } = statement;
    if ((formsOf(code) & form) === 0 || has(code, Trait.Leaf)) return 'it is no statement of this form';
    if (![VARIADIC, args.length].includes(operandCount(code))) return 'it has the wrong number of operands';
    const fault = args.map((arg) => this.faultOfOperand(arg)).find(Boolean);
    if (fault) return fault;
    if (isExit(statement))
      return !this.open.has(statement.to) ? 'it is outside its target' : !isLast && 'code follows it';
    if (isRegion(statement)) {
      const isUniform = args.every(({ isVector, shape }) => !isVector && shape.sameFor >= this.lanes);
      return form !== Form.Invocation && !isUniform && 'its condition is not uniform';
    }
    const { target } = statement;
    if (target)
      return (
        (target.code !== Code.Variable || target.repr !== args[0].repr || target.isVector !== args[0].isVector) &&
        'its target is no variable of that type'
      );
    if (has(code, Trait.Accesses)) return faultOfAccess(statement, form);
    return has(code, Trait.Pure) && faultOfOperation(statement);
  }

  list(statements: readonly Statement[], loop: Region | null): void {
    for (const [i, statement] of statements.entries()) {
      const isRepeated = this.defined.has(statement as Value);
      const fault = isRepeated ? 'it stands twice' : this.faultOf(statement, i === statements.length - 1);
      if (fault) throw new Error(`invalid kernel IR, as ${fault}: ${printIr([statement], this.lanes).split('\n')[0]}`);
      if (isRegion(statement)) {
        this.open.add(statement);
        this.list(statement.body, statement.code === Code.Loop ? statement : loop);
        this.open.delete(statement);
      } else if (!isExit(statement)) {
        this.defined.add(statement);
        this.loops.set(statement, loop);
      }
    }
  }
}

/** Throws an ordinary `Error`, since a fault here is ours and never the user's. */
export function verifyIr(statements: readonly Statement[], form: Form, lanes: number): void {
  new Verifier(form, lanes).list(statements, null);
}
