// Rules of WGSL. Each row is a shader that keeps a rule, the edit that breaks it, and what the error must say.
import { describe, expect, test } from 'vitest';
import { buildWgsl, refuseWgsl } from '../support/wgsl.js';

/** In a row, `«right¦wrong»` is the edit. */
function rules(topic, wrap, rows) {
  describe(topic, () => {
    test.each(rows)('%s', (text, message) => {
      const [right, wrong] = ['$1', '$2'].map((side) => wrap(text.replace(/«(.*?)¦(.*?)»/, side)));
      buildWgsl(right);
      expect(refuseWgsl(wrong)[0]).toMatchObject({ line: 2, message: expect.stringContaining(message) });
    });
  });
}

const GLOBALS = `struct S { a: u32 } @group(0) @binding(0) var<storage> r: S; var<workgroup> n: atomic<u32>; fn g(x: u32) {}`;
const inFunction = (text) => `${GLOBALS} @compute @workgroup_size(1) fn main() {\n${text}\n}`;
const inModule = (text) => `@compute @workgroup_size(1) fn other() {}\n${text}`;

// biome-ignore format: a table
rules('syntax', inFunction, [
  ['let x = «1¦01»;', 'a whole number cannot start with 0'],
  ['let x = «4294967295u¦4294967296u»;', "'u32' cannot hold 4294967296u"],
  ['let x = «1e38f¦1e39f»;', "'f32' cannot hold 1e39f"],
  ['let «_x¦__x» = 1;', 'a name cannot start with two underscores'],
  ['let «kind¦enum» = 1;', "'enum' is reserved, so it cannot be a name"],
  ['let x = «(1 < 2) == true¦1 < 2 == true»;', "'<' and '==' cannot be mixed without parentheses"],
  ['let x = «(true && true)¦true && true» || false;', "'&&' and '||' cannot be mixed without parentheses"],
  ['if true «{ g(1); }¦g(1);»', "expected '{' to start a block, not 'g'"],
  ['var x = 1; «x++¦++x»;', "expected a statement, not '++'"],
  ['// «0¦\0»', 'WGSL has no use for the character U+0000'],
  ['«/* /* */ */¦/* /* */»', 'this comment has no end'],
]);

// biome-ignore format: a table
rules('types', inFunction, [
  ['let x: «f32¦i32» = 1.5;', "the value of 'x' must have type 'i32', not 'abstract-float'"],
  ['let x = vec3f(vec2f(), «1¦1, 2»);', "'vec3<f32>' cannot be made from (vec2<f32>, abstract-int, abstract-int)"],
  ['let x = array<u32, 2>(1«, 2¦»);', "'array<u32, 2>' is made from 2 values, not 1"],
  ['let x = S(«1u¦1i»);', "the member 'a' must have type 'u32', not 'i32'"],
  ['let x = vec2f().«xy¦xz»;', "'vec2<f32>' has no components 'xz'"],
  ['let x = vec4f().«xy¦xg»;', "'vec4<f32>' has no components 'xg'"],
  ['let x = r.«a¦b»;', "'S' has no member 'b'"],
  ['let x = mat2x3f() * «vec2f¦vec3f»();', "'*' does not take 'mat2x3<f32>' and 'vec3<f32>'"],
  ['let x = -«1i¦1u»;', "'-' does not take 'u32'"],
  ['let x = 1i << «1u¦1i»;', "'<<' does not take 'i32' and 'i32'"],
  ['let x = bitcast<«u32¦vec2u»>(1f);', "'f32' cannot be cast to 'vec2<u32>'"],
  ['if «true¦1» { }', "a condition must have type 'bool', not 'abstract-int'"],
  ['g(«1¦1, 2»);', "'g' takes 1 argument, not 2"],
  ['var x: array<u32, «1¦0»>;', 'the length of an array must be at least 1'],
  ['var x: «u32¦atomic<u32>»;', "the address space 'function' cannot hold 'atomic<u32>'"],
  ['let x = «atomicLoad(&n)¦n + 1»;', "a value of type 'atomic<u32>' cannot be read as a whole"],
]);

// biome-ignore format: a table
rules('statements', inFunction, [
  ['«_¦r.a» = 1;', "'r' is read-only"],
  ['let x = 1; let «y¦x» = 2;', "'x' is already declared"],
  ['let y = 1; «let¦const» x = y;', "the value of 'x' must be a const-expression"],
  ['var x = «1¦1.0»; x++;', "'++' needs an integer, not 'f32'"],
  ['«loop { break; }¦break;»', "'break' must be in a switch or the body of a loop"],
  ['loop { if true { break; } continuing { «g(1);¦return;» } }', "a continuing block cannot 'return'"],
  ['loop { if true { continue; } let x = 1u; continuing { break if «true¦x > 0»; } }', "this skips the declaration of 'x', which the continuing block uses"],
  ['switch 1 { case 1, «2¦1»: { } default: { } }', 'this switch already has the case 1'],
  ['switch «1¦1.0» { default: { } }', "a switch is on integers, not 'abstract-float'"],
  ['return«¦ 1»;', 'this function returns no value'],
  ['let x = sqrt(«1.0¦-1.0»);', "the result of this is not a finite 'abstract-float'"],
  ['let x = clamp(r.a, «1, 2¦2, 1»);', 'the lower bound is above the upper'],
  ['let x = extractBits(r.a, 30, «2¦3»);', 'the offset and the count add up to more than 32'],
  ['let x = r.a / «1¦0»;', 'this divides by zero'],
]);

// biome-ignore format: a table
rules('declarations', inModule, [
  ['struct S { a: u32, «b¦a»: u32 }', "'a' is already declared"],
  ['struct S { @align(«16¦12») a: u32 }', 'an alignment must be a power of two'],
  ['struct S { @size(«8¦4») a: vec2f }', "the argument of '@size' must be at least 8"],
  ['var«<private>¦» x: u32;', "a variable outside a function needs an address space, as in 'var<private>'"],
  ['var<«private¦workgroup»> x = 1;', "a variable in 'workgroup' cannot have an initialiser"],
  ['@group(0) @binding(0) var<storage, «read¦write»> x: u32;', "storage cannot be write-only: use 'read_write'"],
  ['@group(0) @binding(0) var<«storage¦uniform»> x: array<u32>;', "the address space 'uniform' cannot hold 'array<u32>'"],
  ['@group(0) @binding(0) var<storage, «read_write¦read»> x: atomic<u32>;', "the address space 'storage' cannot hold 'atomic<u32>'"],
  ['@group(0) @binding(0) var t: texture_2d<«f32¦bool»>;', "the type of a texel must be f32, i32 or u32, not 'bool'"],
  ['override x: «u32¦vec2u»;', "an override must be a number or a 'bool', not 'vec2<u32>'"],
  ['@id(1) override x = 1; @id(«2¦1») override y = 1;', "'x' already has the id 1"],
  ['fn f() -> «u32¦ptr<function, u32>» { return 1; }', "a function cannot return 'ptr<function, u32, read_write>'"],
  ['@must_use fn f() «-> u32 { return 1; }¦{ }»', "'@must_use' is for a function that returns a value"],
  ['fn f() { «¦other();» }', "'other' is an entry point, so it cannot be called"],
]);

// biome-ignore format: a table
rules('entry points', inModule, [
  ['@compute «@workgroup_size(1)¦» fn main() {}', "a compute shader needs '@workgroup_size'"],
  ['@compute @workgroup_size(«1¦0») fn main() {}', 'the size of a workgroup must be at least 1'],
  ['@compute @workgroup_size(1u, «1u¦1i») fn main() {}', 'the sizes of a workgroup must have one type'],
  ['@compute @workgroup_size(1) fn main(@builtin(workgroup_id) id: «vec3u¦u32») {}', "'workgroup_id' must have type 'vec3<u32>'"],
  ['@compute @workgroup_size(1) fn main(@builtin(«local_invocation_index¦vertex_index») id: u32) {}', "'@builtin(vertex_index)' cannot be an input of a compute shader"],
  ['@vertex fn main() -> @«builtin(position)¦location(0)» vec4f { return vec4f(); }', "a vertex shader must return '@builtin(position)'"],
  ['@fragment fn main(«@location(0)¦» x: f32) {}', "this needs '@location' or '@builtin'"],
  ['@fragment fn main(@location(0) x: f32, @location(«1¦0») y: f32) {}', "'@location(0)' is already an input of a fragment shader"],
  ['@fragment fn main(@location(0) «@interpolate(flat)¦» x: u32) {}', "an integer that is an input of a fragment shader needs '@interpolate(flat)'"],
  ['@fragment fn main(@location(0) x: «f32¦bool») {}', "'@location' is for a number or a vector of numbers, not 'bool'"],
  ['@fragment fn main(«¦@invariant» @location(0) x: f32) {}', "'@invariant' is only for '@builtin(position)'"],
  ['var<«private¦workgroup»> w: u32; @fragment fn main() { w = 1; }', "'w' cannot be used in a fragment shader"],
  ['@«fragment¦compute @workgroup_size(1)» fn main() { _ = dpdx(1f); }', "'dpdx' cannot be used in a compute shader"],
  ['@group(0) @binding(0) var<uniform> a: u32; @group(0) @binding(«1¦0») var<uniform> b: u32; @fragment fn main() { _ = a + b; }', "'b' and 'a' both have @group(0) @binding(0)"],
]);

const SOURCES = '@location(0) @blend_src(0) a: f32, @location(0) @blend_src(1) b: f32';

// biome-ignore format: a table
rules('locations', (text) => `enable dual_source_blending; ${inModule(text)}`, [
  ['struct S { @location(0) a: f32, @location(«1¦0») b: f32 }', "'@location(0)' is already on a member of this struct"],
  ['struct S { @location(0) @blend_src(0) a: f32, @location(0) @blend_src(«1¦0») b: f32 }', 'is already on a member'],
  ['struct S { @location(0) «¦@blend_src(0)» a: f32 }', 'must have just two members'],
  ['struct S { @location(0) @blend_src(0) a: f32, @location(0) @blend_src(1) b: «f32¦u32» }', 'of one type'],
  [`struct S { ${SOURCES}, @«builtin(frag_depth)¦location(1)» c: f32 }`, 'must have just two members'],
  [`struct S { ${SOURCES} } @fragment fn main(«¦s: S») -> S { return S(); }`, 'only for the outputs of a fragment shader'],
]);

const TEXTURES = `@group(0) @binding(0) var t: texture_2d<f32>; @group(0) @binding(1) var s: sampler; @group(0) @binding(2) var w: texture_storage_2d<r32float, write>;`;

// biome-ignore format: a table
rules('textures', (text) => `${TEXTURES} @fragment fn main(@location(0) uv: vec2f) {\n${text}\n}`, [
  ['_ = textureSample(t, s, «uv¦uv.x»);', "'textureSample' does not take"],
  ['_ = textureSample(t, s, uv, vec2(«7¦8»));', 'the offset must be a const-expression from -8 to 7'],
  ['_ = textureSample(t, s, uv, vec2i(«1¦uv»));', 'the offset must be a const-expression from -8 to 7'],
  ['_ = textureGather(«3¦4», t, s, uv);', 'the component must be a const-expression from 0 to 3'],
  ['_ = «textureLoad(t, vec2(0), 0)¦textureLoad(w, vec2(0))»;', "'textureLoad' does not take"],
  ['textureStore(w, vec2(0), «vec4f¦vec4u»());', "'textureStore' does not take"],
]);
