import { Op } from '../../spirv/generated/enums.js';
import { scalarWords } from '../../spirv/literals.js';
import type { Id } from '../../spirv/module.js';
import { DECLARED_IN_LOOP } from '../../spirv/source-lines.js';
import { defaultOf } from '../semantics/constants.js';
import {
  type Declare,
  type If,
  type Loop,
  type Statement,
  StatementKind,
  type Switch,
  type Variable,
} from '../semantics/program.js';
import { Trait } from '../semantics/types.js';
import { markPosition } from './debug.js';
import type { Emitter, JumpTarget } from './emitter.js';
import { emitEffects, emitValue } from './expressions.js';
import { emitLvalue } from './lvalues.js';
import { store } from './memory.js';

const newTarget = (emitter: Emitter): JumpTarget => ({ label: emitter.newId(), isReached: false });

function jump(emitter: Emitter, target: JumpTarget | null): void {
  if (target && emitter.branch(target.label)) target.isReached = true;
}

function markDeclaration(emitter: Emitter, variable: Variable): void {
  const load = emitter.value(Op.Load, emitter.types.id(variable.type), [emitter.variables.pointer(variable)]);
  emitter.name(load, DECLARED_IN_LOOP);
}

function emitDeclare(emitter: Emitter, { variable, value }: Declare): void {
  if (!value) {
    if (emitter.debugSources && emitter.continueTarget) markDeclaration(emitter, variable);
    return;
  }
  const firstNewId = emitter.bound;
  const id = emitValue(emitter, value);
  if (variable.needsMemory) {
    store(emitter, emitLvalue(emitter, variable.reference), id);
    return;
  }
  variable.id = id;
  emitter.computesWith |= variable.type.traits;
  if (id >= firstNewId && emitter.code.at(-1)?.result === id) emitter.name(id, variable.name);
  // The value has another name, or none. A copy that nothing uses lets a trace show the variable and its line.
  else if (emitter.debugSources && !(variable.type.traits & Trait.Opaque))
    emitter.name(emitter.value(Op.CopyObject, emitter.types.id(variable.type), [id]), variable.name);
}

function emitIf(emitter: Emitter, { condition, whenTrue, whenFalse, control }: If): void {
  const test = emitValue(emitter, condition);
  const trueLabel = emitter.newId();
  const merge = newTarget(emitter);
  const falseLabel = whenFalse.length > 0 ? emitter.newId() : merge.label;
  emitter.effect(Op.SelectionMerge, [merge.label, control]);
  emitter.terminate(Op.BranchConditional, [test, trueLabel, falseLabel]);
  emitter.startBlock(trueLabel);
  emitStatements(emitter, whenTrue);
  jump(emitter, merge);
  if (whenFalse.length > 0) {
    emitter.startBlock(falseLabel);
    emitStatements(emitter, whenFalse);
    jump(emitter, merge);
  }
  emitter.startMerge(merge.label, merge.isReached || whenFalse.length === 0);
}

function emitLoop(emitter: Emitter, { condition, testsLast, body, continuing, control, at }: Loop): void {
  const { breakTarget, continueTarget } = emitter;
  const [header, start] = [emitter.newId(), emitter.newId()];
  const [next, merge] = [newTarget(emitter), newTarget(emitter)];
  const leaveUnless = (test: Id, onward: Id): void => {
    emitter.terminate(Op.BranchConditional, [test, onward, merge.label]);
    merge.isReached = true;
  };
  emitter.branch(header);
  emitter.startBlock(header);
  emitter.effect(Op.LoopMerge, [merge.label, next.label, ...control]);
  emitter.branch(start);
  emitter.startBlock(start);
  if (condition && !testsLast) {
    const inside = emitter.newId();
    leaveUnless(emitValue(emitter, condition), inside);
    emitter.startBlock(inside);
  }
  emitter.breakTarget = merge;
  emitter.continueTarget = next;
  emitStatements(emitter, body);
  jump(emitter, next);
  emitter.breakTarget = breakTarget;
  emitter.continueTarget = continueTarget;
  emitter.startBlock(next.label);
  if (next.isReached) {
    markPosition(emitter, at);
    emitStatements(emitter, continuing);
    if (condition && testsLast) leaveUnless(emitValue(emitter, condition), header);
  }
  emitter.branch(header);
  emitter.startMerge(merge.label, merge.isReached);
}

function emitSwitch(emitter: Emitter, { selector, cases, control }: Switch): void {
  const { breakTarget } = emitter;
  const merge = newTarget(emitter);
  const labels = cases.map(() => emitter.newId());
  const fallback = labels[cases.findIndex(({ isDefault }) => isDefault)] ?? merge.label;
  const targets = cases.flatMap(({ values }, i) =>
    values.flatMap((value) => [...scalarWords(defaultOf(value).bits), labels[i]]),
  );
  const value = emitValue(emitter, selector);
  emitter.effect(Op.SelectionMerge, [merge.label, control]);
  emitter.computesWith |= selector.type.traits;
  emitter.terminate(Op.Switch, [value, fallback].concat(targets));
  emitter.breakTarget = merge;
  cases.forEach(({ body }, i) => {
    emitter.branch(labels[i]);
    emitter.startBlock(labels[i]);
    emitStatements(emitter, body);
  });
  jump(emitter, merge);
  emitter.breakTarget = breakTarget;
  emitter.startMerge(merge.label, merge.isReached || fallback === merge.label);
}

function emitStatement(emitter: Emitter, statement: Statement): void {
  switch (statement.kind) {
    case StatementKind.Declare:
      emitDeclare(emitter, statement);
      break;
    case StatementKind.Evaluate:
      emitEffects(emitter, statement.value);
      break;
    case StatementKind.Terminate:
      emitValue(emitter, statement.value);
      emitter.block = 0;
      break;
    case StatementKind.If:
      emitIf(emitter, statement);
      break;
    case StatementKind.Loop:
      emitLoop(emitter, statement);
      break;
    case StatementKind.Switch:
      emitSwitch(emitter, statement);
      break;
    case StatementKind.Break:
      jump(emitter, emitter.breakTarget);
      break;
    case StatementKind.Continue:
      jump(emitter, emitter.continueTarget);
      break;
    case StatementKind.Return:
      if (statement.value) emitter.terminate(Op.ReturnValue, [emitValue(emitter, statement.value)]);
      else emitter.terminate(Op.Return, []);
  }
}

/** Leaves out what follows a jump. */
export function emitStatements(emitter: Emitter, statements: readonly Statement[]): void {
  for (let i = 0; i < statements.length && emitter.block !== 0; i++) {
    if (emitter.debugSources || emitter.givesPlaces) markPosition(emitter, statements[i].at);
    emitStatement(emitter, statements[i]);
  }
}
