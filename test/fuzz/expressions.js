// Random expressions with every result defined, in both languages. Each has `glsl`, `wgsl`, and `at`, which gives its
// components in a scope.

export const typeName = (language, kind, count) =>
  language === 'glsl'
    ? count === 1
      ? kind
      : `${kind === 'float' ? '' : kind[0]}vec${count}`
    : count === 1
      ? `${kind[0]}32`
      : `vec${count}${kind[0]}`;

/** An object with what `write` gives for each language. */
export const inBoth = (write, more) => ({ glsl: write('glsl'), wgsl: write('wgsl'), ...more });

const WRAP = { uint: (x) => x >>> 0, int: (x) => x | 0 };
const ones = (x) => (x >>> 0).toString(2).replaceAll('0', '').length;
const reversed = (x) => Number.parseInt([...(x >>> 0).toString(2).padStart(32, '0')].reverse().join(''), 2);
const toEven = (x) => (Math.abs(x % 1) === 0.5 ? 2 * Math.round(x / 2) : Math.round(x));

// `T` is the result's type, and `U` and `F` are as long. `zero` keeps WGSL from refusing a constant that overflows.
// Floats are small whole numbers and quarters, so no operation on them rounds.
// biome-ignore format: a table
const BY_COMPONENT = [
  ['$0 + $1', null, (x, y) => x + y], ['$0 - $1', null, (x, y) => x - y], ['$0 * $1', null, Math.imul],
  ['$0 & $1', null, (x, y) => x & y], ['$0 | $1', null, (x, y) => x | y], ['$0 ^ $1', null, (x, y) => x ^ y],
  ['~$0', null, (x) => ~x], ['min($0, $1)', null, Math.min], ['max($0, $1)', null, Math.max],
  ['$0 / (($1 & T(63)) + T(1))', null, (x, y) => Math.trunc(x / ((y & 63) + 1))],
  ['$0 / T(8)', null, (x) => Math.trunc(x / 8)],
  ['($0 & T(0x7fffffff)) % (($1 & T(15)) + T(1))', null, (x, y) => (x & 0x7fffffff) % ((y & 15) + 1)],
  ['($0 ^ T(zero)) << (U($1) & U(31))', null, (x, y) => x << y],
  ['$0 >> (U($1) & U(31))', null, (x, y) => Math.floor(x / 2 ** (y & 31))],
  ['clamp($0, T(3), T(900))', null, (x) => Math.min(Math.max(x, 3), 900)],
  ['T(bitCount($0))', 'countOneBits($0)', ones], ['bitfieldReverse($0)', 'reverseBits($0)', reversed],
  ['T(findLSB($0))', 'firstTrailingBit($0)', (x) => 31 - Math.clz32(x & -x)],
  ['T(findMSB($0))', 'firstLeadingBit($0)', (x) => 31 - Math.clz32(x < 0 ? ~x : x)],
  ['bitfieldExtract($0, 3, 29)', 'extractBits($0, 3u, 29u)', (x) => Math.floor(x / 8)],
  ['bitfieldInsert($0, $1, 8, 4)', 'insertBits($0, $1, 8u, 4u)', (x, y) => (x & ~0xf00) | ((y & 15) << 8)],
  ['T(F($0 & T(255)) * F($1 & T(255)) + F(0.75))', null, (x, y) => (x & 255) * (y & 255)],
  ['T(roundEven(F($0 & T(255)) * 0.25))', 'T(round(F($0 & T(255)) * 0.25))', (x) => toEven((x & 255) / 4)],
  ['T(ceil(abs(F($0 & T(63)) * 0.25 - F($1 & T(63)))))', null, (x, y) => Math.ceil(Math.abs((x & 63) / 4 - (y & 63)))],
  ['T(step(F($0 & T(7)), F($1 & T(7))))', null, (x, y) => (y & 7) >= (x & 7)],
];
const CONSTANTS = [0, 0, 1, 1, 2, 3, 4, 7, 8, 31, 32, 255, -1, -2, -8, 2 ** 31 - 1, -(2 ** 31)];
// biome-ignore format: a table
const COMPARISONS = {
  '<': (x, y) => x < y, '<=': (x, y) => x <= y, '>': (x, y) => x > y, '>=': (x, y) => x >= y,
  '==': (x, y) => x === y, '!=': (x, y) => x !== y,
};

export class Expressions {
  /** `place` gives a variable, or a part of one, of a type. */
  constructor(random, place) {
    this.random = random;
    this.place = place;
  }

  kind() {
    return this.random.pick(['uint', 'int']);
  }

  construct(kind, count, parts) {
    const at = (scope) => {
      const values = parts.flatMap((part) => part.at(scope)).map(WRAP[kind]);
      return values.length < count ? new Array(count).fill(values[0]) : values;
    };
    return inBoth(
      (language) => `${typeName(language, kind, count)}(${parts.map((part) => part[language]).join(', ')})`,
      { at },
    );
  }

  literal(kind) {
    const value = WRAP[kind](this.random.pick(CONSTANTS));
    const text = kind === 'uint' ? `${value}u` : value === -(2 ** 31) ? '-2147483647 - 1' : `${value}`;
    return this.construct(kind, 1, [inBoth(() => text, { at: () => [value] })]);
  }

  operation(kind, count, depth) {
    const [glsl, wgsl, compute] = this.random.pick(BY_COMPONENT);
    const operands = Array.from({ length: glsl.includes('$1') ? 2 : 1 }, () => this.value(kind, count, depth));
    const write = (language) =>
      `(${(language === 'wgsl' && wgsl ? wgsl : glsl).replace(
        /\b([TUF])\((\w+)\)|\b([TUF])(?=\()|\$(\d)/g,
        (_, splat, scalar, cast, i) => {
          if (i) return operands[i][language];
          const own = { T: kind, U: 'uint', F: 'float' }[splat ?? cast];
          return typeName(language, own, count) + (splat ? `(${typeName(language, own, 1)}(${scalar}))` : '');
        },
      )})`;
    const at = (scope) => {
      const values = operands.map((operand) => operand.at(scope));
      return values[0].map((_, i) => WRAP[kind](compute(...values.map((value) => value[i]))));
    };
    return inBoth(write, { at });
  }

  swizzle(kind, count, depth) {
    const length = 2 + this.random.below(3);
    const whole = this.value(kind, length, depth);
    const picks = Array.from({ length: count }, () => this.random.below(length));
    const at = (scope) => {
      const values = whole.at(scope);
      return picks.map((i) => values[i]);
    };
    return inBoth((language) => `${whole[language]}.${picks.map((i) => 'xyzw'[i]).join('')}`, { at });
  }

  choice(kind, count, depth) {
    const [condition, x, y] = [this.condition(depth), this.value(kind, count, depth), this.value(kind, count, depth)];
    return {
      glsl: `(${condition.glsl} ? ${x.glsl} : ${y.glsl})`,
      wgsl: `select(${y.wgsl}, ${x.wgsl}, ${condition.wgsl})`,
      at: (scope) => (condition.at(scope) ? x : y).at(scope),
    };
  }

  value(kind, count = 1, depth = 2) {
    const { random } = this;
    const split = (first) => [first, count - first].map((length) => this.value(kind, length, depth - 1));
    const leaves = [
      () => this.place(kind, count),
      () => this.place(kind, count),
      () => this.construct(kind, count, [this.literal(kind)]),
    ];
    if (depth <= 0) return random.pick(leaves)();
    return random.pick([
      ...leaves,
      ...[0, 1, 2, 3].map(() => () => this.operation(kind, count, depth - 1)),
      () => this.construct(kind, count, [this.value(this.kind(), count, depth - 1)]),
      () => (count > 1 ? this.construct(kind, count, split(1 + random.below(count - 1))) : this.literal(kind)),
      () => this.swizzle(kind, count, depth - 1),
      () => this.choice(kind, count, depth - 1),
    ])();
  }

  /** A `uint` that is less than `length`. */
  below(length, depth = 1) {
    const value = this.value('uint', 1, depth);
    return inBoth((language) => `(${value[language]} % ${length}u)`, { at: (scope) => value.at(scope)[0] % length });
  }

  condition(depth = 1) {
    const { random } = this;
    if (depth > 0 && random.below(4) === 0) {
      const [x, y, isAnd] = [this.condition(depth - 1), this.condition(depth - 1), random.below(2)];
      const at = (scope) => (isAnd ? x.at(scope) && !y.at(scope) : x.at(scope) || y.at(scope));
      return inBoth((language) => `(${x[language]} ${isAnd ? '&& !' : '|| '}${y[language]})`, { at });
    }
    const [operator, kind] = [random.pick(Object.keys(COMPARISONS)), this.kind()];
    const [x, y] = [0, 1].map(() => this.value(kind, 1, depth));
    const at = (scope) => COMPARISONS[operator](x.at(scope)[0], y.at(scope)[0]);
    return inBoth((language) => `((${x[language]}) ${operator} (${y[language]}))`, { at });
  }
}
