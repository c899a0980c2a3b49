import { describe, expect, test } from 'vitest';
import { Decoration, Op } from '../../src/spirv/generated/enums.ts';
import { buildStage, decorationsOf, lengthOf, modesOf, stageErrors } from '../support/stages.js';

describe('locations', () => {
  test('an unused input or output stays, with its qualifiers', () => {
    const module = buildStage(
      'frag',
      'layout(location = 2, component = 1) noperspective centroid in vec2 a; layout(location = 0, index = 1) out vec4 b;',
    );
    expect(decorationsOf(module, 'a')).toEqual(['Centroid', 'Component 1', 'Location 2', 'NoPerspective']);
    expect(decorationsOf(module, 'b')).toEqual(['Index 1', 'Location 0']);
  });

  test('members count on from the last location that is given', () => {
    const module = buildStage(
      'vert',
      'layout(location = 1) out B { mat3 a; dvec4 b; float c; layout(location = 9) vec2 d; flat int e; } o;',
    );
    expect([0, 1, 2, 3, 4].map((i) => decorationsOf(module, 'B', i).join())).toEqual([
      'Location 1',
      'Location 4',
      'Location 6',
      'Location 9',
      'Flat,Location 10',
    ]);
  });

  test('autoMap goes around what is taken, and waits for lengths that come from uses', () => {
    const globals = 'out vec4 a; out mat2 b; layout(location = 2) out vec4 c; out float d[]; out float e; in vec4 f;';
    const module = buildStage('vert', globals, 'd[2] = 1.0;', { autoMap: true });
    expect([...'abdef'].map((name) => decorationsOf(module, name).join())).toEqual(
      [0, 3, 5, 8, 0].map((n) => `Location ${n}`),
    );
  });

  test('an array that grows into another location is refused', () => {
    const [error] = stageErrors(
      'vert',
      'layout(location = 0) out float a[];\nlayout(location = 2) out float b;',
      'a[2] = 1.0;',
    );
    expect(error).toMatchObject({ line: 1, message: 'the location 2 is already in use' });
  });

  test('16-bit ports need no arithmetic', () => {
    const globals = 'layout(location = 0) in f16vec2 a; layout(location = 0) out f16vec2 b;';
    const module = buildStage('vert', globals, 'b = a;', { extensions: 'EXT_shader_16bit_storage' });
    expect(module.capabilities).toEqual(['Shader', 'StorageInputOutput16']);
  });
});

describe('arrayed ports', () => {
  test.each([
    ['geom', 'in vec4 a[];', 3],
    ['tesc', 'in vec4 a[];', 32],
    ['tesc', 'out vec4 a[];', 3],
    ['mesh', 'out vec4 a[];', 6],
    ['mesh', 'perprimitiveEXT out vec4 a[];', 2],
  ])('.%s gives %s its length', (ending, globals, length) => {
    expect(lengthOf(buildStage(ending, globals, '', { autoMap: true }), 'a')).toBe(length);
  });

  test('the layout may come after the array', () => {
    const globals =
      'layout(location = 0) in vec3 a[]; layout(lines_adjacency) in; float first(vec3 all[4]) { return all[0].x; }';
    const module = buildStage('geom', globals, 'first(a);', { required: 'layout(points, max_vertices = 1) out;' });
    expect(lengthOf(module, 'a')).toBe(4);
  });
});

describe('transform feedback', () => {
  test('offsets count on through a block, and a stride follows from them', () => {
    const globals =
      'layout(xfb_buffer = 1) out; layout(location = 0, xfb_offset = 0) out B { float a; double b; vec3 c; } o;';
    const module = buildStage('vert', globals);
    expect([0, 1, 2].map((i) => decorationsOf(module, 'B', i).join())).toEqual(['Offset 0', 'Offset 8', 'Offset 16']);
    expect([decorationsOf(module, 'o'), modesOf(module)]).toEqual([
      ['Location 0', 'XfbBuffer 1', 'XfbStride 32'],
      ['Xfb'],
    ]);
  });

  test('outputs name their streams only where there are several', () => {
    const globals = 'layout(location = 0) out vec4 a;';
    expect(decorationsOf(buildStage('geom', globals, 'EmitVertex();'), 'a')).toEqual(['Location 0']);
    expect(decorationsOf(buildStage('geom', globals, 'EmitStreamVertex(1);'), 'a')).toEqual(['Location 0', 'Stream 0']);
  });
});

describe('precision', () => {
  /** The opcodes of the relaxed multiplications, additions and divisions. */
  function relaxed(body, globals = '') {
    const ports =
      'precision mediump float; layout(location = 0) in float m; layout(location = 1) in highp float h; layout(location = 0) out float o;';
    const module = buildStage('frag', `${ports} ${globals}`, body, { version: '310 es' });
    return module
      .all('Decorate')
      .filter(({ operands }) => operands[1] === Decoration.RelaxedPrecision)
      .map(({ operands }) => Op[module.definitions.get(operands[0]).opcode])
      .filter((name) => /^F(Mul|Add|Div)/.test(name));
  }

  test.each([
    ['o = m * 2.0 + h;', '', ['FMul']],
    ['highp float t = m; o = t * t;', '', []],
    ['float t = h; o = t * t;', '', ['FMul']],
    ['o = m * 1e9;', '', []],
    ['o = m * third;', 'const highp float third = 0.333333;', []],
    ['o = u.a * m + u.b;', 'layout(binding = 0) uniform U { float a; highp float b; } u;', ['FMul']],
    ['o = f(h) + m;', 'float f(highp float x) { return x / 3.0; }', ['FAdd']],
    ['{ precision highp float; float t = m; o = t / t; } float t = m; o += t;', '', ['FAdd']],
  ])('%s', (body, globals, opcodes) => {
    expect(relaxed(body, globals)).toEqual(opcodes);
  });

  test('a fragment in GLSL ES has no default for floats, and says so once', () => {
    const errors = stageErrors('frag', 'float a;\nvec2 b;', '', { version: '310 es' });
    expect(errors).toMatchObject([{ line: 1, message: "'float' has no default precision here" }]);
  });
});

describe('faulty declarations', () => {
  // biome-ignore format: a table
  const FAULTS = {
    vert: [
      ['out vec4 a;', /needs a location/],
      ['layout(location = 0) flat in vec4 b;', /'flat' does not apply to an input in a vertex shader/],
      ['layout(location = 1) in B { vec4 c; };', /cannot have an input block/],
      ['layout(location = 0) out bool d;', /cannot be 'bool'/],
      ['layout(location = 1) out mat2 e; layout(location = 2) out float f;', /location 2 is already in use/],
      ['layout(location = 4, component = 2) out vec3 g;', /does not fit from component 2/],
      ['layout(location = 5) out float h; layout(location = 5, component = 1) out int i;', /one type of component/],
      ['out C { layout(location = 6) vec4 j; vec4 k; };', /'k' needs a location/],
      ['layout(location = 8, xfb_offset = 2) out float l;', /multiple of 4/],
      ['layout(location = 9, xfb_offset = 16) out vec2 m; layout(location = 10, xfb_offset = 20) out float n;', /overlaps/],
      ['layout(location = 11) out vec4 p = vec4(1);', /cannot have an initialiser/],
      ['invariant gl_VertexIndex;', /only an output/],
      ['out gl_PerVertex { vec3 gl_Position; };', /must keep its type 'vec4'/],
      ['out gl_PerVertex { vec4 gl_Position; };', /only once/],
      ['layout(triangles) in;', /does not apply to the stage's input in a vertex shader/],
      ['highp bool q;', /cannot have a precision/],
      ['layout(constant_id = 1) main;', /unknown name/],
    ],
    frag: [
      ['layout(location = 0) in int a;', /must be 'flat'/],
      ['layout(location = 1) flat smooth in float b;', /only one interpolation/],
      ['layout(location = 0) out mat2 c;', /cannot be 'mat2'/],
      ['layout(location = 3, depth_less) out float d;', /only for gl_FragDepth/],
      ['out vec4 gl_FragCoord;', /must be redeclared as 'in'/],
      ['layout(binding = 0, rgba8i) uniform writeonly image2D e;', /does not apply to 'image2D'/],
      ['layout(binding = 1) uniform image2D f;', /GL_EXT_shader_image_load_formatted/],
      ['layout(binding = 2) uniform readonly sampler2D g;', /memory qualifiers do not apply/],
      ['layout(binding = 3) uniform subpassInput h;', /needs an index/],
      ['struct S { sampler2D s; }; layout(binding = 4) uniform S i;', /cannot be uniform/],
      ['layout(unheard_of) gl_MaxSamples;', /unknown layout qualifier/],
      ['void j(int k = 1) {}', /default value/],
    ],
    geom: [
      ['layout(location = 0) in vec4 a;', /must be an array/],
      ['layout(location = 1) in vec4 b[2];', /must have 3 elements/],
      ['layout(lines) in;', /the input primitive is already 'triangles'/],
      ['layout(location = 0, stream = 1) out B { layout(stream = 2) vec4 c; };', /stream of its block/],
      ['in gl_PerVertex { vec4 gl_Position; } corners[];', /must keep the name 'gl_in'/],
    ],
  };

  test.each(Object.keys(FAULTS))('.%s reports each on its line, and goes on', (ending) => {
    const errors = stageErrors(ending, FAULTS[ending].map(([line]) => line).join('\n'));
    const firstOnLine = FAULTS[ending].map((_, i) => errors.find(({ line }) => line === i + 1)?.message);
    expect(firstOnLine).toEqual(FAULTS[ending].map(([, message]) => expect.stringMatching(message)));
  });

  test.each([
    ['400', 'layout(binding = 0) uniform U { float a; };', /version 420/],
    ['330', 'layout(location = 0) out vec4 a;', /version 410/],
    ['410', 'layout(location = 0) out flat vec4 a;', /'flat' after 'out'/],
    ['420', 'float a[2][2];', /version 430/],
    ['310 es', 'layout(location = 0) out B { vec4 a; };', /GL_EXT_shader_io_blocks/],
    ['320 es', 'layout(binding = 0) uniform highp sampler1D a;', /not in GLSL ES/],
  ])('version %s does not have %s', (version, globals, message) => {
    expect(stageErrors('vert', globals, '', { version })[0].message).toMatch(message);
  });
});
