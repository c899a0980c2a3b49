// Small random kernels that use all that the engine has. They have no races, so any two targets must agree on them.
import { Random } from '../../support/random-expressions.js';
import { Expressions, HELPERS } from './expressions.js';
import { block } from './flow.js';
import { hostileWord, randomBytes, SCALARS, typeOf } from './types.js';

/** Each with the percentage of kernels that may use it. A kernel that uses a few things is quick, and easy to read. */
// biome-ignore format: a table
export const FEATURES = {
  flow: 70, strays: 35, arrays: 20, barriers: 30, atomics: 15, subgroups: 30, shuffles: 60, blocks: 30, references: 15,
  matrices: 10, tensors: 50, vectors: 7,
};

// biome-ignore format: a table
const EXTENSIONS = [
  'EXT_shader_explicit_arithmetic_types', 'EXT_bfloat16', 'EXT_float_e4m3', 'EXT_float_e5m2', 'EXT_integer_dot_product',
  'EXT_buffer_reference', 'EXT_shader_atomic_int64', 'EXT_shader_atomic_float', 'KHR_memory_scope_semantics',
  'KHR_cooperative_matrix', 'NV_cooperative_matrix2', 'NV_cooperative_vector',
  ...['basic', 'vote', 'ballot', 'arithmetic', 'clustered', 'shuffle', 'shuffle_relative', 'quad', 'rotate']
    .map((name) => `KHR_shader_subgroup_${name}`),
  ...['int8', 'int16', 'int64', 'float16'].map((name) => `EXT_shader_subgroup_extended_types_${name}`),
];

// biome-ignore format: a table
const SIZES = [
  [1], [3], [4], [7], [8], [9], [16], [20], [32], [32], [33], [64],
  [8, 4], [16, 3], [4, 6], [3, 5, 2], [2, 2, 2], [136],
];
const HOSTILE_LENGTHS = [0, 0x4000_0001, 0x7fff_ffff, 0x8000_0000, 0xffff_ffff];
/** The engine rounds a buffer's memory up to this, and a canary must lie right beside it. */
const ALLOCATION_BYTES = 128;

class Kernel {
  declarations = [];
  /** Those that start `main`. */
  locals = [];
  buffers = [];
  pushMembers = ['uint seed;', 'uint wild;'];
  variables = [];
  spec = {};
  mayBeRefused = false;
  names = 0;
  remembered = new Map();

  constructor(seed, without) {
    const random = new Random(seed);
    this.random = random;
    const chosen = Object.keys(FEATURES).filter((name) => random.below(100) < FEATURES[name]);
    this.features = new Set(chosen.filter((name) => !without.includes(name)));
    this.size = [...random.pick(SIZES), 1, 1].slice(0, 3);
    this.invocations = this.size[0] * this.size[1] * this.size[2];
    this.groups = 1 + random.below(3);
    this.total = this.groups * this.invocations;
    this.subgroupSize = 4 << random.below(6);
    this.budget = 2 + random.below(5);
    const scalars = [...Object.values(SCALARS), SCALARS.f16, SCALARS.f32, SCALARS.f32, SCALARS.u32];
    this.scalars = [0, 1, 2].map(() => random.pick(scalars));
    this.types = this.scalars.slice(0, 2).map((scalar) => typeOf(scalar, random.pick([1, 1, 1, 1, 2, 2, 3, 4, 4])));
    this.expressions = new Expressions(this);
  }

  has(feature) {
    return this.features.has(feature);
  }

  /** Whether the next index, stride or address is a hostile one. */
  strays() {
    return this.has('strays') && this.random.below(4) === 0;
  }

  anyScalar() {
    return this.random.pick(this.scalars);
  }

  anyType() {
    return this.random.pick(this.types);
  }

  fresh(prefix) {
    return `${prefix}${this.names++}`;
  }

  once(key, make) {
    if (!this.remembered.has(key)) this.remembered.set(key, make());
    return this.remembered.get(key);
  }

  bind(prefix, element, scalar, bytes) {
    const name = this.fresh(prefix);
    const access = prefix === 'output' ? '' : 'readonly ';
    this.declarations.push(
      `layout(binding = ${this.buffers.length}) ${access}buffer B${name} { ${element} ${name}[]; };`,
    );
    this.buffers.push({ name, isBound: true, scalar, bytes });
    return name;
  }

  /** Without `mayHaveEdges` it has no NaN or infinity, which would fill the whole of a matrix product. */
  input(type, mayHaveEdges = true) {
    return this.once(`input ${type.name} ${mayHaveEdges}`, () => {
      const { random } = this;
      const length = mayHaveEdges ? random.pick([this.total + 8, 67, 4 * this.total + 1]) : 600 + random.below(400);
      const bytes = randomBytes(random, type.scalar, length * type.stride, mayHaveEdges && random.below(3) > 0);
      return { name: this.bind('input', type.name, type.scalar, bytes), length };
    });
  }

  blocks() {
    return this.once('blocks', () => {
      this.declarations.push('struct Block { float16_t scale; uint8_t bytes[6]; int16_t shorts[7]; };');
      const bytes = randomBytes(this.random, SCALARS.f16, 22 * 50, false);
      return { name: this.bind('blocks', 'Block', SCALARS.u8, bytes), length: 50 };
    });
  }

  hostileWords() {
    return this.once('hostile', () => {
      const { random } = this;
      const words = Uint32Array.from({ length: 64 }, () => (random.below(2) ? hostileWord(random) : random.below(9)));
      return this.bind('hostile', 'uint', SCALARS.u32, new Uint8Array(words.buffer));
    });
  }

  output({ name, scalar, stride }, length, { isZeroed = false } = {}) {
    const bytes = isZeroed ? new Uint8Array(length * stride) : randomBytes(this.random, scalar, length * stride, false);
    return this.bind('output', name, scalar, bytes);
  }

  /** A buffer whose address is pushed. */
  reference({ name: element, scalar, stride }, isWritten) {
    const name = this.fresh('pointer');
    const byteLength = ALLOCATION_BYTES * Math.ceil((this.total * stride) / ALLOCATION_BYTES);
    const qualifiers = `layout(buffer_reference, buffer_reference_align = ${stride}) ${isWritten ? '' : 'readonly '}`;
    this.declarations.push(`${qualifiers}buffer R${name} { ${element} at[]; };`);
    this.pushMembers.push(`R${name} ${name};`);
    this.buffers.push({ name, isBound: false, scalar, bytes: randomBytes(this.random, scalar, byteLength, false) });
    return { name, block: `R${name}`, length: byteLength / stride };
  }

  /** Its last value is one of the kernel's results. */
  variable(type) {
    return this.once(`variable ${type.name}`, () => {
      const name = this.fresh('v');
      this.locals.push(`${type.name} ${name} = ${this.input(type).name}[id];`);
      this.variables.push({ name, type });
      return name;
    });
  }

  /** A number or a specialisation constant. The engine may refuse a hostile one, but then on every target. */
  arrayLength(length) {
    const { random } = this;
    if (random.below(4)) return length;
    const name = this.fresh('LENGTH');
    this.declarations.push(`layout(constant_id = ${this.names}) const uint ${name} = 4096u;`);
    const isHostile = this.strays();
    this.spec[name] = isHostile ? random.pick(HOSTILE_LENGTHS) : length;
    this.mayBeRefused ||= isHostile;
    return name;
  }

  localArray() {
    return this.once(`array ${this.random.below(2)}`, () => {
      const [name, type, length] = [this.fresh('array'), this.anyType(), this.random.pick([1, 2, 4, 5, 8, 19])];
      this.locals.push(`${type.name} ${name}[${this.arrayLength(length)}];`);
      return { name, type, length };
    });
  }

  sharedArray(type, length) {
    const name = this.fresh('tile');
    this.declarations.push(`shared ${type.name} ${name}[${this.arrayLength(length)}];`);
    return name;
  }

  source() {
    const needsAll = ['barriers', 'atomics', 'matrices'].some((feature) => this.has(feature));
    const body = block(this, { depth: 0, isUniform: true, jumps: [{ text: 'return;', needsAll }] }, 3);
    const results = this.variables.map(({ name, type }) => `${this.output(type, this.total)}[id] = ${name};`);
    const main = [
      `uint local = gl_LocalInvocationIndex, id = gl_WorkGroupID.x * ${this.invocations}u + local;`,
      ...this.locals,
      ...body,
      ...results,
    ].join('\n  ');
    const [x, y, z] = this.size;
    return [
      '#version 460',
      ...EXTENSIONS.map((name) => `#extension GL_${name} : require`),
      `layout(local_size_x = ${x}, local_size_y = ${y}, local_size_z = ${z}) in;`,
      'layout(constant_id = 0) const uint WILD = 0u;',
      ...this.declarations,
      `layout(push_constant) uniform Push { ${this.pushMembers.join(' ')} };`,
      ...Object.keys(HELPERS).flatMap((name) => (main.includes(name) ? HELPERS[name] : [])),
      `void main() {\n  ${main}\n}\n`,
    ].join('\n');
  }
}

/**
 * A kernel with the options to run it, but for its `buffers`. If one `isBound`, its index is its binding. Otherwise its
 * address is the push constant of its `name`. `without` names features to leave out.
 */
export function smallKernel(seed, without = []) {
  const kernel = new Kernel(seed, without);
  const source = kernel.source();
  const { random, buffers, groups, subgroupSize, mayBeRefused } = kernel;
  const spec = { ...kernel.spec, WILD: hostileWord(random) };
  const push = { seed: random.below(20), wild: hostileWord(random) };
  const options = { groups: [groups, 1, 1], subgroupSize, spec, push };
  return { source, optimize: random.below(4) === 0, options, buffers, mayBeRefused };
}
