// Vertex and fragment shaders, each pair with a plain calculation of the pixels that it draws. `pixel` takes a column and a
// row from the top, and `resources` are by name: the numbers of a buffer, or the description of a texture.

export const SIZE = 8;
export const BACKGROUND = [-1, -1, -1, -1];

const HEAD = '#version 460\n';
/** One triangle that covers the picture. `uv` runs from 0 at the top left to 1 at the bottom right. */
const covering = (globals = '', body = '') => `${HEAD}${globals}
layout(location = 0) out vec2 uv;
void main() {
  uv = vec2((gl_VertexIndex << 1) & 2, gl_VertexIndex & 2);
  gl_Position = vec4(uv.x * 2.0 - 1.0, 1.0 - uv.y * 2.0, 0.5, 1.0);
  ${body}
}`;
const shading = (globals, body) => `${HEAD}${globals}
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;
void main() {
  int x = int(gl_FragCoord.x), y = int(gl_FragCoord.y);
  ${body}
}`;

const centre = (i) => (i + 0.5) / SIZE;
const counting = (length) => Float32Array.from({ length }, (_, i) => i);
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
/** `texel` gives the red byte, from the column, the row, the layer and the level. */
const texture = (size, texel, more = {}) => ({ size, texel, ...more });
const plain = (red) => texture([1, 1], () => red);

export const PAIRS = [
  {
    name: 'interpolation with and without perspective, and none',
    vertex: covering(
      `layout(location = 1) noperspective out float linear;
      layout(location = 2) flat out int first;
      layout(location = 3) out float inDepth;`,
      'linear = inDepth = uv.x; first = gl_VertexIndex - 7; gl_Position *= 1.0 + uv.x;',
    ),
    fragment: shading(
      `layout(location = 1) noperspective in float linear;
      layout(location = 2) flat in int first;
      layout(location = 3) in float inDepth;`,
      'color = vec4(linear, first, inDepth, gl_FragCoord.w);',
    ),
    pixel(x) {
      const share = centre(x) / 2;
      const inverseW = 1 - share + share / 3;
      return [centre(x), -7, (2 * share) / 3 / inverseW, inverseW];
    },
  },
  {
    name: "Vulkan's clip space, flipped on every way out",
    options: { flipY: true },
    vertex: `${HEAD}layout(location = 0) out vec2 uv;
      void main() {
        uv = vec2((gl_VertexIndex << 1) & 2, gl_VertexIndex & 2);
        gl_Position = vec4(uv * 2.0 - 1.0, 0.25, 1.0);
        if (gl_VertexIndex == 2) return;
        gl_Position.z = 0.25;
      }`,
    fragment: shading('', 'color = vec4(uv, gl_FragCoord.z, 1.0);'),
    pixel: (x, y) => [centre(x), centre(y), 0.25, 1],
  },
  {
    name: 'vertex attributes, one of them a matrix',
    vertex: `${HEAD}layout(location = 0) in vec2 corner;
      layout(location = 2) in mat2 turn;
      layout(location = 0) out vec2 uv;
      void main() { uv = turn * corner; gl_Position = vec4(corner, 0.0, 1.0); }`,
    fragment: shading('', 'color = vec4(uv, 0.0, gl_FrontFacing);'),
    // biome-ignore format: a vertex a row
    vertices: Float32Array.of(
      -1, -1, 1, 2, 3, 4,
      3, -1, 1, 2, 3, 4,
      -1, 3, 1, 2, 3, 4,
    ),
    pixel(x, y) {
      const [a, b] = [centre(x) * 2 - 1, 1 - centre(y) * 2];
      return [a + 3 * b, 2 * a + 4 * b, 0, 1];
    },
  },
  {
    name: 'a struct, an array, a matrix and components between the stages',
    vertex: covering(
      `struct Lit { float strength[2]; mat2 basis; };
      layout(location = 1) out Lit lit;
      layout(location = 5, component = 0) out float low;
      layout(location = 5, component = 2) out vec2 high;`,
      'lit = Lit(float[](uv.x, 5.0), mat2(1, 2, uv.y, 4)); low = 6.0; high = vec2(7, 8);',
    ),
    fragment: shading(
      `struct Lit { float strength[2]; mat2 basis; };
      layout(location = 1) in Lit lit;
      layout(location = 5, component = 0) in float low;
      layout(location = 5, component = 2) in vec2 high;
      float strength(int i) { return lit.strength[i]; }`,
      'color = vec4(strength(x & 1), lit.basis[1][y & 1], low, high.y);',
    ),
    pixel: (x, y) => [x & 1 ? 5 : centre(x), y & 1 ? 4 : centre(y), 6, 8],
  },
  {
    name: 'std140 arrays, mat2 and row-major matrices',
    vertex: covering(),
    fragment: shading(
      'layout(binding = 0) uniform U { float weights[3]; mat2 small; layout(row_major) mat3x2 wide; bool isOn; } u;',
      'color = vec4(u.weights[x % 3], u.small[x & 1][y & 1], u.wide[x % 3][y & 1], u.isOn ? (u.wide * vec3(1, 0, 1)).y : 0.0);',
    ),
    resources: { u: counting(32) },
    pixel: (x, y) => [4 * (x % 3), 12 + 4 * (x & 1) + (y & 1), 20 + 4 * (y & 1) + (x % 3), 24 + 26],
  },
  {
    name: 'push constants and a storage buffer in both stages',
    options: { pushGroup: 1, pushBinding: 0 },
    vertex: covering(
      `layout(push_constant) uniform Push { layout(offset = 8) float scale; } push;
      layout(binding = 3) readonly buffer Table { float values[]; } table;`,
      'uv *= push.scale * table.values[3];',
    ),
    fragment: shading(
      `layout(push_constant) uniform Push { layout(offset = 16) vec2 tint; } push;
      layout(binding = 3) readonly buffer Table { float values[]; } table;`,
      'color = vec4(uv.x, push.tint.y, table.values[y], table.values.length());',
    ),
    resources: { push: counting(8), table: counting(12) },
    pixel: (x, y) => [6 * centre(x), 5, y, 12],
  },
  {
    name: 'a combined sampler: filtered, offset, projected and passed to a function',
    vertex: covering(),
    fragment: shading(
      `layout(binding = 0) uniform sampler2D ramp;
      float red(sampler2D image, vec2 at) { return texture(image, at).r; }`,
      `color = 255.0 * vec4(red(ramp, uv), textureOffset(ramp, uv, ivec2(1, 0)).r, textureProj(ramp, vec3(uv, 2.0)).r,
        texelFetch(ramp, ivec2(x / 2, 0), 0).r);`,
    ),
    resources: { ramp: texture([4, 1], (x) => 64 * x, { filter: 'linear' }) },
    tolerance: 1,
    pixel(x) {
      const at = (texels) => 64 * clamp(texels - 0.5, 0, 3);
      return [at(4 * centre(x)), at(4 * centre(x) + 1), at(2 * centre(x)), 64 * (x >> 1)];
    },
  },
  {
    name: 'layers, levels, gathers and sizes',
    vertex: covering(),
    fragment: shading(
      'layout(binding = 0) uniform sampler2DArray layers;',
      `color = vec4(255.0 * textureLod(layers, vec3(uv, 0.3 * x), y & 1).r, 255.0 * textureGather(layers, vec3(0.5, 0.5, 1.0))[x & 3],
        dot(textureSize(layers, y & 1), vec3(1, 10, 100)), textureQueryLevels(layers));`,
    ),
    resources: {
      layers: texture([2, 2, 3], (x, y, layer, level) => x + 2 * y + 10 * layer + 100 * level, { levels: 2 }),
    },
    pixel(x, y) {
      // Column 5 is halfway between two layers, and goes to the even one.
      const layer = Math.min(Math.round(0.3 * x), 2);
      return [10 * layer + (y & 1 ? 100 : (x >> 2) + 2 * (y >> 2)), 10 + [2, 3, 1, 0][x & 3], y & 1 ? 311 : 322, 2];
    },
  },
  {
    name: 'a cube',
    vertex: covering(),
    fragment: shading(
      'layout(binding = 0) uniform samplerCube sky;',
      'vec3 way = vec3(0.1); way[x % 3] = (y & 1) == 0 ? 1.0 : -1.0; color = vec4(255.0 * texture(sky, way).r, textureSize(sky, 0), 0);',
    ),
    resources: { sky: texture([2, 2, 6], (_x, _y, face) => face) },
    pixel: (x, y) => [2 * (x % 3) + (y & 1), 2, 2, 0],
  },
  {
    name: 'a shadow map',
    vertex: covering(),
    fragment: shading(
      'layout(binding = 0) uniform sampler2DShadow shadow;',
      `color = vec4(texture(shadow, vec3(uv, uv.x)), textureLod(shadow, vec3(uv, uv.y), 0.0), textureProj(shadow, vec4(uv, uv.x, 2.0)),
        textureGather(shadow, uv, uv.x).z);`,
    ),
    resources: { shadow: texture([1, 1], () => 0x4000, { format: 'depth16unorm' }) },
    pixel: (x, y) => [centre(x), centre(y), centre(x) / 2, centre(x)].map((depth) => Number(depth < 0.25)),
  },
  {
    name: 'arrays of textures and of samplers, both indexed at run time',
    vertex: covering(),
    fragment: shading(
      `#extension GL_EXT_nonuniform_qualifier : require
      layout(binding = 0) uniform texture2D images[3];
      layout(binding = 3) uniform sampler samplers[2];`,
      'color = vec4(255.0 * texture(nonuniformEXT(sampler2D(images[x % 3], samplers[y & 1])), vec2(0.5)).r);',
    ),
    resources: {
      images: [plain(7), plain(9), texture([2, 1], (x) => 200 * x)],
      samplers: [{ filter: 'nearest' }, { filter: 'linear' }],
    },
    tolerance: 1,
    pixel: (x, y) => Array(4).fill([7, 9, y & 1 ? 100 : 200][x % 3]),
  },
  {
    name: "a texture and a sampler at one binding, as HLSL's are",
    vertex: covering(),
    fragment: shading(
      'layout(binding = 1) uniform texture2D image; layout(binding = 1) uniform sampler nearest;',
      'color = vec4(255.0 * texture(sampler2D(image, nearest), uv).r);',
    ),
    resources: { image: texture([2, 2], (x, y) => x + 2 * y), nearest: {} },
    pixel: (x, y) => Array(4).fill((x >> 2) + 2 * (y >> 2)),
  },
  {
    name: 'discard, and derivatives in a branch',
    vertex: covering(),
    fragment: shading(
      'void cut(int x) { if (x >= 6) discard; }',
      'cut(x); color = vec4(0); if (y < 4) color.xyz = vec3(dFdx(3.0 * uv.x), dFdy(uv.y), fwidth(uv.x - uv.y));',
    ),
    pixel: (x, y) => (x >= 6 ? BACKGROUND : y < 4 ? [3 / SIZE, 1 / SIZE, 2 / SIZE, 0] : [0, 0, 0, 0]),
  },
  {
    name: 'loops, fall-through and specialisation constants',
    vertex: covering(),
    fragment: shading(
      'layout(constant_id = 4) const int STEP = 1; const int TWICE = 2 * STEP;',
      `int total = 0, i = 0;
      do {
        if (i == y) continue;
        switch ((x + i) % 4) { case 0: total += 1; case 1: total += 10; break; default: if (i > 3) break; case 3: total += TWICE; }
      } while (++i < 6);
      color = vec4(total, i, STEP, 0);`,
    ),
    constants: { 4: 500 },
    pixel(x, y) {
      const gains = [0, 1, 2, 3, 4, 5].map((i) => (i === y ? 0 : [11, 10, i > 3 ? 0 : 1000, 1000][(x + i) % 4]));
      return [gains.reduce((a, b) => a + b), 6, 500, 0];
    },
  },
  {
    name: 'the functions that WGSL lacks',
    vertex: covering(),
    fragment: shading(
      '',
      `mat4 m = mat4(2, 0, 0, 0, 1, 1, 0, 0, 0, 3, 4, 0, x, y, 0, 1);
      color = vec4(mod(x - 4.5, 3.0), (inverse(m) * (m * vec4(1, 2, 3, 4)))[x & 3], inverse(mat2(1, x, 0, 2))[0][1],
        float(isnan(uintBitsToFloat(0x7f800000u + x))) + 2.0 * float(isinf(uintBitsToFloat(0x7f800000u + y))));`,
    ),
    pixel: (x, y) => [(x + 1.5) % 3, 1 + (x & 3), -x / 2, Number(x > 0) + 2 * Number(y === 0)],
  },
];
