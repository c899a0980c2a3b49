// Random GLSL expressions of every number type. Targets may differ in a NaN's bits, so no result shows those.
import { hostileWord, SCALARS, typeOf, UINT } from './types.js';

const { f16, f32, f64, i32, u16, u32, u64 } = SCALARS;

// In a template, `$` is an operand of the result's type, and `T` is that type.
// biome-ignore format: a table
const TEMPLATES = {
  number: ['$ + $', '$ + $', '$ - $', '$ * $', '$ * $ + $', '$ / $', '-($)', 'min($, $)', 'max($, $)', 'clamp($, $, $)'],
  signed: ['abs($)', 'sign($)'],
  integer: [
    '$ % $', '$ & $', '$ | $', '$ ^ $', '~$', '$ << $', '$ >> $', '$ >> T(4)', '$ << T(3)', '$ & T(15)', '$ / T(7)', '$ / T(8)',
    '$ % T(3)', '$ % T(16)',
  ],
  word: [
    'bitCount($)', 'findLSB($)', 'findMSB($)', 'bitfieldReverse($)', 'bitfieldExtract($, 5, 9)',
    'bitfieldInsert($, $, int(id & 15u), int(seed & 15u))',
  ],
  float: [
    '$ * $', 'floor($)', 'ceil($)', 'trunc($)', 'round($)', 'roundEven($)', 'fract($)', 'sqrt($)', 'inversesqrt($)', 'fma($, $, $)',
    'mix($, $, $)', 'step($, $)', 'mod($, $)', 'dot($, $)',
  ],
  elementary: ['exp($)', 'exp2($)', 'log($)', 'sin($)', 'tanh($)', 'pow($, $)'],
};

function templatesOf({ isFloat, isSigned, bytes }) {
  const { number, signed, integer, word, float, elementary } = TEMPLATES;
  const own = isFloat ? [...float, ...(bytes < 8 ? elementary : [])] : [...integer, ...(bytes === 4 ? word : [])];
  return [...number, ...number, ...(isSigned ? signed : []), ...own];
}

/** Each is a template, the scalar that it gives, and the type of its operand. */
const REINTERPRETATIONS = [
  ['uintBitsToFloat($)', f32, UINT],
  ['uint16BitsToFloat16($)', f16, typeOf(u16)],
  ['uint64BitsToDouble($)', f64, typeOf(u64)],
  ['unpackHalf2x16($).y', f32, UINT],
  ['unpackFloat2x16($).x', f16, UINT],
  ['unpackSnorm4x8($).z', f32, UINT],
  ['float(bfloat16_t($))', f32, typeOf(f32)],
  ['float(floate4m3_t($))', f32, typeOf(f32)],
  ['float16_t(floate5m2_t($))', f16, typeOf(f16)],
  ['floatBitsToUint(notNan($))', u32, typeOf(f32)],
  ['float16BitsToUint16(notNan($))', u16, typeOf(f16)],
  ['doubleBitsToUint64(notNan($))', u64, typeOf(f64)],
  ['packHalf2x16(vec2(notNan($), 1))', u32, typeOf(f32)],
  ['packUnorm4x8($)', u32, typeOf(f32, 4)],
  ['pack32($)', u32, typeOf(SCALARS.u8, 4)],
  ['unpack8($).y', SCALARS.i8, typeOf(i32)],
  ['pack64($)', u64, typeOf(u32, 2)],
  ['highProduct($, $)', u32, UINT],
  ['dotPacked4x8EXT($, $)', i32, typeOf(i32)],
];

/** By the name that the templates above call them. */
export const HELPERS = {
  notNan: [f16, f32, f64]
    .map(({ name }) => `${name} notNan(${name} x) { return isnan(x) ? ${name}(1) : x; }`)
    .join('\n'),
  highProduct: 'uint highProduct(uint x, uint y) { uint high, low; umulExtended(x, y, high, low); return high; }',
};

/** Each method takes `isUniform`, which asks for a value that is the same in the whole workgroup. */
export class Expressions {
  /** The counters of the loops around the statement that is being made. */
  counters = [];

  constructor(kernel) {
    this.kernel = kernel;
    this.random = kernel.random;
  }

  /** A `uint` that is small, and follows a pattern that the vectoriser may know. */
  position(isUniform) {
    const { random } = this;
    const counters = this.counters.filter((counter) => counter.isUniform || !isUniform).map(({ name }) => name);
    const uniform = random.pick(['seed', 'gl_WorkGroupID.x', ...counters, ...counters]);
    if (isUniform || random.below(8) === 0) return uniform;
    const own = ['gl_LocalInvocationID.x', 'gl_LocalInvocationID.y', 'gl_SubgroupInvocationID', 'gl_SubgroupID'];
    const varying = random.below(3) ? random.pick(['id', 'id', 'local']) : random.pick(own);
    return random.below(3) ? varying : `(${varying} + ${uniform} * ${random.pick([1, 4, 8, 32])}u)`;
  }

  /** A `uint` that is far outside any array, or just outside. */
  hostile(isUniform) {
    const { random, kernel } = this;
    const sources = [
      () => 'wild',
      () => `(WILD + ${this.position(isUniform)})`,
      () => `(${hostileWord(random)}u ${random.pick(['+', '-', '*'])} ${this.position(isUniform)})`,
      () => `(wild + ${this.position(isUniform)} * ${random.pick([1, 2, 4, hostileWord(random)])}u)`,
      () => `${kernel.hostileWords()}[${this.position(isUniform)} % 64u]`,
    ];
    return random.pick(sources)();
  }

  /** For a read. It is mostly below `length`, unless the kernel is one that strays. */
  index(length, isUniform) {
    const { random } = this;
    // As WGSL clamps it.
    if (random.below(8) === 0) return `min(uint(${this.index(length, isUniform)}), ${length - 1}u)`;
    if (this.kernel.strays()) {
      const word = random.below(4) ? this.hostile(isUniform) : `(${length}u - 5u + ${this.position(isUniform)})`;
      return random.below(4) ? word : `int(${word})`;
    }
    const x = this.position(isUniform);
    const [step, divisor] = [random.pick([2, 2, 3, 4, 5, 8, 16]), random.pick([2, 2, 3, 4, 4, 8, 16, 32])];
    const forms = [
      () => x,
      () => `${x} + ${random.below(9)}u`,
      () => `${x} * ${step}u + ${random.below(step)}u`,
      () => `${x} / ${divisor}u`,
      () => `${x} % ${divisor}u + ${this.position(true)}`,
      () => `${x} & ${random.pick([1, 3, 6, 7, 15, 28, 31])}u`,
      () => `${x} ^ ${1 + random.below(8)}u`,
      () => `${x} / ${divisor}u * ${step}u + ${x} % ${divisor}u`,
      () => `${x} / (seed + 1u)`,
      () => `${length - 1}u - ${x}`,
      () => `(${x} * 2654435761u >> 9) % ${length}u`,
      () => `(${this.value(UINT, isUniform, 0)} + ${x}) % ${length}u`,
    ];
    return random.pick(forms)();
  }

  load(type, isUniform) {
    const { name, length } = this.kernel.input(type);
    return `${name}[${this.index(length, isUniform)}]`;
  }

  /** A member of a struct, as quantised weights are laid out. */
  loadFromBlock(isUniform) {
    const { name, length } = this.kernel.blocks();
    const member = this.random.pick(['scale', 'bytes[$]', 'bytes[$]', 'shorts[$]']);
    return `${name}[${this.index(length, isUniform)}].${member.replace('$', () => this.index(6, isUniform))}`;
  }

  leaf(type, isUniform) {
    const { random, kernel } = this;
    const choice = random.below(12);
    if (choice < 5 && !isUniform) return kernel.variable(type);
    if (choice < 9) return this.load(type, isUniform);
    if (choice < 10) return `${type.name}(${this.position(isUniform)})`;
    if (choice < 11 && kernel.has('blocks')) return `${type.name}(${this.loadFromBlock(isUniform)})`;
    return `${type.name}(${random.pick(type.scalar.isFloat ? ['0.1', '-2.0', '1.0', '0.0'] : [1, 2, -1, 5, 100, -128])})`;
  }

  /** The same value's components in another order or number. */
  rearranged(type, isUniform, depth) {
    const { random } = this;
    const part = (width) => this.value(typeOf(type.scalar, width), isUniform, depth);
    if (type.width > 1 && random.below(2)) return `${type.name}(${part(1)}, ${part(type.width - 1)})`;
    const width = random.pick([2, 4]);
    if (type.width === 1 && random.below(2)) return `${part(width)}[${this.index(width, isUniform)}]`;
    return `${part(width)}.${Array.from({ length: type.width }, () => 'xyzw'[random.below(width)]).join('')}`;
  }

  value(type, isUniform = false, depth = 2) {
    const { random, kernel } = this;
    if (depth === 0 || random.below(6) === 0) return this.leaf(type, isUniform);
    const operand = (of) => this.value(of, isUniform, depth - 1);
    const filled = (template, of) =>
      `${type.name}(${template.replace(/\bT\(/g, `${type.name}(`).replace(/\$/g, () => operand(of))})`;
    const choice = random.below(16);
    if (choice < 3) return filled('$', typeOf(kernel.anyScalar(), type.width));
    if (choice < 4) return `(${this.condition(isUniform, depth - 1)} ? ${operand(type)} : ${operand(type)})`;
    if (choice < 5) return this.rearranged(type, isUniform, depth - 1);
    const casts = REINTERPRETATIONS.filter(([, result]) => result === type.scalar);
    if (choice < 7 && casts.length > 0) {
      const [template, , from] = random.pick(casts);
      return filled(template, from);
    }
    return filled(random.pick(templatesOf(type.scalar)), type);
  }

  condition(isUniform = false, depth = 1) {
    const { random } = this;
    const relation = random.pick(['<', '<', '<=', '>', '>=', '==', '!=']);
    const type = typeOf(this.kernel.anyScalar());
    const value = () => this.value(type, isUniform, depth);
    const forms = [
      () => `${this.position(isUniform)} ${relation} ${random.below(20)}u`,
      () => `${this.position(isUniform)} % ${2 + random.below(4)}u ${relation} 1u`,
      () => `${value()} ${relation} ${value()}`,
      () => (type.scalar.isFloat ? `${random.pick(['isnan', 'isinf'])}(${value()})` : `bool(${value()})`),
    ];
    const simple = () => `(${random.pick(forms)()})`;
    return random.below(6) ? simple() : `(${simple()} ${random.pick(['&&', '||', '^^'])} !${simple()})`;
  }
}
