// What can be said of an input or an output: where it is, how it is interpolated, and how it is captured.

import { Decoration, ExecutionMode } from '../../../spirv/generated/enums.js';
import { qualifier } from '../builtins/define.js';
import type { Context } from '../check/context.js';
import type { LayoutRule } from '../check/layouts.js';
import { type QualifierRule, Site, Storage } from '../check/qualifiers.js';
import type { Family, NameTable } from '../check/records.js';
import { Stages } from '../check/stages.js';
import { FEEDBACK_BUFFERS, Feedback, LONGEST_STRIDE } from '../interface/feedback.js';
import { LOCATIONS } from '../interface/locations.js';
import { INPUTS, IO_BLOCKS, OUTPUTS } from '../interface/variables.js';
import { TESSELLATION } from './primitives.js';

export const SAMPLE_INTERPOLATION = [
  'GL_ARB_gpu_shader5',
  'GL_OES_shader_multisample_interpolation',
  'GL_NV_gpu_shader5',
];
const ENHANCED = ['GL_ARB_enhanced_layouts'];
const NO_PERSPECTIVE = 'GL_NV_shader_noperspective_interpolation';
const EXPLICIT_LOCATIONS = 'GL_ARB_explicit_attrib_location';

export const INTERPOLATION: QualifierRule = {
  sites: Site.Io | Site.IoMember,
  inputOf: Stages.All & ~Stages.Vertex,
  outputOf: Stages.All & ~Stages.Fragment,
  group: 'interpolation',
};

function names(): NameTable {
  const auxiliary = { ...INTERPOLATION, group: 'auxiliary storage' };
  return {
    smooth: qualifier(INTERPOLATION),
    flat: qualifier({ ...INTERPOLATION, decoration: Decoration.Flat }),
    noperspective: qualifier({ ...INTERPOLATION, decoration: Decoration.NoPerspective }, [NO_PERSPECTIVE]),
    centroid: qualifier({ ...auxiliary, decoration: Decoration.Centroid }),
    sample: qualifier({ ...auxiliary, decoration: Decoration.Sample }, SAMPLE_INTERPOLATION),
    patch: qualifier(
      {
        sites: Site.Io | Site.IoBlock | Site.IoMember,
        inputOf: Stages.TessEvaluation,
        outputOf: Stages.TessControl,
        group: auxiliary.group,
        decoration: Decoration.Patch,
      },
      TESSELLATION,
    ),
    invariant: qualifier({ sites: Site.Io | Site.IoMember, decoration: Decoration.Invariant }),
  };
}

function layouts(): Record<string, LayoutRule> {
  const captured = Site.Output | Site.OutputBlock | Site.OutputMember;
  const feedback: LayoutRule = {
    sites: captured | Site.StageOutput,
    stages: Stages.VertexProcessing,
    gate: ENHANCED,
    least: 0,
    apply: ({ modes }: Context) => modes.add(ExecutionMode.Xfb),
  };
  return {
    location: {
      sites: Site.Io | Site.IoBlock | Site.IoMember | Site.Special,
      least: 0,
      most: LOCATIONS - 2,
    },
    component: {
      sites: Site.Io | Site.IoMember,
      gate: ENHANCED,
      least: 0,
      most: 3,
      decoration: Decoration.Component,
    },
    index: {
      sites: Site.Output,
      stages: Stages.Fragment,
      gate: ['GL_EXT_blend_func_extended', 'GL_ARB_separate_shader_objects', EXPLICIT_LOCATIONS],
      least: 0,
      most: 1,
      decoration: Decoration.Index,
    },
    xfb_buffer: { ...feedback, most: FEEDBACK_BUFFERS - 1 },
    xfb_stride: { ...feedback, most: LONGEST_STRIDE },
    xfb_offset: { ...feedback, sites: captured },
    stream: {
      sites: feedback.sites,
      stages: Stages.Geometry,
      least: 0,
      versions: { desktop: 150, es: 0, gate: [] },
      apply(context, { value }) {
        context.stateOf(Feedback).hasStreams ||= value > 0;
      },
    },
  };
}

export function interfaceQualifiers(): Family {
  return {
    title: 'Graphics stages',
    extensions: {
      [EXPLICIT_LOCATIONS]: { summary: '`location` before version 330', core: [330, 310] },
      GL_ARB_separate_shader_objects: { summary: '`location` between stages before version 410', core: [410, 0] },
      [ENHANCED[0]]: { summary: '`component` and transform feedback before version 440', core: [440, 0] },
      GL_ARB_vertex_attrib_64bit: { summary: 'vertex inputs of `double` before version 410' },
      [IO_BLOCKS[0]]: { summary: 'input and output blocks in version 310 es', core: [0, 320] },
      [IO_BLOCKS[1]]: { summary: 'the same' },
      [SAMPLE_INTERPOLATION[1]]: { summary: '`sample` and `interpolateAt...` in version 310 es', core: [0, 320] },
      [NO_PERSPECTIVE]: { summary: '`noperspective` in GLSL ES', core: [140, 0] },
      GL_EXT_blend_func_extended: { summary: '`index` on a fragment output in GLSL ES', core: [330, 0] },
    },
    names: { pattern: /^(?:smooth|flat|noperspective|centroid|sample|patch|invariant)$/, create: names },
    storages: { [Storage.In]: INPUTS, [Storage.Out]: OUTPUTS },
    layouts,
  };
}
