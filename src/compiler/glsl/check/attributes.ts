// `[[...]]` on loops, selections and functions.

import { ExecutionMode, FunctionControl, LoopControl, SelectionControl } from '../../../spirv/generated/enums.js';
import { Version } from '../../../spirv/target.js';
import type { FunctionDefinition } from '../../semantics/program.js';
import { type Expression, Kind } from '../../semantics/tree.js';
import { ERROR, isIntegerScalar } from '../../semantics/types.js';
import type { Context } from './context.js';
import type { Gate } from './records.js';
import type { Name } from './scopes.js';

export interface Attribute {
  readonly name: Name;
  readonly value: Expression | null;
}

interface LoopHint {
  readonly control: LoopControl;
  /** The least value, for a hint that takes one. */
  readonly least?: number;
  /** The value when none is given. */
  readonly otherwise?: number;
  readonly gate?: Gate;
  /** Older targets cannot say it, and since it is only a hint they do without. */
  readonly since?: Version;
}

const LOOP_HINTS = new Map<string, LoopHint>([
  ['unroll', { control: LoopControl.Unroll }],
  ['dont_unroll', { control: LoopControl.DontUnroll }],
  ['loop', { control: LoopControl.DontUnroll }],
  ['dependency_infinite', { control: LoopControl.DependencyInfinite, since: Version.V1_1 }],
  ['dependency_length', { control: LoopControl.DependencyLength, least: 1, since: Version.V1_1 }],
  ['min_iterations', { control: LoopControl.MinIterations, least: 0, since: Version.V1_4 }],
  ['max_iterations', { control: LoopControl.MaxIterations, least: 0, since: Version.V1_4 }],
  ['iteration_multiple', { control: LoopControl.IterationMultiple, least: 1, since: Version.V1_4 }],
  ['peel_count', { control: LoopControl.PeelCount, least: 0, since: Version.V1_4 }],
  ['partial_count', { control: LoopControl.PartialCount, least: 0, since: Version.V1_4 }],
  [
    'multiple_wait_queuesQCOM',
    { control: LoopControl.MultipleWaitQueuesQCOM, least: 0, otherwise: 0, gate: ['GL_QCOM_multiple_wait_queues'] },
  ],
]);

/** SPIR-V forbids each of these pairs. */
const CONFLICTS = [
  LoopControl.DontUnroll | LoopControl.Unroll,
  LoopControl.DontUnroll | LoopControl.PeelCount,
  LoopControl.DontUnroll | LoopControl.PartialCount,
  LoopControl.DependencyInfinite | LoopControl.DependencyLength,
];

function ignore(context: Context, name: Name, target: string): void {
  context.reporter.warning(name, `the attribute '${name.text}' does not apply to ${target}, and is ignored`);
}

function hintValue(context: Context, { name, value }: Attribute, { least, otherwise }: LoopHint): number {
  if (!value && otherwise !== undefined) return otherwise;
  if (least === undefined) {
    if (value) context.error(name, `'${name.text}' takes no value`);
    return 0;
  }
  const number = value?.kind === Kind.Constant && isIntegerScalar(value.type) ? Number(value.bits) : -1;
  if (!value) context.reporter.warning(name, `'${name.text}' has no value, and is ignored`);
  else if (number < least && value.type !== ERROR)
    context.error(name, `'${name.text}' needs a constant integer of at least ${least}`);
  return number;
}

/** The mask of `OpLoopMerge`, and its operands. */
export function loopControl(context: Context, attributes: readonly Attribute[]): number[] {
  let mask = LoopControl.None;
  const operands: number[] = [];
  for (const attribute of attributes) {
    const { name } = attribute;
    const hint = LOOP_HINTS.get(name.text);
    if (!hint) {
      ignore(context, name, 'a loop');
      continue;
    }
    const value = hintValue(context, attribute, hint);
    if (hint.gate) context.dialect.require(hint.gate, name, `'${name.text}'`);
    if (value < 0) continue;
    const combined: LoopControl = mask | hint.control;
    if (CONFLICTS.some((pair) => (combined & pair) === pair))
      context.error(name, `'${name.text}' contradicts an earlier attribute`);
    else if ((hint.since ?? 0) <= context.options.version) mask = combined;
    if (hint.least !== undefined && mask & hint.control) operands[Math.log2(hint.control)] = value;
  }
  return [mask, ...operands.filter(() => true)];
}

export function selectionControl(context: Context, attributes: readonly Attribute[]): SelectionControl {
  let control = SelectionControl.None;
  for (const { name } of attributes) {
    if (name.text === 'flatten') control = SelectionControl.Flatten;
    else if (name.text === 'dont_flatten' || name.text === 'branch') control = SelectionControl.DontFlatten;
    else ignore(context, name, 'a selection');
  }
  return control;
}

function setInlining(context: Context, definition: FunctionDefinition, name: Name): void {
  const control = name.text === 'inline' ? FunctionControl.Inline : FunctionControl.DontInline;
  context.dialect.require(['GL_EXT_function_control_attributes'], name, `'${name.text}'`);
  if (definition.control & ~control) context.error(name, `'${name.text}' contradicts an earlier attribute`);
  else definition.control = control;
}

export function applyFunctionAttributes(
  context: Context,
  definition: FunctionDefinition,
  attributes: readonly Attribute[],
): void {
  for (const { name } of attributes) {
    if (name.text === 'subgroup_uniform_control_flow') {
      context.dialect.require(['GL_EXT_subgroup_uniform_control_flow'], name, `'${name.text}'`);
      context.modes.add(ExecutionMode.SubgroupUniformControlFlowKHR);
    } else if (name.text === 'maximally_reconverges') {
      context.dialect.require(['GL_EXT_maximal_reconvergence'], name, `'${name.text}'`);
      context.modes.add(ExecutionMode.MaximallyReconvergesKHR);
    } else if (name.text === 'inline' || name.text === 'noinline') {
      setInlining(context, definition, name);
    } else {
      ignore(context, name, 'a function');
    }
  }
}
