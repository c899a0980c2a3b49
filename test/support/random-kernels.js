// Random compute shaders without races, and what they must compute.
import { apply, binary, Expressions, element, literal, named, Random, SHAPES, WIDTHS } from './random-expressions.js';
import {
  assign,
  BARRIER,
  branch,
  each,
  jump,
  LIBRARY,
  laneOf,
  SUBGROUP_OPERATIONS,
  sequence,
} from './random-statements.js';

// biome-ignore format: a table
const SIZES = [[1], [3], [4], [7], [8], [16], [20], [33], [64], [8, 8], [16, 3], [4, 6], [6, 5, 2], [8, 2, 2], [136]];
const ARRAYS = { 8: Uint8Array, 16: Uint16Array, 32: Uint32Array, 64: BigUint64Array };
const VARIABLES = { u0: 'uniform', u1: 'uniform', s0: 'subgroup', y0: 'row', c0: 'consecutive', c1: 'consecutive' };
for (const name of ['v0', 'v1', 'v2']) VARIABLES[name] = 'random';
const NAMES = Object.keys(VARIABLES);
/** Variables that are held otherwise than a `uint`: each with its type, its shape and how many values it takes. */
const TYPED = [
  ['wide', 'uint64_t', 'random', 2 ** 31],
  ['exact', 'double', 'subgroup', 2 ** 31],
  ['real', 'float', 'random', 1000],
  ['flag', 'bool', 'consecutive', 2],
  ['isSet', 'bool', 'row', 2],
].map(([name, type, shape, count]) => ({ name, type, shape, count }));
const GROUPS = 2;
const LOCALS = 5;

/**
 * A place says where code stands: `isUniform` if every invocation that has not ended is there, and the jumps that are
 * allowed, each with whether it must be taken by all or none.
 */
class Generator {
  functions = [];
  loops = 0;

  constructor(seed) {
    const random = new Random(seed);
    this.random = random;
    this.expressions = new Expressions(random);
    this.size = [...random.pick(SIZES), 1, 1].slice(0, 3);
    this.count = this.size[0] * this.size[1] * this.size[2];
    this.subgroupSize = random.pick([4, 8, 8, 16, 16, 32, 64, 128]);
    this.usesSubgroups = random.below(3) > 0;
    this.usesBarriers = random.below(3) > 0;
    this.budget = 4 + random.below(40);
    // No two invocations have the same element of a target, and some have one that is out of bounds.
    this.ownIndices = WIDTHS.map(() => {
      const stride = random.pick([1, 1, 1, 2, 3, -1, -2]);
      const first = random.pick([0, 0, -3, 5]) + (stride < 0 ? GROUPS * this.count : 0);
      return binary(binary(named('id'), '*', stride), '+', first);
    });
  }

  variable(place) {
    return this.random.pick(NAMES.filter((name) => place.isUniform || VARIABLES[name] !== 'uniform'));
  }

  /** Any value may go to a variable that no barrier depends on. */
  result() {
    return this.variable({ isUniform: false });
  }

  assignment(place) {
    const name = this.variable(place);
    const value = this.expressions.value(VARIABLES[name]);
    return assign(name, this.random.below(3) ? value : binary(named(name), '+', this.expressions.value('uniform')));
  }

  typedAssignment({ name, type, shape, count }, given = this.expressions.value(shape)) {
    const value = binary(given, '%', count);
    return { ...assign(`uint(${name})`, value), text: `${name} = ${type}${value.text};` };
  }

  /** Leaves a trace of a value, and of having been here. */
  record(value = this.expressions.value()) {
    return assign('trace', binary(binary(named('trace'), '*', 31), '+', value));
  }

  bufferAccess() {
    const which = this.random.below(WIDTHS.length);
    const [width, index, value] = [WIDTHS[which], this.ownIndices[which], this.expressions.value()];
    if (this.random.below(3) === 0) return assign(this.result(), element('target', width, index));
    const text = width === 64 ? `uint64_t(${value.text}) * 0x30001ul` : `uint${width}_t(${value.text})`;
    return each(`target${width}[${index.text}] = ${text};`, (invocation) => {
      const word = value.at(invocation);
      invocation.buffers[`target${width}`][index.at(invocation)] = width === 64 ? BigInt(word) * 0x30001n : word;
    });
  }

  read(array, index) {
    const at = (invocation) => invocation[array][index.at(invocation)] ?? 0;
    return assign(this.result(), { text: `${array}[${index.text}]`, at });
  }

  write(array, index) {
    const value = this.expressions.value();
    return each(`${array}[${index.text}] = ${value.text};`, (invocation) => {
      invocation[array][index.at(invocation)] = value.at(invocation);
    });
  }

  indexBelow(length) {
    return apply('same($0)', (x) => x, binary(this.expressions.value(), '%', length));
  }

  arrayAccess() {
    const [array, index] = this.random.below(3)
      ? ['locals', this.indexBelow(LOCALS + this.random.below(2))]
      : ['tile', named('gl_LocalInvocationIndex')];
    return this.random.below(2) ? this.read(array, index) : this.write(array, index);
  }

  atomic() {
    const [array, index, value] = [this.random.pick(['sums', 'tally']), this.indexBelow(4), this.expressions.value()];
    return each(`atomicAdd(${array}[${index.text}], ${value.text});`, (invocation) => {
      (invocation[array] ?? invocation.buffers[array])[index.at(invocation)] += value.at(invocation);
    });
  }

  exchange() {
    const before = this.write('tile', named('gl_LocalInvocationIndex'));
    const [array, length] = this.random.below(4) ? ['tile', this.count] : ['tally', 4];
    return sequence([before, BARRIER, this.read(array, this.indexBelow(length)), BARRIER]);
  }

  /** One invocation uses a word whose address is the same for all. */
  soleAccess() {
    const owner = this.random.below(2) ? 0 : this.count - 1;
    const index = literal(owner);
    const body = sequence([this.read('tile', index), this.write('tile', index), this.read('tile', index)]);
    return branch(binary(named('gl_LocalInvocationIndex'), '==', owner), body);
  }

  subgroupExchange() {
    const [own, lane] = ['gl_LocalInvocationIndex', 'gl_SubgroupInvocationID'].map(named);
    const index = binary(binary(own, '-', lane), '+', this.indexBelow(this.subgroupSize));
    const wait = { ...BARRIER, text: 'subgroupBarrier();' };
    return sequence([this.write('tile', own), wait, this.read('tile', index), wait]);
  }

  subgroupOperation() {
    const [template, compute] = this.random.pick(SUBGROUP_OPERATIONS);
    const [name, operand] = [this.result(), this.expressions.value()];
    const run = (active) => {
      const subgroups = [];
      for (const invocation of [...active].sort((a, b) => laneOf(a) - laneOf(b))) {
        const { values } = invocation;
        subgroups[values.gl_SubgroupID] ??= [];
        subgroups[values.gl_SubgroupID].push({ values, lane: laneOf(invocation), value: operand.at(invocation) });
      }
      for (const peers of subgroups.filter(Boolean))
        for (const { values, lane } of peers) values[name] = compute(peers, lane) >>> 0;
      return active;
    };
    return { text: `${name} = ${template.replace('$', operand.text)};`, run };
  }

  /** A shape for a condition, and the place that it leads to. */
  fork(place) {
    const shape = this.random.below(3) ? this.expressions.anyShape() : 'uniform';
    return [shape, { ...place, isUniform: place.isUniform && shape === 'uniform', depth: place.depth + 1 }];
  }

  jumpsFrom(place) {
    return Object.values(place.jumps).filter(({ needsAll }) => place.isUniform || !needsAll);
  }

  arm(place, chanceOfJump) {
    const body = this.block(place);
    const jumps = this.jumpsFrom(place);
    return jumps.length > 0 && this.random.below(10) < chanceOfJump ? sequence([body, this.random.pick(jumps)]) : body;
  }

  selection(place) {
    const [shape, inner] = this.fork(place);
    const condition = this.expressions.condition(shape);
    return branch(condition, this.arm(inner, 4), this.random.below(2) ? this.arm(inner, 1) : undefined);
  }

  loop(place) {
    const { random, expressions } = this;
    const [shape, inner] = this.fork(place);
    inner.isUniform &&= random.below(3) > 0;
    const [name, end] = [`i${this.loops++}`, `end${this.loops}`];
    const startShape = shape === 'uniform' ? shape : random.pick(['uniform', shape]);
    const step = random.pick([1, 1, 2, 8]);
    const rounds = binary(expressions.value(shape), '%', 5);
    const start = sequence([
      assign(name, expressions.value(startShape, 1)),
      assign(end, binary(named(name), '+', binary(rounds, '*', step))),
    ]);
    const [broken, continued] = [[], []];
    inner.jumps = {
      ...place.jumps,
      break: { ...jump('break;', broken), needsAll: inner.isUniform },
      continue: { ...jump('continue;', continued), needsAll: inner.isUniform },
    };
    const outerCounters = expressions.counters;
    expressions.counters = [...outerCounters, { name, shape: startShape }];
    const body = sequence([this.block(inner), this.arm(inner, 1)]);
    // After the loop, the counter is the same only in invocations that left together.
    expressions.counters = outerCounters;
    const after = assign(this.result(), named(name));
    const advance = assign(name, binary(named(name), '+', step));
    const testsLast = random.below(4) === 0;
    const goesOn = apply('int($0 - $1) < 0', (i, last) => ((i - last) | 0) < 0, named(name), named(end));
    const loop = {
      text: testsLast
        ? `do {\n${body.text}\n} while (int((${name} += ${step}u) - ${end}) < 0);`
        : `for (; ${goesOn.text}; ${name} += ${step}u) {\n${body.text}\n}`,
      run: (active) => {
        for (let rest = testsLast ? active : active.filter(goesOn.at); rest.length > 0; rest = rest.filter(goesOn.at))
          rest = advance.run([...body.run(rest), ...continued.splice(0)]);
        broken.length = 0;
        return active.filter((invocation) => !place.jumps.return.waiting.includes(invocation));
      },
    };
    const { text, run } = sequence([start, loop, ...(random.below(2) ? [after] : [])]);
    return { text: `uint ${name}, ${end};\n${text}`, run };
  }

  dispatch(place) {
    const { random } = this;
    const [shape, inner] = this.fork(place);
    const selector = binary(this.expressions.value(shape), '%', 6);
    const broken = [];
    const leave = { ...jump('break;', broken), needsAll: inner.isUniform };
    inner.jumps = { ...place.jumps, break: leave };
    const labels = [0, 1, 2, 3, 'default'].filter(() => random.below(4) > 0).sort(() => random.below(3) - 1);
    const bodies = labels.map(() => (random.below(2) ? sequence([this.block(inner), leave]) : this.arm(inner, 2)));
    const labelOf = (invocation) => labels.find((label) => label === selector.at(invocation)) ?? 'default';
    const cases = labels.map(
      (label, i) => `${label === 'default' ? label : `case ${label}u`}: {\n${bodies[i].text}\n}`,
    );
    return {
      text: `switch ${selector.text} {\n${cases.join('\n')}\n}`,
      run: (active) => {
        const entering = labels.map((label) => active.filter((invocation) => labelOf(invocation) === label));
        const passing = active.filter((invocation) => !labels.includes(labelOf(invocation)));
        const last = bodies.reduce((fallen, { run }, i) => run(fallen.concat(entering[i])), []);
        return [...passing, ...last, ...broken.splice(0)];
      },
    };
  }

  call(place) {
    const { expressions } = this;
    const { counters } = expressions;
    const waiting = [];
    const isUniform = place.isUniform && this.random.below(2) === 0;
    const jumps = { return: { ...jump('return;', waiting), waiting, needsAll: isUniform } };
    expressions.counters = [];
    const body = this.block({ isUniform, jumps, depth: place.depth + 1 }, 4);
    expressions.counters = counters;
    const name = `f${this.functions.length}`;
    this.functions.push(`void ${name}() {\n${body.text}\n}`);
    const call = { text: `${name}();`, run: (active) => [...body.run(active), ...waiting.splice(0)] };
    return this.random.below(3) ? call : sequence([call, call]);
  }

  statement(place) {
    const kinds = [this.assignment, this.assignment, this.bufferAccess, this.arrayAccess, this.atomic];
    kinds.push(
      () => this.record(),
      () => this.typedAssignment(this.random.pick(TYPED)),
    );
    if (this.random.below(2)) kinds.push(this.soleAccess);
    if (this.usesSubgroups && place.isUniform) kinds.push(this.subgroupExchange);
    if (this.usesSubgroups) kinds.push(this.subgroupOperation, this.subgroupOperation);
    if (this.usesBarriers && place.isUniform) kinds.push(this.exchange, this.exchange);
    if (this.budget-- > 0 && place.depth < 4)
      kinds.push(this.selection, this.selection, this.selection, this.loop, this.loop, this.dispatch, this.call);
    return this.random.pick(kinds).call(this, place);
  }

  block(place, most = 3) {
    return sequence(Array.from({ length: 1 + this.random.below(most) }, () => this.statement(place)));
  }

  main() {
    const waiting = [];
    const report = (names) =>
      names.map((name) =>
        each(`results[id * 16u + ${[...NAMES, 'trace'].indexOf(name)}u] = ${name};`, ({ values, buffers }) => {
          buffers.results[values.id * 16 + [...NAMES, 'trace'].indexOf(name)] = values[name];
        }),
      );
    const leave = { ...sequence([...report(['trace']), jump('return;', waiting)]), waiting };
    const place = { isUniform: true, jumps: { return: leave }, depth: 0 };
    const id = binary(binary(named('gl_WorkGroupID.x'), '*', this.count), '+', named('gl_LocalInvocationIndex'));
    const first = (name) =>
      VARIABLES[name] === 'random'
        ? element('source', 32, binary(binary(named('id'), '+', this.random.below(50)), '%', 101))
        : named(
            this.random.pick(SHAPES[VARIABLES[name]].filter((other) => !NAMES.includes(other) && !other.includes('('))),
          );
    return sequence([
      assign('id', id),
      assign('trace', literal(1)),
      // The same in all invocations, though no analysis can tell.
      assign('disguised', { text: 'seed + results[id * 16u]', at: named('seed').at }),
      ...NAMES.map((name) => assign(name, first(name))),
      ...TYPED.map((variable) => this.typedAssignment(variable, literal(0))),
      this.block(place, 6),
      this.block(place, 6),
      ...TYPED.map(({ name }) => this.record(named(`uint(${name})`))),
      ...report([...NAMES, 'trace']),
    ]);
  }

  buffers() {
    const { random, count } = this;
    const buffers = { results: new Uint32Array(GROUPS * count * 16), sums: new Uint32Array(4) };
    for (const width of WIDTHS) {
      const number = () => (width === 64 ? (BigInt(random.word()) << 32n) | BigInt(random.word()) : random.word());
      buffers[`source${width}`] = ARRAYS[width].from({ length: 104 }, number);
      buffers[`target${width}`] = ARRAYS[width].from({ length: 4 * Math.ceil((GROUPS * count) / 3) }, number);
    }
    return buffers;
  }

  workgroup(group, seed, buffers) {
    const { count, size, subgroupSize } = this;
    const shared = { buffers, tile: new Uint32Array(count), tally: new Uint32Array(4) };
    return Array.from({ length: count }, (_, i) => ({
      ...shared,
      locals: new Uint32Array(LOCALS),
      values: {
        seed,
        'gl_WorkGroupID.x': group,
        gl_LocalInvocationIndex: i,
        'gl_LocalInvocationID.x': i % size[0],
        'gl_LocalInvocationID.y': Math.floor(i / size[0]) % size[1],
        'gl_LocalInvocationID.z': Math.floor(i / size[0] / size[1]),
        gl_SubgroupID: Math.floor(i / subgroupSize),
        gl_SubgroupInvocationID: i % subgroupSize,
      },
    }));
  }
}

function declaration(name, binding) {
  const type = `uint${name.match(/\d+/)?.[0] ?? 32}_t`;
  const access = name.startsWith('source') ? 'readonly ' : '';
  return `layout(binding = ${binding}) ${access}buffer Block${binding} { ${type} ${name}[]; };`;
}

/** A shader, the options to run it with, and what its buffers must hold afterwards. */
export function randomKernel(number) {
  const generator = new Generator(number);
  const { size, count, subgroupSize } = generator;
  const main = generator.main();
  const buffers = generator.buffers();
  const seed = generator.random.below(20);
  const expected = structuredClone(buffers);
  for (let group = 0; group < GROUPS; group++) main.run(generator.workgroup(group, seed, expected));
  const subgroupExtensions = ['basic', 'vote', 'ballot', 'arithmetic', 'clustered', 'shuffle'];
  const source = `#version 460
#extension GL_EXT_shader_explicit_arithmetic_types : require
${subgroupExtensions.map((name) => `#extension GL_KHR_shader_subgroup_${name} : require`).join('\n')}
layout(local_size_x = ${size[0]}, local_size_y = ${size[1]}, local_size_z = ${size[2]}) in;
layout(push_constant) uniform Push { uint seed; };
${Object.keys(buffers).map(declaration).join('\n')}
shared uint tile[${count}], tally[4];
uint id, trace, disguised, ${NAMES.join(', ')}, locals[${LOCALS}];
${TYPED.map(({ name, type }) => `${type} ${name};`).join(' ')}
${LIBRARY}
${generator.functions.join('\n')}
void main() {
locals = uint[](${Array(LOCALS).fill('0u')});
${main.text}
}`;
  const bindings = Object.fromEntries(Object.values(buffers).map((array, i) => [`0.${i}`, array]));
  const options = { groups: [GROUPS, 1, 1], bindings, push: Uint32Array.of(seed), subgroupSize, threads: 1 };
  return { source, options, buffers, expected };
}
