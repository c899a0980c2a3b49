// The verifier of the kernel IR, on statements that are built by hand.
import { expect, test } from 'vitest';
import { Code, Form } from '../../src/engine/ir/codes.ts';
import { Access, assignment, constant, Exit, Region, Repr, Value } from '../../src/engine/ir/nodes.ts';
import { VARYING } from '../../src/engine/ir/shape.ts';
import { verifyIr } from '../../src/engine/ir/verifier.ts';

const { Invocation, Workgroup, Machine } = Form;
const [ONE, TRUE, FLOAT] = [constant(Repr.I32, 1), constant(Repr.Bool, 1), constant(Repr.F32, 0)];

const value = (code, repr, args, fields) => Object.assign(new Value(code, repr, args), fields);
const add = (...args) => value(Code.Add, Repr.I32, args);
const load = (args, bytes = 4) => value(Code.Load, Repr.I32, args, { access: new Access(bytes) });
const using = (first, make) => [first, make(first)];

function region(code, args, fill) {
  const made = new Region(code, null, args);
  made.body = fill(made);
  return made;
}

const exit = (target) => new Exit(target, target);
const closed = (code, args = []) => region(code, args, (self) => [exit(self)]);

function usedAfterItsLoop() {
  const sum = add(ONE, ONE);
  return [region(Code.Loop, [], (loop) => [sum, exit(loop)]), add(sum, ONE)];
}

const divergentBranch = () =>
  using(value(Code.Eq, Repr.Bool, [ONE, ONE], { shape: VARYING }), (condition) => closed(Code.If, [condition]));

test.each([
  ['an operand is not defined before it', Invocation, () => [add(add(ONE, ONE), ONE)]],
  ['it stands twice', Invocation, () => using(add(ONE, ONE), (sum) => sum)],
  ['it has the wrong number of operands', Invocation, () => [add(ONE)]],
  ['its operands differ in type', Invocation, () => [add(ONE, FLOAT)]],
  ['its result has the wrong type', Invocation, () => [value(Code.Lt, Repr.I32, [ONE, ONE])]],
  ['its condition is no boolean', Invocation, () => [value(Code.Select, Repr.I32, [ONE, ONE, ONE])]],
  ['its target is no variable of that type', Invocation, () => [assignment(value(Code.Variable, Repr.I32, []), FLOAT)]],
  ['its address is no word', Invocation, () => [load([FLOAT, TRUE])]],
  ['its guard is no boolean', Invocation, () => [load([ONE, ONE])]],
  ['it has no size, or a negative offset', Invocation, () => [load([ONE, TRUE], 0)]],
  ['it is outside its target', Invocation, () => using(closed(Code.Block), exit)],
  ['code follows it', Invocation, () => [region(Code.Block, [], (block) => [exit(block), add(ONE, ONE)])]],
  ['an operand has left its loop', Invocation, usedAfterItsLoop],
  ['its condition is not uniform', Workgroup, divergentBranch],
  ['it has the wrong number of operands', Workgroup, () => [load([ONE, TRUE])]],
  ['it is no statement of this form', Machine, () => [value(Code.Sync, Repr.None, [])]],
  ["its operand 'invocation' is not of this form", Machine, () => [add(value(Code.Invocation, Repr.I32, []), ONE)]],
  [
    'it mixes scalars and vectors',
    Machine,
    () => using(value(Code.Splat, Repr.I32, [ONE], { isVector: true }), (vector) => add(vector, ONE)),
  ],
])('a statement is refused if %s', (fault, form, build) => {
  expect(() => verifyIr(build(), form, 8)).toThrow(`invalid kernel IR, as ${fault}: `);
});

test.each([
  ['a divergent branch in one invocation', Invocation, divergentBranch],
  ['a use after a loop in a workgroup', Workgroup, usedAfterItsLoop],
  ['a load with a mask in a workgroup', Workgroup, () => [load([ONE, TRUE, ONE])]],
  ['a load with no guard on a machine', Machine, () => [load([ONE])]],
])('%s is accepted', (_, form, build) => {
  expect(() => verifyIr(build(), form, 8)).not.toThrow();
});

test('the message shows the statement', () => {
  expect(() => verifyIr([add(ONE, FLOAT)], Invocation, 8)).toThrow('%1 = add.i32 1, 0.0');
});
