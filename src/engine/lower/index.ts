// Lowers an optimised entry point to the kernel IR.

import { check } from '../../base/checks.js';
import { Limit } from '../../base/limits.js';
import type { Decorations } from '../../spirv/decorations.js';
import { BuiltIn, Decoration, ExecutionMode, Op, Scope } from '../../spirv/generated/enums.js';
import { opcodeName } from '../../spirv/grammar-names.js';
import { Layouts } from '../../spirv/layout.js';
import { sizeOf as sizeOfBlocks } from '../../spirv/optimize/ir/node.js';
import type { Unit } from '../../spirv/optimize/ir/unit.js';
import type { EntryPoint } from '../../spirv/outline.js';
import type { Type } from '../../spirv/types.js';
import { Builder } from '../ir/builder.js';
import { checkOperations } from '../ir/flow-builder.js';
import type { Grid, Value } from '../ir/nodes.js';
import { Floats } from '../math/floats.js';
import { Robust } from '../robustness.js';
import { startClock } from './clock.js';
import { inlineRoutine } from './flow.js';
import { Lowering } from './lowering.js';
import { allRules } from './registry.js';
import { inlinedSize } from './size.js';
import { TypeParts } from './type-parts.js';
import { placeGlobals } from './variables.js';
import { gridOf, type Workgroup } from './workgroup.js';

export interface Source {
  readonly unit: Unit;
  readonly entry: EntryPoint;
  readonly decorations: Decorations;
}

export interface LoweringOptions {
  readonly subgroupSize: number;
  readonly robustness: Robust;
  readonly hasBaseGroup?: boolean;
  /** The most invocations that should run together, for a kernel of so many instructions. */
  readonly lanesFor: (instructions: number) => number;
}

const DERIVATIVE_MODES = [ExecutionMode.DerivativeGroupQuadsKHR, ExecutionMode.DerivativeGroupLinearKHR];

/** Whether the invocations of a subgroup ever wait for each other. What the engine cannot run is refused by name. */
function survey({ unit: { routines, definitions }, entry }: Source): boolean {
  const rules = allRules();
  const opcodes = new Set<Op>();
  let waits = DERIVATIVE_MODES.some((mode) => entry.mode(mode));
  for (const { body } of routines.flatMap(({ blocks }) => blocks)) {
    for (const node of body) {
      const { opcode, operands } = node;
      opcodes.add(opcode);
      const isBarrier = opcode === Op.ControlBarrier || opcode === Op.ControlBarrierWaitEXT;
      waits ||= isBarrier && definitions.integer(operands[0]) !== Scope.Workgroup;
      waits ||= node.decoration(Decoration.CooperativeMatrixTransposeEXT) !== undefined;
      waits ||= opcode === Op.ExtInst && definitions.importedSet(operands[0])?.family === 'SPV_AMD_shader_ballot';
    }
  }
  const missing = [...opcodes].filter((opcode) => !rules[opcode]).map(opcodeName);
  check(missing.length === 0, `the engine cannot run ${missing.join(', ')}`);
  return (
    waits || [...opcodes].some((opcode) => /^Op(Group|Subgroup|CooperativeMatrix)|CoopMat/.test(opcodeName(opcode)))
  );
}

interface Cut {
  readonly grid: Grid;
  readonly localWidth: number;
}

const ALONE: Cut = { grid: { lanes: 1, subgroup: 1, padded: 1 }, localWidth: 1 };

/** The lanes run along the rows of a matrix, whose owners keep their words together so that it lies row after row. */
function cutFor(source: Source, workgroup: Workgroup, { lanesFor }: LoweringOptions): Cut {
  const { unit } = source;
  const matrices = unit.types.all.filter(({ isCooperativeMatrix }) => isCooperativeMatrix);
  const operandOf = ({ instruction }: Type, i: number): number =>
    unit.definitions.integer(instruction.operands[i]) ?? 0;
  let mostLanes = lanesFor(unit.routines.reduce((sum, { blocks }) => sum + sizeOfBlocks(blocks), 0));
  while (mostLanes > 8 && matrices.some((type) => operandOf(type, 3) % mostLanes !== 0)) mostLanes /= 2;
  const grid = gridOf(workgroup, survey(source), mostLanes);
  if (matrices.length === 0) return { grid, localWidth: grid.lanes };
  return {
    grid,
    localWidth: matrices.some((type) => operandOf(type, 1) === Scope.Workgroup) ? grid.padded : grid.subgroup,
  };
}

function loweringFor(
  { unit, entry, decorations }: Source,
  workgroup: Workgroup,
  cut: Cut,
  robustness = Robust.None,
): Lowering {
  const widthsWith = (mode: ExecutionMode): Set<number> =>
    new Set(entry.modes.filter(({ operands }) => operands[1] === mode).map(({ operands }) => operands[2]));
  const controls = {
    towardsZero: widthsWith(ExecutionMode.RoundingModeRTZ),
    flushed: widthsWith(ExecutionMode.DenormFlushToZero),
  };
  const b = new Builder(cut.grid);
  const layouts = new Layouts(decorations, (id) => (id === 0 ? undefined : l.integer(id)));
  const typeParts = new TypeParts(layouts, workgroup, (id) => l.integer(id), unit.pool.scalarType(Op.TypeInt, [32, 0]));
  const l: Lowering = new Lowering({
    unit,
    b,
    typeParts,
    workgroup,
    localWidth: cut.localWidth,
    robustness,
    floats: new Floats(b, controls),
    rules: allRules(),
    inline: inlineRoutine,
  });
  if (controls.towardsZero.has(64)) l.refuse('RoundingModeRTZ on 64-bit floats');
  return l;
}

function workgroupOf(source: Source, subgroupSize: number): Workgroup {
  const { unit, entry } = source;
  const builtIn = unit.globals.find(
    (node) => node.decoration(Decoration.BuiltIn)?.operands[2] === BuiltIn.WorkgroupSize && node.opcode !== Op.Variable,
  );
  let size = builtIn ? undefined : entry.mode(ExecutionMode.LocalSize);
  if (!size) {
    const l = loweringFor(source, { size: [1, 1, 1], invocations: 1, subgroupSize }, ALONE);
    size = builtIn
      ? (l.get(builtIn.result) as Value[]).map(({ most }) => most)
      : (entry.mode(ExecutionMode.LocalSizeId) ?? []).map((id) => l.integer(id));
  }
  const invocations = size.reduce((product, length) => product * length, 1);
  check(
    size.length === 3 && invocations >= 1 && invocations <= Limit.WorkgroupInvocations,
    `the workgroup size is ${size.join(' x ')}, but a workgroup must have 1 to ${Limit.WorkgroupInvocations} invocations`,
  );
  const isInQuads = entry.mode(ExecutionMode.DerivativeGroupQuadsKHR) !== undefined;
  check(
    !isInQuads || (size[0] % 2 === 0 && size[1] % 2 === 0),
    `the workgroup size is ${size.join(' x ')}, but derivatives in quads need an even width and height`,
  );
  return { size, invocations, subgroupSize, isInQuads };
}

export function startLowering(source: Source, options: LoweringOptions): Lowering {
  const workgroup = { ...workgroupOf(source, options.subgroupSize), hasBaseGroup: options.hasBaseGroup };
  return loweringFor(source, workgroup, cutFor(source, workgroup, options), options.robustness);
}

export function lowerKernel(l: Lowering, entry: EntryPoint): void {
  const { b, workgroup } = l;
  checkOperations(inlinedSize(l.unit, entry.function));
  l.watcher?.start();
  const end = b.openBlock();
  b.exitIf(b.not(b.ltU(b.invocation, workgroup.invocations)), end);
  placeGlobals(l);
  startClock(l);
  l.call(entry.function, []);
  b.exit(end);
  b.closeBlock(end);
  l.plan.placeLocals(b.grid.padded);
}
