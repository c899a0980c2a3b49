import { describe, expect, test } from 'vitest';
import { bindingsIn, standIn, wordsInText, wordsOf } from '../support/command.js';
import { shader } from '../support/shaders.js';

const glslc = (files) => standIn('glslc', files);
const EMPTY = '#version 450\nvoid main() {}\n';
const withLine = (line) => EMPTY.replace('\n', `\n${line}\n`);
const SILENT = { status: 0, stdout: '', stderr: '' };

describe('outputs', () => {
  test('by default SPIR-V 1.0 goes to a.spv, silently', () => {
    const { run, listing } = glslc({ 'k.comp': EMPTY });
    expect(run('k.comp')).toMatchObject(SILENT);
    expect(listing('a.spv')).toContain('; Version: 1.0');
  });

  test('-c and -S name outputs in this folder, and keep only an ending that is a stage', () => {
    const { run, list, read } = glslc({ 'src/a.comp': EMPTY, 'src/b.glsl': EMPTY });
    expect(run('-c src/a.comp -fshader-stage=comp src/b.glsl')).toMatchObject(SILENT);
    expect(run('-S src/a.comp')).toMatchObject(SILENT);
    expect(list()).toEqual(['a.comp.spv', 'a.comp.spvasm', 'b.spv', 'src']);
    expect(run('a.comp.spvasm -S -o -').stdout).toContain('OpEntryPoint GLCompute %main "main"');
    expect(`${read('a.comp.spvasm')}`).toMatch(/^; SPIR-V\n/);
  });

  test('standard streams and -mfmt carry the same words', () => {
    const { run } = glslc();
    const [binary, c, num] = ['bin', 'c', 'num'].map((format) =>
      run(`-fshader-stage=compute - -o - -mfmt=${format}`, EMPTY),
    );
    expect(c.stdout).toMatch(/^\{0x07230203,(0x\w{8},){3}\n[^{}]*\w\}\n$/);
    expect(`{${num.stdout.trimEnd()}}\n`).toBe(c.stdout);
    expect(wordsInText(c.stdout)).toEqual(wordsOf(binary.bytes));
  });

  test.each([
    ['--target-env=vulkan1.2', '1.5'],
    ['--target-spv=spv1.4 --target-env=vulkan1.1', '1.4'],
  ])('%s gives SPIR-V %s', (flags, version) => {
    expect(glslc({ 'k.comp': EMPTY }).run(`${flags} -S k.comp -o -`).stdout).toContain(`; Version: ${version}`);
  });

  test('-O removes names unless there is -g', () => {
    const { run } = glslc({
      'k.comp': shader('o[0] = twice(2);', { globals: 'uint twice(uint x) { return 2 * x; }' }),
    });
    const [plain, optimised, debug] = ['-O -O0', '-Os', '-O -g'].map((flags) => run(`${flags} -S k.comp -o -`).stdout);
    expect(plain).toContain('OpFunctionCall');
    expect(optimised).not.toMatch(/OpFunctionCall|OpName/);
    expect(debug).toMatch(/uint twice.*OpName.*OpLine/s);
  });

  test('a failure leaves the module and the depfile as they were', () => {
    const { run, read, list } = glslc({ 'bad.comp': shader('x;'), 'k.comp': EMPTY, out: 'module', 'out.d': 'rule' });
    expect(run('bad.comp -o out -MD').status).toBe(1);
    expect(run('k.comp -o out -MD -MF gone/out.d')).toMatchObject({
      status: 1,
      stderr: "glslc: error: cannot open output file: 'gone/out.d': No such file or directory\n",
    });
    expect([`${read('out')}`, `${read('out.d')}`, list().length]).toEqual(['module', 'rule', 4]);
  });
});

describe('stages and versions', () => {
  test('the flag wins over the pragma, and the pragma over the ending', () => {
    const { run } = glslc({
      'k.vert': withLine('#include "stage"'),
      stage: '#if 1\n#pragma shader_stage(compute)\n#endif',
    });
    expect(run('-S k.vert -o -').stdout).toContain('OpEntryPoint GLCompute');
    expect(run('-S -fshader-stage=fragment k.vert -o -').stdout).toContain('OpEntryPoint Fragment');
  });

  test.each([
    ['#pragma shader_stage(comp)', /^k.glsl:2: error: .*invalid stage .* 'comp'/],
    ['int x;\n#pragma shader_stage(compute)', /^k.glsl:3: error: .*before any non-preprocessing code/],
    ['#pragma shader_stage(compute)\nint x;\n#pragma shader_stage(vertex)', /^k.glsl:4: error: .*conflicting stages/],
    [
      '#if 0\n#pragma shader_stage(compute)\n#endif',
      /^glslc: error: 'k.glsl': .glsl file encountered but no -fshader-stage/,
    ],
  ])('refuses %j', (line, message) => {
    expect(glslc({ 'k.glsl': withLine(line) }).run('k.glsl')).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(message),
    });
  });

  test('-std stands in for #version, and warns if it differs', () => {
    const { run, listing } = glslc({ 'bare.comp': 'void main() {}', 'k.comp': EMPTY });
    expect(run('-std=310es bare.comp')).toMatchObject(SILENT);
    expect(listing('a.spv')).toContain('OpSource ESSL 310');
    expect(run('-std=450core k.comp')).toMatchObject(SILENT);
    expect(run('-std=460 k.comp').stderr).toMatch(/^k.comp:1: warning: .*forced to be 460/);
  });
});

describe('messages', () => {
  test('each is a line, the other inputs are compiled, and a count ends them', () => {
    const { run, list } = glslc({ 'bad.comp': shader('x;'), 'odd.comp': withLine('#extension GL_odd : enable') });
    expect(run('-c bad.comp odd.comp')).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(
        /^bad.comp:5: error: 'x' : .*\nodd.comp:2: warning: '#extension' : extension not supported: GL_odd\n1 warning and 1 error generated.\n$/,
      ),
    });
    expect(list()).toContain('odd.comp.spv');
  });

  test('-w hides warnings, and -Werror fails on them', () => {
    const { run, list } = glslc({ 'k.comp': withLine('#extension GL_odd : enable') });
    expect(run('-Werror k.comp')).toMatchObject({ status: 1, stderr: expect.stringMatching(/:2: error: /) });
    expect(list()).toEqual(['k.comp']);
    expect(run('-w -Werror k.comp')).toMatchObject(SILENT);
  });

  test('none has a semicolon, which would break a CMake script that reads them', () => {
    const { stderr } = glslc({ 'k.comp': withLine('#extension GL_EXT_bfloat17 : require\nint x') }).run('k.comp');
    expect(stderr).toMatch(/extension not supported: GL_EXT_bfloat17, did you mean.*a semicolon/s);
    expect(stderr).not.toContain(';');
  });

  test.each([
    ['-c', 'no input files'],
    ['gone.comp', "cannot open input file: 'gone.comp': No such file or directory"],
    ['k.comp -foo', "unknown argument: '-foo'"],
    ['k.comp -o', "argument to '-o' is missing"],
    ['k.comp -o k.comp', 'would replace the input'],
    ['k.comp k.comp', 'linking multiple files'],
    ['-c k.comp k.comp -o x', 'cannot specify -o'],
    ['k.comp -MF x', 'either -M (-MM) or -MD'],
    ['k.comp -S -mfmt=c', '-mfmt=c'],
    ['k.comp -std=45', "invalid value '45' in '-std=45'"],
    ['k.comp --target-env=opengl', "'--target-env=opengl' is not supported"],
    ['-x hlsl k.comp', "'-x hlsl' is not supported"],
    ['k.comp -fhlsl-offsets', "'-fhlsl-offsets' is not supported"],
    ['-fubo-binding-base k.comp', 'invalid offset value k.comp'],
    ['@loop', "'loop' names itself"],
    ['@open', 'never closed'],
  ])('%s is a wrong call', (args, message) => {
    const { status, stderr } = glslc({ 'k.comp': EMPTY, loop: '@loop', open: '"k.comp' }).run(args);
    expect([status, stderr]).toEqual([1, expect.stringMatching(/^glslc: error: .*\n$/)]);
    expect(stderr).toContain(message);
  });
});

describe('includes and rules', () => {
  const FILES = {
    'my src/k.comp': withLine('#include "sub\\a$.h"\n#include <b#.h>\n#if 0\n#include "unread"\n#endif'),
    'my src/sub/a$.h': 'int a;',
    'my src/b#.h': '#error',
    'lib/b#.h': 'int b;',
  };
  const PREREQUISITES = 'my\\ src/k.comp my\\ src/sub/a$$.h lib/b\\#.h\n';

  test('-M prints a rule, escaped for Make, and compiles nothing', () => {
    const { run, list } = glslc(FILES);
    expect(run(['-M', '-I', 'lib', 'my src/k.comp']).stdout).toBe(`k.comp.spv: ${PREREQUISITES}`);
    expect(list()).toEqual(['lib', 'my src']);
  });

  test('-MD writes it beside the output, or as -MF and -MT say', () => {
    const { run, read } = glslc(FILES);
    expect(run(['-MD', '-Ilib', 'my src/k.comp', '-o', 'a b.spv'])).toMatchObject(SILENT);
    expect(`${read('a b.spv.d')}`).toBe(`a\\ b.spv: ${PREREQUISITES}`);
    run(['-MD', '-MF', 'rule', '-MT', '$(OUT) more', '-Ilib', 'my src/k.comp']);
    expect(`${read('rule')}`).toBe(`$(OUT) more: ${PREREQUISITES}`);
  });

  test('response files nest, and may have quotes and backslashes', () => {
    const { run } = glslc({
      'a b.comp': 'A B C',
      outer: '\ufeff-E\r\n@inner a\\ b.comp',
      inner: `"-DA=1 + 2" -DB='"x\\y"' -DC`,
    });
    expect(run('@outer').stdout).toBe('1 + 2 "x\\y"\n');
  });
});

describe('-E', () => {
  test('keeps lines and the directives that the compiler needs', () => {
    const source =
      '#version 450\n#define F(x) -x // no\n#extension GL_odd:enable\n\n  int a=-F(\n1) , b;\n#pragma keep(me)\n#line 40\nv . x';
    expect(glslc({ k: source }).run('-E k').stdout).toBe(
      '#version 450\n\n#extension GL_odd : enable\n\n  int a = - -\n1, b;\n#pragma keep(me)\n#line 40\nv.x\n',
    );
  });

  test('its output has its errors where the source has them', () => {
    const { run } = glslc({ 'k.comp': withLine('#include "a.h"\nint y = late;'), 'a.h': '\n\nint x = early;' });
    const { stdout } = run('-E k.comp');
    expect(stdout).toMatch(/^#version 450\n#extension GL_GOOGLE_include_directive : enable\n/);
    expect(run('-fshader-stage=comp -', stdout).stderr).toBe(run('k.comp').stderr);
  });
});

describe('resources', () => {
  const RESOURCES = `#version 450
    layout(binding = 1) uniform Given { int n; } given;
    uniform Unused { int n; } unused;
    uniform First { int n; } first;
    uniform Second { int n; } second;
    buffer Data { vec4 v; } data;
    uniform texture2D pictures[2];
    uniform sampler nearest;
    uniform sampler2D both;
    layout(rgba8) uniform readonly image2D image;
    vec4 look(texture2D picture, sampler how) { return textureLod(sampler2D(picture, how), vec2(0), 0); }
    vec4 look(sampler2D picture) { return texelFetch(picture, ivec2(0), 0); }
    void main() {
      data.v = look(pictures[given.n], nearest) + look(both) + imageLoad(image, ivec2(first.n, second.n));
      data.v = clamp(data.v, 0, 1) + texelFetch(sampler2D(pictures[0], nearest), ivec2(0), 0);
    }`;

  test('bases move given bindings too, and only what is used takes a number', () => {
    const { run, listing } = glslc({ 'k.comp': RESOURCES });
    const bases =
      '-fubo-binding-base 10 -fssbo-binding-base 20 -ftexture-binding-base comp 30 -fsampler-binding-base frag 40';
    expect(run(`-fauto-bind-uniforms ${bases} -fimage-binding-base 50 k.comp`)).toMatchObject(SILENT);
    // biome-ignore format: a table
    expect(bindingsIn(listing('a.spv'))).toEqual({ first: 10, given: 11, second: 12, data: 20, pictures: 30, nearest: 0, both: 1, image: 50, unused: 0 });
  });

  test('-fauto-map-locations gives no bindings', () => {
    expect(glslc({ 'k.comp': RESOURCES }).run('-fauto-map-locations k.comp').stderr).toMatch(
      /^k.comp:3: error: .*binding/,
    );
  });

  test.each(['-O0', '-O'])('-fauto-combined-image-sampler leaves no sampler, with %s', (level) => {
    const { run, listing } = glslc({ 'k.comp': RESOURCES });
    expect(
      run(`-fauto-bind-uniforms -fauto-combined-image-sampler --target-env=vulkan1.2 ${level} k.comp`),
    ).toMatchObject(SILENT);
    expect(listing('a.spv', 'vulkan1.2')).not.toMatch(/OpTypeSampler|OpSampledImage/);
  });

  test('-fnan-clamp', () => {
    expect(glslc({ 'k.comp': RESOURCES }).run('-fauto-bind-uniforms -fnan-clamp -S k.comp -o -').stdout).toContain(
      'NClamp',
    );
  });
});

test('--version and --help say what this is', () => {
  expect(glslc().run('--version').stdout).toMatch(/^shaderc v.*spvkit \d/);
  expect(glslc().run('--help').stdout).toContain('-fshader-stage=<stage>');
});
