// Random expressions on `uint`. Each has its GLSL `text`, and `at`, which gives its value in an invocation.

export class Random {
  constructor(seed) {
    this.state = Math.imul(seed + 1, 0x9e3779b1);
  }

  word() {
    this.state = (this.state + 0x6d2b79f5) | 0;
    let bits = Math.imul(this.state ^ (this.state >>> 15), this.state | 1);
    bits ^= bits + Math.imul(bits ^ (bits >>> 7), bits | 61);
    return (bits ^ (bits >>> 14)) >>> 0;
  }

  below(count) {
    return this.word() % count;
  }

  pick(list) {
    return list[this.below(list.length)];
  }
}

export const literal = (value) => ({ text: `${value >>> 0}u`, at: () => value >>> 0 });
export const named = (name) => ({ text: name, at: ({ values }) => values[name] });

/** `$0` in the template stands for the first operand. */
export const apply = (template, compute, ...operands) => ({
  text: `(${template.replace(/\$(\d)/g, (_, i) => operands[i].text)})`,
  at: (invocation) => compute(...operands.map(({ at }) => at(invocation))) >>> 0,
});

// biome-ignore format: a table
const OPERATORS = {
  '+': (x, y) => x + y, '-': (x, y) => x - y, '*': Math.imul, '&': (x, y) => x & y, '|': (x, y) => x | y,
  '^': (x, y) => x ^ y, '/': (x, y) => x / y, '%': (x, y) => x % y, '<<': (x, y) => x << y, '>>': (x, y) => x >>> y,
  '<': (x, y) => x < y, '<=': (x, y) => x <= y, '>': (x, y) => x > y, '>=': (x, y) => x >= y,
  '==': (x, y) => x === y, '!=': (x, y) => x !== y, '&&': (x, y) => x && y, '||': (x, y) => x || y,
};

export const binary = (x, operator, y) =>
  apply(`$0 ${operator} $1`, OPERATORS[operator], x, typeof y === 'number' ? literal(y) : y);

export const WIDTHS = [8, 16, 32, 64];

/** Both halves of a 64-bit element count. The call hides a constant index, which GLSL refuses if it is out of range. */
export const element = (buffer, width, index) => ({
  text: `${width === 64 ? 'fold' : 'uint'}(${buffer}${width}[same(${index.text})])`,
  at: (invocation) => {
    const found = BigInt(invocation.buffers[buffer + width][index.at(invocation)] ?? 0);
    return Number(BigInt.asUintN(32, found ^ (found >> 32n)));
  },
});

/** The ways in which values can differ between invocations, with the names that start out so. */
export const SHAPES = {
  uniform: ['seed', 'gl_WorkGroupID.x', 'u0', 'u1', 'disguised'],
  subgroup: ['gl_SubgroupID', 's0', 'uint(exact)'],
  row: ['gl_LocalInvocationID.y', 'gl_LocalInvocationID.z', 'y0', 'uint(isSet)'],
  consecutive: ['gl_LocalInvocationIndex', 'gl_LocalInvocationID.x', 'gl_SubgroupInvocationID', 'id', 'c0', 'c1'],
  random: ['v0', 'v1', 'v2', 'uint(wide)', 'uint(real)', 'uint(flag)'],
};

const CONSTANTS = [0, 1, 1, 2, 3, 4, 5, 7, 8, 8, 12, 16, 24, 31, 32, 64, -1, -2, -4, -5, -8, -16, 2 ** 31 - 3, 2 ** 31];
const STRIDES = [1, 2, 2, 3, 4, 8, -1, -1, -2, -4, 100, 2 ** 29, 2 ** 30, 2 ** 31];

export class Expressions {
  /** The counters of the loops around the code being made, each with its shape. */
  counters = [];

  constructor(random) {
    this.random = random;
  }

  anyShape() {
    return this.random.pick([...Object.keys(SHAPES), 'consecutive']);
  }

  leaf(shape) {
    const { random } = this;
    if (shape === 'uniform' && random.below(2)) return literal(random.pick(CONSTANTS));
    const counters = this.counters.filter((counter) => counter.shape === shape).map(({ name }) => name);
    return named(random.pick([...SHAPES[shape], ...counters, ...counters]));
  }

  value(shape = this.anyShape(), depth = 2) {
    const { random } = this;
    if (depth <= 0 || random.below(4) === 0) return this.leaf(shape);
    const same = () => this.value(shape, depth - 1);
    const uniform = () => this.value('uniform', depth - 1);
    const other = () => (shape === 'random' ? this.value(undefined, depth - 1) : random.pick([same, uniform])());
    const keepingStrides = [
      () => binary(same(), random.pick(['+', '-']), other()),
      () => binary(uniform(), random.pick(['+', '-']), same()),
      () => binary(same(), '*', random.pick(STRIDES)),
      () => binary(same(), random.pick(['<<', '>>']), random.below(6)),
      () => binary(same(), random.pick(['&', '|', '^']), random.pick(CONSTANTS)),
      () => binary(same(), random.pick(['/', '%']), random.pick([2, 3, 4, 6, 8, 16, 24, 40])),
      () => apply('$0 ? $1 : $2', (c, x, y) => (c ? x : y), this.condition('uniform', depth - 1), same(), same()),
    ];
    const mixing = [
      () => binary(same(), random.pick(['*', '^', '&', '|']), other()),
      () =>
        binary(
          same(),
          random.pick(['/', '%']),
          apply('max($0, 1u)', (x) => x || 1, other()),
        ),
      () => binary(same(), random.pick(['<<', '>>']), binary(other(), '&', 31)),
      () => apply('min($0, $1)', Math.min, same(), other()),
      () => apply('uint(int($0) >> 3)', (x) => x >> 3, same()),
      () => apply('$0 ? $1 : $2', (c, x, y) => (c ? x : y), this.condition(shape, depth - 1), other(), other()),
      () => element('source', random.pick(WIDTHS), other()),
      () => element('source', random.pick(WIDTHS), binary(other(), '%', 101)),
    ];
    return random.pick(random.below(shape === 'consecutive' ? 5 : 2) ? keepingStrides : mixing)();
  }

  condition(shape = this.anyShape(), depth = 2) {
    const { random } = this;
    const order = random.pick(['<', '<=', '>', '>=', '==', '!=']);
    const value = this.value(shape, depth - 1);
    const bound = random.below(2) ? literal(random.below(24)) : this.value('uniform', depth - 1);
    const [x, y] = random.below(2) ? [value, bound] : [bound, value];
    const kind = random.below(depth > 0 ? 7 : 6);
    if (kind < 2) return binary(x, order, y);
    if (kind === 2) return apply(`int($0) ${order} int($1)`, (a, b) => OPERATORS[order](a | 0, b | 0), x, y);
    if (kind < 6) return binary(binary(value, '%', random.pick([2, 3, 5])), random.pick(['==', '!=']), 0);
    const second = this.condition(shape === 'uniform' ? shape : undefined, depth - 1);
    return binary(this.condition(shape, depth - 1), random.pick(['&&', '||']), second);
  }
}
