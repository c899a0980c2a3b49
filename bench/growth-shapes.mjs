// The ways in which a job for the engine can be large. Each shape has its larger `size`, and `source` makes its kernel.

const lines = (count, line) => Array.from({ length: count }, (_, i) => line(i)).join('\n');

export const INVOCATIONS = 64;

const kernel = (body) => `#version 460
layout(local_size_x = ${INVOCATIONS}) in;
layout(binding = 0) buffer Out { uint o[]; };
layout(binding = 1) readonly buffer In { uint given[]; };
shared uint tile[${INVOCATIONS}];
void main() {
uint id = gl_LocalInvocationIndex, x = given[id];
${body}
o[id] = x;
}`;

const exchange = (step) => `tile[id] = x; barrier(); x += tile[(id + ${step}) % ${INVOCATIONS}u]; barrier();`;

export const SHAPES = {
  'values across a barrier': {
    size: 5000,
    // Each value depends on the last, so none can be worked out again after the barrier.
    source: (count) =>
      kernel(
        [
          lines(count, (i) => `uint v${i} = x = x * x + ${i}u;`),
          exchange('1u'),
          lines(count, (i) => `x = x * 3u ^ v${i};`),
        ].join('\n'),
      ),
  },
  'checked barriers in a row': {
    size: 2000,
    options: { check: true },
    source: (count) => kernel(lines(count / 2, (i) => exchange(`${i}u`))),
  },
  'checked barriers in a loop': {
    size: 100_000,
    options: { check: true },
    source: (count) => kernel(`for (uint i = 0u; i < ${count / 2}u; i++) { ${exchange('i')} }`),
  },
  'calls of createBuffer': { size: 200_000, makesBuffers: true, source: () => kernel('') },
  statements: {
    size: 20_000,
    source: (count) => kernel(lines(count, (i) => `x = x * 3u + given[id + ${i}u];`)),
  },
  branches: {
    size: 5000,
    source: (count) =>
      kernel(lines(count, (i) => `if (x % 7u > ${i % 6}u) { x += given[id + ${i}u]; } else { o[id] = x++; }`)),
  },
};
