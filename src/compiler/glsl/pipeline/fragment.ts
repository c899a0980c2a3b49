// The fragment stage, as the core language has it.

import { BuiltIn, Capability, ExecutionMode, GlslStd, Op, StorageClass } from '../../../spirv/generated/enums.js';
import { Version } from '../../../spirv/target.js';
import { convert } from '../../semantics/convert.js';
import { math, swizzle } from '../../semantics/operations.js';
import { Address, type Expression, Kind, Operation } from '../../semantics/tree.js';
import { BOOL, F16, F32, F64, I32, isFloat, type Type, VOID, vectorOf } from '../../semantics/types.js';
import { fn, needing, onlyIn, statement } from '../builtins/define.js';
import { asValue, storageOf } from '../check/access.js';
import type { BuiltinCall } from '../check/builtin-call.js';
import type { LayoutRule } from '../check/layouts.js';
import { modeLayout } from '../check/modes.js';
import { Site } from '../check/qualifiers.js';
import type { Family, NameTable, Predeclared } from '../check/records.js';
import { Stages } from '../check/stages.js';
import { type BuiltInRule, builtInVariable, type ForShader } from '../interface/builtin-variables.js';
import { SAMPLE_INTERPOLATION } from './interface-qualifiers.js';
import { sized } from './vertices.js';

const SAMPLE_VARIABLES = ['GL_ARB_sample_shading', 'GL_OES_sample_variables'];
const CONSERVATIVE_DEPTH = ['GL_ARB_conservative_depth', 'GL_EXT_conservative_depth'];
export const FRAGMENT_INPUT: LayoutRule = { sites: Site.StageInput, stages: Stages.Fragment };

/** The name, the type, the built-in and the rest of the rule. */
export type VariableRow = readonly [string, ForShader<Type>, BuiltIn, BuiltInRule?];

export const fragmentVariables = (rows: readonly VariableRow[]): NameTable =>
  Object.fromEntries(
    rows.map(([name, type, builtIn, rule]) => [
      name,
      builtInVariable(name, type, builtIn, rule?.outputOf ? rule : { inputOf: Stages.Fragment, ...rule }),
    ]),
  );

/**
 * Applies `instruction` to the input that the first argument names, or to the whole vector if that is a part of one.
 */
export function interpolated(call: BuiltinCall, instruction: (type: Type, input: Address) => Expression): Expression {
  const [place] = call.args;
  if (storageOf(place) !== StorageClass.Input)
    return call.fail(0, `this argument of '${call.name}' must be an input, or a part of one`);
  // Such an input is flat, so it is the same everywhere.
  if (place.type.scalar === F64) return asValue(place);
  if (place.kind === Kind.Swizzle)
    return swizzle(instruction(place.base.type, new Address(place.base)), place.components);
  return instruction(place.type, new Address(place));
}

function interpolation(instruction: GlslStd, second: string): Predeclared {
  const lower = (call: BuiltinCall): Expression => {
    const rest = call.args.slice(1).map((arg) => (isFloat(arg.type) ? convert(arg, vectorOf(F32, 2)) : arg));
    const extensions = call.args[0].type.scalar === F16 ? ['SPV_AMD_gpu_shader_half_float'] : [];
    return interpolated(call, (type, input) =>
      (math(instruction, type, [input, ...rest]) as Operation).needing({
        capabilities: [Capability.InterpolationFunction],
        extensions,
      }),
    );
  };
  return fn(`<T: real, U: real> T[N] (mem T[N]${second})`, onlyIn(Stages.Fragment, lower), SAMPLE_INTERPOLATION);
}

function names(): NameTable {
  const perSample = { gate: SAMPLE_VARIABLES, needs: needing(Capability.SampleRateShading) };
  const output = { outputOf: Stages.Fragment, isRedeclarable: true };
  return {
    ...fragmentVariables([
      ['gl_FragCoord', vectorOf(F32, 4), BuiltIn.FragCoord, { isRedeclarable: true }],
      ['gl_FrontFacing', BOOL, BuiltIn.FrontFacing],
      ['gl_PointCoord', vectorOf(F32, 2), BuiltIn.PointCoord],
      ['gl_HelperInvocation', BOOL, BuiltIn.HelperInvocation, { versions: { desktop: 450, es: 310, gate: [] } }],
      ['gl_SampleID', I32, BuiltIn.SampleId, perSample],
      ['gl_SamplePosition', vectorOf(F32, 2), BuiltIn.SamplePosition, perSample],
      [
        'gl_SampleMaskIn',
        sized(I32, 1),
        BuiltIn.SampleMask,
        { gate: [...SAMPLE_VARIABLES, ...SAMPLE_INTERPOLATION], isRedeclarable: true },
      ],
      ['gl_SampleMask', sized(I32, 1), BuiltIn.SampleMask, { ...output, gate: SAMPLE_VARIABLES }],
      ['gl_FragDepth', F32, BuiltIn.FragDepth, { ...output, mode: ExecutionMode.DepthReplacing }],
    ]),
    // SPIR-V 1.6 deprecates `OpKill`. As a helper, the invocation still gives its neighbours their derivatives.
    discard: statement(
      Stages.Fragment,
      ({ options }) => new Operation(VOID, options.version >= Version.V1_6 ? Op.DemoteToHelperInvocation : Op.Kill, []),
    ),
    interpolateAtCentroid: interpolation(GlslStd.InterpolateAtCentroid, ''),
    interpolateAtSample: interpolation(GlslStd.InterpolateAtSample, ', i32'),
    interpolateAtOffset: interpolation(GlslStd.InterpolateAtOffset, ', U[2]'),
  };
}

function layouts(): Record<string, LayoutRule> {
  const depth = (mode: ExecutionMode | null): LayoutRule =>
    modeLayout(
      {
        sites: Site.Output | Site.StageInput,
        stages: Stages.Fragment,
        gate: CONSERVATIVE_DEPTH,
        builtIn: 'gl_FragDepth',
      },
      mode,
      'the layout of the depth',
    );
  return {
    early_fragment_tests: modeLayout(
      { ...FRAGMENT_INPUT, versions: { desktop: 420, es: 310, gate: ['GL_ARB_shader_image_load_store'] } },
      ExecutionMode.EarlyFragmentTests,
    ),
    // Vulkan has no other origin.
    origin_upper_left: {
      sites: Site.Input,
      stages: Stages.Fragment,
      builtIn: 'gl_FragCoord',
      versions: { desktop: 140, es: 0, gate: [] },
    },
    depth_any: depth(null),
    depth_greater: depth(ExecutionMode.DepthGreater),
    depth_less: depth(ExecutionMode.DepthLess),
    depth_unchanged: depth(ExecutionMode.DepthUnchanged),
  };
}

export function fragmentStage(): Family {
  return {
    title: 'Graphics stages',
    extensions: {
      [SAMPLE_VARIABLES[0]]: { summary: '`gl_SampleID` and its like before version 400', core: [400, 0] },
      [SAMPLE_VARIABLES[1]]: { summary: 'the same in version 310 es', core: [0, 320] },
      [CONSERVATIVE_DEPTH[0]]: { summary: '`depth_greater` and its like before version 420', core: [420, 0] },
      [CONSERVATIVE_DEPTH[1]]: { summary: 'the same in GLSL ES' },
      GL_ARB_fragment_coord_conventions: { summary: '`origin_upper_left`, which is the only origin in Vulkan' },
    },
    names: { pattern: /^gl_(?:Fr|PointCoord|Helper|Sample)|^discard$|^interpolateAt/, create: names },
    layouts,
  };
}
