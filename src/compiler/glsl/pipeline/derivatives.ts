// Differences between neighbouring invocations: fragments, or those of a workgroup that a layout puts in fours.

import { Capability, ExecutionMode, Op } from '../../../spirv/generated/enums.js';
import { filled } from '../../semantics/constants.js';
import { convert } from '../../semantics/convert.js';
import { type Expression, Operation, sequence } from '../../semantics/tree.js';
import { F32, reshaped } from '../../semantics/types.js';
import { fn, type Names, needing } from '../builtins/define.js';
import type { BuiltinCall } from '../check/builtin-call.js';
import type { Context } from '../check/context.js';
import type { LayoutRule } from '../check/layouts.js';
import { type LayoutItem, Site } from '../check/qualifiers.js';
import type { Family } from '../check/records.js';
import { Stages } from '../check/stages.js';

const KHR = 'GL_KHR_compute_shader_derivatives';
const NV = 'GL_NV_compute_shader_derivatives';
const CONTROL = ['GL_ARB_derivative_control'];

/** NVIDIA's extension makes every derivative zero in a shader that does not group its invocations. */
export const hasZeroDerivatives = (context: Context): boolean =>
  context.stage.bit === Stages.Compute && !context.hasDerivatives && context.dialect.requested.has(NV);

function requireNeighbours({ context, span, name }: BuiltinCall): void {
  if (
    !context.requireStage(Stages.Fragment | Stages.Workgroup, span, `'${name}'`) ||
    context.stage.bit === Stages.Fragment
  )
    return;
  const gate = context.stage.bit === Stages.Compute ? [KHR, NV] : [KHR];
  context.dialect.require(gate, span, `'${name}' in ${context.stage.noun}`);
  context.atLink(() => {
    if (!context.hasDerivatives && !hasZeroDerivatives(context))
      context.error(span, `'${name}' needs a layout such as 'layout(derivative_group_quadsKHR) in;'`);
  });
}

/** Vulkan takes derivatives only of 32-bit floats. */
function derive(call: BuiltinCall, opcode: Op): Expression {
  const wide = reshaped(call.type, F32);
  requireNeighbours(call);
  const value = convert(call.args[0], wide);
  const derivative = new Operation(wide, opcode, [value]);
  // The layout may come later in the shader.
  call.context.atLink(() => {
    if (hasZeroDerivatives(call.context))
      Object.assign(derivative, { opcode: Op.CopyObject, operands: [sequence([value, filled(wide, 0)])] });
  });
  return convert(derivative, call.type);
}

function names(): Names {
  const table: Names = {};
  ['', 'Fine', 'Coarse'].forEach((suffix, i) => {
    ['dFdx', 'dFdy', 'fwidth'].forEach((name, j) => {
      table[name + suffix] = fn(
        '<T: real> T[N] (T[N])',
        (call) => derive(call, Op.DPdx + 3 * i + j),
        suffix ? [...CONTROL, KHR, NV] : null,
      );
    });
  });
  return table;
}

function checkGroups(context: Context, item: LayoutItem, isQuads: boolean): void {
  const sizes = context.workgroup.size();
  const [x, y, z] = sizes.map((size) => (size.isSpec ? 0 : Number(size.bits)));
  if (isQuads ? x % 2 !== 0 || y % 2 !== 0 : (x * y * z) % 4 !== 0)
    context.error(
      item,
      isQuads
        ? 'quads need an even local_size_x and local_size_y'
        : 'the size of the workgroup must be a multiple of 4',
    );
}

function grouping(isQuads: boolean, extension: string): LayoutRule {
  const [mode, other] = isQuads
    ? [ExecutionMode.DerivativeGroupQuadsKHR, ExecutionMode.DerivativeGroupLinearKHR]
    : [ExecutionMode.DerivativeGroupLinearKHR, ExecutionMode.DerivativeGroupQuadsKHR];
  const capability = isQuads ? Capability.ComputeDerivativeGroupQuadsKHR : Capability.ComputeDerivativeGroupLinearKHR;
  return {
    sites: Site.StageInput,
    stages: extension === NV ? Stages.Compute : Stages.Workgroup,
    gate: [extension],
    apply(context, item) {
      if (context.modes.has(other))
        context.error(item, 'invocations can be grouped in quads or in lines, but not in both');
      context.modes.add(mode);
      context.features.needs.push(needing(capability, extension.replace('GL', 'SPV')));
      context.atLink(() => checkGroups(context, item, isQuads));
    },
  };
}

export function derivatives(): Family {
  return {
    title: 'Fragments',
    extensions: {
      [CONTROL[0]]: { summary: '`dFdxFine` and its like before version 450', core: [450, 0] },
      GL_OES_standard_derivatives: { summary: 'core in every version that is accepted' },
      [KHR]: { summary: 'derivatives and implicit levels of detail in compute, task and mesh shaders' },
      [NV]: { summary: 'the same, in compute shaders' },
    },
    names: { pattern: /^(?:dFd[xy]|fwidth)/, create: names },
    layouts: () => ({
      derivative_group_quadskhr: grouping(true, KHR),
      derivative_group_linearkhr: grouping(false, KHR),
      derivative_group_quadsnv: grouping(true, NV),
      derivative_group_linearnv: grouping(false, NV),
    }),
  };
}
