// Random statements. Each that writes memory has a buffer or an array to itself, and each invocation its own elements
// there, so that no kernel has a race. A statement is one line, so that a line can be dropped without making one.
import { hostileWord, SCALARS, typeOf, UINT } from './types.js';

const { f32, i32, u32, u64 } = SCALARS;

/** A condition and an index, such that no two invocations that meet the condition have the same index. */
function ownElement(kernel, id, count) {
  const { random, expressions } = kernel;
  if (kernel.strays()) {
    const odd = random.pick([1, 1, 3, 0xffff_ffff, hostileWord(random) | 1]) >>> 0;
    return ['true', `${id} * ${odd}u + ${random.pick(['wild', 'WILD', `${hostileWord(random)}u`])}`];
  }
  const [step, divisor] = [random.pick([2, 3, 4]), random.pick([2, 3, 4, 8])];
  const [round] = expressions.counters.slice(-1);
  return random.pick([
    ['true', id],
    ['true', `${id} + seed`],
    ['true', `${id} * ${step}u + ${round ? `${round.name} % ${step}u` : `${random.below(step)}u`}`],
    ['true', `${count - 1}u - ${id}`],
    ['true', `${id} ^ ${1 + random.below(9)}u`],
    ['true', `${id} % ${divisor}u * ${Math.ceil(count / divisor)}u + ${id} / ${divisor}u`],
    ['true', `(${id} * 40503u + seed) & ${2 ** Math.ceil(Math.log2(count)) - 1}u`],
    [`${id} % ${divisor}u == ${random.below(divisor)}u`, `${id} / ${divisor}u`],
    [`${id} >> 3 == ${random.below(2)}u`, `${id} & 7u`],
    [`${id} == ${random.below(count)}u`, 'seed'],
  ]);
}

const guarded = (condition, statement) => (condition === 'true' ? statement : `if (${condition}) { ${statement} }`);

export function assignment(kernel) {
  const type = kernel.anyType();
  const operator = kernel.random.pick(['=', '=', '+=']);
  return `${kernel.variable(type)} ${operator} ${kernel.expressions.value(type)};`;
}

export function store(kernel) {
  const { random, expressions, total } = kernel;
  const type = kernel.anyType();
  const [condition, index] = ownElement(kernel, 'id', total);
  const element = `${kernel.output(type, random.pick([total, 4 * total, total + 3, (total >> 1) + 1]))}[${index}]`;
  if (type.width > 1 && random.below(4) === 0)
    return guarded(condition, `${element}.y = ${expressions.value(typeOf(type.scalar))};`);
  return guarded(condition, `${element} ${random.pick(['=', '=', '+='])} ${expressions.value(type)};`);
}

export function localArray(kernel) {
  const { random, expressions } = kernel;
  const { name, type, length } = kernel.localArray();
  const index = () => (random.below(3) ? expressions.index(length) : `${expressions.position(true)} % ${length}u`);
  const write = `${name}[${index()}] ${random.pick(['=', '+='])} ${expressions.value(type, false, 1)};`;
  const fill = `for (uint i = 0u; i < ${length}u; i++) ${name}[i] += ${kernel.variable(type)} * ${type.name}(i);`;
  return `${random.below(3) ? write : `${fill} ${write}`} ${kernel.variable(type)} += ${name}[${index()}];`;
}

export function exchange(kernel) {
  const { random, expressions, invocations } = kernel;
  const type = kernel.anyType();
  const length = random.pick([invocations, 4 * invocations, (invocations >> 1) + 1]);
  const tile = kernel.sharedArray(type, length);
  const [condition, index] = ownElement(kernel, 'local', invocations);
  const write = guarded(condition, `${tile}[${index}] = ${expressions.value(type, false, 1)};`);
  return `${write} barrier(); ${kernel.variable(type)} += ${tile}[${expressions.index(length)}]; barrier();`;
}

/** A condition, an index and a value that outlive a barrier. Each shape of value is kept in its own way. */
export function keptAcrossBarrier(kernel) {
  const { random, expressions } = kernel;
  const type = kernel.anyType();
  const { name, length } = kernel.input(type);
  const [condition, index, value] = ['c', 'at', 'x'].map((prefix) => kernel.fresh(prefix));
  const position = () => (random.below(2) ? 'gl_SubgroupID' : expressions.position());
  const test = random.below(2) ? expressions.condition() : `${name}[${position()}] == ${name}[1]`;
  const before = `bool ${condition} = ${test}; uint ${index} = ${position()} + uint(${expressions.index(length)});`;
  const variable = kernel.variable(type);
  const use = random.pick([
    `${variable} = ${condition} ? ${variable} : ${value};`,
    `${variable} += ${condition} ? ${name}[${index}] : ${value};`,
    `if (${condition} && ${expressions.condition()}) ${variable} = ${value};`,
    `${variable} += ${type.name}(${condition}) + ${type.name}(${index}) * ${value};`,
  ]);
  return `{ ${before} ${type.name} ${value} = ${name}[${position()}]; barrier(); ${use} }`;
}

/** One operation for each array, and one whose order does not matter. */
export function atomic(kernel, place) {
  const { random, expressions } = kernel;
  const type = typeOf(random.pick([u32, u32, i32, u64, f32]));
  const operation = type.scalar.isFloat ? 'Add' : random.pick(['Add', 'Add', 'Min', 'Max', 'And', 'Or', 'Xor']);
  // Sums of small whole floats are exact.
  const value = type.scalar.isFloat ? `float(${expressions.value(UINT, false, 1)} & 3u)` : expressions.value(type);
  const length = random.pick([1, 4, 33]);
  const update = (array) => `atomic${operation}(${array}[${expressions.index(length)}], ${value});`;
  if (!place.isUniform || random.below(2))
    return update(kernel.output(type, length, { isZeroed: type.scalar.isFloat }));
  const tile = kernel.sharedArray(type, length);
  return `${update(tile)} barrier(); ${kernel.variable(type)} += ${tile}[${expressions.index(length)}]; barrier();`;
}

const BY_UNIFORM_LANE = ['ShuffleUp', 'ShuffleDown', 'ShuffleXor', 'Broadcast', 'Rotate'];

export function subgroupOperation(kernel) {
  const { random, expressions, subgroupSize } = kernel;
  if (random.below(4) === 0) {
    const ballot = `subgroupBallot(${expressions.condition()})`;
    const vote = random.pick([
      `${ballot}.${random.pick(['x', 'x', 'y', 'w'])}`,
      `subgroupBallot${random.pick(['BitCount', 'InclusiveBitCount', 'ExclusiveBitCount', 'FindLSB'])}(${ballot})`,
      `subgroup${random.pick(['Any', 'All', 'AllEqual'])}(${expressions.condition()})`,
      'subgroupElect()',
    ]);
    return `${kernel.variable(UINT)} += uint(${vote});`;
  }
  const type = kernel.anyType();
  const x = expressions.value(type, false, 1);
  const operation = random.pick(['Add', 'Add', 'Mul', 'Min', 'Max', ...(type.scalar.isFloat ? [] : ['And', 'Xor'])]);
  const lane = (isUniform) => `uint(${expressions.index(subgroupSize, isUniform)})`;
  const forms = [
    () => `subgroup${operation}(${x})`,
    () => `subgroup${random.pick(['Inclusive', 'Exclusive'])}${operation}(${x})`,
    () => `subgroupClustered${operation}(${x}, ${Math.min(2 ** random.below(6), subgroupSize)}u)`,
    () => `subgroupBroadcastFirst(${x})`,
  ];
  if (kernel.has('shuffles'))
    forms.push(
      () => `subgroupShuffle(${x}, ${lane(false)})`,
      () => `subgroupShuffleXor(${x}, ${random.below(subgroupSize)}u)`,
      () => `subgroup${random.pick(BY_UNIFORM_LANE)}(${x}, ${lane(true)})`,
      () => `subgroupQuadSwap${random.pick(['Horizontal', 'Vertical', 'Diagonal'])}(${x})`,
    );
  return `${kernel.variable(type)} = ${random.pick(forms)()};`;
}

/** An address that is in the buffer at `base`, or in none. An address in another buffer would be no stray. */
function moved(kernel, base, alignment, isUniform) {
  const { random, expressions } = kernel;
  if (!kernel.strays()) return `uint64_t(${base}) + ${isUniform ? 'seed' : expressions.position()} * ${alignment}u`;
  const word = isUniform ? random.pick(['wild', 'WILD']) : expressions.hostile();
  const offset = `(${word} & ~${alignment - 1}u)`;
  return random.pick([
    `uint64_t(${base}) + ${offset}`,
    `uint64_t(${base}) + ${offset}`,
    `uint64_t(${base}) - (${offset} >> 8 << 4)`,
    `uint64_t(${base}) ^ uint64_t(${word} | 0x10000u) << 32`,
    `uint64_t(${offset})`,
  ]);
}

export function reference(kernel) {
  const { random, expressions, total } = kernel;
  const type = kernel.anyType();
  const isStore = random.below(2) === 0;
  const { name, block, length } = kernel.reference(type, isStore);
  const array = `${block}(${moved(kernel, name, type.stride, isStore)}).at`;
  if (!isStore) return `${kernel.variable(type)} += ${array}[${expressions.index(length)}];`;
  const [condition, index] = ownElement(kernel, 'id', total);
  return guarded(condition, `${array}[${index}] = ${expressions.value(type, false, 1)};`);
}
