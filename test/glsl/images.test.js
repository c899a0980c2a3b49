import { describe, expect, test } from 'vitest';
import { Meaning } from '../../src/compiler/glsl/check/records.ts';
import { isComputed } from '../../src/compiler/glsl/check/signatures.ts';
import { typeName } from '../../src/compiler/glsl/check/type-names.ts';
import { sharedRegistry } from '../../src/compiler/glsl/families.ts';
import { isImage, isStorageImage, shapeOf } from '../../src/compiler/semantics/handles.ts';
import { F16, F32, I32, Trait, U64 } from '../../src/compiler/semantics/types.ts';
import { optimize, validate } from '../../src/index.ts';
import { Dim, ImageFormat, ImageOperands } from '../../src/spirv/generated/enums.ts';
import { ARITHMETIC, build, messages } from '../support/shaders.js';

const FRAGMENT = { stage: 'fragment', autoMap: true };
const source = (globals, body, extensions = '', version = 460) =>
  `#version ${version}\n${extensions.replace(/\S+ ?/g, (name) => `#extension GL_${name.trim()} : require\n`)}${globals}\nvoid main() {\n${body}\n}\n`;

describe('every overload', () => {
  const { names } = sharedRegistry();
  const extensions =
    `${ARITHMETIC} AMD_gpu_shader_half_float_fetch EXT_shader_image_int64 EXT_samplerless_texture_functions
    EXT_texture_shadow_lod ARB_sparse_texture2 ARB_sparse_texture_clamp AMD_texture_gather_bias_lod AMD_shader_fragment_mask
    AMD_shader_image_load_store_lod KHR_memory_scope_semantics EXT_shader_atomic_float2 NV_shader_texture_footprint
    QCOM_image_processing QCOM_image_processing2 QCOM_image_processing3`.replace(/\s+/g, ' ');
  const formats = new Map([
    [F32, 'r32f'],
    [F16, 'r32f'],
    [I32, 'r32i'],
    [U64, 'r64ui'],
  ]);
  const images = [...names.values()]
    .filter(({ meaning, type }) => meaning === Meaning.Type && isImage(type))
    .map(({ type }) => type)
    .filter(
      (type) => formats.has(shapeOf(type).channel) && ![Dim.Rect, Dim.TileImageDataEXT].includes(shapeOf(type).dim),
    );

  function declaration(type, name) {
    const { dim, channel } = shapeOf(type);
    const layout =
      dim === Dim.SubpassData ? 'input_attachment_index = 0' : isStorageImage(type) && formats.get(channel);
    return `${layout ? `layout(${layout}) ` : ''}uniform ${typeName(type)} ${name};`;
  }

  function callOf(name, { parameters }, globals) {
    const locals = [];
    const args = parameters.map(({ role, type, passing }, i) => {
      if (role === 'offsets') return 'ivec2[](ivec2(0), ivec2(1), ivec2(2), ivec2(3))';
      if (role === 'order') return parameters[i - 1].role === 'order' ? '0' : 'gl_ScopeDevice';
      if (role === 'offset' || passing === 'const') return `${typeName(type)}(1)`;
      const variable = `${role}_${typeName(type)}`;
      if (type.traits & Trait.Opaque) globals.add(declaration(type, variable));
      else locals.push(`${typeName(type)} ${variable}${i};`);
      return type.traits & Trait.Opaque ? variable : variable + i;
    });
    return `{ ${locals.join(' ')} ${name}(${args.join(', ')}); }`;
  }

  const functions = [...names]
    .map(([name, { builtins = [] }]) => [
      name,
      builtins.filter(isComputed).flatMap((builtin) => images.flatMap((image) => builtin.overloadsFor(image))),
    ])
    .filter(([, overloads]) => overloads.length > 0);

  test.each(functions)('of %s gives a valid module', (name, overloads) => {
    const globals = new Set();
    const calls = overloads
      .filter(
        ({ parameters }) =>
          !name.includes('Atomic') || parameters.every(({ type }) => type.scalar !== F16 || isImage(type)),
      )
      .map((overload) => callOf(name, overload, globals));
    const module = build(source([...globals].join('\n'), calls.join('\n'), extensions), FRAGMENT);
    expect(module.all('Variable').length).toBeGreaterThanOrEqual(globals.size);
  });
});

describe('sampling', () => {
  const masks = (module, opcode, at) => module.all(opcode).map(({ operands }) => operands[at] ?? 0);

  test('without derivatives, the level is the first', () => {
    const shader = source('uniform sampler2D s;', 'texture(s, vec2(0));');
    expect(build(shader, FRAGMENT).all('ImageSampleImplicitLod')).toHaveLength(1);
    expect(masks(build(shader, { ...FRAGMENT, stage: 'vertex' }), 'ImageSampleExplicitLod', 2)).toEqual([
      ImageOperands.Lod,
    ]);
  });

  test('a projection moves its divisor after the coordinates', () => {
    const module = build(source('uniform sampler1DShadow s; in vec4 p;', 'textureProj(s, p);'), FRAGMENT);
    expect(module.all('VectorShuffle')[0].operands.slice(2)).toEqual([0, 3]);
    expect(module.all('CompositeExtract')[0].operands[1]).toBe(2);
  });

  test('a cube array shadow sampler keeps its bias', () => {
    const shader = source(
      'uniform samplerCubeArrayShadow s;',
      'texture(s, vec4(0), 0.5, 1.0);',
      'EXT_texture_shadow_lod',
    );
    expect(masks(build(shader, FRAGMENT), 'ImageSampleDrefImplicitLod', 3)).toEqual([ImageOperands.Bias]);
  });

  test('a half-precision sampler takes either kind of coordinate', () => {
    const body = 'float16_t x = texture(s, f16vec2(0), 0.5, 1.0hf) + texture(s, vec3(0));';
    const shader = source(
      'uniform f16sampler2DShadow s;',
      body,
      'AMD_gpu_shader_half_float AMD_gpu_shader_half_float_fetch',
    );
    expect(build(shader, FRAGMENT).all('ImageSampleDrefImplicitLod')).toHaveLength(2);
  });

  test('a sampler is combined in the block that uses it, also after optimising', () => {
    const module = build(
      source(
        'uniform texture2D t[]; uniform sampler s; flat in int i; out vec4 c; vec2 f() { if (i > 1) return vec2(1); return vec2(c); }',
        'c = texture(nonuniformEXT(sampler2D(t[i], s)), i > 0 ? f() : vec2(0));',
        'EXT_nonuniform_qualifier',
      ),
      FRAGMENT,
    );
    const [{ result }] = module.all('SampledImage');
    expect(module.all('Decorate').some(({ operands }) => operands[0] === result)).toBe(true);
    expect(validate(optimize(module.words))).toEqual([]);
  });

  test('block matching marks what it reads, in an array too', () => {
    const globals = 'uniform sampler2D a, b[2];';
    const call = 'textureBlockMatchSADQCOM(a, uvec2(0), b[1], uvec2(0), uvec2(4));';
    const module = build(source(globals, call + call, 'QCOM_image_processing'), FRAGMENT);
    expect(module.decorations('BlockMatchTextureQCOM')).toHaveLength(3);
  });
});

describe('storage images', () => {
  test('a function is copied for each format, through other functions and prototypes', () => {
    const module = build(
      source(
        `layout(r32f) uniform image2D a; layout(rgba8) uniform image2D b[2]; out vec4 c;
        vec4 inner(image2D from);
        vec4 outer(image2D from) { vec4 sum = vec4(0); for (int i = 0; i < 2; i++) sum += inner(from); return sum; }
        vec4 second(image2D all[2]) { return inner(all[1]); }
        vec4 inner(image2D from) { return imageLoad(from, ivec2(0)); }`,
        'c = outer(a) + outer(b[0]) + outer(a) + second(b);',
      ),
      FRAGMENT,
    );
    expect(module.all('Function')).toHaveLength(6);
    expect(
      module
        .all('TypeImage')
        .map(({ operands }) => operands[6])
        .sort(),
    ).toEqual([ImageFormat.R32f, ImageFormat.Rgba8]);
    expect(module.capabilities).toEqual(['Shader']);
  });

  test('only an image without a format asks the device to do without', () => {
    const shader = source('writeonly uniform image2D a;', 'imageStore(a, ivec2(0), vec4(0));');
    expect(build(shader, FRAGMENT).capabilities).toEqual(['Shader', 'StorageImageWriteWithoutFormat']);
  });

  test('the Vulkan memory model puts coherence on each access', () => {
    const globals = '#pragma use_vulkan_memory_model\nlayout(r32f) coherent uniform image2D a;';
    const module = build(source(globals, 'imageStore(a, ivec2(0), imageLoad(a, ivec2(1)));'), FRAGMENT);
    const { MakeTexelAvailable, MakeTexelVisible, NonPrivateTexel } = ImageOperands;
    expect(module.all('ImageRead')[0].operands[2]).toBe(MakeTexelVisible | NonPrivateTexel);
    expect(module.all('ImageWrite')[0].operands[3]).toBe(MakeTexelAvailable | NonPrivateTexel);
  });

  test('an atomic on a non-uniform image has a non-uniform pointer', () => {
    const globals = 'layout(r32ui) uniform uimage2D a[]; flat in int i;';
    const module = build(
      source(globals, 'imageAtomicAdd(nonuniformEXT(a[i]), ivec2(0), 1u);', 'EXT_nonuniform_qualifier'),
      FRAGMENT,
    );
    const [{ result }] = module.all('ImageTexelPointer');
    expect(module.all('Decorate').some(({ operands }) => operands[0] === result)).toBe(true);
    expect(module.capabilities).toContain('StorageImageArrayNonUniformIndexing');
  });
});

const GLOBALS = `uniform sampler2D s; uniform sampler2DRect rect; uniform texture2D t; uniform sampler alone; uniform samplerCubeShadow cube;
layout(rgba8) readonly coherent uniform image2D source; layout(r32f) writeonly uniform image2D sink; layout(rgba8ui) uniform uimage2D bytes;
int i; void takesSampler(sampler2D x) {} void takesImage(readonly image2D x) {}`;

// biome-ignore format: a table
test.each([
  ['texture(t, vec2(0));', "no overload fits the call 'texture(texture2D, vec2)'"],
  ['texture(s, vec3(0));', "no overload fits the call 'texture(sampler2D, vec3)'"],
  ['texture(s, vec2(0), 1.0);', 'a bias needs derivatives', 'vertex'],
  ['textureQueryLod(s, vec2(0));', 'needs derivatives', 'compute'],
  ['texture(rect, vec2(0));', 'no rectangle images'],
  ['textureLod(cube, vec4(0), 0.0);', 'GL_EXT_texture_shadow_lod'],
  ['textureOffset(s, vec2(0), ivec2(i));', 'GL_EXT_texture_offset_non_const'],
  ['textureOffset(s, vec2(0), ivec2(8, 0));', 'from -8 to 7'],
  ['textureGather(s, vec2(0), 4);', 'must be 0, 1, 2 or 3'],
  ['textureGather(s, vec2(0), i);', 'must be a constant'],
  ['textureGatherOffsets(s, vec2(0), ivec2[](ivec2(0)));', "must be 'ivec2[4]'"],
  ['textureSize(t, 0);', 'GL_EXT_samplerless_texture_functions'],
  ['sampler2D(t);', "is made from a 'texture2D' and a 'sampler'"],
  ['sampler3D(t, alone);', "must be 'texture3D'"],
  ['sampler2D(t, s);', "must be 'sampler' or 'samplerShadow'"],
  ['takesSampler(sampler2D(t, alone));', 'can only be given to a built-in function'],
  ['takesImage(source);', 'the parameter must be coherent'],
  ['imageStore(source, ivec2(0), vec4(0));', 'is readonly'],
  ['imageLoad(sink, ivec2(0));', 'is writeonly'],
  ['imageAtomicAdd(bytes, ivec2(0), 1u);', "the format 'r32ui'"],
])('%s is refused', (body, message, stage = 'fragment') => {
  expect(messages(source(GLOBALS, body), { ...FRAGMENT, stage })).toEqual([expect.stringContaining(message)]);
});

// biome-ignore format: a table
test.each([
  ['330', 'textureGather(s, vec2(0));', 'version 400 or the extension GL_ARB_texture_gather'],
  ['420', 'textureQueryLevels(s);', 'version 430'],
  ['320 es', 'textureQueryLevels(s);', 'is not in GLSL ES'],
  ['310 es', 'fma(1.0, 2.0, 3.0);', 'version 320 es'],
  ['330', 'bitCount(1);', 'version 400'],
  ['150', 'floatBitsToInt(1.0);', 'version 330'],
  ['440', 'mix(1, 2, true) << 1;', "'<<' cannot be applied to 'float' and 'int'"],
  ['330', 'float x; x.xx;', 'version 420'],
  ['310 es', 'int x; x.xx;', 'is not in GLSL ES'],
  ['330', 'vec2(0).length();', 'version 420'],
  ['330', 'uint u = 1;', "must be 'uint', not 'int'"],
])('version %s has no %s', (version, body, message) => {
  const shader = source('uniform highp sampler2D s;', body, '', version);
  expect(messages(shader, FRAGMENT)).toEqual([expect.stringContaining(message)]);
});
