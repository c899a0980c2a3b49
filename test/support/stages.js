import { BuiltIn, Decoration, ExecutionMode } from '../../src/spirv/generated/enums.ts';
import { stringIn } from './inspector.js';
import { build, refusal } from './shaders.js';

/** What each stage has to declare, by the ending of its files. */
export const REQUIRED = {
  comp: '',
  vert: '',
  tesc: 'layout(vertices = 3) out;',
  tese: 'layout(triangles) in;',
  geom: 'layout(triangles) in; layout(points, max_vertices = 2) out;',
  frag: '',
  task: '',
  mesh: 'layout(triangles, max_vertices = 6, max_primitives = 2) out;',
  rgen: '',
  rint: '',
  rahit: '',
  rchit: '',
  rmiss: '',
  rcall: '',
};

function sourceOf(ending, globals, body, { version = '460', extensions = '', required = REQUIRED[ending] }) {
  const own = /^r/.test(ending) ? 'EXT_ray_tracing' : /task|mesh/.test(ending) ? 'EXT_mesh_shader' : '';
  const names = `${/NV_(mesh_shader|ray_tracing)\b/.test(extensions) ? '' : own} ${extensions}`
    .split(' ')
    .filter(Boolean);
  const lines = names.map((name) => `#extension GL_${name} : require\n`).join('');
  return `#version ${version}\n${lines}${required}\n#line 1\n${globals}\nvoid main() { ${body} }\n`;
}

const compileOptions = (ending, { version, extensions, required, ...options }) => ({
  fileName: `k.${ending}`,
  ...options,
});

/** A valid module. `options` are those of `compile`, and `version`, `extensions` and `required`. */
export const buildStage = (ending, globals, body = '', options = {}) =>
  build(sourceOf(ending, globals, body, options), compileOptions(ending, options));

/** Line 1 is the first of `globals`. */
export const stageErrors = (ending, globals, body = '', options = {}) =>
  refusal(sourceOf(ending, globals, body, options), compileOptions(ending, options));

const idsNamed = (module, name) =>
  module
    .all('Name')
    .filter(({ operands }) => stringIn(operands.slice(1)) === name)
    .map(({ operands }) => operands[0]);

const spell = ([kind, ...values]) =>
  [Decoration[kind], ...(kind === Decoration.BuiltIn ? [BuiltIn[values[0]]] : values)].join(' ');

/** The decorations of a name, or with `member` of that member of a struct, as sorted text. */
export function decorationsOf(module, name, member) {
  const ids = idsNamed(module, name);
  return module
    .all(member === undefined ? 'Decorate' : 'MemberDecorate')
    .filter(({ operands }) => ids.includes(operands[0]) && (member === undefined || operands[1] === member))
    .map(({ operands }) => spell(operands.slice(member === undefined ? 1 : 2)))
    .sort();
}

export const modesOf = (module) =>
  module
    .all('ExecutionMode')
    .map(({ operands: [, mode, ...values] }) => [ExecutionMode[mode], ...values].join(' '))
    .sort();

/** The length of the array that a variable is. */
export function lengthOf(module, name) {
  const { definitions } = module;
  const pointer = definitions.get(definitions.get(idsNamed(module, name)[0]).type);
  return definitions.get(definitions.get(pointer.operands[1]).operands[1]).operands[0];
}
