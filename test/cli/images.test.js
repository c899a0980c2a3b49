import { readFileSync } from 'node:fs';
import { deflateSync } from 'node:zlib';
import { PNG } from 'pngjs';
import crc from 'pngjs/lib/crc.js';
import { describe, expect, test } from 'vitest';
import { compile, reflect, run, sweep } from '../../src/index.ts';
import { Buffers } from '../../src/job/buffers/buffers.ts';
import { numbersOf } from '../../src/job/buffers/values.ts';
import { readContents } from '../../src/tools/cli/run/files.ts';
import { readPng } from '../../src/tools/cli/run/formats/png.ts';
import { readImageFile } from '../../src/tools/cli/run/image-files.ts';
import { fileFor } from '../../src/tools/cli/run/results.ts';
import { npy, workspace } from '../support/command.js';
import { moduleOf } from '../support/kernels.js';

function chunk(name, data) {
  const [body, ends] = [Buffer.concat([Buffer.from(name), Buffer.from(data)]), Buffer.alloc(8)];
  ends.writeUInt32BE(data.length);
  ends.writeInt32BE(crc.crc32(body), 4);
  return Buffer.concat([ends.subarray(0, 4), body, ends.subarray(4)]);
}

/** `rows` are the bytes of each scan line, of each pass if it is interlaced. */
function png({ width, height, depth = 8, colour, interlace = 0, rows, chunks = {} }) {
  return Buffer.concat([
    Buffer.from('\x89PNG\r\n\x1a\n', 'latin1'),
    chunk('IHDR', [0, 0, 0, width, 0, 0, 0, height, depth, colour, 0, 0, interlace]),
    ...Object.entries(chunks).map(([name, data]) => chunk(name, data)),
    chunk('IDAT', deflateSync(Buffer.from(rows.flatMap((row) => [0, ...row])))),
    chunk('IEND', []),
  ]);
}

const grey = (...values) => values.flatMap((value) => [value, value, value, 255]);
const PHOTO = png({ width: 2, height: 1, colour: 2, rows: [[255, 0, 51, 0, 102, 255]] });
const DEEP = png({ width: 1, height: 1, depth: 16, colour: 4, rows: [[1, 2, 255, 254]] });

// biome-ignore format: a table
test.each([
  ['no alpha', PHOTO, [255, 0, 51, 255, 0, 102, 255, 255]],
  ['two bits of grey', png({ width: 2, height: 1, depth: 2, colour: 0, rows: [[0b01110000]] }), grey(85, 255)],
  ['sixteen bits', DEEP, [258, 258, 258, 65534]],
  ['a palette', png({ width: 1, height: 1, colour: 3, rows: [[1]], chunks: { PLTE: [0, 0, 0, 7, 8, 9], tRNS: [0, 5] } }),
    [7, 8, 9, 5]],
  ['interlacing', png({ width: 2, height: 2, colour: 0, interlace: 1, rows: [[1], [2], [3, 4]] }), grey(1, 2, 3, 4)],
  ['bytes after its end', Buffer.concat([DEEP, Buffer.from('more')]), [258, 258, 258, 65534]],
])('a PNG with %s is read', (_, file, wanted) => expect([...readPng(file, 'x.png').values]).toEqual(wanted));

describe('a source', () => {
  const FILES = {
    'photo.png': PHOTO,
    'deep.png': DEEP,
    'cut.png': PHOTO.subarray(0, 50),
    'short.png': png({ width: 1, height: 2, colour: 0, rows: [[1]] }),
    'damaged.png': PHOTO.map((byte, i) => (i === 45 ? ~byte : byte)),
    'plane.npy': npy('<f8', '2, 2', Float64Array.of(1, 2, 3, 6)),
    'rgb.npy': npy('|u1', '1, 1, 3', Uint8Array.of(255, 0, 51)),
    'table.csv': '1,2\n3,4000000000',
    'texels.bin': Uint8Array.of(1, 2, 3, 4),
  };

  function load(type, source) {
    const { folder } = workspace(FILES);
    const spirv = moduleOf(`#version 460
      #extension GL_EXT_samplerless_texture_functions : require
      layout(binding = 0) ${type.replace(/\w+$/, 'uniform $&')} t;
      shared int width;
      void main() { width = ${type.includes('image') ? 'imageSize(t)' : 'textureSize(t, 0)'}.x; }`);
    const readImage = (path, target) => readImageFile(`${folder}/${path}`, target);
    const buffers = new Buffers(reflect(spirv), { seed: 1, readFile: readContents, readImage });
    buffers.bind(['t', source]);
    return buffers.find('t');
  }

  // biome-ignore format: a table
  test.each([
    ['sampler2D', 'photo.png', 'rgba8unorm', [1, 2, 4], [1, 0, 0.2, 1, 0, 0.4, 1, 1]],
    ['sampler2D', 'photo.png:r32float', 'r32float', [1, 2], [1, 0]],
    ['sampler2D', 'photo.png:rgba8unorm-srgb', 'rgba8unorm-srgb', [1, 2, 4], [1, 0, 0.0331, 1, 0, 0.1329, 1, 1]],
    ['sampler2D', 'deep.png', 'rgba16unorm', [1, 1, 4], [0.0039, 0.0039, 0.0039, 1]],
    ['usampler2D', 'photo.png', 'rgba8uint', [1, 2, 4], [255, 0, 51, 255, 0, 102, 255, 255]],
    ['sampler2DShadow', 'photo.png', 'depth32float', [1, 2], [1, 0]],
    ['sampler3D', 'plane.npy', 'r32float', [1, 2, 2], [1, 2, 3, 6]],
    ['sampler2D', 'plane.npy:levels=all:baseLevel=1', 'r32float', [1, 1], [3]],
    ['sampler2D', 'rgb.npy', 'rgba8unorm', [1, 1, 4], [1, 0, 0.2, 1]],
    ['usampler2D', 'table.csv', 'r32uint', [2, 2], [1, 2, 3, 4e9]],
    ['usampler2D', 'texels.bin:2x1:rg8uint', 'rg8uint', [2, 1, 2], [1, 2, 3, 4]],
    ['isampler2D', '1,-2,3,4:1x2', 'rg32sint', [1, 2, 2], [1, -2, 3, 4]],
    ['layout(rg16f) imageBuffer', '1,2,3,4', 'rg16float', [2, 2], [1, 2, 3, 4]],
    ['layout(r32ui) uimageCube', 'range:1x1', 'r32uint', [6, 1, 1], [0, 1, 2, 3, 4, 5]],
    ['sampler1DArray', 'range:2x2:r8unorm:baseLayer=1:layerCount=1', 'r8unorm', [1, 2], [0.6667, 1]],
  ])('for a %s, %s is %s', (type, source, format, shape, values) => {
    const { image, contents } = load(type, source);
    expect([image.view.format.name, contents.shape]).toEqual([format, shape]);
    expect([...numbersOf(contents)].map((value) => Number(value.toFixed(4)))).toEqual(values);
  });

  test('has the settings of its sampler', () => {
    const { image } = load('sampler2D', 'photo.png:nearest:clamp-to-border:borderColor=1,0,0,1:lodBias=-1');
    const sampler = { filter: 'nearest', addressMode: 'clamp-to-border', borderColor: [1, 0, 0, 1], lodBias: -1 };
    expect(image.resource.sampler).toEqual(sampler);
  });

  test.each([
    ['photo.png', PHOTO],
    ['deep.png', DEEP],
    ['photo.png:rgba16float', PHOTO],
    ['photo.png:bgra8unorm-srgb', PHOTO],
  ])('%s is written as it was read', (source, file) => {
    expect(readPng(fileFor('out.png', load('sampler2D', source)), 'out.png')).toEqual(readPng(file, source));
  });

  test.each([
    ['sampler2D', 'zeros', 'needs a size, which is HEIGHTxWIDTH, as in zeros:64x64'],
    ['sampler2D', 'zeros:2x2x2', 'has the size 2x2x2, but the kernel declares one of HEIGHTxWIDTH'],
    ['sampler2D', 'zeros:0x2', 'the size must be positive'],
    ['sampler2D', 'zeros:99999x99999', 'but an image can have'],
    ['sampler2D', 'zeros:2x2:rgba8', "did you mean 'rgba8unorm'?"],
    ['sampler2D', 'zeros:2x2:level=2', "did you mean 'levels'?"],
    ['sampler2D', 'zeros:2x2:levels=3', 'has at most 2 levels'],
    ['sampler2D', 'zeros:2x2:filter=cubic', "'filter' must be"],
    ['sampler2D', '1,2,3', 'needs a size after its values'],
    ['sampler2D', '1,2,3:1x2', 'no multiple of its 2 texels'],
    ['sampler2D', 'rgb.npy:rg8unorm', 'has 3 values for each texel, but rg8unorm has 2 channels'],
    ['sampler2D', 'texels.bin:1x1', 'needs a format'],
    ['sampler2D', 'cut.png', 'is cut short'],
    ['sampler2D', 'damaged.png', 'is a damaged PNG file'],
    ['sampler2D', 'short.png', 'is a damaged PNG file'],
    ['sampler2D', 'photo.jpg', 'use .png'],
    ['usampler2D', '256:1x1:r8uint', 'value 0 is 256, which r8uint cannot hold'],
    ['texture2D', 'photo.png:nearest', 'has no sampler of its own'],
    ['layout(r32f) image2D', 'photo.png:r16float', 'but the kernel declares r32float'],
  ])('for a %s, %s is refused', (type, source, message) => expect(() => load(type, source)).toThrow(message));
});

describe('the command', () => {
  const INVERT = `#version 460
    layout(local_size_x = 1) in;
    layout(binding = 0) writeonly uniform image2D dst;
    layout(binding = 1) uniform sampler2D src;
    void main() {
      ivec2 at = ivec2(gl_GlobalInvocationID);
      imageStore(dst, at, vec4(1 - texelFetch(src, at, 0).rgb, 1));
    }`;
  const start = () => {
    const space = workspace({ 'k.comp': INVERT, 'my photo.png': PHOTO, 'out.png': 'precious' });
    return { ...space, run: (...args) => space.run(['run', 'k.comp', '-b', 'src=my photo.png', ...args]) };
  };

  test('gives a result the size and the format of its input, and enough workgroups', () => {
    const { run, read } = start();
    expect(run('-o', 'out.png', '-o', 'out.json', '--sweep')).toMatchObject({ status: 0, stderr: '' });
    expect([...PNG.sync.read(read('out.png')).data]).toEqual([0, 255, 204, 255, 255, 153, 0, 255]);
    expect(JSON.parse(read('out.json'))[0][1][0]).toBe(1);
    const { status, stdout } = run('-b', 'dst=zeros:rgba16float', '--expect', 'out.png', '--print', 'dst');
    expect(status).toBe(0);
    expect(stdout).toMatch(/^dst: 1x2x4 of f32\n +0 \| +0 +1 +0\.79\d+ +1\n/);
  });

  test('traces the invocation that wrote a texel', () => {
    expect(start().run('--trace', 'dst[0,1,2]').stdout).toMatch(/at = [[(]1, 0[\])]/);
    expect(start().run('--trace', 'dst[0,1]').stdout).toMatch(/at = [[(]1, 0[\])]/);
  });

  test('calls a result that was left out by its name', () => {
    expect(start().run('--expect', 'ones').stderr).toContain("add --trace 'dst[0]'");
    expect(start().run('--trace', 'dst[5,0]').stderr).toContain("no element [5, 0] to trace: 'dst' goes from");
  });

  test('asks for the input, and not for the result that would follow from it', () => {
    expect(workspace({ 'k.comp': INVERT }).run(['run', 'k.comp']).stderr).toContain("0.1 ('src') is missing");
  });

  test('loses nothing when it fails', () => {
    const { run, read } = start();
    const { status, stderr } = run('--expect', 'ones', '-o', 'out.png');
    expect([status, `${read('out.png')}`]).toEqual([1, 'precious']);
    expect(stderr).toContain('[0, 0, 2] is 0.8, not 1');
    expect(run('-o', 'my photo.png').status).not.toBe(0);
    expect(read('my photo.png')).toEqual(PHOTO);
  });
});

test('a sweep names the texel that differs, and the line that wrote it', async () => {
  const spirv = moduleOf(`#version 460
    #extension GL_KHR_shader_subgroup_basic : require
    layout(binding = 0, rg8ui) uniform uimage2D t;
    void main() { imageStore(t, ivec2(1, 0), uvec4(7, gl_SubgroupSize, 0, 0)); }`);
  const { findings } = await sweep(spirv, {
    groups: [1, 1, 1],
    bindings: { t: { data: new Uint8Array(4), size: [2, 1] } },
  });
  expect(findings[0].notes[0].message).toBe('[0, 1, 1] is 4, not 32');
  expect(findings[0].notes[1].message).toMatch(/^it was (last )?written/);
});

test('the example darkens only the pixels beside an edge', async () => {
  const { spirv } = compile(readFileSync('examples/edges.wgsl', 'utf8'), { language: 'wgsl' });
  const photo = { data: Uint8Array.from(grey(255, 255, 204, 204)), format: 'rgba8unorm', size: [4, 1] };
  const inked = { data: new Uint8Array(16), size: [4, 1] };
  await run(spirv, { groups: [1, 1, 1], bindings: { photo, inked } });
  expect([...inked.data]).toEqual(grey(255, 102, 82, 204));
});
