// What extensions add to the fragment stage.

import { BuiltIn, Capability, Decoration, ExecutionMode, Op } from '../../../spirv/generated/enums.js';
import { hasDecoration } from '../../semantics/program.js';
import { type Expression, InstructionSet, Kind, Operation, rootOf, Word } from '../../semantics/tree.js';
import { BOOL, F32, I32, innermost, VOID, vectorOf } from '../../semantics/types.js';
import { anyOf, fn, needing, onlyIn, qualifier, statement } from '../builtins/define.js';
import type { BuiltinCall } from '../check/builtin-call.js';
import type { Context } from '../check/context.js';
import type { LayoutRule } from '../check/layouts.js';
import { modeLayout } from '../check/modes.js';
import { type LayoutItem, Site } from '../check/qualifiers.js';
import type { Family, NameTable } from '../check/records.js';
import { Stages } from '../check/stages.js';
import { FRAGMENT_INPUT, fragmentVariables, interpolated, type VariableRow } from './fragment.js';
import { INTERPOLATION } from './interface-qualifiers.js';
import { SHADING_RATE } from './vertices.js';

const DEMOTE = ['GL_EXT_demote_to_helper_invocation'];
const TERMINATE = ['GL_EXT_terminate_invocation'];
const INTERLOCK = ['GL_ARB_fragment_shader_interlock'];
const STENCIL = ['GL_ARB_shader_stencil_export'];
const COVERAGE = ['GL_ARB_post_depth_coverage', 'GL_EXT_post_depth_coverage'];
const DENSITY = ['GL_EXT_fragment_invocation_density'];
const RATE_IMAGE = ['GL_NV_shading_rate_image'];
const BARYCENTRIC_EXT = ['GL_EXT_fragment_shader_barycentric'];
const BARYCENTRIC_NV = ['GL_NV_fragment_shader_barycentric'];
const EXPLICIT_VERTEX = ['GL_AMD_shader_explicit_vertex_parameter'];
const EARLY_AND_LATE = ['GL_AMD_shader_early_and_late_fragment_tests'];
const UNDERESTIMATION = ['GL_NV_conservative_raster_underestimation'];
const OVERRIDE = ['GL_NV_sample_mask_override_coverage'];
const QUADS = ['GL_EXT_shader_quad_control'];
const BLENDING = ['GL_KHR_blend_equation_advanced'];

const INTERLOCK_ORDER = 'the kind of interlock';
const AMD_SET = 'SPV_AMD_shader_explicit_vertex_parameter';
const INTERPOLATE_AT_VERTEX = 1;
const BLEND_EQUATIONS =
  'multiply screen overlay darken lighten colordodge colorburn hardlight softlight difference exclusion ' +
  'hsl_hue hsl_saturation hsl_color hsl_luminosity all_equations';

function variables(): VariableRow[] {
  const [vec2, vec3, ivec2] = [vectorOf(F32, 2), vectorOf(F32, 3), vectorOf(I32, 2)];
  const density = {
    gate: DENSITY,
    needs: needing(Capability.FragmentDensityEXT, 'SPV_EXT_fragment_invocation_density'),
  };
  const rateImage = { gate: RATE_IMAGE, needs: needing(Capability.FragmentDensityEXT, 'SPV_NV_shading_rate') };
  const barycentricNv = {
    gate: BARYCENTRIC_NV,
    needs: needing(Capability.FragmentBarycentricKHR, 'SPV_NV_fragment_shader_barycentric'),
  };
  const amd = ['NoPersp', 'NoPerspCentroid', 'NoPerspSample', 'Smooth', 'SmoothCentroid', 'SmoothSample', 'PullModel'];
  return [
    [
      'gl_FragStencilRefARB',
      I32,
      BuiltIn.FragStencilRefEXT,
      { outputOf: Stages.Fragment, gate: STENCIL, mode: ExecutionMode.StencilRefReplacingEXT, isRedeclarable: true },
    ],
    ['gl_ShadingRateEXT', I32, BuiltIn.ShadingRateKHR, { gate: SHADING_RATE, isRedeclarable: true }],
    ['gl_FragSizeEXT', ivec2, BuiltIn.FragSizeEXT, density],
    ['gl_FragInvocationCountEXT', I32, BuiltIn.FragInvocationCountEXT, density],
    ['gl_FragmentSizeNV', ivec2, BuiltIn.FragSizeEXT, rateImage],
    ['gl_InvocationsPerPixelNV', I32, BuiltIn.FragInvocationCountEXT, rateImage],
    ['gl_FragFullyCoveredNV', BOOL, BuiltIn.FullyCoveredEXT, { gate: UNDERESTIMATION }],
    ['gl_BaryCoordEXT', vec3, BuiltIn.BaryCoordKHR, { gate: BARYCENTRIC_EXT, isRedeclarable: true }],
    ['gl_BaryCoordNoPerspEXT', vec3, BuiltIn.BaryCoordNoPerspKHR, { gate: BARYCENTRIC_EXT, isRedeclarable: true }],
    ['gl_BaryCoordNV', vec3, BuiltIn.BaryCoordKHR, barycentricNv],
    ['gl_BaryCoordNoPerspNV', vec3, BuiltIn.BaryCoordNoPerspKHR, barycentricNv],
    ...amd.map(
      (name, i): VariableRow => [
        `gl_BaryCoord${name}AMD`,
        name === 'PullModel' ? vec3 : vec2,
        BuiltIn.BaryCoordNoPerspAMD + i,
        { gate: EXPLICIT_VERTEX },
      ],
    ),
  ];
}

class CriticalSection {
  hasBegun = false;
}

function interlock({ context, span, name }: BuiltinCall, opcode: Op): Expression {
  const section = context.stateOf(CriticalSection);
  context.requireTopLevel(span, `'${name}'`);
  context.requireSingle(`call of '${name}'`, span);
  if (opcode === Op.BeginInvocationInterlockEXT) section.hasBegun = true;
  else if (!section.hasBegun) context.error(span, `'${name}' must come after 'beginInvocationInterlockARB'`);
  context.atLink(() => {
    if (!context.modes.chosen(INTERLOCK_ORDER)) context.modes.add(ExecutionMode.PixelInterlockOrderedEXT);
  });
  return new Operation(VOID, opcode, []);
}

function atVertex(call: BuiltinCall): Expression {
  const root = rootOf(call.args[0]);
  if (
    root.kind === Kind.Reference &&
    !innermost(root.variable.type).block &&
    !hasDecoration(root.variable, Decoration.ExplicitInterpAMD)
  )
    return call.fail(0, "this input must be '__explicitInterpAMD'");
  return interpolated(call, (type, input) =>
    new Operation(type, Op.ExtInst, [
      new InstructionSet(AMD_SET),
      new Word(INTERPOLATE_AT_VERTEX),
      input,
      call.args[1],
    ]).needing({
      extensions: [AMD_SET],
    }),
  );
}

function names(): NameTable {
  const instruction = (opcode: Op) => (): Expression => new Operation(VOID, opcode, []);
  const perVertex = {
    sites: Site.Input | Site.InputBlock,
    stages: Stages.Fragment,
    group: INTERPOLATION.group,
    decoration: Decoration.PerVertexKHR,
  };
  const demotion = needing(Capability.DemoteToHelperInvocation, 'SPV_EXT_demote_to_helper_invocation');
  return {
    ...fragmentVariables(variables()),
    demote: statement(Stages.Fragment, instruction(Op.DemoteToHelperInvocation), DEMOTE),
    terminateInvocation: statement(Stages.Fragment, instruction(Op.TerminateInvocation), TERMINATE),
    helperInvocationEXT: fn(
      'bool ()',
      onlyIn(Stages.Fragment, () => new Operation(BOOL, Op.IsHelperInvocationEXT, []).needing(demotion)),
      DEMOTE,
    ),
    beginInvocationInterlockARB: fn(
      'void ()',
      onlyIn(Stages.Fragment, (call) => interlock(call, Op.BeginInvocationInterlockEXT)),
      INTERLOCK,
    ),
    endInvocationInterlockARB: fn(
      'void ()',
      onlyIn(Stages.Fragment, (call) => interlock(call, Op.EndInvocationInterlockEXT)),
      INTERLOCK,
    ),
    pervertexEXT: qualifier(perVertex, BARYCENTRIC_EXT),
    pervertexNV: qualifier(perVertex, BARYCENTRIC_NV),
    __explicitInterpAMD: qualifier({ ...INTERPOLATION, decoration: Decoration.ExplicitInterpAMD }, EXPLICIT_VERTEX),
    interpolateAtVertexAMD: fn(
      '<T: f32 f16 i32 u32> T[N] (mem T[N], const u32)',
      onlyIn(Stages.Fragment, atVertex),
      EXPLICIT_VERTEX,
    ),
  };
}

function interlockLayouts(): Record<string, LayoutRule> {
  const rows = ['pixel', 'sample', 'shading_rate'].flatMap((unit) => [
    `${unit}_interlock_ordered`,
    `${unit}_interlock_unordered`,
  ]);
  return Object.fromEntries(
    rows.map((name, i) => [
      name,
      modeLayout(
        { ...FRAGMENT_INPUT, gate: name.startsWith('shading') ? RATE_IMAGE : INTERLOCK },
        ExecutionMode.PixelInterlockOrderedEXT + i,
        INTERLOCK_ORDER,
      ),
    ]),
  );
}

function stencilLayouts(): Record<string, LayoutRule> {
  const rule = {
    sites: Site.Output | Site.StageInput,
    stages: Stages.Fragment,
    gate: EARLY_AND_LATE,
    builtIn: 'gl_FragStencilRefARB',
  };
  const rows = ['front', 'back'].flatMap((face) => ['unchanged', 'greater', 'less'].map((change) => [face, change]));
  return Object.fromEntries(
    rows.map(([face, change], i) => [
      `stencil_ref_${change}_${face}_amd`,
      modeLayout(rule, ExecutionMode.StencilRefUnchangedFrontAMD + i, `the layout of the ${face} stencil`),
    ]),
  );
}

/** Coverage after the depth test is known only if the test comes first. */
function requireEarlyTests(context: Context, item: LayoutItem): void {
  if (context.dialect.allows(COVERAGE.slice(0, 1))) context.modes.add(ExecutionMode.EarlyFragmentTests);
  context.atLink(() => {
    if (!context.modes.has(ExecutionMode.EarlyFragmentTests))
      context.error(item, `'${item.text}' needs 'early_fragment_tests'`);
  });
}

function layouts(): Record<string, LayoutRule> {
  // In Vulkan the pipeline alone chooses the equation.
  const blending: LayoutRule = { sites: Site.StageOutput, stages: Stages.Fragment, gate: BLENDING };
  return {
    ...interlockLayouts(),
    ...stencilLayouts(),
    ...Object.fromEntries(BLEND_EQUATIONS.split(' ').map((name) => [`blend_support_${name}`, blending])),
    post_depth_coverage: modeLayout(
      { ...FRAGMENT_INPUT, gate: COVERAGE, apply: requireEarlyTests },
      ExecutionMode.PostDepthCoverage,
    ),
    early_and_late_fragment_tests_amd: modeLayout(
      { ...FRAGMENT_INPUT, gate: EARLY_AND_LATE },
      ExecutionMode.EarlyAndLateFragmentTestsAMD,
    ),
    override_coverage: {
      sites: Site.Output,
      stages: Stages.Fragment,
      gate: OVERRIDE,
      builtIn: 'gl_SampleMask',
      decoration: Decoration.OverrideCoverageNV,
    },
    quad_derivatives: modeLayout({ ...FRAGMENT_INPUT, gate: QUADS }, ExecutionMode.QuadDerivativesKHR),
    full_quads: modeLayout({ ...FRAGMENT_INPUT, gate: QUADS }, ExecutionMode.RequireFullQuadsKHR),
  };
}

export function fragmentExtensions(): Family {
  return {
    title: 'Fragments',
    extensions: {
      [DEMOTE[0]]: { summary: '`demote` and `helperInvocationEXT`' },
      [TERMINATE[0]]: { summary: '`terminateInvocation`' },
      [QUADS[0]]: { summary: '`full_quads`, `quad_derivatives`, and votes in a quad' },
      [INTERLOCK[0]]: { summary: 'a critical section among overlapping fragments' },
      [STENCIL[0]]: { summary: '`gl_FragStencilRefARB`' },
      [COVERAGE[0]]: { summary: '`post_depth_coverage`' },
      [COVERAGE[1]]: { summary: 'the same, with `early_fragment_tests` written out' },
      [DENSITY[0]]: { summary: '`gl_FragSizeEXT` and `gl_FragInvocationCountEXT`' },
      [RATE_IMAGE[0]]: { summary: 'the same under older names, and interlocks by shading rate' },
      [BARYCENTRIC_EXT[0]]: { summary: '`gl_BaryCoordEXT` and `pervertexEXT`' },
      [BARYCENTRIC_NV[0]]: { summary: 'the same under older names' },
      [EXPLICIT_VERTEX[0]]: { summary: '`interpolateAtVertexAMD` and barycentric coordinates' },
      [EARLY_AND_LATE[0]]: { summary: 'tests both before and after the shader' },
      [UNDERESTIMATION[0]]: { summary: '`gl_FragFullyCoveredNV`' },
      [OVERRIDE[0]]: { summary: '`override_coverage`' },
      [BLENDING[0]]: { summary: '`blend_support_...`, which Vulkan does not need' },
    },
    names: {
      pattern: anyOf(
        /^gl_(?:Frag|Bary|ShadingRate|InvocationsPer)/,
        /^(?:demote|terminateInvocation|helperInvocationEXT|pervertex(?:EXT|NV))$/,
        /(?:Interlock|Interp|AtVertex)A[RM][BD]$/,
      ),
      create: names,
    },
    layouts,
  };
}
