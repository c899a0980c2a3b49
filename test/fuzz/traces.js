// Random programs in GLSL and in WGSL, whose traces must have just the values that plain JavaScript gives them.
import assert from 'node:assert/strict';
import { run } from '../../src/index.ts';
import { moduleOf } from '../support/kernels.js';

const [SIZE, GROUPS] = [8, 3];

// Each has its text in GLSL and in WGSL, and its value.
// biome-ignore format: a table
const OPERATIONS = {
  uint: [
    [['uint', 'uint'], '($0 + $1)', '($0 + $1)', (x, y) => (x + y) >>> 0],
    [['uint', 'uint'], '($0 * $1)', '($0 * $1)', (x, y) => Math.imul(x, y) >>> 0],
    [['uint', 'uint'], '($0 ^ ($1 >> 3u))', '($0 ^ ($1 >> 3u))', (x, y) => (x ^ (y >>> 3)) >>> 0],
    [['uint', 'uint'], '($0 / ($1 | 1u))', '($0 / ($1 | 1u))', (x, y) => Math.floor(x / ((y | 1) >>> 0))],
    [['int'], 'uint($0)', 'u32($0)', (x) => x >>> 0],
  ],
  int: [
    [['int', 'int'], '($0 - $1)', '($0 - $1)', (x, y) => (x - y) | 0],
    [['int', 'int'], 'max($0, $1)', 'max($0, $1)', Math.max],
    [['uint'], 'int($0)', 'i32($0)', (x) => x | 0],
  ],
  float: [
    [['float', 'float'], '($0 - $1)', '($0 - $1)', (x, y) => Math.fround(x - y)],
    [['float'], '($0 * 0.3)', '($0 * 0.3)', (x) => Math.fround(x * Math.fround(0.3))],
    [['int'], 'float($0)', 'f32($0)', Math.fround],
  ],
};
const TYPES = Object.keys(OPERATIONS);
const WGSL_TYPES = { uint: 'u32', int: 'i32', float: 'f32' };

/** Statements are closures that take the variables and a function that hears of each value. */
class Writer {
  lines = [];
  helpers = [];
  count = 0;

  constructor(random, isWgsl) {
    Object.assign(this, { random, isWgsl });
  }

  line(glsl, wgsl = glsl) {
    return this.lines.push(this.isWgsl ? wgsl : glsl);
  }

  expression(type, scope, depth = 2) {
    const known = scope.filter((variable) => variable.type === type);
    if (depth <= 0 || this.random.below(4) === 0) {
      const { name } = this.random.pick(known);
      return { text: name, at: (values) => values[name] };
    }
    const [types, glsl, wgsl, compute] = this.random.pick(OPERATIONS[type]);
    const operands = types.map((each) => this.expression(each, scope, depth - 1));
    return {
      text: (this.isWgsl ? wgsl : glsl).replace(/\$(\d)/g, (_, i) => operands[i].text),
      at: (values) => compute(...operands.map(({ at }) => at(values))),
    };
  }

  assign(line, name, value) {
    return (values, hear) => {
      values[name] = value(values, hear);
      hear(line, name, values[name]);
    };
  }

  declare(scope, type, text, value) {
    const [name, isFixed] = [`v${this.count++}`, this.random.below(2) === 0];
    const line = this.line(`${type} ${name} = ${text};`, `${isFixed ? 'let' : 'var'} ${name} = ${text};`);
    scope.push({ name, type, isFixed });
    return this.assign(line, name, value);
  }

  block(outer, depth) {
    const scope = [...outer];
    const statements = Array.from({ length: 1 + this.random.below(4) }, () => this.statement(scope, depth));
    return (values, hear) => {
      for (const statement of statements) statement(values, hear);
    };
  }

  condition(scope) {
    const { text, at } = this.expression('uint', scope, 1);
    return { text: `(${text} & 2u) == 0u`, at: (values) => (at(values) & 2) === 0 };
  }

  branch(scope, depth) {
    const { text, at } = this.condition(scope);
    this.line(`if (${text}) {`);
    const then = this.block(scope, depth - 1);
    this.line('} else {');
    const otherwise = this.block(scope, depth - 1);
    this.line('}');
    return (values, hear) => (at(values) ? then : otherwise)(values, hear);
  }

  /** It has at most four rounds, which no trace folds. */
  loop(outer, depth) {
    const [name, { text, at }] = [`v${this.count++}`, this.expression('uint', outer, 1)];
    const start = `${name} = ${text} & 3u; ${name} < 4u; ${name}++) {`;
    const line = this.line(`for (uint ${start}`, `for (var ${start}`);
    const scope = [...outer, { name, type: 'uint', isFixed: true }];
    const body = this.block(scope, depth - 1);
    const stop = this.condition(scope);
    this.line(`if (${stop.text}) { break; }`);
    this.line('}');
    return (values, hear) => {
      const set = (value) => this.assign(line, name, () => value)(values, hear);
      for (set(at(values) & 3); values[name] < 4; set(values[name] + 1)) {
        body(values, hear);
        if (stop.at(values)) break;
      }
    };
  }

  statement(scope, depth) {
    const { random } = this;
    const kind = random.below(depth > 0 ? 8 : 6);
    if (kind >= 6) return kind === 6 ? this.branch(scope, depth) : this.loop(scope, depth);
    if (kind === 5 && this.helpers.length > 0) {
      const { name, call } = random.pick(this.helpers);
      const args = TYPES.map((type) => this.expression(type, scope, 1));
      const value = (values, hear) =>
        call(
          args.map(({ at }) => at(values)),
          values.id,
          hear,
        );
      return this.declare(scope, 'uint', `${name}(${args.map(({ text }) => text).join(', ')})`, value);
    }
    const target = random.pick(scope);
    const { text, at } = this.expression(kind === 4 ? 'uint' : target.type, scope);
    if (kind < 2 || (kind !== 4 && target.isFixed)) return this.declare(scope, target.type, text, at);
    if (kind !== 4) return this.assign(this.line(`${target.name} = ${text};`), target.name, at);
    const line = this.line(`o[place] = ${text};`);
    return (values, hear) => hear(line, `o[${values.id}]`, at(values));
  }

  helper() {
    const name = `f${this.count++}`;
    const scope = TYPES.map((type) => ({ name: `v${this.count++}`, type, isFixed: true }));
    const line = this.line(
      `uint ${name}(${scope.map((each) => `${each.type} ${each.name}`).join(', ')}) {`,
      `fn ${name}(${scope.map((each) => `${each.name}: ${WGSL_TYPES[each.type]}`).join(', ')}) -> u32 {`,
    );
    const [body, result] = [this.block(scope, 1), this.expression('uint', scope)];
    this.line(`return ${result.text};`);
    this.line('}');
    const call = (args, id, hear) => {
      const values = { id };
      for (const [i, each] of scope.entries()) this.assign(line, each.name, () => args[i])(values, hear);
      body(values, hear);
      return result.at(values);
    };
    this.helpers.push({ name, call });
  }

  program() {
    this.line('#version 460', '');
    this.line(
      'layout(binding = 0) buffer Out { uint o[]; };',
      '@group(0) @binding(0) var<storage, read_write> o: array<u32>;',
    );
    this.line('uint place;', 'var<private> place: u32;');
    for (let i = this.random.below(3); i > 0; i--) this.helper();
    const top = this.line(
      `layout(local_size_x = ${SIZE}) in; void main() { uvec3 id = gl_GlobalInvocationID;`,
      `@compute @workgroup_size(${SIZE}) fn main(@builtin(global_invocation_id) id: vec3u) {`,
    );
    const scope = [{ name: 'place', type: 'uint', isFixed: true }];
    const first = [
      this.assign(this.line('place = id.x;'), 'place', ({ id }) => id),
      this.declare(scope, 'int', `${this.isWgsl ? 'i32' : 'int'}(place) * -77`, ({ id }) => Math.imul(id, -77)),
      this.declare(scope, 'float', `${this.isWgsl ? 'f32' : 'float'}(place) + 0.5`, ({ id }) => id + 0.5),
    ];
    const body = this.block(scope, 2);
    this.line('o[place] = 0u;');
    const last = this.line('}') - 1;
    return (id) => {
      const [heard, values] = [[[top, 'id', [id, 0, 0]]], { id }];
      for (const statement of [...first, body]) statement(values, (...given) => heard.push(given));
      return [...heard, [last, `o[${id}]`, 0]];
    };
  }
}

/** The seed also picks the language and the target. */
export function tracedProgram(random, seed) {
  const writer = new Writer(random, seed % 2 === 1);
  const evaluate = writer.program();
  const fileName = writer.isWgsl ? 'kernel.wgsl' : 'kernel.comp';
  return {
    fileName,
    source: writer.lines.join('\n'),
    evaluate,
    id: random.below(SIZE * GROUPS),
    isWasm: seed % 4 >= 2,
  };
}

export async function checkTrace({ fileName, source, evaluate, id, isWasm }) {
  const { trace } = await run(moduleOf(source, { fileName, debug: true }), {
    groups: [GROUPS, 1, 1],
    bindings: { o: new Uint32Array(SIZE * GROUPS) },
    backend: isWasm ? 'wasm' : undefined,
    trace: id,
  });
  const text = (heard) => heard.map(([line, name, value]) => `${line}: ${name} = ${value}`).join('\n');
  const got = text(trace.steps.flatMap(({ line, values }) => values.map(({ name, value }) => [line, name, value])));
  const wanted = text(evaluate(id));
  if (got !== wanted) assert.fail(`invocation ${id} has the trace\n${got}\nand not\n${wanted}`);
}

export const tracesTarget = {
  make: tracedProgram,
  check: checkTrace,
  describe: ({ fileName, source, id }) => ({ fileName, source, id }),
};
