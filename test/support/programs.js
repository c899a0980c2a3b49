// Random GLSL kernels with every result defined. They lean on what an optimiser finds hard: jumps, calls and constants.
import fc from 'fast-check';
import { shader } from './shaders.js';

class Writer {
  names = 0;
  functions = 0;

  constructor(seed) {
    this.state = seed;
  }

  below(count) {
    this.state = (Math.imul(this.state, 1664525) + 1013904223) >>> 0;
    return (this.state >>> 10) % count;
  }

  pick(...choices) {
    const choice = choices[this.below(choices.length)];
    return typeof choice === 'function' ? choice() : choice;
  }

  place() {
    const index = () => this.pick('0', '1', '2', '1', '(b % 3u)');
    return this.pick(
      'a',
      'b',
      'a',
      'g',
      () => `v[${index()}]`,
      () => `t[${index()}]`,
      's.x',
      's.y[1]',
      () => `o[${this.below(8)}]`,
    );
  }

  value(scope, depth = 2) {
    const part = () => this.value(scope, depth - 1);
    const leaf = () =>
      this.pick(
        () => this.place(),
        () => `${this.pick(0, 1, 2, 7)}u`,
        () => this.pick('K', ...scope.values),
      );
    if (depth === 0) return leaf();
    return this.pick(
      leaf,
      () => `(${part()} ${this.pick('+', '-', '*', '&', '|', '^')} ${part()})`,
      () => `(${part()} ${this.pick('>>', '<<', '/', '%')} ${1 + this.below(3)}u)`,
      () => `(${this.condition(scope, depth - 1)} ? ${part()} : ${part()})`,
      () => (this.functions > 0 ? `f${this.below(this.functions)}(${part()}, b)` : `min(${part()}, ${part()})`),
    );
  }

  condition(scope, depth = 1) {
    const comparison = () => `${this.value(scope, depth)} ${this.pick('<', '==', '!=')} ${this.value(scope, 0)}`;
    return this.pick(
      comparison,
      comparison,
      () => `(${comparison()} ${this.pick('&&', '||')} ${comparison()})`,
      () => this.pick('true', 'false'),
    );
  }

  loop(scope, depth) {
    const i = `i${this.names++}`;
    const body = this.block({ values: [...scope.values, i], jumps: [...scope.jumps, 'break;', 'continue;'] }, depth);
    const count = `${this.below(4)}u`;
    return this.pick(
      `[[unroll]] for (uint ${i} = 0u; ${i} < ${count}; ${i}++) ${body}`,
      () => `for (uint ${i} = 0u; ${i} < ${count}; ${i}++, a += ${this.value(scope, 1)}) ${body}`,
      `uint ${i} = 0u; do ${body} while (++${i} < ${count});`,
      `do { uint ${i} = 1u; ${body} } while (false);`,
    );
  }

  statement(scope, depth) {
    const assignment = () => `${this.place()} ${this.pick('=', '+=')} ${this.value(scope)};`;
    if (depth === 0) return assignment();
    const block = (inner = scope) => this.block(inner, depth - 1);
    const arm = (label) =>
      `${label}: ${block({ ...scope, jumps: [...scope.jumps, 'break;'] })} ${this.pick('break;', '')}`;
    return this.pick(
      assignment,
      () =>
        this.pick(
          'v = v.zxy;',
          'v.xz = uvec2(a, b);',
          't = uint[3](b, t[0], 5u);',
          's = S(s.y[0], uint[2](s.x, a));',
          '{ uint w = a; a = b; b = w; }',
        ),
      () => `if (${this.condition(scope)}) ${block()} ${this.pick('', () => `else ${block()}`)}`,
      () => `switch (${this.value(scope, 1)} & 3u) { ${['case 0u', 'default', 'case 2u'].map(arm).join(' ')} }`,
      () => this.loop(scope, depth - 1),
    );
  }

  block(scope, depth) {
    const statements = Array.from({ length: this.below(3) }, () => this.statement(scope, depth));
    return `{ ${statements.join('\n')} ${this.below(4) === 0 ? this.pick(...scope.jumps) : ''} }`;
  }

  body(end) {
    const scope = { values: [], jumps: [end] };
    const locals = 'uvec3 v = uvec3(a, 1u, b); uint t[3] = uint[3](1u, 2u, 3u); S s = S(b, uint[2](0u, a));';
    return `${locals}\n${[3, 2, 3].map((depth) => this.statement(scope, depth)).join('\n')}\n${end}`;
  }

  program() {
    const sum = 'a + 3u * b + 5u * v.x + 7u * v.z + 11u * t[1] + 13u * s.x + 17u * s.y[1] + 19u * g';
    const globals = ['layout(constant_id = 0) const uint K = 2u; uint g = 1u; struct S { uint x; uint y[2]; };'];
    for (const count = this.below(3); this.functions < count; this.functions++)
      globals.push(`uint f${this.functions}(uint a, inout uint b) {\n${this.body(`return ${sum};`)}\n}`);
    const main = `uint a = o[0]; uint b = 1u;\n${this.body(`{ o[8] = ${sum}; return; }`)}`;
    return shader(main, { globals: globals.join('\n'), extensions: 'EXT_control_flow_attributes' });
  }
}

export const programFrom = (seed) => new Writer(seed).program();
export const programs = fc.noShrink(fc.nat()).map(programFrom);
