// Random compute programs, each in GLSL and in WGSL, with what they must compute. A statement's `run` gives the jump that
// it ends with, if any.
import { Random } from '../support/random-expressions.js';
import { Expressions, inBoth, typeName } from './expressions.js';

const [SIZE, GROUPS, STRUCT_WORDS] = [12, 2, 12];
const VECTORS = ['uint', 'int'].flatMap((kind) =>
  [1, 2, 3, 4].map((count) => ({ kind, count, name: `${kind[0]}${count}` })),
);
const STRUCTS = ['s', 'kept', 'results[id]'];
const newStruct = () => ({
  a: [0, 0, 0],
  b: [0],
  c: [
    [0, 0],
    [0, 0],
  ],
  d: [0],
});
const wordsOf = ({ a, b, c, d }) => [...a, ...b, ...c.flat(), ...d, 0, 0, 0];

const sequence = (statements) =>
  inBoth((language) => statements.map((statement) => statement[language]).join('\n'), {
    run(scope) {
      for (const { run } of statements) {
        const jump = run(scope);
        if (jump) return jump;
      }
    },
  });

const jump = (name, text = `${name};`) => inBoth(() => text, { run: () => name });

class Generator {
  functions = [];
  loops = 0;

  constructor(seed) {
    this.random = new Random(seed);
    this.expressions = new Expressions(this.random, (kind, count) => this.place(kind, count));
    this.budget = 5 + this.random.below(25);
  }

  struct() {
    const name = this.random.pick(this.hasParameter ? [...STRUCTS, 'given'] : STRUCTS);
    return { glsl: name, wgsl: name === 'given' ? '(*given)' : name, of: (scope) => scope[name] };
  }

  /** `of` gives the array that holds its components, and `first` where they start. */
  place(kind, count) {
    const { random, expressions } = this;
    const part = (whole, suffix, of, first = () => 0) => {
      const at = (scope) => of(scope).slice(first(scope), first(scope) + count);
      return inBoth((language) => whole[language] + suffix(language), { of, first, at });
    };
    const variable = (length) =>
      part(
        inBoth(() => `${kind[0]}${length}`),
        () => '',
        (scope) => scope[`${kind[0]}${length}`],
      );
    const struct = this.struct();
    const member = (name) =>
      part(
        struct,
        () => `.${name}`,
        (scope) => struct.of(scope)[name],
      );
    const index = (length) => (random.below(2) ? expressions.below(length, 0) : inBoth(() => '1', { at: () => 1 }));
    const component = (vector, i) => part(vector, (language) => `[${i[language]}]`, vector.of, i.at);
    const pair = (i) =>
      part(
        struct,
        (language) => `.c[${i[language]}]`,
        (scope) => struct.of(scope).c[i.at(scope)],
      );
    const others = {
      uint1: [() => member('d'), () => component(member('a'), index(3)), () => component(variable(4), index(4))],
      int1: [() => member('b'), () => component(pair(index(2)), index(2)), () => component(variable(3), index(3))],
      uint3: [() => member('a')],
      int2: [() => pair(index(2))],
    };
    return random.pick([() => variable(count), ...(others[kind + count] ?? [])])();
  }

  assignment(kind = this.expressions.kind(), count = this.random.pick([1, 1, 1, 2, 3, 4]), given = undefined) {
    const [place, value] = [this.place(kind, count), given ?? this.expressions.value(kind, count)];
    const operator = this.random.pick(['=', '=', '^=']);
    return inBoth((language) => `${place[language]} ${operator} ${value[language]};`, {
      run(scope) {
        const old = place.at(scope);
        const values = value
          .at(scope)
          .map((x, i) => (operator === '=' ? x : kind === 'uint' ? (x ^ old[i]) >>> 0 : x ^ old[i]));
        place.of(scope).splice(place.first(scope), count, ...values);
      },
    });
  }

  copy() {
    const [to, from] = [this.struct(), this.struct()];
    return inBoth((language) => `${to[language]} = ${from[language]};`, {
      run: (scope) => void Object.assign(to.of(scope), structuredClone(from.of(scope))),
    });
  }

  atomic() {
    const value = this.expressions.value('uint');
    return inBoth((language) => `atomicAdd(${language === 'wgsl' ? '&' : ''}total, ${value[language]});`, {
      run(scope) {
        scope.total[0] += value.at(scope)[0];
      },
    });
  }

  selection(jumps) {
    const [condition, then, otherwise] = [this.expressions.condition(), this.arm(jumps), this.block(jumps)];
    return inBoth((language) => `if ${condition[language]} {\n${then[language]}\n} else {\n${otherwise[language]}\n}`, {
      run: (scope) => (condition.at(scope) ? then : otherwise).run(scope),
    });
  }

  dispatch(jumps) {
    const selector = this.expressions.below(5);
    const arms = [0, 1, 2].map(() => this.arm([...jumps, jump('break')]));
    return {
      glsl: `switch ${selector.glsl} {\n${['case 0u: case 3u:', 'default:', 'case 1u:'].map((label, i) => `${label} {\n${arms[i].glsl}\n} break;`).join('\n')}\n}`,
      wgsl: `switch ${selector.wgsl} {\n${['case 0u, 3u', 'default', 'case 1u'].map((label, i) => `${label} {\n${arms[i].wgsl}\n}`).join('\n')}\n}`,
      run(scope) {
        const end = arms[[0, 2, 1, 0, 1][selector.at(scope)]].run(scope);
        return end === 'break' ? undefined : end;
      },
    };
  }

  loop(jumps) {
    const { random } = this;
    const [i, end] = [`k${this.loops}`, `end${this.loops++}`];
    const rounds = random.below(2) ? this.expressions.below(4) : inBoth(() => '3u', { at: () => 3 });
    const testsLast = random.below(3) === 0;
    const counter = inBoth(() => i, { at: (scope) => [scope[i]] });
    const inner = [...jumps, jump('break'), jump('continue')];
    const body = sequence([this.assignment('uint', 1, counter), this.block(inner)]);
    const { glsl, wgsl } = body;
    return {
      glsl: `uint ${i} = 0u, ${end} = ${rounds.glsl};\n${testsLast ? `do {\n${glsl}\n} while (++${i} < ${end});` : `for (; ${i} < ${end}; ${i}++) {\n${glsl}\n}`}`,
      wgsl: `var ${i} = 0u; let ${end} = ${rounds.wgsl};\n${testsLast ? `loop {\n${wgsl}\ncontinuing { ${i}++; break if ${i} >= ${end}; }\n}` : `for (; ${i} < ${end}; ${i}++) {\n${wgsl}\n}`}`,
      run(scope) {
        const count = Math.max(rounds.at(scope), Number(testsLast));
        for (scope[i] = 0; scope[i] < count; scope[i]++) {
          const left = body.run(scope);
          if (left === 'break') return;
          if (left === 'return') return left;
        }
      },
    };
  }

  /** Every function starts with the same variables. */
  locals() {
    const declare = ({ kind, count, name }, i, language) =>
      `${language === 'glsl' ? typeName(language, kind, count) : 'var'} ${name} = ${typeName(language, kind, count)}(${typeName(language, kind, 1)}(seed * ${2 * i + 1}u >> ${3 * i}u));`.replace(
        /seed \* \w+/,
        '($&)',
      );
    const struct = { glsl: 'S s = kept;', wgsl: 'var s = kept;' };
    return inBoth(
      (language) => [...VECTORS.map((vector, i) => declare(vector, i, language)), struct[language]].join(' '),
      {
        run(scope) {
          for (const [i, { kind, count, name }] of VECTORS.entries()) {
            const value = Math.imul(scope.seed, 2 * i + 1) >>> (3 * i);
            scope[name] = new Array(count).fill(kind === 'uint' ? value : value | 0);
          }
          scope.s = structuredClone(scope.kept);
        },
      },
    );
  }

  call() {
    const { hasParameter, expressions } = this;
    this.hasParameter = true;
    const leave = jump('return', 'return i1;');
    const body = sequence([this.locals(), this.block([leave], 4), leave]);
    const name = `fun${this.functions.length}`;
    this.functions.push({
      glsl: `int ${name}(uint seed, inout S given) {\n${body.glsl}\n}`,
      wgsl: `fn ${name}(seed: u32, given: ptr<function, S>) -> i32 {\n${body.wgsl}\n}`,
    });
    this.hasParameter = hasParameter;
    const seed = expressions.value('uint');
    const call = inBoth((language) => `i1 = ${name}(${seed[language]}, ${language === 'wgsl' ? '&' : ''}s);`, {
      run(scope) {
        const inner = { ...scope, seed: seed.at(scope)[0], given: scope.s };
        body.run(inner);
        scope.i1 = inner.i1;
      },
    });
    return this.random.below(3) ? call : sequence([call, call]);
  }

  arm(jumps) {
    const body = this.block(jumps);
    return jumps.length > 0 && this.random.below(3) === 0 ? sequence([body, this.random.pick(jumps)]) : body;
  }

  block(jumps, most = 3) {
    const statement = () => {
      const simple = [this.copy, this.atomic, ...[0, 1, 2, 3].map(() => () => this.assignment())];
      const nested =
        this.budget-- > 0 ? [this.selection, this.selection, this.loop, this.loop, this.dispatch, this.call] : [];
      return this.random.pick([...simple, ...nested]).call(this, jumps);
    };
    return sequence(Array.from({ length: 1 + this.random.below(most) }, statement));
  }

  /** The parts of `main`, which barriers separate. */
  phases() {
    const [sent, from] = [this.expressions.value('uint'), this.expressions.below(SIZE)];
    const send = inBoth((language) => `tile[me] = ${sent[language]};`, {
      run(scope) {
        scope.tile[scope.me] = sent.at(scope)[0];
      },
    });
    const taken = inBoth((language) => `tile[${from[language]}]`, { at: (scope) => [scope.tile[from.at(scope)]] });
    const mix = (text, at) =>
      inBoth((language) => `results[id].d = results[id].d * 31u + ${typeName(language, 'uint', 1)}(${text});`, {
        run(scope) {
          const { d } = scope['results[id]'];
          d[0] = (Math.imul(d[0], 31) + at(scope)) >>> 0;
        },
      });
    const traces = [
      ...VECTORS.map(({ name, count }) =>
        mix(count > 1 ? `${name}[${count - 1}]` : name, (scope) => scope[name].at(-1)),
      ),
      ...['s', 'kept'].flatMap((name) => [
        mix(`${name}.a.y`, (scope) => scope[name].a[1]),
        mix(`${name}.b`, (scope) => scope[name].b[0]),
        mix(`${name}.c[1].x`, (scope) => scope[name].c[1][0]),
      ]),
    ];
    return [
      sequence([this.locals(), this.block([], 5), send]),
      sequence([this.assignment('uint', 1, taken), this.block([], 5), ...traces]),
    ];
  }
}

/** Gives both sources, a function that makes the options of a run, and what its buffers must hold afterwards. */
export function randomProgram(number) {
  const generator = new Generator(number);
  const phases = generator.phases();
  const seeds = Uint32Array.from({ length: SIZE * GROUPS }, () => generator.random.word());
  const total = new Uint32Array(1);
  const results = Array.from({ length: GROUPS }, (_, group) => {
    const tile = [];
    const scopes = Array.from({ length: SIZE }, (_, me) => ({
      me,
      tile,
      total,
      seed: seeds[group * SIZE + me],
      kept: newStruct(),
      'results[id]': newStruct(),
    }));
    for (const { run } of phases) scopes.forEach(run);
    return scopes.flatMap((scope) => wordsOf(scope['results[id]']));
  });
  const functions = (language) => generator.functions.map((routine) => routine[language]).join('\n');
  const glsl = `#version 460
layout(local_size_x = ${SIZE}) in;
struct S { uvec3 a; int b; ivec2 c[2]; uint d; };
layout(binding = 0) buffer Results { S results[]; };
layout(binding = 1) buffer Total { uint total; };
layout(binding = 2) readonly buffer Seeds { uint seeds[]; };
shared uint tile[${SIZE}];
S kept = S(uvec3(0), 0, ivec2[](ivec2(0), ivec2(0)), 0u);
uint id, zero = 0u;
${functions('glsl')}
void main() {
id = gl_GlobalInvocationID.x;
uint me = gl_LocalInvocationIndex, seed = seeds[id];
${phases.map(({ glsl }) => glsl).join('\nbarrier();\n')}
}`;
  const wgsl = `struct S { a: vec3u, b: i32, c: array<vec2i, 2>, d: u32 }
@group(0) @binding(0) var<storage, read_write> results: array<S>;
@group(0) @binding(1) var<storage, read_write> total: atomic<u32>;
@group(0) @binding(2) var<storage> seeds: array<u32>;
var<workgroup> tile: array<u32, ${SIZE}>;
var<private> kept: S;
var<private> id: u32;
var<private> zero: u32;
${functions('wgsl')}
@compute @workgroup_size(${SIZE})
fn main(@builtin(global_invocation_id) place: vec3u, @builtin(local_invocation_index) me: u32) {
id = place.x;
let seed = seeds[id];
${phases.map(({ wgsl }) => wgsl).join('\nworkgroupBarrier();\n')}
}`;
  const job = () => ({
    groups: [GROUPS, 1, 1],
    threads: 1,
    bindings: { '0.0': new Uint32Array(SIZE * GROUPS * STRUCT_WORDS), 0.1: new Uint32Array(1), 0.2: seeds },
  });
  return { glsl, wgsl, job, expected: { '0.0': Uint32Array.from(results.flat()), 0.1: total, 0.2: seeds } };
}
