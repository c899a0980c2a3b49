import { run } from '../../src/index.ts';
import { moduleOf } from './kernels.js';
import { ARITHMETIC, MATRICES, shader } from './shaders.js';

const EXTENSIONS = `${ARITHMETIC} ${MATRICES} KHR_shader_subgroup_arithmetic EXT_buffer_reference`;
const PRELUDE = `#define ME gl_LocalInvocationIndex
#define GROUP gl_WorkGroupID.x
#define ID gl_GlobalInvocationID.x`;

/** The findings of a shader that `shader` makes, with `words` words in `o`. */
export async function findingsOf(
  body,
  { globals = '', extensions = '', size = 64, words = 256, groups = 1, bindings, ...options } = {},
) {
  const source = shader(body, {
    extensions: `${EXTENSIONS} ${extensions}`,
    globals: `${PRELUDE}\nlayout(local_size_x = ${size}) in;\n${globals}`,
  });
  const spirv = moduleOf(source, { fileName: 'kernel.comp', debug: true });
  const all = { ...(!bindings?.o && { '0.0': new Uint32Array(words) }), ...bindings };
  return (await run(spirv, { groups: [groups, 1, 1], bindings: all, check: true, ...options })).findings;
}

export const underlined = ({ excerpt: { text, start, length } }) => text.slice(start, start + length);

/** Each finding as its kind and what it underlines, in both places for a race. */
export const briefly = (findings) =>
  findings.map((finding) => {
    const places = [finding, ...(finding.notes ?? [])].filter(({ excerpt }) => excerpt).map(underlined);
    return `${finding.kind}: ${places.sort().join(' and ')}`;
  });

export const briefsOf = async (body, options) => briefly(await findingsOf(body, options));
export const messagesOf = async (body, options) => (await findingsOf(body, options)).map(({ message }) => message);
