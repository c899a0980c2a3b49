// How time and memory grow with the source: each shape at two sizes, in a process of its own with a 1 GB heap.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beside, run } from './harness.mjs';

const ONE_COMPILE = beside('one-compile.mjs');
const LARGE = 50_000;

const lines = (count, line) => Array.from({ length: count }, (_, i) => line(i)).join('\n');
const glsl = (globals, body) =>
  `#version 460\nlayout(binding = 0) buffer Out { uint o[]; };\n${globals}\nvoid main() {\nuint x = o[0];\n${body}\no[0] = x;\n}`;
const wgsl = (globals, body) =>
  `@group(0) @binding(0) var<storage, read_write> o: array<u32>;\n${globals}\n@compute @workgroup_size(1) fn main() {\nvar x = o[0];\n${body}\no[0] = x;\n}`;

const statements = (count) => lines(count, (i) => `x = x * 3u + o[${i}];`);
const branches = (count) => lines(count, (i) => `if (x > ${i}u) { x ^= o[${i}]; } else { o[1] = x; }`);
const calls = (count) => lines(count, (i) => `x = g${i}(x);`);
const numbers = (count) => lines(count, (i) => `${i > 0 ? ', ' : ''}${7 * i}u`);

const SHAPES = {
  'statements.comp': (count) => glsl('', statements(count)),
  'branches.comp': (count) => glsl('', branches(count)),
  'functions.comp': (count) =>
    glsl(
      lines(count, (i) => `uint g${i}(uint y) { return y * o[${i}]; }`),
      calls(count),
    ),
  'macros.comp': (count) =>
    glsl(
      lines(count, (i) => `#define g${i}(y) (y * o[${i}])`),
      calls(count),
    ),
  'table.comp': (count) => glsl(`const uint table[] = uint[](${numbers(count)});`, 'x = table[x];'),
  'statements.wgsl': (count) => wgsl('', statements(count)),
  'branches.wgsl': (count) => wgsl('', branches(count)),
  'functions.wgsl': (count) =>
    wgsl(
      lines(count, (i) => `fn g${i}(y: u32) -> u32 { return y * o[${i}]; }`),
      calls(count),
    ),
  'table.wgsl': (count) => wgsl(`const table = array(${numbers(count)});`, 'x = table[x];'),
};

export function measureScaling({ scratch }) {
  const rows = {};
  for (const [name, sourceOf] of Object.entries(SHAPES)) {
    for (const flags of [[], ['-O']]) {
      const [small, large] = [LARGE / 10, LARGE].map((count) => {
        writeFileSync(join(scratch, name), sourceOf(count));
        return JSON.parse(
          run(process.execPath, ['--max-old-space-size=1024', ONE_COMPILE, join(scratch, name), ...flags]).stderr,
        );
      });
      rows[[name, ...flags].join(' ')] = {
        'large ms': Math.round(large.ms),
        'times the time': Number((large.ms / small.ms).toFixed(1)),
        'large MB': Math.round(large.megabytes),
        'times the memory': Number((large.megabytes / small.megabytes).toFixed(1)),
      };
    }
  }
  console.table(rows);
}
